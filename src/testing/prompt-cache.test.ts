import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../testing.ts';
import { PromptCache } from './prompt-cache.ts';

const MINUTE = 60_000;
const TOTAL = 50_000;

/** A block of exactly this many tokens. */
const block = (tokens, ttl, letter = 'a') => ({
  type: 'text',
  text: letter.repeat(tokens * 4 - '{"type":"text","text":""}'.length),
  cache_control: ttl && { type: 'ephemeral', ttl },
});
const ask = (content, more = {}) => ({
  model: 'claude-sonnet-5-5',
  max_tokens: 100,
  messages: [{ role: 'user', content }],
  ...more,
});

/** Each call gives the tokens read, written for an hour, and written for five minutes. */
function openCache() {
  const cache = new PromptCache();
  return (request, minute = 0) => {
    const { usage, commit } = cache.bill(request, TOTAL, minute * MINUTE);
    commit();
    const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0, cache_creation } = usage;
    expect(usage.input_tokens + read + written).toBe(TOTAL);
    return [read, cache_creation?.ephemeral_1h_input_tokens ?? 0, cache_creation?.ephemeral_5m_input_tokens ?? 0];
  };
}

test('only a breakpoint writes, and only a request with one reads', () => {
  const bill = openCache();
  expect(bill(ask([block(1000), block(100, '5m', 'x')]))).toEqual([0, 0, 1100]);
  expect(bill(ask([block(1000, '5m'), block(100, undefined, 'y')]))).toEqual([0, 0, 1000]);
  expect(bill(ask([block(1000), block(100, '5m', 'z')]))).toEqual([1000, 0, 100]);
  expect(bill(ask([block(1000)]))).toEqual([0, 0, 0]);
  expect(bill(ask(block(1000).text, { cache_control: { type: 'ephemeral' } }))).toEqual([1000, 0, 0]);
});

test.each([
  ['tools', { tools: [{ ...block(1000, '5m', 'u') }] }, 0],
  ['the model', { model: 'claude-opus-5-5' }, 0],
  ['the system prompt', { system: [block(1000, '5m', 'u')] }, 1000],
  ['the speed', { speed: 'fast' }, 1000],
  ['the tool choice', { tool_choice: { type: 'any' } }, 2000],
  ['the effort', { output_config: { effort: 'low' } }, 2000],
  ['the length of the reply', { max_tokens: 7 }, 3000],
  [
    "Claude Code's attribution",
    { system: [{ type: 'text', text: 'x-anthropic-billing-header: cc_version=1' }, block(1000, '5m')] },
    3000,
  ],
])('a change to %s leaves what comes before it cached', (_, change, read) => {
  const bill = openCache();
  const request = ask([block(1000, '5m')], { system: [block(1000, '5m')], tools: [block(1000, '5m')] });
  bill(request);
  expect(bill({ ...request, ...change })).toEqual([read, 0, 3000 - read]);
});

test.each([
  [19, block(10), 1000],
  [20, block(10), 0],
  [30, { type: 'tool_result' }, 1000],
])('an entry is looked for 20 positions back: %i blocks', (count, filler, read) => {
  const bill = openCache();
  bill(ask([block(1000, '5m')]));
  expect(bill(ask([block(1000), ...Array(count - 1).fill(filler), block(10, '5m')]))[0]).toBe(read);
});

test.each([
  ['claude-sonnet-5-5', 512],
  ['claude-sonnet-4-6', 1024],
  ['claude-opus-4-7', 2048],
  ['claude-haiku-4-5-20251001', 4096],
])('%s caches nothing under %i tokens', (model, least) => {
  const bill = openCache();
  expect(bill(ask([block(least - 1, '5m')], { model }))).toEqual([0, 0, 0]);
  expect(bill(ask([block(least, '5m')], { model }))).toEqual([0, 0, least]);
});

test('each read renews an entry for its own lifetime', () => {
  const bill = openCache();
  const request = ask([block(1000, '1h'), block(500, '5m')]);
  expect([0, 4, 8, 14, 73, 134].map((minute) => bill(request, minute))).toEqual([
    [0, 1000, 500],
    [1500, 0, 0],
    [1500, 0, 0],
    [1000, 0, 500],
    [1000, 0, 500],
    [0, 1000, 500],
  ]);
});

test('breakpoints that the API refuses are refused', () => {
  const bill = openCache();
  const four = Array(4).fill(block(10, '5m'));
  expect(() => bill(ask([...four, block(10)], { cache_control: {} }))).toThrow('At most 4');
  expect(() => bill(ask([block(10, '5m'), block(10, '1h')]))).toThrow('may not come after');
  expect(() => bill(ask([block(10, '1h')], { cache_control: {} }))).toThrow('another ttl');
});

test('an entry can be read only once the response that writes it has begun', async () => {
  const model = await startScriptedModel({ steps: { '*': { say: 'Hi.', latency: '400ms' } } });
  onTestFinished(() => model.close());
  const body = JSON.stringify(ask([block(1000, '5m')], { stream: true }));
  const send = () => fetch(`${model.url}/v1/messages`, { method: 'POST', body }).then((response) => response.text());
  await Promise.all([send(), send()]);
  await send();
  expect(model.calls.map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 0, 1000]);
});
