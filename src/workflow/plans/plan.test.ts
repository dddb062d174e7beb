import { fileURLToPath } from 'node:url';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject, NO_JUDGES, RUN } from '../../../test/project.ts';
import { Graph } from '../../core/graph.ts';
import { approveStep } from '../../operations/approve-step.ts';
import { exportPlan } from '../../operations/export-plan.ts';
import { rejectStep } from '../../operations/reject-step.ts';
import { rerun } from '../../operations/rerun.ts';
import { loadWorkflow } from '../load.ts';
import { buildParts } from './parts.ts';
import { checkPlan } from './plan.ts';
import { addParts, dropParts } from './revise.ts';

const EXAMPLE = fileURLToPath(new URL('../../../examples/code-review/', import.meta.url));
const planned = (plan = {}, step = {}) => ({
  inputs: { topic: { default: 'otters' } },
  gates: { ...NO_JUDGES, repairs: 0 },
  agents: { finder: { capabilities: { find: 0.9 } }, writer: { capabilities: { write: 1, find: 0.2 } }, other: {} },
  steps: {
    first: { run: 'echo earlier' },
    a: {
      needs: 'first',
      plan: { goal: 'Write of {{ inputs.topic }}.', agents: ['finder', 'writer'], ...plan },
      ...step,
    },
    after: { needs: 'a', run: 'echo "got $A"', env: { A: '{{ steps.a.output }}' } },
  },
});
const task = (id, more = {}) => ({ id, prompt: `Do ${id}.`, requires: ['find'], ...more });
const plan = (...tasks) => JSON.stringify({ tasks });
const TWO = plan(
  task('x', { prompt: 'Say {{ run.id }}.', inputs: ['topic', 'first'] }),
  task('y', { requires: ['write'], inputs: ['x'] }),
);
const promptOf = (model, step) =>
  model.calls.findLast((call) => call.step === step && call.role === 'agent').request.messages[0].content;

async function load(workflow) {
  const project = createProject({ 'flow.yaml': workflow });
  const { steps } = (await loadWorkflow('flow.yaml', { cwd: project.dir, ownFolders: [] })).workflow;
  const graph = new Graph(steps);
  return { steps, graph, planner: graph.step('a--plan') };
}

test('a plan is routed and run, each task sees only its inputs, and its export runs the same with no planner', async () => {
  const project = createProject({
    'flow.yaml': { ...planned(), gates: { ...NO_JUDGES, checks: 'grep -e Final -e earlier' } },
  });
  const model = await project.serve({ steps: { 'a--plan': TWO, 'a--x': 'Found.', '*': 'Final.' } });
  const { steps } = (await project.cli([...RUN, '--json'])).json();
  expect(Object.entries(steps).map(([id, { agent, status }]) => `${id} ${agent ?? ''} ${status}`)).toEqual([
    'first  passed',
    'a--plan default passed',
    'a--x finder passed',
    'a--y writer passed',
    'a  passed',
    'after  passed',
  ]);
  const prompts = [promptOf(model, 'a--x'), promptOf(model, 'a--y')];
  expect([steps.after.output, ...prompts]).toEqual([
    'got Final.',
    expect.stringMatching(/^Say \{\{ run.id \}\}.*otters.*earlier/s),
    'Do y.\n\n<input name="x">\nFound.\n</input>',
  ]);

  project.write({ 'fixed.yaml': (await project.cli(['export', 'r', 'a'])).stdout });
  const again = (await project.cli(['run', 'fixed.yaml', '--json'])).json();
  expect([Object.keys(again.steps), again.steps.after.output]).toEqual([['first', 'a--x', 'a', 'after'], 'got Final.']);
  expect([promptOf(model, 'a--x'), promptOf(model, 'a')]).toEqual(prompts);
});

