import { expect, test } from 'vitest';
import { locatePhrase } from './phrase.ts';

function bracketMatch(text: string, phrase: string): string | undefined {
  const range = locatePhrase(text, phrase);
  return range && `${text.slice(0, range.start)}[${text.slice(range.start, range.end)}]${text.slice(range.end)}`;
}

test.each([
  ['9%', 'It was $9.6 billion, up 9% on 2025', 'It was $9.6 billion, up [9%] on 2025'],
  ['9%', 'It was $9 billion, up 19%, 1.9% or 9 % more', 'It was $9 billion, up 19%, 1.9% or [9 %] more'],
  ['$9', 'Up 9% to $9,600 or $9 each', 'Up 9% to $9,600 or [$9] each'],
  ['9.6', '96 or 9.65 or 9.6 each', '96 or 9.65 or [9.6] each'],
  ['net debt', 'Internet debt, net debts, net\n debt fell', 'Internet debt, net debts, [net\n debt] fell'],
  ['売上高は増加', '当期の売上高は増加した', '当期の[売上高は増加]した'],
  ['Revenue incr…', 'Revenue increased', '[Revenue incr]eased'],
  ['Loss (12.5)', 'Loss rose. Loss (12.5) in all', 'Loss rose. [Loss (12.5)] in all'],
])('locatePhrase matches %j by whole words and numbers in %j', (phrase, text, expected) => {
  expect(bracketMatch(text, phrase)).toBe(expected);
});

test('locatePhrase does not match part of a number', () => {
  expect(bracketMatch('It was $9.6 billion.', '9%')).toBeUndefined();
});
