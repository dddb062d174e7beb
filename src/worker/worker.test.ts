import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createProject, NO_JUDGES, statusesOf } from '../../test/project.ts';

describe('order', () => {
  test('a step starts when its own needs have passed, while an unrelated one is still running', async () => {
    const project = createProject();
    const run = await project.run({
      steps: {
        slow: { run: `until [ -e ${project.path('flag')} ]; do sleep 0.02; done`, timeout: '30s' },
        first: { run: 'true' },
        second: { needs: 'first', run: `touch ${project.path('flag')}` },
      },
    });
    expect(run.status).toBe('passed');
  });

  test('when one branch fails the others finish, its dependants are skipped, and the run fails', async () => {
    const run = await createProject().run({
      steps: {
        bad: { run: 'echo broke >&2; exit 3' },
        after: { needs: ['bad'], run: 'true' },
        later: { needs: ['after'], run: 'true' },
        good: { run: 'sleep 0.1' },
      },
    });
    expect(statusesOf(run)).toEqual({ bad: 'failed', after: 'skipped', later: 'skipped', good: 'passed' });
    expect(run.status).toBe('failed');
    expect(run.steps.bad.reason).toBe('The command exited with 3.\nbroke');
  });

  test('a failure or a skip that a need allows for does not fail the run, and its output is nil', async () => {
    const run = await createProject().run({
      steps: {
        bad: { run: 'echo partial; false' },
        off: { if: false, run: 'true', output: { properties: { n: {} } } },
        join: {
          needs: [
            { step: 'bad', allow: ['failed'] },
            { step: 'off', allow: 'skipped' },
          ],
          env: {
            SEEN: '{{ steps.bad.status }}[{{ steps.bad.output }}] {{ steps.off.status }}[{{ steps.off.output.n }}]',
          },
          run: 'echo "$SEEN"',
        },
      },
    });
    expect(run.status).toBe('passed');
    expect(run.steps.join.output).toBe('failed[] skipped[]');
  });

  test('no more steps run at once than concurrency allows', async () => {
    const run = await createProject().run({
      concurrency: 3,
      steps: { a: { each: Array(9).fill(0), run: 'sleep 0.05' } },
    });
    let running = 0;
    const heights = run.events
      .filter((event) => event.step?.endsWith(']'))
      .map((event) => (running += { 'step.started': 1, 'step.ended': -1 }[event.type] ?? 0));
    expect(Math.max(...heights)).toBe(3);
  });

  test('in any graph, each step runs once and after its needs, or is skipped for a reason', async () => {
    const node = fc.record({
      fails: fc.boolean(),
      needs: fc.array(fc.tuple(fc.nat(), fc.subarray(['failed', 'skipped'])), { maxLength: 3 }),
    });
    const project = createProject();
    const model = await project.serve({ steps: { '*': 'Done.' } });
    let runs = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 8 }), async (nodes) => {
        const expected = {};
        const steps = {};
        for (const [at, { fails, needs }] of nodes.entries()) {
          const unique = [...new Map(at === 0 ? [] : needs.map(([need, allow]) => [`s${need % at}`, allow]))];
          steps[`s${at}`] = {
            needs: unique.map(([step, allow]) => ({ step, allow })),
            ...(fails ? { run: 'false' } : { prompt: 'Go.' }),
          };
          const mayRun = unique.every(([step, allow]) => expected[step] === 'passed' || allow.includes(expected[step]));
          expected[`s${at}`] = mayRun ? (fails ? 'failed' : 'passed') : 'skipped';
        }
        model.calls.length = 0;
        const run = await project.run({ gates: NO_JUDGES, steps }, { id: `r${runs++}` });
        expect(statusesOf(run)).toEqual(expected);
        expect(model.calls.map((call) => call.step).sort()).toEqual(
          Object.keys(expected).filter((id) => expected[id] === 'passed'),
        );
        expect(run.events.map((event) => event.seq)).toEqual(run.events.map((_, at) => at + 1));
        for (const { step, seq } of run.eventsOf('step.started')) {
          const ended = run
            .eventsOf('step.ended')
            .filter((event) => event.seq < seq)
            .map((event) => event.step);
          expect(ended).toEqual(expect.arrayContaining(steps[step].needs.map((need) => need.step)));
        }
      }),
      { numRuns: 25 },
    );
  });
});

describe('each', () => {
  test('gives one instance for each item, and their outputs in order', async () => {
    const run = await createProject().run({
      steps: {
        list: {
          run: `echo '[{"n":"a","note":"!"},{"n":"b"}]'`,
          output: { type: 'array', items: { properties: { n: {}, note: {} } } },
        },
        item: {
          needs: 'list',
          each: 'steps.list.output',
          env: { V: '{{ index }}{{ item.n }}{{ item.note }}' },
          run: '[ "$V" = 1b ] || sleep 0.1; echo "$V"',
        },
        sum: { needs: 'item', env: { V: '{{ steps.item.output }}' }, run: 'echo "$V"' },
      },
    });
    expect(Object.keys(run.steps)).toEqual(['list', 'item', 'item[0]', 'item[1]', 'sum']);
    expect(run.steps.item.output).toEqual(['0a!', '1b']);
    expect(run.steps.sum.output).toBe('["0a!","1b"]');
  });

  test('an empty list passes with []', async () => {
    const run = await createProject().run({ steps: { a: { each: [], run: 'false' }, b: { needs: 'a', run: 'true' } } });
    expect(run.status).toBe('passed');
    expect(run.steps.a.output).toEqual([]);
  });

  test('only the item that fails is retried, under the same idempotency key', async () => {
    const project = createProject();
    const command = `echo "$GATEWORK_IDEMPOTENCY_KEY" >> ${project.path('log')}; [ $N != 1 ] || ! mkdir ${project.path('once')}`;
    const run = await project.run({
      steps: { a: { each: [0, 1, 2], env: { N: '{{ item }}' }, run: command, retry: { attempts: 2, delay: '10ms' } } },
    });
    expect(run.status).toBe('passed');
    expect(project.read('log').trim().split('\n').sort()).toEqual(['r/a[0]', 'r/a[1]', 'r/a[1]', 'r/a[2]']);
  });

  test.each([
    [{ if: 'steps.a.output.n' }, 'if must give true or false, but steps.a.output.n gave 3.'],
    [{ each: 'steps.a.output.n' }, 'each must give a list, but steps.a.output.n gave 3.'],
    [{ env: { V: '{{ steps.a.output.m }}' } }, 'A template failed: undefined variable: steps.a.output.m.'],
  ])('what could not be known beforehand fails the step when it is: %j', async (use, reason) => {
    const run = await createProject().run({
      steps: { a: { run: `echo '{"n":3}'`, output: { type: 'object' } }, b: { needs: 'a', run: 'true', ...use } },
    });
    expect(run.steps.b).toMatchObject({ status: 'failed', reason });
  });
});
