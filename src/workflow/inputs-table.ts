import Papa from 'papaparse';
import { type Problem, UsageError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { clip, count } from '../core/text.ts';
import type { Input } from '../core/workflow.ts';
import { readCellNumber } from './cell-number.ts';
import type { Draft } from './inputs-file.ts';
import { suggest } from './suggest.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may be, below a title and notes. */
const HEADER_ROWS = 20;

interface Row {
  line: number;
  cells: string[];
  hasOpenQuote: boolean;
}

interface Table {
  file: string;
  delimiter: string;
  header: Row;
  /** The input that each column is for, if any. */
  columns: (Input | undefined)[];
  body: Row[];
}

/** So that the column `Company name` is the input `companyName`. */
const plainly = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, '');

function findInput(inputs: Input[], heading: string): Input | undefined {
  const alike = inputs.filter(({ name }) => plainly(name) === plainly(heading));
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === heading);
}

/** The rows that have anything in them, up to `most`. */
function splitRows(text: string, delimiter: string, most: number): Row[] {
  const rows: Row[] = [];
  let [line, start] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step({ data, errors, meta }, parser) {
      const cells = data.map((cell) => cell.trim());
      // After a space, a quote opens nothing, and would be taken as part of the value.
      const hasOpenQuote = errors.length > 0 || data.some((cell) => /^\s+"/.test(cell));
      if (cells.some(Boolean) && rows.push({ line, cells, hasOpenQuote }) >= most) parser.abort();
      for (; start < meta.cursor; start++) if (text[start] === '\n') line++;
    },
  });
  return rows;
}

/** The header is the row that names the most inputs, and the delimiter is the one under which it does. */
function findHeader(text: string, inputs: Input[]): { delimiter: string; at: number } | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    splitRows(text, delimiter, HEADER_ROWS).map(({ cells }, at) => {
      const named = new Set(cells.flatMap((cell) => findInput(inputs, cell) ?? []));
      return { delimiter, at, named: named.size, width: cells.length };
    }),
  );
  const [best] = candidates.sort((a, b) => b.named - a.named || a.at - b.at || b.width - a.width);
  return best?.named ? best : undefined;
}

/** Reads CSV with a column for each input. `preset` names those that have a value already. It stops after `most` rows. */
export function readTable(file: string, text: string, inputs: Input[], preset: string[], most: number): Draft {
  const found = findHeader(text, inputs);
  const [header, ...body] = found ? splitRows(text, found.delimiter, found.at + 1 + most).slice(found.at) : [];
  if (!found || !header) {
    const names = inputs.map(({ name }) => name);
    const hint =
      names.length > 0 ? `Start with a row such as: ${names.join(',')}` : 'This workflow declares no inputs.';
    throw new UsageError([
      { file, line: 1, column: 1, message: 'No row names an input, so the file has no header.', hint },
    ]);
  }
  const columns = header.cells.map((heading) => findInput(inputs, heading));
  const table: Table = { file, delimiter: found.delimiter, header, columns, body };
  const warnings = checkColumns(
    table,
    inputs.filter((input) => !columns.includes(input) && !preset.includes(input.name)),
  );
  if (found.at > 0)
    warnings.unshift(locate(table, header, 'This is taken as the header.', 'What is above it is left out.'));

  const read = body.map((row) => readRow(table, row));
  const [rows, problems] = [read.filter((row) => 'given' in row), read.filter((row) => 'message' in row)];
  return { isMany: true, length: body.length, rows, problems, warnings };
}

function locate({ file }: Table, { line }: Row, message: string, hint: string, place = 0): Problem {
  return { file, line, column: place + 1, message, hint };
}

/** Throws for the header's faults, and returns its warnings. The `missing` inputs have no column, and no value yet. */
function checkColumns(table: Table, missing: Input[]): Problem[] {
  const { header, columns, body } = table;
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  const names = missing.map(({ name }) => name);
  for (const [place, heading] of header.cells.entries()) {
    const input = columns[place];
    const about = (message: string, hint: string): Problem => locate(table, header, message, hint, place);
    if (input && columns.indexOf(input) < place) problems.push(about(`${input.name} has two columns.`, 'Remove one.'));
    if (input || !body.some(({ cells }) => cells[place])) continue;
    const message = heading ? `There is no input named ${clip(heading, 60)}.` : 'This column has no name.';
    // While an input has no column, this may be its own under another name.
    if (missing.length === 0) warnings.push(about(message, 'The column is left out.'));
    else problems.push(about(message, `${suggest(heading, names, '')} Or remove the column.`));
  }
  for (const { name } of missing.filter((input) => input.default === undefined)) {
    const hint = `Add one, or pass -i ${name}=… for every row.`;
    problems.push(locate(table, header, `The input ${name} is required, and has no column.`, hint));
  }
  if (problems.length > 0) throw new UsageError(problems);
  return warnings;
}

function readRow(table: Table, row: Row): Draft['rows'][number] | Problem {
  const { delimiter, header, columns, body } = table;
  const { line, cells, hasOpenQuote } = row;
  const refuse = (message: string, hint: string, place?: number): Problem => locate(table, row, message, hint, place);
  const width = header.cells.findLastIndex(Boolean) + 1;
  if (hasOpenQuote)
    return refuse('A quote is out of place.', 'Start and end the cell with it, and write a quote inside it as "".');
  if (cells.length < width || cells.slice(header.cells.length).some(Boolean))
    return refuse(
      `The row has ${count(cells.length, 'cell')}, and the header has ${width}.`,
      `Give every cell, and put one that holds ${JSON.stringify(delimiter)} in double quotes.`,
    );
  if (header.cells.every((heading, place) => heading === (cells[place] ?? '')))
    return refuse('The row repeats the header.', 'Remove it.');
  if (row === body.at(-1) && /^(grand )?totals?:?$/i.test(cells.find(Boolean) ?? '') && body.length > 1)
    return refuse('The last row looks like a total.', 'Remove it. If it is meant as a run, move it up.');
  const given: JsonObject = {};
  for (const [place, input] of columns.entries()) {
    const cell = cells[place];
    if (!input || !cell) continue;
    const read = input.type === 'number' ? readCellNumber(cell, delimiter === ';') : { plain: cell };
    if ('plain' in read) given[input.name] = read.plain;
    else return refuse(`${cell} could be read in two ways.`, `Write ${read.either.join(' or ')}.`, place);
  }
  return { line, given };
}
