import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Deadline } from '../core/deadline.ts';
import { Warmer } from './warmer.ts';

const LONG = 'word '.repeat(1000);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp() {
  const warmer = new Warmer();
  const sent = [];
  function call(text = LONG, more = {}) {
    const content = [{ type: 'text', text, cache_control: { type: 'ephemeral' } }];
    const request = { model: 'claude-sonnet-5-6', stream: true, messages: [{ role: 'user', content }], ...more };
    const stop = new AbortController();
    const deadline = new Deadline(1000, () => stop.abort(new Error('It timed out.')));
    const send = (begin) => new Promise((_, fail) => sent.push({ begin, fail }));
    return { stop, failure: warmer.inTurn(request, deadline, stop.signal, send).catch((error) => error) };
  }
  const countSent = (afterMs = 0) => vi.advanceTimersByTimeAsync(afterMs).then(() => sent.length);
  return { call, sent, countSent };
}

test('siblings go when the first response begins, and then freely until the entry lapses', async () => {
  const { call, sent, countSent } = setUp();
  for (let n = 0; n < 3; n++) call();
  expect(await countSent()).toBe(1);
  sent[0].begin();
  expect(await countSent(299_000)).toBe(3);
  for (let n = 0; n < 2; n++) call();
  expect(await countSent(2000)).toBe(5);
  for (let n = 0; n < 2; n++) call();
  expect(await countSent()).toBe(6);
});

test('when the first call fails, one other takes its place', async () => {
  const { call, sent, countSent } = setUp();
  for (let n = 0; n < 3; n++) call();
  sent[0].fail(new Error('Overloaded.'));
  expect(await countSent()).toBe(2);
});

test('a wait ends after 30 s or when the step stops, and is not on its clock', async () => {
  const { call, countSent } = setUp();
  const [, , stopped] = [call(), call(), call()];
  stopped.stop.abort('Cancelled.');
  expect(await stopped.failure).toBe('Cancelled.');
  expect(await countSent(29_999)).toBe(1);
  expect(await countSent(1)).toBe(2);
});

test.each([
  ['is too short to cache', ['short'], ['short']],
  ['is too short for its model', ...Array(2).fill([LONG, { model: 'claude-haiku-4-5' }])],
  ['is another', [LONG], [`Another ${LONG}`]],
  ['is for another model', [LONG], [LONG, { model: 'claude-opus-5-6' }]],
  ['is written by a reply that is not streamed', [LONG, { stream: false }], [LONG]],
])('nothing waits for a prefix that %s', async (_, first, second) => {
  const { call, countSent } = setUp();
  call(...first);
  call(...second);
  expect(await countSent()).toBe(2);
});
