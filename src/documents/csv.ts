import Papa from 'papaparse';
import { type Block, PART_LENGTH, type Part, type Reader } from './document.ts';
import { createSpan, replaceInSpan, type Span, sliceSpan, trimSpan } from './span.ts';
import { readLines } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_LENGTH = 20_000;
/** Comment lines, and the line in which Excel names the delimiter. */
const PREAMBLE = /^\ufeff?(?:(?:#(?![,;\t])|sep=)[^\n]*\n)*/;

function parseSample(text: string, delimiter: string): Papa.ParseResult<string[]> {
  const body = text.slice(0, SAMPLE_LENGTH).replace(PREAMBLE, '');
  const sample = text.length > SAMPLE_LENGTH ? body.slice(0, body.lastIndexOf('\n')) : body;
  return Papa.parse<string[]>(sample, { delimiter, skipEmptyLines: true });
}

/** The delimiter that gives the most rows the same number of columns, where that is two or more. */
export function findDelimiter(text: string): string {
  const countRegularRows = (delimiter: string): number => {
    const rows = parseSample(text, delimiter).data.filter((row) => row.length > 1);
    return Math.max(
      0,
      ...Map.groupBy(rows, (row) => row.length)
        .values()
        .map((group) => group.length),
    );
  };
  // A decimal comma can make commas as regular as the true delimiter, so they lose a tie.
  const counts = DELIMITERS.map((delimiter) => countRegularRows(delimiter) - (delimiter === ',' ? 0.5 : 0));
  return Math.max(...counts) > 0 ? (DELIMITERS[counts.indexOf(Math.max(...counts))] as string) : ',';
}

/** Whether text with no file name is a table: equal column counts, and no space after a delimiter as prose has. */
export function isStrictCsv(text: string): boolean {
  return [',', ';'].some((delimiter) => {
    const { data, errors } = parseSample(text, delimiter);
    const [header = []] = data;
    return (
      errors.length === 0 &&
      data.length > 1 &&
      header.length > 1 &&
      header.every((name) => !/^[\s\d]{1,3}(?:\D|$)|^\s|[|{]/.test(name)) &&
      data.every((row) => row.length === header.length)
    );
  });
}

export function readCsv(span: Span, delimiter = findDelimiter(span.text)): Block[] {
  const preambleLength = PREAMBLE.exec(span.text)?.[0].length ?? 0;
  const rows: Span[][] = [];
  let cursor = preambleLength;
  Papa.parse<string[]>(span.text.slice(preambleLength), {
    delimiter,
    step({ data, meta }) {
      const rowEnd = preambleLength + meta.cursor;
      const locateCell = (value: string): Span => {
        const isQuoted = span.text[cursor] === '"';
        const from = Math.min(cursor + Number(isQuoted), rowEnd);
        const to = Math.min(from + (isQuoted ? value.replaceAll('"', '""') : value).length, rowEnd);
        cursor = span.text.indexOf(delimiter, to) + 1 || to;
        const cell = sliceSpan(span, from, to);
        return trimSpan(isQuoted ? replaceInSpan(cell, /""/g, () => '"') : cell);
      };
      rows.push(data.map(locateCell));
      cursor = rowEnd;
    },
  });
  const comments = replaceInSpan(sliceSpan(span, 0, preambleLength), /^\ufeff?(?:#|sep=.*)/gm, () => '');
  return [...readLines(comments), { kind: 'table', rows }];
}

interface CsvPart extends Part {
  delimiter: string;
}

function split(source: string): CsvPart[] {
  const delimiter = findDelimiter(source);
  const parts: CsvPart[] = [];
  for (let start = 0; start < source.length;) {
    const findLineEnd = (from: number): number => source.indexOf('\n', from) + 1 || source.length;
    let end = findLineEnd(start + PART_LENGTH.target);
    // An odd number of quotes means that the line break is inside a field, unless a stray quote never closes.
    const isInsideField = (): boolean => source.slice(start, end).split('"').length % 2 === 0;
    while (end < source.length && end - start < PART_LENGTH.max * 4 && isInsideField()) end = findLineEnd(end);
    parts.push({ start, end, delimiter, headerPartIndex: start > 0 ? 0 : undefined });
    start = end;
  }
  return parts;
}

export const csvReader: Reader<CsvPart> = {
  split,
  read: (source, part) => readCsv(createSpan(source.slice(part?.start, part?.end), part?.start ?? 0), part?.delimiter),
};
