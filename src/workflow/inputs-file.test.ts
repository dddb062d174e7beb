import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { UsageError } from '../core/errors.ts';
import { readCellNumber } from './cell-number.ts';
import { readInputsFile } from './inputs-file.ts';
import { readTable } from './inputs-table.ts';

const DECLARED = [
  { name: 'companyName', type: 'string' },
  { name: 'revenue', type: 'number', default: 0 },
];
const CLEAN = [
  { companyName: 'Café Müller, Inc.', revenue: 1234.5 },
  { companyName: '007', revenue: 0 },
];

async function read(name, text, declared = DECLARED, preset = {}) {
  const project = createProject({ [name]: text, 'lists/docs/a.md': '' });
  return { ...(await readInputsFile(name, project.dir, declared, preset)), dir: project.dir };
}

test.each([
  ['a.csv', 'companyName,revenue\n"Café Müller, Inc.",1234.5\n007,0\n'],
  ['a.CSV', '\ufeffCompany name;Revenue\r\nCafé Müller, Inc.;1.234,50 €\r\n;\r\n\r\n007;0;\r\n'],
  ['a.csv', 'sep=,\nLeads for May,,\n\nrevenue,COMPANY_NAME,Notes\n"$1,234.50","Café Müller, Inc.",call\n0 , 007 ,'],
  ['a.tsv', 'companyName\trevenue\rCafé Müller, Inc.\t1\u202f234,5\r007\t0'],
  ['a.json', '\ufeff[{"companyName": "Café Müller, Inc.", "revenue": "1234.5"}, {"companyName": "007", "revenue": 0}]'],
  ['a.yaml', '- companyName: Café Müller, Inc.\r\n  revenue: 1234.50\r\n- { companyName: 007, revenue: 0 }'],
])('%s as people save it gives the same rows: %j', async (name, text) => {
  expect((await read(name, text)).rows.map(({ inputs }) => inputs)).toEqual(CLEAN);
});

test.each(
  [
    ['a.csv', 'companyName,revenue\nA,"1,234"', /a.csv:2:2: 1,234 could be read in two ways.\s+Write 1234 or 1.2340/],
    ['a.csv', 'companyName;revenue\nA;1.500', /1.500 could be read in two ways.\s+Write 1500 or 1.5\./],
    ['a.csv', 'companyName,revenue\nA,12%', /Write 12 or 0.12/],
    ['a.csv', 'companyName,revenue\n"A\nB",1\n,2\nC,n/a', /4:1: The input companyName is required.*5:1: .*not "n\/a"/s],
    ['a.csv', 'companyName,revenu\nA,1', /1:2: There is no input named revenu.\s+Did you mean revenue/],
    ['a.csv', 'revenue\n1', /companyName is required, and has no column/],
    ['a.csv', 'companyName,company name\nA,B', /companyName has two columns/],
    ['a.csv', 'companyName\nAcme, Inc.', /2:1: The row has 2 cells, and the header has 1/],
    ['a.csv', 'companyName,revenue\n"A,1\nB,2', /2:1: A quote is out of place/],
    ['a.csv', 'revenue,companyName\n1, "A"', /A quote is out of place/],
    ['a.csv', 'companyName,revenue\nA,1\ncompanyName,revenue', /repeats the header/],
    ['a.csv', 'companyName,revenue\nA,1\nTotal,1', /looks like a total/],
    ['a.csv', 'Acme,1\n', /no header.\s+Start with a row such as: companyName,revenue/],
    ['a.csv', 'companyName,revenue\n,\n', /has no rows/],
    ['a.csv', Buffer.from('companyName\nCafé', 'latin1'), /is not UTF-8/],
    ['a.csv', `companyName\n${'a\n'.repeat(10_001)}`, /more than 10,000 rows/],
    ['a.csv', `companyName,revenue\n${'a,x\n'.repeat(60)}`, /52:1: And 10 more/],
    ['a.xlsx', 'PK', /Save the sheet as CSV/],
    ['a.txt', 'companyName,revenue\nA,1', /must end in .csv/],
    ['a.yaml', '- companyName: A\n- company: B', /2:3: There is no input named company/],
    ['a.json', '{"companyName": "A", "revenue": 12345678901234567890}', /must be of type number/],
  ].map((row, at) => [at, ...row]),
)('a file that is faulty or ambiguous is refused with its cause: %i', async (_, name, text, cause) => {
  await expect(read(name, text)).rejects.toThrow(cause);
});

test('paths are relative to the file, and -i fills in for every row or overrides a single one', async () => {
  const declared = [...DECLARED, { name: 'docs', type: 'path' }];
  const { rows, dir } = await read('lists/a.csv', 'docs\n./docs', declared, { companyName: 'A' });
  expect(rows).toEqual([
    { line: 2, inputs: { companyName: 'A', docs: `${dir}/lists/docs` }, written: { docs: './docs' } },
  ]);
  expect(await read('a.yaml', 'companyName: B', DECLARED, { companyName: 'A' })).toMatchObject({
    isMany: false,
    rows: [{ inputs: { companyName: 'A' } }],
  });
  await expect(read('a.csv', 'companyName\nB', DECLARED, { companyName: 'A' })).rejects.toThrow(
    'both here and with -i',
  );
});

describe('for any', () => {
  test('number in any of these locales, a cell gives that number or names it as one of two', () => {
    const locales = ['en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR', 'sv-SE'];
    fc.assert(
      fc.property(fc.integer(), fc.nat(4), fc.constantFrom(...locales), (digits, places, locale) => {
        const number = Number(`${digits}e-${places}`);
        const read = readCellNumber(
          number.toLocaleString(locale, { maximumFractionDigits: 4 }),
          !locale.startsWith('en'),
        );
        expect((read.either ?? [read.plain]).map(Number)).toContain(number);
        // What it tells the user to write is not ambiguous in turn.
        for (const way of read.either ?? []) expect(readCellNumber(way, true)).toEqual({ plain: way });
      }),
      { numRuns: 3000 },
    );
  });

  test('cells, a table that a library wrote comes back as it was', () => {
    const cell = fc
      .string({ unit: fc.constantFrom('a', 'é', ',', ';', '\t', '"', '\n', ' ', '|'), minLength: 1 })
      .map((text) => `x${text}x`);
    const declared = ['one', 'two'].map((name) => ({ name, type: 'string' }));
    fc.assert(
      fc.property(
        fc.array(fc.record({ one: cell, two: cell }), { minLength: 1 }),
        fc.constantFrom(',', ';', '\t'),
        (rows, delimiter) => {
          const table = readTable('a.csv', Papa.unparse(rows, { delimiter, newline: '\n' }), declared, [], 100);
          expect(table.rows.map(({ given }) => given)).toEqual(rows);
        },
      ),
    );
  });

  test('text, a table is read or refused with problems that have a line', () => {
    const text = fc.array(
      fc.constantFrom('companyName', 'revenue', ',', ';', '"', '\n', '1', '.', ' ', 'x', '%', '(', '$'),
      { maxLength: 30 },
    );
    fc.assert(
      fc.property(text, (parts) => {
        try {
          const { rows, problems, length } = readTable('a.csv', parts.join(''), DECLARED, [], 100);
          expect(rows.length + problems.length).toBe(length);
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          expect(error.problems[0].line).toBeGreaterThan(0);
        }
      }),
      { numRuns: 2000 },
    );
  });
});
