import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret, stringifyRedacted } from '../core/secret.ts';
import { PromptCache } from '../testing/prompt-cache.ts';
import { markShared } from './breakpoints.ts';
import { listBlocks } from './prompt-blocks.ts';

const LONG = 'A line of the handbook.\n'.repeat(200);
const ask = (content, more = {}) => ({ model: 'claude-sonnet-5-6', messages: [{ role: 'user', content }], ...more });
const mark = (start, rest, more) =>
  markShared(ask(start + rest, more), { role: 'user', text: start + rest, starts: [start] });
const listTexts = (request) => listBlocks(request).map(({ block }) => block.text);

test('marking changes no text, makes no request that the API refuses, and lets a sibling read', () => {
  const piece = fc.constantFrom(LONG, 'x'.repeat(3000), '😀'.repeat(800), ' ', '\n', 'a');
  const marks = fc.array(fc.constant({ type: 'text', text: 'Hi.', cache_control: {} }), { maxLength: 4 });
  const property = fc.property(fc.array(piece, { maxLength: 5 }), marks, (pieces, system) => {
    // The siblings part in the middle of a character.
    const start = pieces.join('') + (pieces.length % 2 ? '\uD83D' : '');
    const cache = new PromptCache();
    const [, read] = ['\uDE00 one', '\uDE01 two'].map((rest) => {
      const request = mark(start, rest, { system });
      const texts = listTexts(request).slice(system.length);
      expect(texts.join('')).toBe(start + rest);
      expect(texts.filter((text) => !text.trim() || /[\uD800-\uDBFF]$/.test(text))).toEqual([]);
      const { usage, commit } = cache.bill(request, 1e6);
      commit();
      return usage.cache_read_input_tokens ?? 0;
    });
    if (start.length >= 3000 && system.length < 4) expect(read).toBeGreaterThan(start.length / 5);
  });
  fc.assert(property, { numRuns: 200 });
});

test('a breakpoint lasts as long as the one after it', () => {
  const control = { type: 'ephemeral', ttl: '1h' };
  const later = { role: 'user', content: [{ type: 'text', text: 'More.', cache_control: control }] };
  const { messages } = mark(LONG, 'Go.', { messages: [{ role: 'user', content: `${LONG}Go.` }, later] });
  expect(messages[0].content[0]).toEqual({ type: 'text', text: LONG, cache_control: control });
});

test('a secret is not cut in two', () => {
  const value = new Secret('PHRASE', 'open sesame\nnow please').reveal();
  for (const [start, rest] of [
    [`${LONG}${value} and `, 'one'],
    [`${LONG}open sesame\n`, 'now please'],
  ])
    expect(stringifyRedacted(mark(start, rest))).not.toMatch(/sesame|please/);
});
