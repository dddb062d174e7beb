import { describe, expect, test } from 'vitest';
import { interpose } from '../../../test/loopback.ts';
import { costing, listCharges, setUp, touch, withCrm, withManaged } from '../../../test/managed.ts';
import { call, listTurns } from '../../../test/replies.ts';

describe('over a bad connection', () => {
  test('lost answers make no second agent, session, message or tool call', async () => {
    const { project, model, api, collect, listSessions, listEvents } = await setUp([call('mcp__crm__lookup'), 'Done.']);
    const faults = {
      'POST /v1/agents': ['lose'],
      'POST /v1/sessions': ['lose'],
      'POST /v1/sessions/ID/events': ['lose', 'refuse', 429, 'lose'],
    };
    await interpose(project, model, (request) => faults[request]?.shift());
    const run = await project.run(withCrm(project));
    expect(run.steps.a).toMatchObject({ status: 'passed', output: 'Done.', attempts: 1 });
    expect(Object.values(faults).flat()).toEqual([]);
    const made = [await collect(api.agents.list()), await listSessions(), await listEvents('user.message')];
    expect(made.map(({ length }) => length)).toEqual([1, 1, 1]);
    expect([project.read('log'), listTurns(model)]).toEqual(['lookup\n', [0, 1]]);
  });

  test('a stream that keeps breaking loses no event and repeats none', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'].map((name) => `${name}.txt`);
    const { project, model } = await setUp([...names.map((name) => touch(name, { delay: '80ms' })), 'Done.']);
    let streams = 0;
    await interpose(project, model, (request) => request.endsWith('/stream') && ++streams && { cutAfterMs: 50 });
    const run = await project.run(withManaged({ tools: ['Write'] }));
    expect(run.steps.a).toMatchObject({ status: 'passed', attempts: 1, files: names });
    expect(streams).toBeGreaterThan(2);
    expect([run.eventsOf('tool.call.pre').length, run.eventsOf('tool.call.post').length]).toEqual([5, 5]);
  });

  test('a session out of reach is charged its whole hold, until a later attempt reaches it', async () => {
    const { project, model } = await setUp([{ say: 'Done.', ...costing(7), delay: '300ms' }]);
    let isDown = true;
    await interpose(project, model, (request) => {
      if (isDown && model.calls.length > 0) return 'refuse';
      return isDown && request.endsWith('/stream') && { cutAfterMs: 250 };
    });
    const failed = await project.run(withManaged({}, { retry: { attempts: 1 } }));
    expect([failed.status, listCharges(failed)]).toEqual(['failed', [['estimated', 1.451]]]);
    isDown = false;
    const run = await project.resume();
    expect([run.status, run.costUsd, model.calls.length]).toEqual(['passed', 0.07, 1]);
  });

  test('a saved agent that has gone from the service is looked up again', async () => {
    const { project, model } = await setUp({ steps: { '*': 'Done.' } });
    const requests = [];
    const count = (request) => requests.filter((one) => one === request).length;
    await interpose(project, model, (request) => {
      requests.push(request);
      return request === 'POST /v1/sessions' && count(request) === 2 && 404;
    });
    const workflow = withManaged({});
    workflow.steps.b = { ...workflow.steps.a, needs: 'a' };
    expect((await project.run(workflow)).steps.b).toMatchObject({ status: 'passed', attempts: 1 });
    expect([count('GET /v1/agents'), count('GET /v1/environments')]).toEqual([2, 2]);
  });

  test('a key that is turned away fails the step at no cost', async () => {
    const { project, model } = await setUp(['Done.']);
    await interpose(project, model, () => 401);
    const run = await project.run(withManaged({}));
    expect(run.steps.a).toMatchObject({ attempts: 1, reason: expect.stringContaining('Check ANTHROPIC_API_KEY') });
    expect(listCharges(run)).toEqual([['rejected', 0]]);
  });
});

test('when the service gives up on the model, the next attempt carries on in the same session', async () => {
  const { project, model, listSessions } = await setUp([touch('a.txt'), { say: 'Done.', faultsFirst: 529 }]);
  const run = await project.run(withManaged({ tools: ['Write'] }, { retry: { delay: 0 } }));
  expect(run.steps.a).toMatchObject({ status: 'passed', attempts: 2, files: ['a.txt'] });
  expect([listTurns(model), (await listSessions()).length]).toEqual([[0, 1, 1], 1]);
});
