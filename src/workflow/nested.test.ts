import { expect, test } from 'vitest';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { rerun } from '../operations/rerun.ts';

const VERDICT = { type: 'object', properties: { isGood: { type: 'boolean' }, notes: { type: 'string' } } };
const ROUND = {
  inputs: { topic: {}, notes: { default: 'none' } },
  gates: NO_JUDGES,
  steps: {
    draft: { prompt: 'Write of {{ inputs.topic }}. Notes: {{ inputs.notes }}' },
    review: { needs: 'draft', prompt: 'Review {{ steps.draft.output }}', output: VERDICT },
  },
};
const looped = (step = {}) => ({
  inputs: { topic: { default: 'otters' } },
  steps: {
    a: {
      workflow: 'sub/round.yaml',
      with: { topic: '{{ inputs.topic }}', notes: '{{ previous.review.notes }}' },
      repeat: { until: 'output.review.isGood', max: 3 },
      ...step,
    },
    after: { needs: 'a', run: 'echo "$A"', env: { A: '{{ steps.a.output.draft }}' } },
  },
});
const BAD = '{"isGood": false, "notes": "Be brief."}';

test('a workflow is repeated, with its last round at hand, until its condition holds', async () => {
  const project = createProject({ 'sub/round.yaml': ROUND });
  const model = await project.serve({
    steps: { 'a--1--draft': 'Long.', 'a--1--review': BAD, 'a--2--draft': 'Short.', 'a--2--review': '{"isGood": true}' },
  });
  const { status, steps } = await project.run(looped());
  expect([status, steps.after.output, steps['a--3--draft'].status]).toEqual(['passed', 'Short.', 'skipped']);
  expect(model.calls.map(({ request }) => request.messages[0].content.split('\n')[0])).toEqual([
    'Write of otters. Notes: none',
    'Review Long.',
    'Write of otters. Notes: Be brief.',
    'Review Short.',
  ]);
});

test('a condition that never holds fails the step, and a higher max pays only for the new round', async () => {
  const project = createProject({ 'sub/round.yaml': ROUND });
  const model = await project.serve({ steps: { '*': BAD, 'a--2--review': '{"isGood": true}' } });
  const repeat = (max) => looped({ repeat: { until: 'output.review.isGood', max } });
  expect((await project.run(repeat(1))).steps.a).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('still false'),
  });
  project.write({ 'flow.yaml': repeat(2) });
  expect([(await project.act(rerun, { reload: true })).status, model.calls.length]).toEqual(['passed', 4]);
});

test('workflows nest in turn, each with its own names, files and typed inputs, and a reload sees their files', async () => {
  const say = { run: 'sh "$GATEWORK_WORKFLOW_DIR/say.sh" $N | tee -a log', env: { N: '{{ inputs.n | plus: 1 }}' } };
  const inputs = { n: { type: 'number' } };
  const project = createProject({
    'say.sh': 'echo top $1',
    'x/say.sh': 'echo x $1',
    'x/y/say.sh': 'echo y $1',
    'x/y/flow.yaml': { inputs, steps: { say, off: { if: false, run: 'false' } } },
    'x/flow.yaml': {
      inputs,
      files: 'say.sh',
      steps: { say, y: { needs: 'say', workflow: 'y/flow.yaml', with: { n: '{{ inputs.n | times: 10 }}' } } },
    },
  });
  const run = await project.run({
    files: 'say.sh',
    inputs: { n: { type: 'number', default: 1 } },
    steps: { say, x: { needs: 'say', workflow: 'x/flow.yaml', with: { n: 5 } } },
  });
  expect(run.steps.x.output).toEqual({ say: 'x 6', y: { say: 'y 51', off: null } });
  project.write({ 'x/y/say.sh': 'echo new $1' });
  expect((await project.act(rerun, { reload: true })).eventsOf('run.revised')[0].steps).toEqual([
    'x--y--say',
    'x--y',
    'x',
  ]);
  expect(project.read('artifacts/r/log')).toBe('top 2\nx 6\nnew 51\n');
});

test("a nested step's failure is the workflow step's, and with a false if none of its steps runs", async () => {
  const project = createProject({
    'inner.yaml': { steps: { bad: { run: 'false' }, late: { needs: { step: 'bad', allow: 'skipped' }, run: 'true' } } },
  });
  const { status, steps } = await project.run({
    steps: {
      a: { workflow: 'inner.yaml' },
      b: { workflow: 'inner.yaml', if: false },
      rescue: { needs: { step: 'a', allow: 'failed' }, run: 'true' },
    },
  });
  expect([status, ...['a', 'rescue', 'b--late', 'b'].map((id) => steps[id].status)]).toEqual([
    'passed',
    'failed',
    'passed',
    'skipped',
    'skipped',
  ]);
});

test("what the author passes is evidence, and a model's waived words are not", async () => {
  const project = createProject({
    'inner.yaml': {
      inputs: { fact: { default: 'It has 913 staff.' } },
      gates: { quality: NO_JUDGES.quality, repairs: 0 },
      steps: { say: { prompt: 'Say {{ inputs.fact }}' } },
    },
  });
  await project.serve({
    steps: { '*': 'It has 913 staff.', guess: 'Some 913 work there.', 'own--say': 'It has 412 staff.' },
  });
  const { steps } = await project.run({
    steps: {
      guess: { prompt: 'Guess.', gates: NO_JUDGES },
      own: { workflow: 'inner.yaml', with: { fact: 'It has 412 staff.' } },
      passed: { needs: 'guess', workflow: 'inner.yaml', with: { fact: '{{ steps.guess.output }}' } },
    },
  });
  expect([steps.own.status, steps['passed--say'].status]).toEqual(['passed', 'waiting']);
});

