import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../core/limits.ts';
import { readPace, readRetryAfterMs } from './rate-headers.ts';

const NOW = Date.UTC(2027, 0, 1);
const HOUR = 3_600_000;
const prefix = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`anthropic-ratelimit-${name}`, String(value)]));
const bucket = (name, remaining) =>
  prefix({
    [`${name}-limit`]: 100_000,
    [`${name}-remaining`]: remaining,
    [`${name}-reset`]: new Date(NOW + 60_000).toISOString(),
  });
const window = (name, utilization, hours) =>
  prefix({ [`unified-${name}-utilization`]: utilization, [`unified-${name}-reset`]: (NOW + hours * HOUR) / 1000 });

test.each([
  ['no headers', {}, undefined],
  ['plenty left', { ...bucket('requests', 50_000), ...window('5h', 0.5, 2) }, undefined],
  ['five requests left', bucket('requests', 5), { nextAt: NOW + 10_000, gapMs: 10_000 }],
  ['tokens for two calls', bucket('input-tokens', 4500), { nextAt: NOW + 20_000, gapMs: 20_000 }],
  ['no output tokens', bucket('output-tokens', 0), { nextAt: NOW + 60_000, gapMs: 0 }],
  ['a window nearly used', window('5h', 0.99, 2), { nextAt: NOW + 60_000, gapMs: 60_000 }],
  ['both windows used', { ...window('5h', 1, 2), ...window('7d', 1.02, 90) }, { nextAt: NOW + 90 * HOUR, gapMs: 0 }],
  [
    'a window used, with overage',
    { ...window('5h', 1, 2), ...prefix({ 'unified-overage-status': 'allowed' }) },
    undefined,
  ],
  ['a reset that is past', window('5h', 1, -1), undefined],
])('the pace with %s', (_, headers, pace) => {
  expect(readPace(headers, 2000, NOW)).toEqual(pace);
});

test.each([
  [{ 'retry-after': '30' }, 30_000],
  [{ 'retry-after': new Date(NOW + HOUR).toUTCString() }, HOUR],
  [{ 'retry-after': '-5' }, 0],
  [prefix({ 'unified-status': 'rejected', 'unified-reset': (NOW + 3 * HOUR) / 1000 }), 3 * HOUR],
  [{ 'retry-after': 'soon', ...bucket('requests', 0) }, 60_000],
  [bucket('requests', 3), undefined],
])('a refusal with %j ends in %s ms', (headers, ms) => {
  expect(readRetryAfterMs(headers, NOW)).toBe(ms);
});

test('whatever the headers hold, a wait is a whole number within the limit on durations', () => {
  const value = fc.oneof(
    fc.string(),
    fc.double().map(String),
    fc.integer().map(String),
    fc.constant(String(NOW / 1000 + 0.5)),
  );
  const names = [
    'requests-limit',
    'requests-remaining',
    'requests-reset',
    'unified-5h-reset',
    'unified-5h-utilization',
  ];
  fc.assert(
    fc.property(fc.record(Object.fromEntries(names.map((name) => [name, value]))), value, (values, after) => {
      const { nextAt = NOW, gapMs = 0 } = readPace(prefix(values), 100, NOW) ?? {};
      for (const ms of [nextAt - NOW, gapMs, readRetryAfterMs({ ...prefix(values), 'retry-after': after }, NOW) ?? 0])
        expect(Number.isInteger(ms) && ms >= 0 && ms <= LIMITS.durationMs).toBe(true);
    }),
  );
});
