import { readdirSync, rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { rerun } from './rerun.ts';

/** The steps that have started since the last rerun. */
const listStarted = ({ events }) =>
  events
    .slice(events.findLastIndex(({ type }) => type === 'run.revised'))
    .flatMap(({ type, step }) => (type === 'step.started' ? step : []))
    .sort();

test('--from runs a step and what follows it afresh, under new idempotency keys, and pays for nothing else', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { '*': 'Done.' } });
  const steps = {
    a: { prompt: 'A.' },
    b: { needs: 'a', prompt: 'B.', each: [0, 1] },
    c: { needs: 'b', run: 'echo $GATEWORK_IDEMPOTENCY_KEY' },
    beside: { needs: 'a', prompt: 'D.' },
  };
  const first = await project.run({ gates: NO_JUDGES, steps });
  const second = await project.act(rerun, { from: ['b'] });
  expect(
    model.calls
      .slice(4)
      .map(({ step, request }) => [step, request.messages.length])
      .sort(),
  ).toEqual([
    ['b[0]', 1],
    ['b[1]', 1],
  ]);
  expect([first.steps.c.output, second.steps.c.output]).toEqual(['r/c', 'r/c/1']);
  expect(second.costUsd).toBeCloseTo(first.costUsd + first.steps.b.costUsd, 9);
  expect(listStarted(await project.act(rerun, { from: ['b[1]'] }))).toEqual(['b[1]', 'c']);
  await expect(project.act(rerun, { from: ['bside'] })).rejects.toThrow('Did you mean beside');
});

test('--reload runs only what a change reaches', async () => {
  const script = (name) => ({ run: `sh "$GATEWORK_WORKFLOW_DIR/${name}.sh"` });
  const workflow = {
    gates: NO_JUDGES,
    inputs: { who: {} },
    agents: { writer: { prompt: 'Write.' } },
    steps: {
      greet: { prompt: 'Greet {{ inputs.who }}.' },
      write: { agent: 'writer', prompt: 'Go.' },
      one: script('first'),
      two: script('second'),
      after: { needs: 'one', run: 'true' },
    },
  };
  const project = createProject({
    'first.sh': '. "$(dirname $0)/shared.sh"',
    'second.sh': 'echo 2',
    'shared.sh': 'echo 1',
  });
  await project.serve({ steps: { '*': 'Done.' } });
  await project.run(workflow, { inputs: { who: 'Ada' } });
  const reload = async (files, request) => {
    project.write({ 'flow.yaml': workflow, ...files });
    return listStarted(await project.act(rerun, { reload: true, ...request }));
  };
  Object.assign(workflow.steps.write, { timeout: '5m', budget: 3 });
  expect(await reload()).toEqual([]);
  expect((await project.status()).steps.write.budgetUsd).toBe(3);
  workflow.agents.writer.prompt = 'Write well.';
  expect(await reload()).toEqual(['write']);
  expect(await reload({}, { inputs: { who: 'Bo' } })).toEqual(['greet']);
  expect(await reload({ 'shared.sh': 'echo one' })).toEqual(['after', 'one']);
  expect(await reload({ 'unnamed.dat': 'Any command might read this.' })).toEqual(['after', 'one', 'two']);

  project.write({ 'second.sh': 'echo two' });
  expect((await project.cli(['rerun', 'r', '--reload', '--dry-run', '--json'])).json()).toEqual({
    steps: { two: 'changed' },
    once: [],
    removed: [],
  });
  expect((await project.status()).steps.two.output).toBe('2');
});

test('a file that a step no longer makes is withdrawn, and kept aside', async () => {
  const project = createProject();
  await project.run({ steps: { a: { run: 'echo 1 > f' }, b: { needs: 'a', run: 'echo 2 > f; echo 2 > g' } } });
  project.write({ 'flow.yaml': { steps: { a: { run: 'echo 1 > f' }, c: { needs: 'a', run: 'echo 3 > h' } } } });
  expect(Object.keys((await project.act(rerun, { reload: true })).steps)).toEqual(['a', 'c']);
  expect([project.read('artifacts/r/f'), project.exists('artifacts/r/g'), project.read('artifacts/r/h')]).toEqual([
    '1\n',
    false,
    '3\n',
  ]);
  expect(project.read('.gatework/runs/r/superseded-1/b/g')).toBe('2\n');
});

