import { isNumericCell } from './table.ts';

/** A run of text on a page. `y` is its baseline, measured upwards. */
export interface TextItem {
  str: string;
  x: number;
  y: number;
  width: number;
  fontSize: number;
}

interface Cell {
  text: string;
  left: number;
  right: number;
}

interface Line {
  y: number;
  fontSize: number;
  cells: Cell[];
}

/** Horizontal gaps that separate words and cells, and the vertical one that separates paragraphs, in font sizes. */
const GAP = { word: 0.12, cell: 0.9, paragraph: 1.7 };
/** Text of this many characters is prose, and no part of a table that has not yet a number on its line. */
const PROSE_LENGTH = 90;
const MAX_LABEL_ONLY_ROWS = 3;
const LIST_MARKER = /^(?:[^\p{L}\d$€£¥(—–-]|\(?\w{1,2}[.)])$/u;

const getCenter = ({ left, right }: Cell): number => (left + right) / 2;
const getOverlap = (a: Cell, b: Cell): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);
const hasValue = ({ cells }: Line): boolean =>
  cells.length > 1 && cells.slice(1).some(({ text }) => isNumericCell(text));

/** The percent sign of one column and the currency sign of the next can be so close that they come as one item. */
function splitOffCurrency(item: TextItem): TextItem[] {
  const [, text, sign] = /^(.*[%)\d]) +([$€£¥])$/.exec(item.str) ?? [];
  if (!text || !sign) return [item];
  const signWidth = item.fontSize / 2;
  return [
    { ...item, str: text, width: item.width - 2 * signWidth },
    { ...item, str: sign, x: item.x + item.width - signWidth, width: signWidth },
  ];
}

/** Lines in the order of the content stream, which keeps the columns of a page of prose apart. */
function groupLines(items: TextItem[]): Line[] {
  const isLevel = (a: TextItem, b: TextItem): boolean => Math.abs(a.y - b.y) < Math.max(a.fontSize, b.fontSize) / 2;
  const isProse = (group: TextItem[]): boolean => group.some(({ str }) => str.length > 30);
  const runs: TextItem[][] = [];
  for (const item of items.filter(({ str }) => str.trim()).flatMap(splitOffCurrency)) {
    const run = runs.at(-1);
    if (run && isLevel(run[0] as TextItem, item)) run.push(item);
    else runs.push([item]);
  }
  const groups: TextItem[][] = [];
  for (const run of runs) {
    // A cell that wraps interrupts its row in the content stream.
    const level = groups
      .slice(-MAX_LABEL_ONLY_ROWS * 2)
      .find((group) => isLevel(group[0] as TextItem, run[0] as TextItem));
    if (level && !(isProse(level) && isProse(run))) level.push(...run);
    else groups.push(run);
  }
  return groups.map(toLine);
}

function toLine(items: TextItem[]): Line {
  const { y, fontSize } = items.reduce((a, b) => (b.fontSize > a.fontSize ? b : a));
  const cells: Cell[] = [];
  for (const item of items.toSorted((a, b) => a.x - b.x)) {
    const last = cells.at(-1);
    const gap = last ? (item.x - last.right) / fontSize : 0;
    const text = item.str.trim().replace(/\|/g, '¦');
    const isSuperscript = item.fontSize < fontSize * 0.8 && item.y - y > fontSize * 0.2 && /^\d/.test(text);
    const isCurrency = /^[$€£¥]$/.test(text);
    const isAffix = last && (/^[$€£¥(]$/.test(last.text) || /^[)%]+$/.test(text));
    const isListItem = cells.length === 1 && LIST_MARKER.test(last?.text ?? '') && !isNumericCell(text);
    const startsCell = gap > GAP.cell || (isNumericCell(last?.text ?? '') && isCurrency);
    if (!last || (startsCell && !isAffix && !isListItem))
      cells.push({ text, left: item.x, right: item.x + item.width });
    else {
      const hasSpace = !isAffix && (gap > GAP.word || /^\s/.test(item.str));
      last.text += `${isSuperscript ? ' ^' : hasSpace ? ' ' : ''}${text}`;
      last.right = item.x + item.width;
    }
  }
  return { y, fontSize, cells };
}

/** The horizontal extents of a table's value columns, from the rows that have the most cells to those that have fewest. */
function findColumns(lines: Line[]): Cell[] {
  const columns: Cell[] = [];
  const body = lines.some(hasValue) ? lines.filter(hasValue) : lines.filter(({ cells }) => cells.length > 1);
  const tableLeft = Math.min(...body.map(({ cells }) => cells[0]?.left ?? 0));
  const labelRight = Math.min(...body.map(({ cells }) => cells[1]?.left ?? 0));
  for (const { cells } of body.toSorted((a, b) => b.cells.length - a.cells.length))
    for (const cell of cells.filter(({ left }, index) => index > 0 || left >= labelRight)) {
      const [column, ...others] = columns.filter((known) => getOverlap(known, cell) > 0);
      if (!column) columns.push({ ...cell });
      else if (others.length === 0)
        Object.assign(column, { left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) });
    }
  columns.sort((a, b) => a.left - b.left);
  return [{ text: '', left: tableLeft, right: tableLeft }, ...columns];
}

function findNearest(cells: Cell[], target: Cell): Cell | undefined {
  const getDistance = (cell: Cell): number => Math.abs(getCenter(cell) - getCenter(target));
  return cells.toSorted((a, b) => getDistance(a) - getDistance(b))[0];
}

