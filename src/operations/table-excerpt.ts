import { clip } from '../core/text.ts';
import type { TextRange } from '../core/text-range.ts';

/** Column headers can be stacked, and plain text does not say how many rows they take. */
const LEADING_ROW_COUNT = 3;
const MAX_CAPTION_LENGTH = 200;
const MAX_LINE_LENGTH = 10_000;
const PIPE = '|';
const DELIMITER_ROW = /^[\s|:]*---[\s|:-]*$/;

export interface TableExcerpt {
  /** The line above a pipe table, which often states its units. */
  caption?: string | undefined;
  rows: TableRow[];
}

interface TableRow {
  /** `start` is the offset of the cell's `text` in the whole text. */
  cells: { text: string; start: number }[];
  /** Rows were omitted before this one. */
  followsGap?: true | undefined;
}

interface Line extends TextRange {
  text: string;
}

/**
 * Returns the leading rows of the pipe, CSV or TSV table that contains `range`, then the row of `range` and its two
 * neighbours. Returns `undefined` unless `range` is within one line of such a table.
 */
export function extractTableExcerpt(text: string, range: TextRange): TableExcerpt | undefined {
  const citedLine = getLineAt(text, range.start);
  if (range.end > citedLine.end || citedLine.text.length > MAX_LINE_LENGTH) return undefined;
  const delimiter = detectDelimiter(getLineAt(text, 0), citedLine);
  if (!delimiter) return undefined;

  const getAdjacentRow = (line: Line, direction: 1 | -1): Line | undefined => {
    const offset = direction === 1 ? line.end + 1 : line.start - 1;
    if (offset < 0 || offset >= text.length) return undefined;
    const adjacent = getLineAt(text, offset);
    const isPageBreak = text[direction === 1 ? line.end : offset] === '\f';
    if (isPageBreak || !adjacent.text.includes(delimiter) || adjacent.text.length > MAX_LINE_LENGTH) return undefined;
    return DELIMITER_ROW.test(adjacent.text) ? getAdjacentRow(adjacent, direction) : adjacent;
  };
  let firstRow = delimiter === PIPE ? citedLine : getLineAt(text, 0);
  for (let row = getAdjacentRow(firstRow, -1); row; row = getAdjacentRow(row, -1)) firstRow = row;

  const lines: Line[] = [];
  for (let row: Line | undefined = firstRow; row && lines.length < LEADING_ROW_COUNT; row = getAdjacentRow(row, 1))
    lines.push(row);
  for (const row of [getAdjacentRow(citedLine, -1), citedLine, getAdjacentRow(citedLine, 1)])
    if (row && row.start > (lines.at(-1)?.start ?? 0)) lines.push(row);

  const rows = lines.map((line, index): TableRow => {
    const previous = lines[index - 1];
    const followsGap = previous && getAdjacentRow(previous, 1)?.start !== line.start;
    return { cells: splitCells(line, delimiter), followsGap: followsGap || undefined };
  });
  return { caption: findCaption(text, firstRow.start), rows };
}

/** A line ends at a line feed or a form feed. */
function getLineAt(text: string, offset: number): Line {
  const isBreak = (index: number): boolean => text[index] === '\n' || text[index] === '\f';
  let [start, end] = [offset, offset];
  while (start > 0 && !isBreak(start - 1)) start--;
  while (end < text.length && !isBreak(end)) end++;
  return { start, end, text: text.slice(start, end) };
}

/** In CSV and TSV, the first line of the text has as many cells as `citedLine`. */
function detectDelimiter(firstLine: Line, citedLine: Line): string | undefined {
  if (citedLine.text.trimStart().startsWith(PIPE)) return PIPE;
  if (firstLine.text.length > MAX_LINE_LENGTH) return undefined;
  const delimiter = ['\t', ';', ','].find((candidate) => {
    const cellCount = splitCells(citedLine, candidate).length;
    return cellCount > 1 && cellCount === splitCells(firstLine, candidate).length;
  });
  return delimiter ?? (citedLine.text.includes(PIPE) ? PIPE : undefined);
}

function splitCells(line: Line, delimiter: string): TableRow['cells'] {
  const cellPattern =
    delimiter === PIPE
      ? /(?<=^|\|)(?:\\.|[^|])*(?:\||$)/g
      : new RegExp(`(?<=^|${delimiter})(?: *"(?:[^"]|"")*")?[^${delimiter}]*(?:${delimiter}|$)`, 'g');
  const cells = [...line.text.matchAll(cellPattern)].map(({ 0: matched, index }) => {
    const trimmed = (matched.endsWith(delimiter) ? matched.slice(0, -1) : matched).trim();
    const text = delimiter === PIPE ? trimmed : trimmed.replace(/^"(.*)"$/, '$1');
    return { text, start: line.start + index + matched.indexOf(text) };
  });
  if (delimiter !== PIPE) return cells;
  // The outer pipes of a row delimit no cell.
  const row = line.text.trim();
  return cells.slice(row.startsWith(PIPE) ? 1 : 0, row.endsWith(PIPE) ? -1 : undefined);
}

function findCaption(text: string, tableStart: number): string | undefined {
  const precedingText = text.slice(text.lastIndexOf('\f', tableStart) + 1, tableStart).trimEnd();
  const caption = getLineAt(precedingText, precedingText.length).text.trim();
  return caption && !caption.includes(PIPE) ? clip(caption, MAX_CAPTION_LENGTH) : undefined;
}