test('declared but absent fields are nil inside and outside', async () => {
  const output = {
    type: 'array',
    items: { $ref: '#/$defs/row' },
    $defs: { row: { type: 'object', properties: { n: {} } } },
  };
  const echo = (value) => ({ run: 'echo "n=$N"', env: { N: `{{ ${value} }}` } });
  const inner = {
    steps: { o: { run: 'echo [{}]', output }, e: { needs: 'o', each: 'steps.o.output', ...echo('item.n') } },
  };
  const { steps } = await createProject({ 'inner.yaml': inner }).run({
    steps: { a: { workflow: 'inner.yaml' }, b: { needs: 'a', ...echo('steps.a.output.o.first.n') } },
  });
  expect([steps.a.output.e, steps.b.output]).toEqual([['n='], 'n=']);
});

test("a file's budget caps the sum of its steps, side by side too, and is raised as the workflow step's", async () => {
  const inner = { budget: 0.2, gates: NO_JUDGES, steps: { say: { each: [1, 2, 3, 4, 5, 6], prompt: 'Go.' } } };
  const project = createProject({ 'inner.yaml': inner });
  await project.serve({ steps: { '*': { say: 'Done.', usage: { output_tokens: 8000 } } } });
  const run = await project.run({ gates: NO_JUDGES, steps: { a: { workflow: 'inner.yaml' }, ab: { prompt: 'Go.' } } });
  expect([run.status, run.steps.ab.status]).toEqual(['over_budget', 'passed']);
  expect(run.steps['a--say'].costUsd).toSatisfy((usd) => usd > 0.15 && usd <= 0.2);
  expect((await project.cli(['status', 'r'])).stdout).toMatch(/\$0.20 cap of a .*--step a --budget 1/s);
  await expect(project.resume({ step: 'a', capNanos: 1e8 })).rejects.toThrow('a has already spent');
  expect((await project.resume({ step: 'a', capNanos: 2e9 })).status).toBe('passed');
});

test('a command and a prompt are repeated too, in a nested file as well', async () => {
  const count = { run: 'echo x >> n; wc -l < n', output: { type: 'number' }, repeat: { until: 'output >= 2', max: 4 } };
  const draft = { prompt: 'Better [{{ previous }}]', repeat: { until: 'output contains "Good"', max: 3 } };
  const project = createProject({ 'inner.yaml': { steps: { count, off: { ...count, if: false } } } });
  const model = await project.serve({ steps: { 'draft--1': 'Poor.', draft: 'Good.' } });
  const { steps } = await project.run({
    gates: NO_JUDGES,
    steps: {
      a: { workflow: 'inner.yaml' },
      draft,
      never: { run: 'echo no', repeat: { until: 'output == "yes"', max: 2 } },
      bad: { run: 'false', repeat: { until: 'output == "yes"', max: 2 } },
    },
  });
  expect([steps.a.output, steps.draft.output]).toEqual([{ count: 2, off: null }, 'Good.']);
  expect([steps.never.reason, steps.bad.reason]).toEqual([expect.stringContaining('still false'), 'bad--1 failed.']);
  expect(model.calls.map(({ request }) => request.messages[0].content)).toEqual(['Better []', 'Better [Poor.]']);
});

test('a nested plan and coordinator know their agents by their own names', async () => {
  const project = createProject({
    'inner.yaml': {
      gates: NO_JUDGES,
      agents: { one: {}, two: {} },
      steps: {
        p: { plan: { goal: 'Go.', agents: ['one', 'two'] } },
        c: { needs: 'p', prompt: '{{ steps.p.output }}', delegates: 'one' },
      },
    },
  });
  const tasks = [
    { id: 'x', prompt: 'X.', agent: 'one' },
    { id: 'y', prompt: 'Y.', agent: 'two', inputs: ['x'] },
  ];
  const hand = { tool: 'Agent', input: { subagent_type: 'one', description: 'Help', prompt: 'Help.' } };
  await project.serve({
    steps: { 'a--p--plan': JSON.stringify({ tasks }), 'a--c@a--default': [hand, 'Led.'], '*': 'Done.' },
  });
  const { steps } = await project.run({ steps: { a: { workflow: 'inner.yaml' } } });
  expect([steps.a.output, steps['a--p--y'].agent, steps['a--c'].delegations[0].status]).toEqual([
    { p: 'Done.', c: 'Led.' },
    'a--two',
    'passed',
  ]);
});

test.each([
  [{ workflow: 'flow.yaml' }, 'would contain itself'],
  [{ workflow: 'none.yaml' }, /flow.yaml:.*none.yaml does not exist/],
  [{ with: {} }, 'topic is required'],
  [{ with: { topik: 'x' } }, 'Did you mean topic'],
  [{ repeat: { until: 'output.review.isGod', max: 2 } }, 'Did you mean isGood'],
  [{ repeat: undefined }, 'Unknown name previous'],
  [{ timeout: '1m' }, 'A workflow step has no timeout'],
  [{ workflow: 'paths.yaml', repeat: undefined, with: { docs: '{{ inputs.topic }}' } }, 'one path input'],
])('the step %j is refused', async (step, message) => {
  const project = createProject({
    'sub/round.yaml': ROUND,
    'paths.yaml': { inputs: { docs: { type: 'path' } }, steps: { draft: { run: 'true' } } },
  });
  await expect(project.run(looped(step))).rejects.toThrow(message);
});
