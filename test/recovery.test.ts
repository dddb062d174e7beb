import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLAIM_MS } from '../src/queue/queue.ts';
import { holdReplies } from './loopback.ts';
import { createProject, NO_JUDGES, RUN, withAgent, withShell } from './project.ts';
import { bash, listTurns } from './replies.ts';

const range = (length) => [...Array(length).keys()];

describe('after kill -9', () => {
  test.each([
    ['on the same disk', () => {}],
    ['on an empty disk', (project) => rmSync(project.path('.gatework/runs'), { recursive: true })],
  ])('in the seventh of ten turns, no call or tool is repeated, and the files are there: %s', async (_, damage) => {
    const project = createProject({ 'flow.yaml': withShell() });
    const turns = range(9).map((turn) =>
      bash(`echo ${turn} >> own.log; echo ${turn} >> ${project.path('effects')}`, {
        think: 'Next.',
        ...(turn === 6 ? { faultsFirst: 'stall' } : {}),
      }),
    );
    const model = await project.serve({ steps: { a: [...turns, 'Done.'] } });
    await project.killWhen(() => model.calls.length === 7);
    damage(project);

    const run = await project.resume();
    expect(run).toMatchObject({ status: 'passed', steps: { a: { output: 'Done.', attempts: 1 } } });
    expect(listTurns(model)).toEqual([0, 1, 2, 3, 4, 5, 6, 6, 7, 8, 9]);
    const lines = `${range(9).join('\n')}\n`;
    expect([project.read('effects'), project.read('artifacts/r/own.log')]).toEqual([lines, lines]);
    expect(run.eventsOf('call.settled').filter(({ charge }) => charge === 'estimated')).toHaveLength(1);
  });

  test('in a tool, the reply that asked for it is not bought again, and its half-made files are undone', async () => {
    const project = createProject({ 'flow.yaml': withShell() });
    const tools = [
      bash(`echo 1 >> own.log; echo 1 >> ${project.path('effects')}`),
      bash(`echo 2 >> own.log; ${project.hangingOnce}`),
    ];
    const model = await project.serve({ steps: { a: [{ tools }, 'Done.'] } });
    await project.killWhen(() => project.exists('hung'));

    const run = await project.resume();
    expect(run).toMatchObject({ status: 'passed', estimatedUsd: 0 });
    expect(model.calls).toHaveLength(2);
    expect(run.eventsOf('call.reused')).toHaveLength(1);
    expect([project.read('effects'), project.read('artifacts/r/own.log')]).toEqual(['1\n', '1\n2\n']);
  });

  test('for the tenth time running, the step fails instead of being given to yet another worker', async () => {
    const project = createProject();
    project.write({ 'flow.yaml': { steps: { a: { run: project.hangingOnce } } } });
    await project.killWhen(() => project.exists('hung'));
    await project.withBackend(({ store }) => store.db.updateTable('steps').set({ takeovers: 9 }).execute());
    expect((await project.resume()).steps.a).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('10 times'),
    });
    expect((await project.resume()).status).toBe('passed');
  });

  test.each(['direct', 'claude-code'])(
    'among the judges, neither the answer nor a verdict is bought again (%s)',
    async (runtime) => {
      const project = createProject({
        'flow.yaml': withAgent({ runtime }, { prompt: 'It has 412 staff. Say so.' }, { gates: {} }),
      });
      const model = await project.serve({
        steps: { a: 'It has 412 staff.' },
        quality: { a: { faultsFirst: 'stall' } },
      });
      await project.killWhen(
        async () => model.calls.length === 3 && (await project.look()).eventsOf('gate.ended').length === 2,
      );

      expect((await project.resume()).status).toBe('passed');
      expect(model.calls.map(({ role }) => role).sort()).toEqual(['agent', 'facts', 'quality', 'quality']);
    },
  );

  test.each(['direct', 'claude-code'])('in a repair, the repairs so far still count (%s)', async (runtime) => {
    const project = createProject({ 'flow.yaml': withAgent({ runtime }, { gates: { checks: 'false', repairs: 2 } }) });
    const model = await project.serve({ steps: { a: ['One.', 'Two.', { say: 'Three.', faultsFirst: 'stall' }] } });
    await project.killWhen(() => model.calls.length === 3);

    expect((await project.resume()).steps.a).toMatchObject({ status: 'waiting', draft: 'Three.', repairs: 2 });
    expect(listTurns(model)).toEqual([0, 1, 2, 2]);
  });

  test('what an agent read before is still evidence, and a skill that it loaded is still loaded', async () => {
    const project = createProject({
      'skills/rates/SKILL.md': '---\nname: rates\ndescription: Rates.\n---\nThe levy is 17%.',
      'flow.yaml': withAgent({ skills: './skills/rates' }, {}, { gates: {} }),
    });
    const skill = { tool: 'Skill', input: { skill: 'worker:rates' } };
    const model = await project.serve({ steps: { a: [skill, { say: 'The levy is 17%.', faultsFirst: 'stall' }] } });
    await project.killWhen(() => model.calls.length === 2);

    expect((await project.resume()).steps.a).toMatchObject({ status: 'passed', repairs: 0 });
    expect(listTurns(model)).toEqual([0, 1, 1]);
    expect(JSON.stringify(model.calls[2].request.messages)).toContain('The levy is 17%.');
  });

  test("in a command's check, the command is not run again", async () => {
    const project = createProject();
    const run = `echo x >> ${project.path('effects')}; echo made > f; echo said`;
    project.write({ 'flow.yaml': { steps: { a: { run, gates: { checks: `${project.hangingOnce}; test -e f` } } } } });
    await project.killWhen(() => project.exists('hung'));
    expect((await project.resume()).steps.a).toMatchObject({ status: 'passed', output: 'said', files: ['f'] });
    expect(project.read('effects')).toBe('x\n');
  });

  test.each([
    ['a command', (command) => ({ steps: { a: { run: command, once: true } } })],
    ["an agent's command", () => withShell({ once: true })],
  ])('%s with once is not run again until a person says so', async (_, makeWorkflow) => {
    const project = createProject();
    const command = `echo x >> ${project.path('effects')}; touch receipt; ${project.hangingOnce}`;
    project.write({ 'flow.yaml': makeWorkflow(command) });
    await project.serve({ steps: { a: [bash(command), 'Done.'] } });
    await project.killWhen(() => project.exists('hung'));

    for (const _ of range(2))
      expect((await project.resume()).steps.a).toMatchObject({
        status: 'waiting',
        files: ['receipt'],
        reason: expect.stringContaining('may or may not'),
      });
    expect(project.read('effects')).toBe('x\n');
    expect((await project.resume({ step: 'a' })).status).toBe('passed');
    expect(project.read('effects')).toBe('x\nx\n');
  });

  test('a wait before a retry is still served, and the failure still counts', async () => {
    const project = createProject({
      'flow.yaml': { steps: { a: { run: 'false', retry: { attempts: 2, delay: '2s' } } } },
    });
    await project.killWhen(async () => (await project.status())?.status === 'queued');
    const run = await project.resume();
    expect(run.steps.a).toMatchObject({ status: 'failed', attempts: 2 });
    expect(run.eventsOf('step.started')[1].at).toBeGreaterThanOrEqual(run.eventsOf('step.retrying')[0].retryAt);
  });
});

