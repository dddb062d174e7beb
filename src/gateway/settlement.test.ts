import { once } from 'node:events';
import { createServer } from 'node:http';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tally } from '../../test/bill.mjs';
import { serveLoopback } from '../../test/loopback.ts';
import { createProject, KEY, RUN, withAgent, withPrompt } from '../../test/project.ts';
import { GREEDY } from '../../test/replies.ts';
import { Lineage } from '../steps/lineage.ts';

const ask = (step, top) => withPrompt({ retry: { attempts: 2, delay: '1ms' }, ...step }, top);

test("a run's cost is upstream's tally, with the judges' part shown apart", async () => {
  const project = createProject();
  const model = await project.serve({
    steps: { a: [{ tool: 'Glob', input: { pattern: '*' } }, 'Done.'], b: 'Done.' },
  });
  const run = await project.run({
    agents: { x: { tools: 'Glob' } },
    steps: { a: { agent: 'x', prompt: 'Go.' }, b: { prompt: 'Go.' } },
  });
  expect(model.calls).toHaveLength(7);
  expect(run.costUsd).toBeCloseTo(tally(model.calls), 9);
  expect(run.gateCostUsd).toBeCloseTo(tally(model.calls.filter((call) => call.role !== 'agent')), 9);
  expect(run.steps.a.costUsd + run.steps.b.costUsd).toBeCloseTo(run.costUsd, 9);
});

const base = { input_tokens: 1000, output_tokens: 500 };
const cached = { cache_read_input_tokens: 10_000, cache_creation_input_tokens: 3000 };
test.each([
  [
    'cache tiers',
    'sonnet',
    { ...base, ...cached, cache_creation: { ephemeral_5m_input_tokens: 1000, ephemeral_1h_input_tokens: 2000 } },
    0.0185,
  ],
  ['cache writes with no split', 'sonnet', { ...base, ...cached }, 0.0155],
  ['fast mode in the US', 'opus', { ...base, speed: 'fast', inference_geo: 'us' }, 0.0308],
  [
    'searches, which no multiplier touches',
    'sonnet',
    { ...base, inference_geo: 'us', server_tool_use: { web_search_requests: 3 } },
    0.0377,
  ],
  ['a prompt at the long threshold', 'haiku', { input_tokens: 100_000, output_tokens: 1000 }, 0.0105],
  [
    'a prompt past it, cached part included',
    'haiku',
    { input_tokens: 1, cache_read_input_tokens: 100_000, output_tokens: 1000 },
    0.0075005,
  ],
  [
    'iterations, each at its own model',
    'sonnet',
    {
      ...base,
      iterations: [
        { type: 'compaction', input_tokens: 5000, output_tokens: 100 },
        { type: 'advisor_message', model: 'claude-opus-5-6', ...base },
        { type: 'message', model: null, ...base },
      ],
    },
    0.032,
  ],
])('%s', async (_name, model, usage, usd) => {
  const project = createProject();
  await project.serve({ steps: { a: { say: 'Done.', usage } } });
  expect(await project.run(withAgent({ model }))).toMatchObject({ status: 'passed', costUsd: usd, estimatedUsd: 0 });
});

test.each([
  ['cut', 'direct'],
  ['stall', 'direct'],
  ['error', 'direct'],
  ['drop', 'direct'],
  ['cut', 'claude-code'],
  ['stall', 'claude-code'],
  ['error', 'claude-code'],
])('a stream fault (%s, %s) is charged as an estimate that is not too low, and retried', async (fault, runtime) => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { say: 'Whole answer.', faultsFirst: fault, ...GREEDY } } });
  project.host.upstream.silenceMs = fault === 'stall' ? 1000 : undefined;
  const run = await project.run(withAgent({ runtime }, { retry: { delay: '1ms' } }));
  expect(run.steps.a).toMatchObject({ status: 'passed', output: 'Whole answer.' });
  expect(run.eventsOf('call.settled').map((event) => event.charge)).toEqual(['estimated', 'exact']);
  expect(run.estimatedUsd).toBeGreaterThanOrEqual(tally(model.calls.slice(0, 1)));
});

test('a call that upstream turns away costs nothing, and is sent again within the attempt', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { say: 'Done.', faultsFirst: [529, 429, 500], retryAfter: 0 } } });
  const run = await project.run(ask());
  expect(run.steps.a).toMatchObject({ status: 'passed', attempts: 1 });
  expect(run.costUsd).toBeCloseTo(tally(model.calls.slice(3)), 9);
});

