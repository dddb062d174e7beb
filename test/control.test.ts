import { describe, expect, test } from 'vitest';
import { pauseRun } from '../src/operations/stop-run.ts';
import { tellStep } from '../src/operations/tell-step.ts';
import { holdReplies } from './loopback.ts';
import { isAlive } from './processes.ts';
import { createProject, NO_JUDGES, POSTGRES_URL, RUN, withAgent, withShell } from './project.ts';
import { bash, listTurns } from './replies.ts';

const tell = (project, text) => project.withBackend((backend) => tellStep(project.host, backend, 'r', 'a', text));
const lastRequest = (model) => JSON.stringify(model.calls.findLast(({ role }) => role === 'agent').request.messages);

/** Resolves once the process has said that it is stopping. */
const drain = (child, signal) =>
  new Promise((resolve) => {
    child.stdout.on('data', (chunk) => chunk.includes('Stopping once') && resolve());
    child.kill(signal);
  });

test.each([
  ['pause', (project) => project.withBackend((backend) => pauseRun(project.host, backend, 'r'))],
  ['SIGINT', (_, child) => drain(child, 'SIGINT')],
  ['SIGTERM', (_, child) => drain(child, 'SIGTERM')],
])('%s lets the call in flight finish, starts no other, and loses nothing', async (_, stop) => {
  const project = createProject({ 'flow.yaml': withShell() });
  const model = await project.serve({
    steps: { a: [bash(`echo x >> ${project.path('effects')}`), 'Done.'] },
  });
  const release = await holdReplies(project, model);
  const { child, done } = project.start(RUN);
  await expect.poll(() => model.calls.length).toBe(1);
  await stop(project, child);
  release();
  expect((await done).code).toBe(130);
  const paused = await project.look();
  expect(paused).toMatchObject({ status: 'paused', estimatedUsd: 0, endedAt: expect.any(String) });
  expect([model.calls.length, paused.eventsOf('run.paused')[0].by]).toEqual([1, 'ada']);

  expect((await project.resume()).status).toBe('passed');
  expect([listTurns(model), project.read('effects')]).toEqual([[0, 1], 'x\n']);
});

test('cancel cuts what is in flight, keeps what passed, and only rerun takes the run up again', async () => {
  const project = createProject();
  const pid = project.path('pid');
  const steps = {
    first: { run: 'echo kept > f' },
    hang: { needs: 'first', run: `[ -e ${pid} ] || { echo $$ > ${pid}; sleep 60; }` },
    a: { needs: 'first', prompt: 'Go.' },
    last: { needs: ['hang', 'a'], run: 'true' },
  };
  project.write({ 'flow.yaml': { gates: NO_JUDGES, steps } });
  const model = await project.serve({ steps: { a: { say: 'Done.', faultsFirst: 'stall' } } });
  const { done } = project.start(RUN);
  await expect.poll(() => model.calls.length === 1 && project.exists('pid')).toBe(true);
  expect((await project.cli(['cancel', 'r'])).code).toBe(0);
  expect((await done).code).toBe(1);
  expect(isAlive(Number(project.read('pid')))).toBe(false);
  const run = await project.resume();
  expect([run.status, ...Object.values(run.steps).map(({ status }) => status)]).toEqual([
    'cancelled',
    'passed',
    'cancelled',
    'cancelled',
    'cancelled',
  ]);
  expect([project.read('artifacts/r/f'), model.calls.length]).toEqual(['kept\n', 1]);
  expect((await project.cli(['rerun', 'r', '--reload'])).code).toBe(0);
  expect(await project.cli(['cancel', 'r'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already passed'),
  });
});

test('--detach returns before the work is done, and the run finishes by itself', async () => {
  const project = createProject();
  project.write({ 'flow.yaml': { steps: { a: { run: `${project.waitingCommand}; echo made > f` } } } });
  const { code, json } = await project.cli([...RUN, '--detach', '--json']);
  expect([code, json().id, json().pid === undefined]).toEqual([0, 'r', Boolean(POSTGRES_URL)]);
  if (POSTGRES_URL) project.start(['serve', '--no-http']);
  project.write({ go: '' });
  await expect.poll(async () => (await project.status()).status).toBe('passed');
  expect(project.read('artifacts/r/f')).toBe('made\n');
  if (json().pid) await expect.poll(() => isAlive(json().pid)).toBe(false);
});

test('a worker that serves leaves its run to the next on SIGTERM', async () => {
  const project = createProject({
    'flow.yaml': {
      gates: NO_JUDGES,
      steps: { z: { approval: 'Go?' }, a: { needs: 'z', prompt: 'Go.' }, b: { needs: 'a', prompt: 'Go.' } },
    },
  });
  const model = await project.serve({ steps: { a: 'Done.', b: 'Done.' } });
  await project.run();
  expect(await project.cli(['approve', 'r', 'z'], { ANTHROPIC_API_KEY: '' })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('gatework resume r'),
  });
  const release = await holdReplies(project, model);
  const first = project.start(['serve', '--no-http']);
  await expect.poll(() => model.calls.length).toBe(1);
  await drain(first.child, 'SIGTERM');
  release();
  expect((await first.done).code).toBe(0);
  expect(await project.status()).toMatchObject({
    status: 'running',
    unattended: true,
    steps: { a: { status: 'passed' }, b: { status: 'pending' } },
  });
  project.start(['serve', '--no-http']);
  await expect.poll(async () => (await project.status()).status).toBe('passed');
  expect(model.calls).toHaveLength(2);
});

