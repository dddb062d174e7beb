import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { tally } from '../../test/bill.mjs';
import { createProject, withAgent, withPrompt } from '../../test/project.ts';
import { GREEDY } from '../../test/replies.ts';

test('twelve agents that never stop spend between 90% and 100% of a $2 cap, and the run exits 3', async () => {
  const loop = { tool: 'Glob', input: { pattern: '*' } };
  const greedy = Object.fromEntries([0, 3, 6, 9].map((index) => [`a[${index}]`, [loop, { ...loop, ...GREEDY }]]));
  const project = createProject({
    'flow.yaml': withAgent({ tools: ['Glob'] }, { each: Array(12).fill(0) }, { budget: 2, concurrency: 12 }),
  });
  const model = await project.serve({ steps: { a: { ...loop, usage: { output_tokens: 1500 } }, ...greedy } });
  const { code, json } = await project.cli(['run', 'flow.yaml', '--json']);
  expect(code).toBe(3);
  expect(tally(model.calls)).toBeGreaterThanOrEqual(1.8);
  expect(tally(model.calls)).toBeLessThanOrEqual(2);
  expect(json().status).toBe('over_budget');
  expect(json().costUsd).toBeCloseTo(tally(model.calls), 8);
  expect(Object.values(json().steps).filter((step) => step.overBudget === 'run')).toHaveLength(12);
});

test.each(['direct', 'claude-code'])('with no money, upstream is never contacted (%s)', async (runtime) => {
  const project = createProject();
  let connections = 0;
  const upstream = createServer().on('connection', () => connections++);
  onTestFinished(() => upstream.close());
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  project.useUpstream(`http://127.0.0.1:${upstream.address().port}`);
  const run = await project.run(withAgent({ runtime }, {}, { budget: 0 }));
  expect(run).toMatchObject({ status: 'over_budget', costUsd: 0 });
  expect(connections).toBe(0);
});

test('eight ordinary Sonnet agents under the default cap never wait on each other', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { fault: 'stall' } } });
  project.write({
    'flow.yaml': withAgent(
      { tools: ['Read', 'Grep', 'Glob', 'Write', 'Edit'] },
      { each: Array(8).fill(0), prompt: 'Text. '.repeat(20_000) },
    ),
  });
  const { child, done } = project.start(['run', 'flow.yaml']);
  await expect.poll(() => model.calls.length).toBe(8);
  expect(model.calls.map((call) => call.request.max_tokens)).toEqual(Array(8).fill(32_000));
  child.kill('SIGINT');
  child.kill('SIGTERM');
  expect((await done).stdout).not.toContain('waits for');
});

test('twenty calls with room for three take turns, and waiting uses up no timeout', async () => {
  const project = createProject();
  await project.serve({ steps: { a: { say: 'Done.', delay: '300ms' } } });
  const run = await project.run(
    withPrompt(
      { each: Array(20).fill(0), timeout: '1500ms', retry: { attempts: 1 } },
      { budget: 1.1, concurrency: 20 },
    ),
  );
  expect(run.status).toBe('passed');
  const holds = new Map();
  const heights = run.events.map((event) => {
    if (event.type === 'call.held') holds.set(event.callId, event.holdNanos);
    if (event.type === 'call.settled') holds.delete(event.callId);
    return holds.size;
  });
  expect(Math.max(...heights)).toBe(3);
  expect(run.eventsOf('call.waiting')).toHaveLength(17);
});

test("a step's cap lowers max_tokens, covers its judges, stops only that step, and can be raised", async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { say: 'Done.', ...GREEDY }, b: 'Done.' } });
  const run = await project.run({ steps: { a: { prompt: 'Go.', budget: 0.05 }, b: { prompt: 'Go.' } } });
  expect(run).toMatchObject({
    status: 'over_budget',
    steps: { a: { status: 'pending', overBudget: 'step' }, b: { status: 'passed' } },
  });
  const own = model.calls.filter((call) => call.step === 'a');
  expect(own.map((call) => call.role)).toEqual(['agent']);
  expect(tally(own)).toBeGreaterThan(0.04);
  expect(tally(own)).toBeLessThanOrEqual(0.05);
  const resumed = await project.resume({ step: 'a', capNanos: 1e9 });
  expect(resumed).toMatchObject({ status: 'passed', budgetUsd: 10, steps: { a: { budgetUsd: 1 } } });
});

test('a reply that the cap cut short ends the run over budget, and is not held against the agent', async () => {
  const project = createProject();
  await project.serve({ steps: { a: 'word '.repeat(10_000) } });
  const run = await project.run(withPrompt({ gates: { repairs: 0 } }, { budget: 0.05 }));
  expect(run.status).toBe('over_budget');
});
