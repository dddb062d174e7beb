import type { Field, Segment, Table, TableBlock } from './document.ts';
import { concatSpans, type Span } from './span.ts';

const NUMBER_CELL =
  /^[*_(\s~<>≈±+−–-]*(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3} )?[(\s+−–-]*\.?\d[\d.,'’\s]*[)\s]*(?:%|[$€£¥]|\p{L}{1,3}|[mb]illion)?[)*_\s]*(?:\^?\(?\w\))?$/u;
const DASH_CELL = /^[$€£¥]?\s*[-–—−]{1,2}\s*%?$/;
const YEAR_CELL =
  /^[*(]*(?:19|20)\d\d\s*[A-Z]?[*)]*\s*(?:\^?\(\w\))?$|^[$€£]?\s*['’]?000s?$|^\d{1,2} \p{L}{3}$|^[1-4]Q$/u;
/** Financial tables put these in cells of their own, to align the digits. */
const PREFIX_CELL = /^[A-Z]{0,2}[$€£¥(]$/;
const SUFFIX_CELL = /^(?:\)\s*%?|%\s*\)?)$/;
/** How far below a header its first number may be, in rows. */
const MAX_HEADER_DISTANCE = 6;

/** Whether a cell is a value, as opposed to a label. A year is a label. */
export function isNumericCell(text: string): boolean {
  return text.length < 40 && (DASH_CELL.test(text) || (NUMBER_CELL.test(text) && !YEAR_CELL.test(text)));
}

export function isDashCell(text: string): boolean {
  return DASH_CELL.test(text);
}

interface Cell {
  span: Span;
  columnIndex: number;
  columnCount: number;
  isNumeric: boolean;
}

/** The state that the rest of a table needs, when that is read as a later part. */
export interface TableHead {
  headers: Segment[];
  headerRows: Cell[][];
  caption: string;
}

/** Joins a number with the sign cells around it. In a table that is not aligned, those cells then take up no column. */
function mergeCells(row: Span[], isAligned: boolean): Cell[] {
  const cells: Cell[] = [];
  const hasNumber = row.some(({ text }) => isNumericCell(text));
  for (const [index, span] of row.entries()) {
    const last = cells.at(-1);
    const isRepeat = span === row[index - 1];
    const isJoined =
      hasNumber &&
      last &&
      span.text &&
      (PREFIX_CELL.test(last.span.text) || (last.isNumeric && SUFFIX_CELL.test(span.text)));
    if (last && (isRepeat || isJoined)) {
      if (!isRepeat) last.span = concatSpans([last.span, span]);
      last.isNumeric = isNumericCell(last.span.text);
      last.columnCount += Number(isAligned);
    } else {
      const columnIndex = last ? last.columnIndex + last.columnCount : 0;
      cells.push({ span, columnIndex, columnCount: 1, isNumeric: isNumericCell(span.text) });
    }
  }
  return cells;
}

const hasText = ({ span }: Cell): boolean => span.text !== '';
const isLabelOnly = (row: Cell[]): boolean =>
  row.every((cell, index) => hasText(cell) === (index === 0) && !cell.isNumeric);
const getWidth = (row: Cell[]): number => (row.at(-1)?.columnIndex ?? 0) + (row.at(-1)?.columnCount ?? 0);

/** A header has no value, and stands above one. After the first row of values it also has no label, or has years. */
function isHeaderRow(rows: Cell[][], rowIndex: number, isAtTop: boolean): boolean {
  const row = rows[rowIndex] ?? [];
  if (row.some((cell) => cell.isNumeric)) return false;
  const valueRow = rows
    .slice(rowIndex + 1, rowIndex + 1 + MAX_HEADER_DISTANCE)
    .find((below) => below.some((cell) => cell.isNumeric));
  if (!valueRow) return false;
  const labels = row.slice(1).filter(hasText);
  const isAboveValue =
    getWidth(row) !== getWidth(valueRow) ||
    labels.some(({ columnIndex, columnCount }) =>
      valueRow.some(
        (cell) =>
          cell.isNumeric &&
          cell.columnIndex + cell.columnCount > columnIndex &&
          cell.columnIndex < columnIndex + columnCount,
      ),
    );
  const hasYears = labels.length > 0 && labels.every(({ span }) => /(?:19|20)\d\d/.test(span.text));
  return !hasText(row[0] as Cell) || (isAboveValue && (isAtTop || hasYears));
}

/** The text of one header row above `cell`, in a row of `width` columns. */
function findHeaderText(header: Cell[], cell: Cell, width: number, isAligned: boolean, isLowest: boolean): string {
  const lastColumn = cell.columnIndex + cell.columnCount - 1;
  const covering = header.filter(
    ({ columnIndex, columnCount }) => columnIndex <= lastColumn && cell.columnIndex < columnIndex + columnCount,
  );
  const own = covering.findLast(hasText)?.span.text ?? '';
  if (isAligned) return own;
  if (header.length < width) {
    // Its empty cells were dropped. What is left covers the value columns in equal groups.
    if (cell.columnIndex === 0) return '';
    const filled = header.filter(hasText);
    const hasStub =
      (width - 1) % filled.length !== 0 ||
      (filled.length > 1 && /^\(|[mb]illions|thousands/i.test(filled[0]?.span.text ?? ''));
    const groups = hasStub ? filled.slice(1) : filled;
    if ((width - 1) % groups.length !== 0) return '';
    return groups[Math.floor(((cell.columnIndex - 1) * groups.length) / (width - 1))]?.span.text ?? '';
  }
  if (header.length > width && cell.columnIndex > 0)
    return header.filter(hasText).at(cell.columnIndex - width)?.span.text ?? '';
  if (own || cell.columnIndex === 0) return own;
  // A merged header is written once, in the first or the middle of its columns.
  const groups = header.slice(1).filter(hasText);
  if (isLowest && groups.length > 1) return '';
  const groupWidth = (width - 1) / groups.length;
  const findGroupIndex = ({ columnIndex }: Cell): number => Math.floor((columnIndex - 1) / groupWidth);
  const isEven = Number.isInteger(groupWidth) && groups.every((group, index) => findGroupIndex(group) === index);
  const group = isEven
    ? groups[findGroupIndex(cell)]
    : groups.findLast(({ columnIndex }) => columnIndex < cell.columnIndex);
  return group?.span.text ?? '';
}

function buildRow(
  cells: Cell[],
  getLabel: (cell: Cell) => string,
  isAligned: boolean,
): Pick<Segment, 'span' | 'fields'> {
  const fields: Field[] = [];
  const parts: (Span | string)[] = ['|'];
  let from = 2;
  for (const cell of cells) {
    const to = from + cell.span.text.length;
    if (hasText(cell)) fields.push({ from, to, label: getLabel(cell), isNumeric: cell.isNumeric });
    else if (isAligned && cells.length > 16) continue;
    parts.push(' ', cell.span, ' |');
    from = to + 3;
  }
  return { span: concatSpans(parts), fields };
}

/**
 * A segment for each row, in which every cell is labelled with all the headers above it. `inherited` is the head of the
 * same table from an earlier part.
 */
export function readTable(
  { rows: rawRows, hasHeader = false, isAligned = false }: TableBlock,
  context: Pick<Segment, 'headings' | 'caption'>,
  inherited?: TableHead,
): { segments: Segment[]; head: TableHead } {
  const allRows = rawRows.map((row) => mergeCells(row, isAligned));
  const rows = allRows.filter((row) => row.some(hasText));
  const afterEmptyRow = new Set(allRows.filter((_, index) => allRows[index - 1]?.some(hasText) === false));
  const head: TableHead = inherited ? { ...inherited } : { headers: [], headerRows: [], caption: context.caption };
  let table: Table = { headers: head.headers, rows: [] };
  let section: string | undefined;
  const labelCache = new Map<string, string>();
  const segments: Segment[] = [];
  const isSingleColumn = rows.every(isLabelOnly) || rows.every((row) => row.length === 1);
  for (const [rowIndex, row] of rows.entries()) {
    const isAtTop = !inherited && !segments.some(({ kind }) => kind === 'row');
    const isTitle = !isSingleColumn && isLabelOnly(row);
    const isFirst = isAtTop && head.headerRows.length === 0 && rowIndex < rows.length - 1;
    const isHeader = isTitle
      ? isFirst
      : (isFirst && (hasHeader || !row.some((cell) => cell.isNumeric))) || isHeaderRow(rows, rowIndex, isAtTop);
    const firstText = row[0]?.span.text ?? '';
    if (isHeader && !isAtTop && segments.at(-1)?.kind !== 'header') {
      // New headers start a new table under the same caption. They replace as many of the lowest header rows as they have.
      head.headerRows = head.headerRows
        .slice(0, -1)
        .filter((above) => !above.some(({ span }) => /\d{4}/.test(span.text)));
      head.headers = head.headers.filter((_, index) => index < head.headerRows.length);
      table = { headers: head.headers, rows: [] };
      section = undefined;
    }
    if (afterEmptyRow.has(row)) section = undefined;
    const width = getWidth(row);
    const getLabel = (cell: Cell): string =>
      labelCache.getOrInsertComputed(`${width} ${cell.columnIndex} ${cell.columnCount}`, () => {
        const texts = head.headerRows.map((header, index) =>
          findHeaderText(header, cell, width, isAligned, index === head.headerRows.length - 1),
        );
        return [...new Set(texts)].filter(Boolean).join(' ');
      });
    const segment: Segment = {
      kind: isHeader ? 'header' : 'row',
      ...buildRow(row, isHeader ? () => '' : getLabel, isAligned),
      headings: context.headings,
      caption: head.caption,
      section: isTitle ? undefined : section,
      table,
    };
    segments.push(segment);
    (isHeader ? table.headers : table.rows).push(segment);
    if (isHeader && isTitle) head.caption = `${head.caption} ${firstText}`.trim();
    else if (isHeader) {
      head.headerRows = [...head.headerRows, row];
      labelCache.clear();
    } else if (isTitle) section = firstText;
    else if (/^total\b/i.test(firstText)) section = undefined;
  }
  return { segments, head };
}
