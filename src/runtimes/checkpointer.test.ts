import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { serveLoopback } from '../../test/loopback.ts';
import { isAlive } from '../../test/processes.ts';
import { createProject, withAgent, withShell } from '../../test/project.ts';
import { bash, listTurns } from '../../test/replies.ts';
import { isCompaction } from './transcript.ts';

describe('after kill -9', () => {
  test('in a command, it runs again in the folder that its shell had gone to', async () => {
    const project = createProject({ 'flow.yaml': withShell() });
    const turns = [
      bash('echo kept > report.md; mkdir "it\'s"; cd "it\'s"'),
      bash(`rm -f ./*.md; ${project.hangingOnce}; touch built`),
      'Done.',
    ];
    await project.serve({ steps: { a: turns } });
    await project.killWhen(() => project.exists('hung'));
    expect((await project.resume()).steps.a.files).toEqual(["it's/built", 'report.md']);
  });

  test('a later repair has all of maxTurns again', async () => {
    const project = createProject();
    const agent = { tools: 'Bash', maxTurns: 4, sandbox: { waive: 'test' } };
    project.write({ 'flow.yaml': withAgent(agent, { gates: { checks: 'test -e f' } }) });
    const turns = [bash('true'), bash('true'), bash('true'), { say: 'Done.', faultsFirst: 'stall' }];
    const model = await project.serve({ steps: { a: [...turns, bash('true'), bash('touch f'), 'Put right.'] } });
    await project.killWhen(() => model.calls.length === 4);
    expect((await project.resume()).steps.a).toMatchObject({ status: 'passed', output: 'Put right.' });
  });

  test.runIf(process.platform === 'linux')("nothing that an agent's command started is left", async () => {
    const project = createProject({ 'flow.yaml': withShell() });
    const model = await project.serve({
      steps: { a: [bash(`setsid sleep 60 & echo $$ $! $PPID > ${project.path('pids')}; wait`), 'Done.'] },
    });
    await project.killWhen(() => project.exists('pids') && project.read('pids').includes('\n'));
    await expect.poll(() => project.read('pids').split(' ').map(Number).filter(isAlive)).toEqual([]);
    expect(model.calls).toHaveLength(1);
  });
});

test('an agent that the API fails keeps its turns for the next attempt', async () => {
  const project = createProject();
  const replies = [
    bash(`echo x >> ${project.path('effects')}`),
    { say: 'Done.', faultsFirst: [529, 529, 529, 529], retryAfter: 0 },
  ];
  const model = await project.serve({ steps: { a: replies } });
  const run = await project.run(withShell({ retry: { delay: '1ms' } }));
  expect(run.steps.a).toMatchObject({ status: 'passed', attempts: 2 });
  expect([project.read('effects'), listTurns(model)]).toEqual(['x\n', [0, 1, 1, 1, 1, 1]]);
});

test('several read-only commands in one turn do not wait on each other for ever', async () => {
  const project = createProject();
  await project.serve({
    steps: { a: [{ tools: [bash('ls'), bash('pwd'), bash('touch f'), bash('ls'), bash('cat f')] }, 'Done.'] },
  });
  expect((await project.run(withShell())).steps.a).toMatchObject({ status: 'passed', files: ['f'] });
});

test.each([
  [
    'a command that a signal ends',
    (run) => ({ steps: { a: { run: `${run}; kill -9 $$`, once: true, retry: { delay: 0 } } } }),
  ],
  ["an agent's command that times out", () => withShell({ once: true })],
])('with once, %s is not run again', async (_, makeWorkflow) => {
  const project = createProject();
  const effect = `echo x >> ${project.path('effects')}`;
  await project.serve({ steps: { a: { tool: 'Bash', input: { command: `${effect}; sleep 60`, timeout: 500 } } } });
  expect((await project.run(makeWorkflow(effect))).steps.a.status).toBe('waiting');
  expect(project.read('effects')).toBe('x\n');
});

test('a conversation whose compaction fails goes on, and no turn of it is bought twice', async () => {
  const project = createProject();
  const model = await project.serve({
    steps: { a: [bash('true'), bash('true'), bash('true', { usage: { input_tokens: 975_000 } }), 'Done.'] },
  });
  let refusals = 0;
  const url = await serveLoopback(async (request, response) => {
    const body = await text(request);
    if (isCompaction(JSON.parse(body)) && ++refusals) return response.writeHead(400).end('{}');
    const reply = await fetch(model.url + request.url, { method: 'POST', headers: { 'x-gatework-step': 'a' }, body });
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(await reply.text());
  });
  project.useUpstream(url);
  expect((await project.run(withShell({}, { budget: 500 }))).steps.a).toMatchObject({ status: 'passed', attempts: 1 });
  expect([refusals > 0, listTurns(model)]).toEqual([true, [0, 1, 2, 3]]);
});