/** The text of each column in one line. A header that stands over a group of columns is repeated in each. */
function assignCells(line: Line, [labelColumn, ...columns]: Cell[], isHeader: boolean): string[] {
  const [first] = line.cells;
  const firstLeft = columns[0]?.left ?? 0;
  const hasLabel =
    first &&
    first.left < ((labelColumn?.left ?? 0) + firstLeft) / 2 &&
    (line.cells.length === 1 || first.right <= (columns[0]?.right ?? 0));
  const cells = line.cells.slice(hasLabel ? 1 : 0);
  const groupWidth = columns.length / cells.length;
  const isCentered = (cell: Cell, index: number): boolean =>
    Math.abs(columns.indexOf(findNearest(columns, cell) as Cell) - (index * groupWidth + (groupWidth - 1) / 2)) < 1;
  const isEven = cells.length > 1 && Number.isInteger(groupWidth) && groupWidth > 1 && cells.every(isCentered);
  const findGroupHeader = (column: Cell, index: number): Cell | undefined => {
    if (isEven) return cells[Math.floor(index / groupWidth)];
    const header = findNearest(cells, column);
    if (!header) return undefined;
    const isOverOneColumn = columns.filter((other) => getOverlap(other, header) > 0).length === 1;
    if (isOverOneColumn && !/^\d{4}$|\d,$|ended$/i.test(header.text)) return undefined;
    // It is centred over its group, so it reaches as far to one side as the table does on the other.
    const center = getCenter(header);
    const reach = Math.min(center - firstLeft, (columns.at(-1)?.right ?? 0) - center);
    return Math.abs(getCenter(column) - center) <= reach + line.fontSize * 2 ? header : undefined;
  };
  const texts = columns.map((column, index) => {
    const own = cells.filter((cell) => findNearest(columns, cell) === column).map(({ text }) => text);
    return own.join(' ') || (isHeader ? (findGroupHeader(column, index)?.text ?? '') : '');
  });
  return [hasLabel ? first.text : '', ...texts];
}

function isWrapped(label: string, nextLabel: string): boolean {
  return /^\p{Ll}/u.test(nextLabel) || /(?:[-,]|\b(?:and|before|by|for|from|in|of|on|to))$/i.test(label);
}

function formatTable(unsortedLines: Line[]): string {
  const lines = unsortedLines.toSorted((a, b) => b.y - a.y);
  const columns = findColumns(lines);
  const firstValueIndex = lines.findIndex(hasValue);
  const rows: string[][] = [];
  let sectionLeft = Number.NaN;
  for (const [index, line] of lines.entries()) {
    const row = assignCells(line, columns, index < firstValueIndex);
    const above = rows.at(-1);
    // A label that wraps has its values on its last line.
    const continuesLabel =
      above?.slice(1).every((text) => !text) && !above[0]?.endsWith(':') && isWrapped(above[0] ?? '', row[0] ?? '');
    if (continuesLabel) row[0] = `${rows.pop()?.[0]} ${row[0]}`;
    // An empty row marks where the rows that are indented under a section's label end.
    const left = line.cells[0]?.left ?? 0;
    const isOutdented = left < sectionLeft + 1 && (lines[index - 1]?.cells[0]?.left ?? 0) > sectionLeft + 1;
    if (isOutdented && !continuesLabel && hasValue(line)) rows.push(row.map(() => ''));
    if (isOutdented || line.cells.length === 1) sectionLeft = line.cells.length === 1 ? left : Number.NaN;
    rows.push(row);
  }
  return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** The index after the last line of the table that starts at `startIndex`, or `startIndex` if none does. */
function findTableEnd(lines: Line[], startIndex: number, pageCenter: number): number {
  const isRow = ({ cells }: Line): boolean => cells.length > 1;
  const start = lines[startIndex] as Line;
  if (!isRow(start) && (start.cells[0]?.left ?? 0) < pageCenter) return startIndex;
  let endIndex = startIndex;
  for (let index = startIndex; index < lines.length && index - endIndex <= MAX_LABEL_ONLY_ROWS; index++) {
    const line = lines[index] as Line;
    const text = line.cells[0]?.text ?? '';
    const isNewHeader =
      isRow(line) && !hasValue(line) && lines.slice(startIndex, endIndex).some(hasValue) && index > endIndex;
    if (
      isNewHeader ||
      (!isRow(line) &&
        (text.endsWith('.') ||
          (text.length > PROSE_LENGTH && !/^\p{Ll}/u.test(lines[index + 1]?.cells[0]?.text ?? ''))))
    )
      break;
    if (isRow(line)) endIndex = index + 1;
  }
  return lines.slice(startIndex, endIndex).filter(isRow).length > 1 ? endIndex : startIndex;
}

/** One page as text: a line for each paragraph, and pipe-separated rows for each table. */
export function layOutPage(items: TextItem[]): string {
  const lines = groupLines(items);
  const pageRight = Math.max(0, ...lines.map(({ cells }) => cells.at(-1)?.right ?? 0));
  const blocks: string[] = [];
  let previous: Line | undefined;
  for (let index = 0; index < lines.length;) {
    const line = lines[index] as Line;
    const tableEnd = findTableEnd(lines, index, pageRight * 0.45);
    if (tableEnd > index) {
      blocks.push(formatTable(lines.slice(index, tableEnd)));
      [index, previous] = [tableEnd, undefined];
      continue;
    }
    const text = line.cells.map((cell) => cell.text).join(' ');
    const wasWrapped = (previous?.cells.at(-1)?.right ?? 0) > pageRight * 0.85 || /^\p{Ll}/u.test(text);
    const isClose = previous && previous.y > line.y && previous.y - line.y < line.fontSize * GAP.paragraph;
    if (isClose && wasWrapped && !/^[•·▪◦]/.test(text))
      blocks.push(`${blocks.pop()}${/\p{L}-$/u.test(previous?.cells.at(-1)?.text ?? '') ? '' : ' '}${text}`);
    else blocks.push(text);
    [index, previous] = [index + 1, line];
  }
  return blocks.join('\n\n');
}
