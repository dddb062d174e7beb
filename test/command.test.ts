import { existsSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { fileURLToPath } from 'node:url';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { isAlive } from './processes.ts';
import { createProject, NO_JUDGES, withAgent } from './project.ts';

const DEMO = fileURLToPath(new URL('../examples/demo/', import.meta.url));
const HELLO = { steps: { a: { run: 'echo hello' } } };

describe('demo', () => {
  test('needs no key, says that it is scripted, catches the planted figure and publishes the repaired audit', async () => {
    const project = createProject();
    const { code, stdout } = await project.cli(['demo']);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /The model is scripted.*\$21\.5 million is not in the evidence.*Net debt \| 12\.5.*repair 1 of 3.*run passed/s,
    );
    expect(stdout).not.toContain('\x1b');
    const [{ id, scripted }] = (await project.cli(['ls', '--json'])).json();
    expect(scripted).toBe(true);
    expect(project.read(`artifacts/${id}/audit.md`)).toContain('Net debt is $12.5 million');
  });

  test('its workflow fits the published schema, and runs unchanged against an API with a key', async () => {
    const schema = JSON.parse(readFileSync(new URL('../dist/workflow.schema.json', import.meta.url), 'utf8'));
    const fits = new Ajv2020({ validateFormats: false, allowUnionTypes: true }).compile(schema);
    expect([fits(parse(readFileSync(`${DEMO}workflow.yaml`, 'utf8'))), fits({ steps: { a: { rn: 'x' } } })]).toEqual([
      true,
      false,
    ]);
    const project = createProject();
    const script = parse(
      readFileSync(`${DEMO}script.yaml`, 'utf8').replaceAll('{{ inputs.documents }}', `${DEMO}documents`),
    );
    await project.serve({ ...script, defaults: {} });
    expect((await project.cli(['run', `${DEMO}workflow.yaml`, '--json'])).json()).toMatchObject({
      status: 'passed',
      scripted: false,
    });
  });
});

