import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { costing, listCharges, setUp, touch, withCrm, withManaged } from '../../../test/managed.ts';
import { createProject, KEY, RUN } from '../../../test/project.ts';
import { call, listTurns } from '../../../test/replies.ts';
import { cancelRun, pauseRun } from '../../operations/stop-run.ts';

test('after kill -9 it reattaches on an empty disk, takes what the session did meanwhile, and pays once', async () => {
  const { project, model, listSessions, listEvents } = await setUp([
    call('mcp__crm__lookup', {}, costing(3)),
    touch('before.txt', costing(3)),
    touch('after.txt', { ...costing(3), delay: '1s' }),
    { say: 'Acme has 412 staff.', ...costing(3) },
  ]);
  project.write({ 'flow.yaml': { ...withCrm(project), gates: { quality: { waive: 'test' } } } });
  await project.killWhen(() => model.calls.length >= 3);
  rmSync(project.path('.gatework/runs'), { recursive: true });
  await expect.poll(async () => (await listEvents('agent.tool_use')).length).toBe(2);

  const run = await project.resume();
  expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 0, files: ['after.txt', 'before.txt'] });
  expect([listTurns(model), project.read('log'), (await listSessions()).length]).toEqual([[0, 1, 2, 3], 'lookup\n', 1]);
  expect(listCharges(run).slice(0, 3)).toEqual([
    ['estimated', 1.451],
    ['exact', 0.09],
    ['exact', 0.03],
  ]);
  expect(run.eventsOf('session.attached').map(({ isNew }) => isNew)).toEqual([true, false]);
  expect(await project.dump()).not.toContain(KEY);
});

test('a frozen worker that wakes after a takeover leaves the session to its successor', async () => {
  const { project, model, listEvents } = await setUp([{ say: 'Done.', ...costing(3), delay: '3s' }]);
  project.write({ 'flow.yaml': withManaged({}) });
  const { child, done } = project.start(RUN);
  await expect.poll(() => model.calls.length).toBe(1);
  await project.freeze(child);
  await project.ageClaims(60_000);
  const resumed = project.resume();
  await expect.poll(async () => (await project.look()).eventsOf('session.attached').length).toBe(2);
  child.kill('SIGCONT');
  const [run] = await Promise.all([resumed, done]);
  expect([run.status, run.costUsd, model.calls.length, await listEvents('user.interrupt')]).toEqual([
    'passed',
    0.03,
    1,
    [],
  ]);
});

describe('a session at work', () => {
  async function stopWith(stop) {
    const rig = await setUp([touch('a.txt', costing(5)), { say: 'Done.', ...costing(1), faultsFirst: 'stall' }]);
    const running = rig.project.run(withManaged({ tools: ['Write'] }));
    await expect.poll(() => rig.model.calls.length).toBe(2);
    await stop(rig);
    return { ...rig, stopped: await running };
  }
  const operate = (operation) => (rig) =>
    rig.project.withBackend((backend) => operation(rig.project.host, backend, 'r'));

  test.each([
    ['paused', operate(pauseRun), true],
    ['cancelled', operate(cancelRun), false],
  ])('is interrupted when its run is %s, and charged what it cost', async (status, stop, goesOn) => {
    const { project, stopped, listSessions, listEvents } = await stopWith(stop);
    expect([stopped.status, stopped.costUsd]).toEqual([status, 0.05]);
    expect([(await listSessions())[0].status, (await listEvents('user.interrupt')).length]).toEqual(['idle', 1]);
    if (!goesOn) return;
    const run = await project.resume();
    expect(run.steps.a).toMatchObject({ output: 'Done.', repairs: 0, files: ['a.txt'], costUsd: 0.06 });
    expect(await listSessions()).toHaveLength(1);
  });

  test('that someone else interrupts has not answered', async () => {
    const { project, stopped } = await stopWith(async ({ api, listSessions }) =>
      api.sessions.events.send((await listSessions())[0].id, { events: [{ type: 'user.interrupt' }] }),
    );
    expect(stopped.steps.a).toMatchObject({ status: 'failed', reason: expect.stringContaining('Someone else') });
    expect((await project.resume()).steps.a.output).toBe('Done.');
  });

  test('that the service ends fails its step, which can start in a new one', async () => {
    const { project, stopped } = await stopWith(async ({ api, listSessions }) =>
      api.sessions.archive((await listSessions())[0].id),
    );
    expect(stopped.steps.a).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('resume the run at this step'),
    });
    expect((await project.resume({ step: 'a' })).steps.a).toMatchObject({ output: 'Done.', costUsd: 0.11 });
  });
});

test('with --script and no key, a session outlasts the command that began it', async () => {
  const project = createProject({
    'flow.yaml': withManaged({ tools: ['Write'], approve: 'Write' }),
    'script.yaml': { steps: { a: [touch('a.txt'), 'Done.'] } },
  });
  expect((await project.cli([...RUN, '--script', 'script.yaml'])).code).toBe(4);
  await project.cli(['approve', 'r', 'a']);
  expect((await project.cli(['resume', 'r', '--json'])).json().steps.a).toMatchObject({ output: 'Done.' });
  expect(project.read('artifacts/r/a.txt')).toBe('a.txt');
});
