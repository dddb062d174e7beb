import { expect, test } from 'vitest';
import { extractPassage } from './passage.ts';

/** Returns the caption and rows of the table excerpt around `value`, with `⋮` for omitted rows. */
function listExcerptLines(text: string, value: string): (string | undefined)[] | undefined {
  const start = text.indexOf(value);
  const { table } = extractPassage(text, { start, end: start + value.length, table: true });
  for (const cell of table?.rows.flatMap(({ cells }) => cells) ?? [])
    expect(text.slice(cell.start, cell.start + cell.text.length)).toBe(cell.text);
  const rows = table?.rows.flatMap(({ cells, followsGap }) => [
    ...(followsGap ? ['⋮'] : []),
    cells.map((cell) => cell.text).join('/'),
  ]);
  return rows && [table?.caption, ...rows];
}

test('a range selects its own occurrence of a repeated value', () => {
  expect(extractPassage('9% then 9% more', { start: 8, end: 10 })).toEqual({
    before: '9% then ',
    quote: '9%',
    after: ' more',
  });
});

test('text without spaces keeps its context', () => {
  const { before, after } = extractPassage('売'.repeat(2000), { start: 1000, end: 1001 });
  expect([before, after]).toEqual([`…${'売'.repeat(460)}`, `${'売'.repeat(460)}…`]);
});

test.each([
  [{}, 'either both start and end, or quote'],
  [{ start: 1 }, 'either both start and end, or quote'],
  [{ start: 1, end: 2, quote: 'b' }, 'either both start and end, or quote'],
  [{ start: 2, end: 1 }, 'Invalid range 2 to 1'],
  [{ start: 0, end: 4 }, 'Invalid range 0 to 4'],
])('the query %j is rejected', (query, message) => {
  expect(() => extractPassage('abc', query)).toThrow(message);
});

test('a cell far down a pipe table comes with the caption and the leading rows', () => {
  const rows = Array.from({ length: 200 }, (_, index) => `| r${index} | v${index} |`);
  const text = ['In millions', '', '| | Year |', '|---|--:|', '| | 2026 |', ...rows].join('\n');
  expect(listExcerptLines(text, 'v150')).toEqual([
    'In millions',
    '/Year',
    '/2026',
    'r0/v0',
    '⋮',
    'r149/v149',
    'r150/v150',
    'r151/v151',
  ]);
});

test.each([
  ['a page break', 'Old\n| x | 1 |\n\f| a | b |\n| c | 77 |\f| y | 2 |', [undefined, 'a/b', 'c/77']],
  [
    'an escaped pipe and an empty cell',
    '| a | b | c |\n| x \\| y || 77 |\n\nText.',
    [undefined, 'a/b/c', 'x \\| y//77'],
  ],
  ['no outer pipes', 'a | b\n--- | ---\nc | 77', [undefined, 'a/b', 'c/77']],
  ['quoted CSV with CRLF', 'name,n,note\r\n"Acme, Inc",77,\r\n', [undefined, 'name/n/note', 'Acme, Inc/77/']],
  ['semicolons and decimal commas', 'name;n\nAcme;77,5', [undefined, 'name/n', 'Acme/77,5']],
  ['TSV', 'name\tn\nAcme\t77', [undefined, 'name/n', 'Acme/77']],
  ['prose, which has no table', 'Title\nIt had 77 staff, or so.', undefined],
])('the table excerpt handles %s', (_, text, expected) => {
  expect(listExcerptLines(text, '77')).toEqual(expected);
});