test('a reload keeps a plan, and running the step again replaces it, with its spend still counted', async () => {
  const project = createProject({ 'flow.yaml': planned() });
  const model = await project.serve({ steps: { 'a--plan': TWO, '*': 'Done.' } });
  await project.run();
  const calls = model.calls.length;
  project.write({ 'flow.yaml': planned({}, { timeout: '5m', gates: { repairs: 5 } }) });
  expect([(await project.act(rerun, { reload: true })).steps['a--x'].status, model.calls.length]).toEqual([
    'passed',
    calls,
  ]);

  await project.serve({ steps: { 'a--plan': plan(task('y')), '*': 'Anew.' } });
  const { steps, costUsd } = await project.act(rerun, { from: ['a'] });
  expect([Object.keys(steps), steps.after.output]).toEqual([['first', 'a--plan', 'a--y', 'a', 'after'], 'got Anew.']);
  expect(Object.values(steps).reduce((sum, step) => sum + step.costUsd, 0)).toBeCloseTo(costUsd, 8);
});

test("a task that fails is resumed without planning again, and a planner's words are no evidence", async () => {
  const project = createProject({ 'flow.yaml': { ...planned(), gates: { quality: NO_JUDGES.quality, repairs: 0 } } });
  const guess = plan(task('x', { prompt: 'There are 913 otters. Say so.' }));
  const script = (reply) => ({ steps: { 'a--plan': guess, 'a--x': reply } });
  await project.serve(script({ fault: 401 }));
  await project.run();
  const output = plan(task('x', { agent: 'other', requires: [] }));
  await expect(project.act(approveStep, { step: 'a--plan', output })).rejects.toThrow('no agent that you may use');
  const failed = await project.act(approveStep, { step: 'a--plan' });
  expect([failed.steps['a--x'].status, failed.steps.a.status]).toEqual(['failed', 'failed']);
  const model = await project.serve(script('There are 913 otters.'));
  const { steps } = await project.resume();
  expect([steps['a--x'].status, steps.a.status, model.calls.some(({ step }) => step === 'a--plan')]).toEqual([
    'waiting',
    'pending',
    false,
  ]);
});

test("a task's failure is the step's, which a later step can allow for, and a person can send the plan back", async () => {
  const project = createProject();
  const workflow = planned();
  workflow.steps.after = { needs: { step: 'a', allow: 'failed' }, approval: 'It has {{ steps.a.status }}. Go on?' };
  const model = await project.serve({
    steps: { 'a--plan': [plan(task('x')), plan(task('y'))], 'a--x': { fault: 401 }, 'a--y': 'Done.' },
  });
  expect((await project.run(workflow)).steps.after.question).toBe('It has failed. Go on?');
  const { steps } = await project.act(rejectStep, { step: 'after', retry: 'a', reason: 'Try another way.' });
  expect([steps.after.question, steps['a--x']]).toEqual(['It has passed. Go on?', undefined]);
  expect(JSON.stringify(model.calls.findLast(({ step }) => step === 'a--plan').request)).toContain('Try another way.');
});

test('a change to one agent runs only its tasks again, and an anchor in the plan step does not break the export', async () => {
  const workflow = planned({}, { gates: { repairs: 1 } });
  workflow.steps.after.gates = workflow.steps.a.gates;
  const project = createProject();
  await project.serve({ steps: { 'a--plan': TWO, '*': 'Done.' } });
  await project.run(workflow);
  workflow.agents.finder.prompt = 'Be brief.';
  project.write({ 'flow.yaml': workflow });
  const { eventsOf } = await project.act(rerun, { reload: true });
  expect([eventsOf('run.revised')[0].steps, eventsOf('step.planned').length]).toEqual([
    ['a--x', 'a--y', 'a', 'after'],
    1,
  ]);
  project.write({ 'fixed.yaml': await project.withBackend((backend) => exportPlan(backend, 'r', 'a')) });
  expect([project.read('flow.yaml').includes('&'), (await project.cli(['validate', 'fixed.yaml'])).code]).toEqual([
    true,
    0,
  ]);
});