describe('run', () => {
  test.each([
    [0, 'passed', HELLO],
    [1, 'failed', { steps: { a: { run: 'false' } } }],
    [3, 'over_budget', { budget: 0, steps: { a: { prompt: 'x' }, b: { run: 'true', gates: { checks: 'false' } } } }],
    [4, 'waiting', { steps: { a: { run: 'true', gates: { checks: 'false' } }, b: { run: 'false' } } }],
  ])('exits %i when %s, with only JSON on stdout, which status repeats', async (exitCode, status, workflow) => {
    const project = createProject({ 'f.yaml': workflow, 's.yaml': 'steps: {}' });
    const { code, json } = await project.cli(['run', 'f.yaml', '--json', '--script', 's.yaml']);
    expect([code, json().status]).toEqual([exitCode, status]);
    expect((await project.cli(['status', json().id, '--json'])).json()).toEqual(json());
  });

  test.each([
    [['run', 'ask.yaml'], /ANTHROPIC_API_KEY.*gatework demo/s],
    [['run', 'nope.yaml'], /nope.yaml:1:1: The file does not exist/],
    [['run', 'f.yaml', '-i', 'x'], /name=value/],
    [['run', 'f.yaml', '--budget', 'lots'], /Give dollars/],
    [['run', 'f.yaml', '--id', '../up'], /cannot be a run id/],
    [['run', 'f.yaml', '--script', 's.yaml'], /s.yaml:1:10: The workflow has no step named zzz/],
    [['validate', 'f.yaml', 's.yaml'], /s.yaml:1:\d+: /],
    [['validate', 'f.yaml', '--as', 'nobody'], /no principal named nobody/],
    [['run', 'city.yaml'], /city is required.*-i city=/s],
    [['status', 'r'], /no run named r/],
    [['rnu'], /Did you mean run/],
  ])('%j exits 2 and starts nothing', async (args, message) => {
    const project = createProject({
      'f.yaml': HELLO,
      'ask.yaml': { steps: { a: { prompt: 'x' } } },
      'city.yaml': { ...HELLO, inputs: { city: {} } },
      's.yaml': 'steps: { zzz: hi }',
    });
    expect(await project.cli(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(existsSync(project.path('.gatework'))).toBe(false);
  });

  test('the same --id never starts a second run, even from processes that start together', async () => {
    const project = createProject();
    project.write({
      'f.yaml': {
        inputs: { n: {} },
        steps: { a: { each: [1, 2, 3, 4], run: `sleep 0.2; echo x >> ${project.path('count')}` } },
      },
    });
    const run = (n) => project.cli(['run', 'f.yaml', '--id', 'r', '-i', `n=${n}`]);
    expect((await Promise.all([run(1), run(1), run(1)])).map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(await run(2)).toMatchObject({ code: 2, stderr: expect.stringContaining('with other inputs') });
    expect(project.read('count')).toBe('x\n'.repeat(4));
  });

  test("a command's or a model's text cannot steer the terminal", async () => {
    const project = createProject({
      'f.yaml': { steps: { a: { run: String.raw`printf '\033[2J\033]0;x\007\rdone'; false` } } },
    });
    const outputs = [await project.cli(['run', 'f.yaml', '--id', 'r']), await project.cli(['logs', 'r'])];
    for (const { stdout } of outputs)
      expect([stdout.includes('done'), /[^\P{Cc}\n]/u.test(stdout)]).toEqual([true, false]);
  });
});

describe('a run that is stopped', () => {
  async function startStalled() {
    const project = createProject();
    const workflow = withAgent({ tools: 'Glob' }, { needs: 'first' });
    const pid = project.path('pid');
    workflow.steps.first = { prompt: 'Go.' };
    workflow.steps.side = { run: `[ -e ${pid} ] || { sleep 60 & echo $! > ${pid}; wait; }` };
    project.write({ 'f.yaml': workflow });
    const model = await project.serve({ steps: { first: 'Done.', a: { say: 'Done.', faultsFirst: 'stall' } } });
    const { child, done } = project.start(['run', 'f.yaml', '--id', 'r']);
    await expect.poll(() => model.calls.length === 2 && existsSync(pid)).toBe(true);
    const children =
      process.platform === 'linux'
        ? readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim().split(' ')
        : [];
    return { project, model, child, done, pids: [...children, project.read('pid')].map(Number) };
  }

  test.each([
    ['SIGINT', 130, { status: 'paused' }],
    ['SIGKILL', null, { status: 'running', unattended: true }],
  ])(
    'by %s leaves no process, and resumes without paying again for what passed',
    async (signal, exitCode, standing) => {
      const { project, model, child, done, pids } = await startStalled();
      child.kill(signal);
      // A second signal does not wait for what is in flight.
      child.kill('SIGTERM');
      expect((await done).code).toBe(exitCode);
      await expect.poll(() => pids.filter(isAlive)).toEqual([]);
      expect((await project.cli(['status', 'r', '--json'])).json()).toMatchObject(standing);
      expect(model.calls).toHaveLength(2);

      const resumed = (await project.cli(['resume', 'r', '--json'])).json();
      expect(resumed).toMatchObject({ status: 'passed', steps: { a: { attempts: 1 } } });
      expect(resumed.estimatedUsd).toBeGreaterThan(0.32);
      expect(model.calls.map((call) => call.step)).toEqual(['first', 'a', 'a']);
    },
  );

  test('by nothing but a hang-up, as under nohup, is not stopped', async () => {
    const project = createProject();
    project.write({ 'f.yaml': { steps: { a: { run: project.waitingCommand } } } });
    const { child, done } = project.start(['run', 'f.yaml']);
    await expect.poll(() => existsSync(project.path('begun'))).toBe(true);
    child.kill('SIGHUP');
    project.write({ go: '' });
    expect((await done).code).toBe(0);
  });

  test('by its cap goes on with a higher one, and on its script even when a key is set', async () => {
    const project = createProject({
      'f.yaml': { gates: NO_JUDGES, steps: { a: { prompt: 'x' } } },
      's.yaml': 'steps: { a: Scripted. }',
    });
    const real = await project.serve({});
    expect(await project.cli(['run', 'f.yaml', '--id', 'r', '--script', 's.yaml', '--budget', '0'])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('gatework resume r --budget 1'),
    });
    expect((await project.cli(['resume', 'r', '--budget', '$1', '--json'])).json()).toMatchObject({
      status: 'passed',
      budgetUsd: 1,
      steps: { a: { output: 'Scripted.' } },
    });
    expect(real.calls).toEqual([]);
  });
});

test('logs --follow prints a run from another terminal, to its end', async () => {
  const project = createProject();
  project.write({
    'f.yaml': {
      steps: { a: { run: project.waitingCommand } },
    },
  });
  project.start(['run', 'f.yaml', '--id', 'r']);
  await expect.poll(() => existsSync(project.path('begun'))).toBe(true);
  const following = project.start(['logs', 'r', '--follow', '--json']);
  following.child.stdout.once('readable', () => project.write({ go: '' }));
  const events = (await following.done).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([events[0], events.at(-1)]).toMatchObject([
    { seq: 1, type: 'run.started', capUsd: 10 },
    { seq: events.length, type: 'run.ended', status: 'passed' },
  ]);
});

test('a database from a newer version is refused untouched', async () => {
  const project = createProject({ 'f.yaml': HELLO, '.gatework/.keep': '' });
  const file = project.path('.gatework/gatework.db');
  const database = new DatabaseSync(file);
  database.exec('pragma user_version = 999');
  database.close();
  const before = readFileSync(file);
  expect(await project.cli(['run', 'f.yaml'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('newer Gatework'),
  });
  expect(readFileSync(file)).toEqual(before);
});

test('looking at tokens, or revoking one, makes no store', async () => {
  const project = createProject();
  const [listed, revoked] = await Promise.all(
    ['ls --json', 'revoke x'].map((args) => project.cli(['token', ...args.split(' ')])),
  );
  expect([listed.json(), revoked.code, project.exists('.gatework')]).toEqual([[], 2, false]);
});
