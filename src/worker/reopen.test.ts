import { describe, expect, test } from 'vitest';
import { createProject, NO_JUDGES, statusesOf } from '../../test/project.ts';

const LIST = { type: 'array' };

describe('resume', () => {
  test('reruns what failed and what that skipped, never what passed, and counts cost once', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { '*': 'Done.' } });
    const first = await project.run({
      gates: NO_JUDGES,
      steps: {
        paid: { prompt: 'Go.' },
        items: {
          each: ['flow.yaml', 'fixed'],
          env: { F: '{{ item }}' },
          run: `ls ${project.dir}/$F > /dev/null; echo '[]'`,
          output: LIST,
        },
        last: { needs: ['paid', 'items'], run: 'true' },
      },
    });
    expect(statusesOf(first)).toMatchObject({
      items: 'failed',
      'items[0]': 'passed',
      'items[1]': 'failed',
      last: 'skipped',
    });
    expect((await project.resume()).status).toBe('failed');
    project.write({ fixed: '' });
    await project.resume();
    const last = await project.resume();
    expect(last).toMatchObject({ status: 'passed', costUsd: first.costUsd, steps: { items: { output: [[], []] } } });
    expect(model.calls).toHaveLength(1);
    expect(last.eventsOf('step.started').filter((event) => event.step === 'items[0]')).toHaveLength(1);
  });

  test('leaves a failure alone once a later step has acted on it', async () => {
    const project = createProject();
    await project.run({
      steps: { a: { run: 'false' }, b: { needs: [{ step: 'a', allow: 'failed' }], run: 'true' }, c: { run: 'false' } },
    });
    expect((await project.resume()).eventsOf('step.reopened')).toMatchObject([{ step: 'c' }]);
  });

  test('retries a failure behind a step that always runs, which does not run twice', async () => {
    const project = createProject();
    await project.run({
      steps: {
        a: { run: `cat ${project.path('ok')}` },
        b: { needs: 'a', run: 'true' },
        notify: { needs: [{ step: 'b', allow: ['failed', 'skipped'] }], run: 'true' },
        never: { needs: 'notify', if: false, run: 'true' },
      },
    });
    project.write({ ok: '' });
    const run = await project.resume();
    expect(statusesOf(run)).toEqual({ a: 'passed', b: 'passed', notify: 'passed', never: 'skipped' });
    expect(run.eventsOf('step.started').map((event) => event.step)).toEqual(['a', 'notify', 'never', 'a', 'b']);
  });

  test('starts a waiting step again only when it is named', async () => {
    const project = createProject();
    await project.run({
      steps: { a: { run: 'true', gates: { checks: `test -e ${project.path('ok')}` } }, b: { needs: 'a', run: 'true' } },
    });
    project.write({ ok: '' });
    expect(statusesOf(await project.resume())).toEqual({ a: 'waiting', b: 'pending' });
    expect(statusesOf(await project.resume({ step: 'a' }))).toEqual({ a: 'passed', b: 'passed' });
  });
});
