import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { serveLoopback } from '../../../test/loopback.ts';
import { createProject, KEY } from '../../../test/project.ts';
import { priceUsage } from '../../budget/cost.ts';
import { listPrices } from '../../core/models.ts';
import { smoke } from './smoke.ts';

const FALSE_CLAIM = { claim: 'bank', verdict: 'contradicted' };
const ANSWER = "The club's mascot is a bittern.";
const DELEGATE = { tool: 'Agent', input: { subagent_type: 'reader', description: 'Read', prompt: 'Read it.' } };

/** An API that does all that Gatework assumes, but for the given changes. */
const scriptWith = ({ steps, ...judges } = {}) => ({
  facts: { verdicts: { rulings: [FALSE_CLAIM] } },
  quality: { verdicts: { mark: 1 } },
  ...judges,
  steps: {
    streaming: { think: 'Hm.', tool: 'note', input: { text: 'Zoë paid €5 for 寿司.' } },
    usage: 'Rivers run. '.repeat(100),
    'delegation@lead': [DELEGATE, ANSWER],
    'delegation@reader': [{ tool: 'Read', input: { file_path: 'mascot.txt' } }, ANSWER],
    '*': 'Hello.',
    ...steps,
  },
});

/** Stands before the scripted model, and changes its replies in ways that no script can. */
async function serveRewritten(project, model, rewrite) {
  const url = await serveLoopback(async (request, response) => {
    const { 'content-length': _, ...headers } = request.headers;
    const reply = await fetch(model.url + request.url, { method: 'POST', headers, body: await text(request) });
    const body = rewrite(await reply.text());
    const type = body.startsWith('{') ? 'application/json' : 'text/event-stream';
    response.writeHead(reply.status, { 'content-type': type }).end(body);
  });
  project.useUpstream(url);
}

test('without a key it says so, sends nothing and exits 0', async () => {
  const project = createProject();
  const model = await project.serve({});
  const { code, stderr, json } = await project.cli(['smoke', '--json'], { ANTHROPIC_API_KEY: '' });
  expect([code, stderr, json().status, model.calls]).toEqual([0, expect.stringContaining('No API key'), 'skipped', []]);
});

test('every check passes on an API that does as assumed, at the cost that it billed, and nothing is left behind', async () => {
  const project = createProject({
    'gatework.yaml': { forbidWaivers: 'quality', models: { haiku: 'claude-haiku-4-5' } },
  });
  const model = await project.serve(scriptWith());
  const { code, stdout, stderr, json } = await project.cli(['smoke', '--json']);
  expect(json().checks).toMatchObject(
    ['streaming', 'usage', 'prices', 'verdicts', 'caching', 'delegation'].map((name) => ({
      name,
      differences: [],
      status: 'passed',
    })),
  );
  const prices = listPrices({});
  const billed = model.calls.map(({ request, usage }) => priceUsage(usage, prices.get(request.model), prices).nanos);
  expect(json().costUsd).toBeCloseTo(billed.reduce((sum, nanos) => sum + nanos) / 1e9, 8);
  expect(model.calls.some(({ request }) => request.model === 'claude-haiku-5-5')).toBe(false);
  expect([code, project.exists('.gatework'), (stdout + stderr).includes(KEY)]).toEqual([0, false, false]);
});

test('a key that is turned away is tried once, and the command exits 1', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { '*': { fault: 401 } } });
  const { code, stdout } = await project.cli(['smoke']);
  expect([code, model.calls.length, stdout.match(/not checked: the key is turned away/g).length]).toEqual([1, 1, 5]);
});

test('an API that bills all that it may stays within the cap', async () => {
  const project = createProject({ 'gatework.yaml': { judge: 'fable' } });
  await project.serve({ ...scriptWith(), defaults: { usage: { output_tokens: 'max' } } });
  let costUsd = 0;
  for await (const result of smoke(project.host)) costUsd += result.costUsd;
  expect(costUsd).toBeGreaterThan(0.4);
  expect(costUsd).toBeLessThanOrEqual(0.5);
});

const essay = (usage) => ({ usage: { say: 'Rivers run. '.repeat(100), usage } });
const replacing = (from, to) => (body) => body.replaceAll(from, to);
const WHOLE = { type: 'message', content: [], stop_reason: 'end_turn', usage: { input_tokens: 9, output_tokens: 9 } };

test.each([
  ['streaming', 'A stream was asked for', {}, () => JSON.stringify(WHOLE)],
  ['streaming', 'in another order', {}, replacing('content_block_stop', 'content_block_end')],
  ['streaming', 'deltas thought_delta', {}, replacing('thinking_delta', 'thought_delta')],
  ['streaming', 'stopped with end_turn', { steps: { streaming: 'No.' } }],
  ['streaming', 'was {"text":"Zo? paid', {}, replacing('ë', '?')],
  ['streaming', 'broke off', { steps: { streaming: { fault: 'cut' } } }],
  ['usage', 'lacks its counts', { steps: essay({ input_tokens: null }) }],
  ['usage', 'were held', { steps: essay({ input_tokens: 9000 }) }],
  ['usage', 'past its max_tokens', {}, replacing('"output_tokens":64', '"output_tokens":640')],
  ['usage', 'stopped with end_turn', { steps: { usage: 'Rivers run.' } }],
  ['usage', 'hold for a PDF', { steps: essay({ input_tokens: 2500 }) }],
  ['usage', 'has audio_tokens', { steps: essay({ audio_tokens: 5 }) }],
  ['usage', 'priority tier', { steps: essay({ service_tier: 'priority' }) }],
  ['prices', 'answered by claude-opus-5,', {}, replacing('claude-opus-5-6', 'claude-opus-5')],
  ['prices', 'haiku is claude-haiku-5-5, which was not served', { steps: { prices: { fault: 404 } } }],
  [
    'prices',
    'a model that has no price',
    { steps: { prices: { say: 'Hi.', usage: { iterations: [{ model: 'x' }] } } } },
  ],
  ['verdicts', 'no usable verdict', { facts: { verdicts: 'Looks fine.' } }],
  ['verdicts', 'its source contradicts', { facts: {} }],
  [
    'verdicts',
    'a true claim',
    { facts: { verdicts: { rulings: [FALSE_CLAIM, { claim: '412', verdict: 'unsupported' }] } } },
  ],
  ['verdicts', 'work that was not done', { quality: {} }],
  ['caching', 'wrote nothing', { steps: { caching: { say: 'Hi.', usage: { input_tokens: 900 } } } }],
  ['caching', 'may be mispriced', {}, replacing('ephemeral_5m', 'ephemeral_9m')],
  ['caching', 'read 0 tokens', {}, replacing('cache_read_input_tokens":', 'cache_read_input_tokens":null,"x":')],
  ['caching', 'charges that twice', {}, replacing(/"input_tokens":\d+/g, '"input_tokens":2000')],
  ['delegation', 'did not delegate', { steps: { 'delegation@lead': 'I cannot tell.' } }],
  ['delegation', 'did not reach the coordinator', { steps: { 'delegation@lead': [DELEGATE, 'I cannot tell.'] } }],
  ['delegation', 'answered 400', { steps: { 'delegation@lead': { fault: 400 } } }],
])('%s fails with "%s"', async (name, difference, changes, rewrite) => {
  const project = createProject();
  const model = await project.serve(scriptWith(changes));
  if (rewrite) await serveRewritten(project, model, rewrite);
  for await (const { name: checked, status, differences } of smoke(project.host)) {
    if (checked !== name) continue;
    expect([status, differences.join('\n')]).toEqual(['failed', expect.stringContaining(difference)]);
    break;
  }
});