test('the code-review example explores, plans one task for each file, and integrates', async () => {
  const args = ['run', `${EXAMPLE}planned.yaml`, '--script', `${EXAMPLE}planned.script.yaml`, '--json'];
  expect((await createProject().cli(args)).json().steps).toMatchObject({
    'review--explore': { agent: 'explorer' },
    'review--plan-2': { repairs: 1 },
    'review--tests': { agent: 'analyzer' },
    review: { status: 'passed', output: expect.stringContaining('rounds each share') },
  });
});

test.each([
  [{ tasks: [task('x'), task('x')] }, 'x is taken'],
  [{ tasks: [task('plan-2')] }, 'is taken'],
  [{ tasks: [task('x', { needs: ['x'] })] }, 'x needs x'],
  [{ tasks: [task('x', { inputs: ['after'] })] }, 'after, which is no task, step or input'],
  [{ tasks: [task('x', { requires: ['fnd'] })] }, 'Did you mean find'],
  [{ tasks: [task('x', { requires: [] })] }, 'No agent fits'],
  [{ tasks: [task('x'), task('y')] }, 'must come after x'],
  [{ tasks: [task('x')], replan: true }, 'cannot set replan'],
  [{ tasks: ['w', 'x', 'y', 'z'].map((id) => task(id)) }, 'may have 3'],
])('the plan %j is a finding', async (output, message) => {
  const { graph, planner } = await load(planned({ maxTasks: 3 }));
  expect(checkPlan(graph, planner, output)).toEqual([{ message: expect.stringContaining(message) }]);
});

test.each([
  [planned({ agents: ['findr'] }), 'Did you mean finder'],
  [planned({ goal: '{{ inputs.topik }}' }), 'Did you mean topic'],
  [planned({}, { each: [1] }), 'A plan step has no each'],
  [{ ...planned(), steps: { ...planned().steps, 'a--x': { run: 'true' } } }, 'are for the parts of a'],
])('a faulty plan step is refused', async (workflow, message) => {
  await expect(load(workflow)).rejects.toThrow(message);
});

test('any plan that passes gives an ordered graph, which can be taken out again', async () => {
  const { steps, graph, planner } = await load(planned());
  const ids = ['p', 'q', 'r', 'first'];
  const tasks = fc.array(fc.tuple(fc.constantFrom(...ids), fc.subarray(ids, { maxLength: 2 })), {
    minLength: 1,
    maxLength: 3,
  });
  fc.assert(
    fc.property(tasks, (pairs) => {
      const output = { tasks: pairs.map(([id, inputs]) => task(id, { inputs })) };
      fc.pre(checkPlan(graph, planner, output).length === 0);
      const parts = buildParts(graph, graph.step('a'), planner, output);
      const grown = addParts(steps, 'a', parts);
      const order = new Graph(grown);
      expect(parts.every(({ name }) => order.isAncestor('first', name) && order.isAncestor(name, 'after'))).toBe(true);
      expect(dropParts(grown, parts)).toEqual(steps);
    }),
    { numRuns: 50 },
  );
});

test("a task's levels decide its route, and are no figures to the facts gate", async () => {
  const project = createProject();
  const tasks = [
    task('x', { requires: { find: 0.15, write: 0.35 } }),
    task('y', { requires: { find: 0.45 }, needs: ['x'] }),
  ];
  const model = await project.serve({
    steps: { 'a--plan': [plan(task('x', { requires: { find: 7 } })), plan(...tasks)], '*': 'Done.' },
  });
  const run = await project.run({ ...planned(), gates: { quality: NO_JUDGES.quality, repairs: 1 } });
  expect([run.status, model.calls[1].request.messages.at(-1).content]).toEqual([
    'passed',
    expect.stringContaining('<= 1'),
  ]);
  expect(run.eventsOf('step.routed').map(({ scores }) => scores.map(({ agent, score }) => [agent, score]))).toEqual([
    [
      ['writer', 1],
      ['finder', 0.5],
    ],
    [
      ['finder', 1],
      ['writer', expect.closeTo(0.2 / 0.45)],
    ],
  ]);
});