test('a workflow that no longer loads changes nothing', async () => {
  const project = createProject();
  const before = await project.run({ steps: { a: { run: 'true' } } });
  rmSync(project.path('flow.yaml'));
  await expect(project.act(rerun, { reload: true, from: ['a'] })).rejects.toThrow('does not exist');
  expect((await project.look()).events).toEqual(before.events);
});

test('after any edit, a reloaded run ends as a new run of the edited file does', async () => {
  const step = fc.record({
    needs: fc.subarray([0, 1, 2, 3]),
    word: fc.constantFrom('x', 'y', 'fail'),
    each: fc.boolean(),
    isGone: fc.boolean(),
  });
  const build = (drawn) => {
    const names = drawn.flatMap(({ isGone }, at) => (isGone && at > 0 ? [] : at));
    const entries = names.map((at) => {
      const { word, each } = drawn[at];
      const needs = drawn[at].needs.filter((need) => need < at && names.includes(need)).map((need) => `s${need}`);
      const IN = needs.map((need) => `{{ steps.${need}.output | join }}`).join();
      return [
        `s${at}`,
        {
          needs,
          env: { IN },
          run: word === 'fail' ? 'false' : `echo "${word}($IN)"`,
          ...(each ? { each: [0, 1] } : {}),
        },
      ];
    });
    return { steps: Object.fromEntries(entries) };
  };
  const outcome = ({ status, steps }) => [
    status,
    Object.entries(steps).map(([id, { status, output }]) => [id, status, output]),
  ];
  const graphs = fc.array(step, { minLength: 5, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(graphs, graphs, fc.subarray([0, 1, 2, 3, 4]), async (before, other, edited) => {
      const project = createProject();
      await project.run(build(before));
      const fresh = await project.run(build(before.map((drawn, at) => (edited.includes(at) ? other[at] : drawn))), {
        id: 'fresh',
      });
      expect(outcome(await project.act(rerun, { reload: true }))).toEqual(outcome(fresh));
    }),
    { numRuns: Number(process.env.RUNS ?? 8) },
  );
});

test('a script that reads a folder runs again when a file in it changes, and none does for a change of settings', async () => {
  const project = createProject({ 'flow.sh': 'cat "$(dirname "$0")"/figures/*', 'figures/prices.csv': '1' });
  const steps = {
    total: { run: 'sh "$GATEWORK_WORKFLOW_DIR/flow.sh"' },
    show: { run: 'cat "$GATEWORK_WORKFLOW_DIR/figures/prices.csv"' },
  };
  await project.run({ steps });
  project.write({ 'flow.yaml': { budget: 3, steps }, 'gatework.yaml': 'judge: opus' });
  expect(listStarted(await project.act(rerun, { reload: true }))).toEqual([]);
  project.write({ 'figures/prices.csv': '2' });
  expect((await project.act(rerun, { reload: true })).steps.total.output).toBe('2');
});

test('of a file and a folder that clash neither is published, and the one that is left is once the clash is gone', async () => {
  const project = createProject();
  const a = { run: 'echo a > x; echo a > z' };
  expect(
    (await project.run({ concurrency: 1, steps: { a, b: { run: 'mkdir x; echo b > x/y; echo b > z' } } })).status,
  ).toBe('failed');
  expect(readdirSync(project.path('artifacts/r'))).toEqual([]);
  project.write({ 'flow.yaml': { steps: { a, b: { run: 'true' } } } });
  await project.act(rerun, { reload: true });
  expect([project.read('artifacts/r/x'), project.read('artifacts/r/z')]).toEqual(['a\n', 'a\n']);
});

test('what a step was told reaches it when it runs again', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { say: 'Done.', faultsFirst: 400 } } });
  await project.run({ gates: NO_JUDGES, steps: { a: { prompt: 'Go.' } } });
  await project.cli(['tell', 'r', 'a', 'Be brief.']);
  await project.act(rerun, { from: ['a'] });
  expect(model.calls[1].request.messages[0].content).toContain('Be brief.');
});
