import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { holdReplies } from '../../test/loopback.ts';
import { findProcesses } from '../../test/processes.ts';
import { createProject, HAS_SANDBOX, NO_JUDGES, RUN } from '../../test/project.ts';
import { bash, listToolResults, read } from '../../test/replies.ts';
import { pauseRun } from '../operations/stop-run.ts';

const READER = { tools: ['Read'], prompt: 'You read.' };

/** The step `a` is a command that ends once the test says so, and then does `last`. */
function chain(project, agent, last = 'true', next = { b: {} }) {
  const after = Object.entries(next).map(([name, more]) => [
    name,
    { needs: 'a', agent: 'worker', prompt: 'Go.', ...more },
  ]);
  const run = `until [ -e ${project.path('go')} ]; do sleep 0.02; done; ${last}`;
  return {
    gates: NO_JUDGES,
    concurrency: 8,
    agents: { worker: agent },
    steps: { a: { run, retry: { attempts: 1 } }, ...Object.fromEntries(after) },
  };
}

const listOf = (project, step) => findProcesses(`GATEWORK_WORKSPACE=${project.path(`.gatework/runs/r/${step}@`)}`);
const listFolders = (project) => readdirSync(project.path('.gatework/runs/r'));

function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Resolves to the id of the step's Claude Code process, once that has got as far as writing its settings. */
async function awaitAhead(project, step = 'b') {
  const find = () => listOf(project, step).find((pid) => readProc(pid, 'comm') === 'claude\n');
  await expect.poll(find).toBeDefined();
  const folder = listFolders(project).find((name) => name.startsWith(`${step}@`));
  await expect.poll(() => project.exists(`.gatework/runs/r/${folder}/agent-home/.claude.json`)).toBe(true);
  return find();
}

/** Runs the workflow, and says whether the process that was started ahead is the one that worked on `b`. */
async function runAhead(project, workflow, model, meanwhile = () => {}) {
  const release = await holdReplies(project, model);
  const running = project.run(workflow);
  const pid = await awaitAhead(project);
  expect([model.calls, (await project.status()).steps.b.status]).toEqual([[], 'pending']);
  meanwhile(pid);
  project.write({ go: '' });
  await expect.poll(() => model.calls.length).toBeGreaterThan(0);
  const wasUsed = listOf(project, 'b').includes(pid);
  release();
  const run = await running;
  expect([run.status, run.eventsOf('step.retrying'), listFolders(project)]).toEqual(['passed', [], []]);
  await expect.poll(() => listOf(project, 'b')).toEqual([]);
  return wasUsed;
}