describe('a worker that is frozen, and wakes after a takeover,', () => {
  async function freezeAndTakeOver(project, isTime, onFrozen = () => {}) {
    const frozen = project.start(RUN);
    await expect.poll(isTime).toBe(true);
    await project.freeze(frozen.child);
    onFrozen();
    await project.ageClaims(CLAIM_MS + 1);
    const taken = await project.resume();
    frozen.child.kill('SIGCONT');
    await frozen.done;
    return { taken, after: await project.look() };
  }

  test('neither calls the tool in the reply that reached it, nor spends', async () => {
    const project = createProject({ 'flow.yaml': withShell() });
    const effect = bash(`echo x >> ${project.path('effects')}`);
    const model = await project.serve({ steps: { a: [effect, 'Done.'] } });
    const release = await holdReplies(project, model);
    const { taken, after } = await freezeAndTakeOver(project, () => model.calls.length === 1, release);
    expect(taken.status).toBe('passed');
    expect(listTurns(model)).toEqual([0, 0, 1]);
    expect(project.read('effects')).toBe('x\n');
    // All that it may still do is say what its call really cost.
    expect(after.events.slice(taken.events.length).filter(({ type }) => type !== 'call.settled')).toEqual([]);
    expect(after.costUsd).toBeLessThanOrEqual(taken.costUsd);
  });

  test('does not commit what its command made meanwhile', async () => {
    const project = createProject();
    const [begun, go] = [project.path('begun'), project.path('go')];
    const run = `if mkdir ${begun}; then until [ -e ${go} ]; do sleep 0.05; done; who=stale; else touch ${go}; who=fresh; fi; echo $who | tee f`;
    project.write({ 'flow.yaml': { gates: NO_JUDGES, steps: { a: { run } } } });
    const { taken, after } = await freezeAndTakeOver(project, () => project.exists('begun'));
    expect(after.steps.a.output).toBe('fresh');
    expect(project.read('artifacts/r/f')).toBe('fresh\n');
    expect(after.events).toEqual(taken.events);
  });
});

test.each([
  ['session_entries', 1],
  ['calls', 0],
])('when %s cannot be written, work stops, and resumes once it can', async (table, calls) => {
  const project = createProject({ 'flow.yaml': withShell() });
  const model = await project.serve({ steps: { a: [bash(`echo x >> ${project.path('effects')}`), 'Done.'] } });
  await project.refuseInserts(table, true);
  expect(await project.cli(RUN)).toMatchObject({ code: 1, stderr: expect.stringMatching(/disk is full.*resume/) });
  expect(model.calls.length).toBeLessThanOrEqual(calls);
  expect(project.exists('effects')).toBe(false);
  await project.refuseInserts(table, false);
  expect((await project.resume()).steps.a).toMatchObject({ status: 'passed', attempts: 1 });
  expect(project.read('effects')).toBe('x\n');
});
