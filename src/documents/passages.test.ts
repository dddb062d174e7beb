import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getFieldText } from './document.ts';
import { readSegments, SourceDocument } from './passages.ts';
import { getSourceRange } from './span.ts';

const HEADER = ['depot', 'staff', 'vans'];
const toCells = (row, tag) =>
  `<tr>${row.map((cell) => `<${tag}>${cell.replace('&', '&amp;')}</${tag}>`).join('')}</tr>`;
const toObject = (row) => Object.fromEntries(row.map((cell, index) => [HEADER[index], Number(cell) || cell]));
const toPipeRows = (rows) => rows.map((row) => `| ${row.join(' | ')} |\n`).join('');

/** Each writes the same table. The format that a name would declare comes first. */
const WRITERS = {
  markdown: ['markdown', (rows) => `# Depots\n\n${toPipeRows([HEADER, ['---', '---', '---'], ...rows])}`],
  'pipe rows in text': ['text', (rows) => toPipeRows([HEADER, ...rows])],
  'tabs in text': [undefined, (rows) => [HEADER, ...rows].map((row) => row.join('\t')).join('\r\n')],
  csv: ['csv', (rows) => `\ufeffDepots;;\r\n${[HEADER, ...rows].map((row) => `"${row.join('";"')}"`).join('\r\n')}`],
  'unnamed csv': [undefined, (rows) => [HEADER, ...rows].join('\n')],
  html: [
    'html',
    (rows) =>
      `<h1>Depots</h1><table>${toCells(HEADER, 'th')}${rows.map((row) => toCells(row, 'td')).join('\n')}</table>`,
  ],
  json: ['json', (rows) => JSON.stringify({ depots: rows.map(toObject) }, undefined, 1)],
  'json lines': [undefined, (rows) => rows.map((row) => JSON.stringify(toObject(row))).join('\n')],
};

const listSegments = (document) => document.parts.flatMap((_, index) => document.getSegments(index));

describe.each(Object.entries(WRITERS))('%s', (_name, [format, write]) => {
  test.each([2, 900])('gives each value of %i rows its label, its row and its source range', (rowCount) => {
    const rows = Array.from({ length: rowCount }, (_, index) => [
      `Leeds & Hull ${index}`,
      `${index + 5000}`,
      `${index + 1}.5`,
    ]);
    const text = write(rows);
    const document = new SourceDocument(text, format);
    const segments = listSegments(document).filter(({ kind }) => kind === 'row' || kind === 'record');
    const readField = (segment, field) => {
      const { start, end } = getSourceRange(segment.span, field.from, field.to);
      return [field.label, getFieldText(segment, field), text.slice(start, end).replace('&amp;', '&')];
    };
    expect(segments.map((segment) => segment.fields.map((field) => readField(segment, field)))).toEqual(
      rows.map((row) => row.map((cell, index) => [HEADER[index], cell, cell])),
    );
    expect(document.parts.length > 1).toBe(rowCount > 2);
  });
});

test('a value in a later part of a JSON file keeps its key path and the text of the record around it', () => {
  const list = Array.from({ length: 500 }, (_, index) => ({ main: { temp: index }, day: `day ${index}` }));
  const segments = listSegments(new SourceDocument(JSON.stringify({ 'a/b': { list } }), 'json'));
  expect(segments.find(({ span }) => span.text === 'temp: 499')).toMatchObject({
    fields: [{ path: '/a~1b/list/499/main/temp' }],
    caption: expect.stringContaining('day 499'),
  });
});

test('a header that spans columns or rows in HTML labels each cell under it', () => {
  const html = `<table><tr><th rowspan=2>Item<th colspan=2>2024<tr><th>H1<th>H2
    <tr><td>Sales<td>$<b>48</b><td>52</table>`;
  expect(
    readSegments(html, 'html')
      .at(-1)
      .fields.map(({ label }) => label),
  ).toEqual(['Item', '2024 H1', '2024 H2']);
});

test.each([
  'The fund held $4,528,272 in cash, against $1,220,854 a year before.',
  'Sales rose, and costs fell.\nStaff left, and rents rose.',
  '{"cut": "short',
])('text with no name is prose unless it parses strictly: %j', (text) => {
  expect(new SourceDocument(text, undefined).format).toBe('text');
});

test.each(['markdown', 'text', 'html', 'json', 'csv'])(
  'any %s is covered by its parts, and has ranges inside it',
  (format) => {
    const pieces = [
      '|',
      '|---|',
      '#',
      '-',
      '```',
      '<td>',
      '<tr>',
      '<table>',
      '</table>',
      '<script>',
      '&amp;',
      '{',
      '}',
      '[',
      ']',
      '"',
      '\\',
      ':',
      ',',
      ';',
      '\t',
      ' ',
      '\n',
      '\r\n',
      '\f',
      '$',
      '48.2',
      'a. B',
      'x'.repeat(700),
    ];
    const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.oneof(soup, fc.json()), (text) => {
        const document = new SourceDocument(text, format);
        expect(document.parts.map(({ start, end }) => text.slice(start, end)).join('')).toBe(text);
        const ranges = listSegments(document).map(({ span }) => getSourceRange(span));
        expect(ranges.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length))).toEqual([]);
      }),
    );
  },
);