describe.runIf(process.platform === 'linux')('a process that is started ahead of its step', () => {
  const reading = { steps: { b: [read('made'), 'Done.'] } };

  test('asks just what one that is started late asks, and reads what the step before it wrote', async () => {
    const [early, late] = [createProject(), createProject({ go: '' })];
    const [earlyModel, lateModel] = [await early.serve(reading), await late.serve(reading)];
    const agent = { ...READER, prompt: 'You work in {{ workspace }}.' };
    expect(await runAhead(early, chain(early, agent, 'echo fresh > made'), earlyModel)).toBe(true);
    await late.run(chain(late, agent, 'echo fresh > made', { b: { if: 'true' } }));
    const describeFirst = ({ calls: [{ request }] }) =>
      JSON.stringify({ ...request, metadata: null }).replace(/gatework-test-[^@]*@1[-\w]*/g, 'folder');
    expect(describeFirst(earlyModel)).toBe(describeFirst(lateModel));
    expect(listToolResults(earlyModel)[0].text).toContain('fresh');
  });

  test('has only its own secrets, and a token that the gateway refuses', async () => {
    const project = createProject();
    Object.assign(project.host.env, { OF_A: 'secret-of-the-first', OF_B: 'secret-of-the-second' });
    const model = await project.serve({ steps: { b: 'Done.' } });
    const workflow = chain(project, READER, 'true', { b: { secrets: 'OF_B' } });
    workflow.steps.a.secrets = 'OF_A';
    const running = project.run(workflow);
    const variables = readProc(await awaitAhead(project), 'environ');
    expect(variables.match(/secret-of-[\w-]+/g)).toEqual(['secret-of-the-second']);
    const url = /ANTHROPIC_BASE_URL=(http:\/\/127\.0\.0\.1:[^\0]+)/.exec(variables)[1];
    expect((await fetch(`${url}/v1/messages`, { method: 'POST', body: '{}' })).status).toBe(401);
    project.write({ go: '' });
    expect([(await running).status, model.calls.length]).toEqual(['passed', 1]);
  });

  test('gets the folder that a step with many files has left', async () => {
    const files = Array.from({ length: 520 }, (_, at) => [`repo/d${at % 4}/f${at}`, `v${at}`]);
    const project = createProject(Object.fromEntries(files));
    const model = await project.serve({
      steps: { b: [bash('cat d1/f1 made; ls d2 | wc -l'), 'Done.'] },
    });
    const agent = { tools: ['Bash'], ...(HAS_SANDBOX ? {} : { sandbox: { waive: 'test' } }) };
    const workflow = { ...chain(project, agent, 'echo + > made'), workspace: { from: 'repo' } };
    expect(await runAhead(project, workflow, model)).toBe(true);
    expect(listToolResults(model)[0].text).toMatch(/^v1\+\s+130/);
  });

  test('is replaced if it has died', async () => {
    const project = createProject();
    const kill = (pid) => process.kill(Number(pid), 'SIGKILL');
    const workflow = chain(project, READER, 'sleep 0.2; echo fresh > made');
    expect(await runAhead(project, workflow, await project.serve(reading), kill)).toBe(false);
  });

  test('is replaced if the workspace has what Claude Code reads as it starts', async () => {
    const project = createProject();
    const model = await project.serve(reading);
    const workflow = chain(project, READER, 'mkdir .git; echo "ref: refs/heads/main" > .git/HEAD');
    expect(await runAhead(project, workflow, model)).toBe(false);
    expect(JSON.stringify(model.calls[0].request)).toContain('Is a git repository: true');
  });

  test.skipIf(!HAS_SANDBOX).each(['.env', '$DOCS/.env'])(
    'is replaced if its sandbox would now hide %s',
    async (file) => {
      const project = createProject({ 'docs/a.txt': 'granted' });
      const docs = project.path('docs');
      const model = await project.serve({ steps: { b: [bash(`cat .env ${docs}/{.env,a.txt}`), 'Done.'] } });
      const workflow = chain(project, { tools: ['Bash'], mounts: 'docs' }, `DOCS=${docs}; echo PRIVATE > ${file}`);
      expect(await runAhead(project, workflow, model)).toBe(false);
      expect(listToolResults(model)[0].text).toContain('granted');
      expect(listToolResults(model)[0].text).not.toContain('PRIVATE');
    },
  );

  test.each([
    ['the run is paused', (project) => project.withBackend((backend) => pauseRun(project.host, backend, 'r'))],
    [
      'the run is revised',
      (project) =>
        project.withBackend(({ store }) =>
          store.writeAlone((tx) => tx.updateTable('runs').set({ revision: 1 }).execute()),
        ),
    ],
    ['its step is skipped', (project) => project.write({ go: '' })],
    [
      'another worker has claimed its step',
      (project) =>
        project.withBackend(({ store }) =>
          store.writeAlone((tx) => tx.updateTable('steps').set({ epoch: 1 }).where('id', '=', 'b').execute()),
        ),
    ],
  ])('is discarded, while the worker goes on, when %s', async (_, act) => {
    const project = createProject();
    const model = await project.serve({ steps: { b: 'Done.' } });
    const workflow = chain(project, READER, 'false');
    workflow.steps.other = { run: `until [ -e ${project.path('end')} ]; do sleep 0.02; done` };
    const running = project.run(workflow);
    await awaitAhead(project);
    await act(project);
    await expect
      .poll(() => [...listOf(project, 'b'), ...listFolders(project).filter((name) => name.startsWith('b@'))])
      .toEqual([]);
    project.write({ go: '', end: '' });
    await running;
    expect(model.calls).toEqual([]);
  });

  test('is one of four at most, and dies with its worker', async () => {
    const project = createProject();
    await project.serve({ steps: { '*': 'Done.' } });
    const names = [...'bcdefg'];
    project.write({ 'flow.yaml': chain(project, READER, 'true', Object.fromEntries(names.map((name) => [name, {}]))) });
    const { child } = project.start(RUN);
    for (const name of names.slice(0, 4)) await awaitAhead(project, name);
    const listStarted = () => names.filter((name) => listOf(project, name).length > 0);
    expect(listStarted()).toEqual(names.slice(0, 4));
    child.kill('SIGKILL');
    await expect.poll(listStarted).toEqual([]);
  });
});