test.each(['direct', 'claude-code'])('a bad key fails at once, naming the cause (%s)', async (runtime) => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { fault: 401 } } });
  const run = await project.run(withAgent({ runtime }));
  expect(run).toMatchObject({
    status: 'failed',
    costUsd: 0,
    steps: { a: { reason: expect.stringMatching(/401.*Check ANTHROPIC_API_KEY/) } },
  });
  expect(model.calls).toHaveLength(1);
});

test('an upstream that is not there costs nothing', async () => {
  const project = createProject();
  const gone = createServer();
  await once(gone.listen(0, '127.0.0.1'), 'listening');
  project.useUpstream(`http://127.0.0.1:${gone.address().port}`);
  await once(gone.close(), 'close');
  const run = await project.run(ask({ retry: { attempts: 1 } }));
  expect(run).toMatchObject({
    status: 'failed',
    costUsd: 0,
    steps: { a: { reason: expect.stringContaining('ECONNREFUSED') } },
  });
});

test('a rate limit keeps the conversation and the judge waiting, while a 503 that names a time uses attempts', async () => {
  const project = createProject();
  const limited = { faultsFirst: [429, 429, 429, 429], retryAfter: 0 };
  const model = await project.serve({
    steps: {
      a: [
        { tool: 'Glob', input: { pattern: '*' } },
        { say: 'Done.', ...limited },
      ],
      b: { fault: 503, retryAfter: '1ms' },
    },
    quality: { a: limited },
  });
  const retry = { attempts: 2, delay: '1ms' };
  const run = await project.run({
    agents: { x: { tools: 'Glob' } },
    steps: { a: { agent: 'x', prompt: 'Go.' }, b: { prompt: 'Go.', retry } },
  });
  expect(run.steps).toMatchObject({ a: { status: 'passed', attempts: 1 }, b: { status: 'failed', attempts: 2 } });
  expect(run.eventsOf('gate.retrying')).toEqual([]);
  expect(model.calls.filter((call) => call.usage && call.role === 'agent')).toHaveLength(2);
});

test.each([400, 200])('a key that upstream quotes in an error (under status %i) goes no further', async (status) => {
  const url = await serveLoopback((request, response) => {
    const error = JSON.stringify({ type: 'error', error: { message: `bad key ${request.headers['x-api-key']}` } });
    response
      .writeHead(status, { 'content-type': 'text/event-stream' })
      .end(status === 200 ? `event: error\ndata: ${error}\n\n` : error);
  });
  const project = createProject();
  project.useUpstream(url);
  const run = await project.run(ask());
  expect(run.steps.a.reason).toMatch(/bad key (\[redacted|\*+)/);
  expect(JSON.stringify(run)).not.toContain(KEY);
});

test('a cap cannot be lowered below what is spent', async () => {
  const project = createProject();
  await project.serve({ steps: { a: { say: 'Done.', ...GREEDY } } });
  await project.run(ask({ gates: { checks: 'false', repairs: 0 } }));
  await expect(project.resume({ capNanos: 1e8 })).rejects.toThrow('already spent or holds $0.32');
});

test('a long retry-after queues the run and uses no attempt', async () => {
  const project = createProject({ 'flow.yaml': ask({ retry: { attempts: 1 } }) });
  await project.serve({ steps: { a: { fault: 429, retryAfter: '3h' } } });
  project.start(RUN);
  await expect.poll(async () => (await project.status())?.status).toBe('queued');
  expect(Date.parse((await project.status()).resumeAt) - Date.now()).toBeGreaterThan(2.9 * 3600_000);
});

test('a paid reply is on disk before the facts gate reads the evidence', async () => {
  const project = createProject();
  await project.serve({ steps: { '*': 'Done.' } });
  const states = [];
  const spy = vi.spyOn(Lineage.prototype, 'readTrails').mockImplementation(async (step) => {
    const store = new DatabaseSync(project.path('.gatework/gatework.db'), { readOnly: true });
    states.push(store.prepare("select state from calls where step_id = ? and role = 'agent'").get(step)?.state);
    store.close();
    return [];
  });
  onTestFinished(() => spy.mockRestore());
  // The first step's gate also waits for its modules to load.
  await project.run({ steps: { a: { prompt: 'Go.' }, b: { needs: 'a', prompt: 'Go.' } } });
  expect(states).toEqual(['exact', 'exact']);
});
