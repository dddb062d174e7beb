import { expect, test } from 'vitest';
import { splitAtRanges } from './text-range.ts';

test.each([
  ['no range', [], 0, 'abcdef'],
  [
    'unsorted ranges',
    [
      [4, 5],
      [0, 1],
    ],
    0,
    '[a]bcd[e]f',
  ],
  [
    'overlapping and nested ranges',
    [
      [1, 4],
      [2, 3],
      [3, 5],
    ],
    0,
    'a[bcde]f',
  ],
  [
    'ranges partly or wholly outside the text',
    [
      [0, 4],
      [8, 11],
      [15, 30],
      [40, 50],
    ],
    10,
    '[a]bcde[f]',
  ],
])('splitAtRanges handles %s', (_, pairs, textOffset, expected) => {
  const segments = splitAtRanges(
    'abcdef',
    pairs.map(([start, end]) => ({ start, end })),
    textOffset,
  );
  expect(segments.map(({ text, isHighlighted }) => (isHighlighted ? `[${text}]` : text)).join('')).toBe(expected);
});