describe('tell', () => {
  test('reaches a working agent at its next turn, and is evidence', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: [bash(project.waitingCommand), 'It has 412 staff.'] } });
    const running = project.run(withShell({}, { gates: {} }));
    await expect.poll(() => project.exists('begun')).toBe(true);
    expect((await project.cli(['tell', 'r', 'a', 'It has 412 staff.'])).code).toBe(0);
    project.write({ go: '' });
    const { steps } = await running;
    expect(steps.a).toMatchObject({ status: 'passed', repairs: 0 });
    expect(steps.a.gates[1].claims[0].evidence[0].origin.label).toBe('a message from ada');
    expect([listTurns(model), lastRequest(model)]).toEqual([[0, 1], expect.stringContaining('412 staff')]);
  });

  test('is not lost on an answer that is already at the gates', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: ['Long.', 'Short.'] } });
    const running = project.run(withAgent({}, { gates: { checks: project.waitingCommand } }));
    await expect.poll(() => project.exists('begun')).toBe(true);
    await tell(project, 'Be brief.');
    project.write({ go: '' });
    expect((await running).steps.a).toMatchObject({ status: 'passed', output: 'Short.', repairs: 0 });
    expect(lastRequest(model)).toContain('Be brief.');
    await expect(tell(project, 'Too late.')).rejects.toThrow('a has ended');
  });

  test('while its worker is dead reaches the agent as it carries on', async () => {
    const project = createProject({ 'flow.yaml': withShell() });
    const model = await project.serve({ steps: { a: [bash('true'), { say: 'Done.', faultsFirst: 'stall' }] } });
    await project.killWhen(() => model.calls.length === 2);
    await tell(project, 'Be brief.');
    expect((await project.resume()).status).toBe('passed');
    expect([listTurns(model), lastRequest(model)]).toEqual([[0, 1, 1], expect.stringContaining('Be brief.')]);
  });
});

test.each(['direct', 'claude-code'])('a step can continue or fork a conversation (%s)', async (runtime) => {
  const project = createProject();
  const model = await project.serve({ steps: { a: 'Red.', left: 'Left.', right: 'Right.', last: 'Last.' } });
  const workflow = withAgent({ runtime }, { prompt: 'Pick a colour.' });
  Object.assign(workflow.steps, {
    left: { fork: 'a', prompt: 'Go left.' },
    right: { fork: 'a', prompt: 'Go right.', each: [1, 2] },
    last: { continue: 'left', prompt: 'Go on.' },
  });
  expect((await project.run(workflow)).status).toBe('passed');
  const said = (step) =>
    JSON.stringify(model.calls.find((call) => call.step === step).request.messages).match(
      /Pick a colour|Red\.|Go left|Left\.|Go right|Right\.|Go on/g,
    );
  expect(said('right[1]')).toEqual(['Pick a colour', 'Red.', 'Go right']);
  expect(said('last')).toEqual(['Pick a colour', 'Red.', 'Go left', 'Left.', 'Go on']);
  expect(model.calls).toHaveLength(5);
});
