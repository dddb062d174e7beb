import { type Block, PART_LENGTH, type Part, type Reader } from './document.ts';
import { createSpan, joinSpans, type Span, sliceSpan, splitSpan, trimSpan } from './span.ts';
import { isNumericCell } from './table.ts';

const LINE_BREAK = /\r\n?|[\n\f]/g;
const HEADING = /^(#{1,6}) +(?=\S)/;
const LIST_MARKER = /^(?:[-*+•·▪◦]|\d{1,3}[.)]|\(\w\))\s+/;
const DELIMITER_ROW = /^[\s|:+=-]*[-=]{2}[\s|:+=-]*$|^\|[\s|:]*-[\s|:-]*$/;
const DELIMITED_ROW = /^\|.*\|$|\S {0,3}\t|\s\|\s.*\s\|\s/;
/** `Name: value` starts a new line of a transcript, a log or a settings file, wherever the last one ended. */
const KEYED_LINE = /^["'*[]{0,2}[\p{L}\d][^:=.,\n]{0,40}["'*\]]{0,2}(?::\*{0,2}\s|\s?=)/u;
/** A shorter line was not ended by wrapping. */
const MIN_WRAPPED_LENGTH = 50;

export function splitPipeRow(line: Span): Span[] {
  const cells = splitSpan(line, /(?<!\\)\|/g).map(trimSpan);
  return cells.slice(line.text.startsWith('|') ? 1 : 0, /(?<!\\)\|$/.test(line.text) ? -1 : undefined);
}

/** The cells of a row that pipes, tabs or runs of spaces divide. */
function splitRow(line: Span): Span[] | undefined {
  const trimmed = trimSpan(line);
  if (DELIMITED_ROW.test(trimmed.text))
    return trimmed.text.includes('|') ? splitPipeRow(trimmed) : splitSpan(line, /\t/g).map(trimSpan);
  if (!/\S {2,}\S/.test(trimmed.text)) return undefined;
  const cells = splitSpan(trimmed, / {2,}/g);
  const isTabular = cells.slice(1).some(({ text }) => isNumericCell(text) || /^\d{4}$/.test(text));
  return isTabular ? cells : undefined;
}

function continuesLine(previous: string, line: string, isMarkdown: boolean): boolean {
  if (KEYED_LINE.test(line)) return false;
  return isMarkdown || /^\p{Ll}/u.test(line) || (previous.length >= MIN_WRAPPED_LENGTH && /[\p{L},]$/u.test(previous));
}

/**
 * Reads lines as paragraphs, lists, `#` headings and tables. `markdownListDepth` is given for the lines of one Markdown
 * paragraph, in which a line break is only a space.
 */
export function readLines(span: Span, markdownListDepth?: number): Block[] {
  const blocks: Block[] = [];
  let paragraph: { lines: Span[]; listDepth: number } | undefined;
  let table: Extract<Block, { kind: 'table' }> | undefined;
  const endParagraph = (): void => {
    if (paragraph)
      blocks.push({ kind: 'paragraph', span: joinSpans(paragraph.lines, '\n'), listDepth: paragraph.listDepth });
    paragraph = undefined;
  };
  for (const rawLine of splitSpan(span, LINE_BREAK)) {
    const line = trimSpan(rawLine);
    if (table && DELIMITER_ROW.test(line.text)) {
      table.hasHeader ||= table.rows.length === 1;
      continue;
    }
    const previous = paragraph?.lines.at(-1)?.text ?? '';
    // A wrapped sentence can put its last number at the start of a line.
    const isWrappedNumber =
      /^(?!1[.)])\d+[.)]/.test(line.text) &&
      paragraph?.listDepth === (markdownListDepth ?? 0) &&
      /\p{Ll}$/u.test(previous);
    const marker = isWrappedNumber ? undefined : LIST_MARKER.exec(line.text)?.[0];
    const cells = marker && !line.text.includes('|') ? undefined : splitRow(rawLine);
    if (cells) {
      endParagraph();
      if (!table) {
        table = { kind: 'table', rows: [] };
        blocks.push(table);
      }
      table.rows.push(cells);
      continue;
    }
    table = undefined;
    const heading = HEADING.exec(line.text);
    if (!line.text || heading || marker || !continuesLine(previous, line.text, markdownListDepth !== undefined))
      endParagraph();
    if (heading)
      blocks.push({ kind: 'heading', span: sliceSpan(line, heading[0].length), level: heading[0].trim().length });
    else if (line.text) {
      paragraph ??= { lines: [], listDepth: marker ? 1 : (markdownListDepth ?? 0) };
      paragraph.lines.push(marker ? sliceSpan(line, marker.length) : line);
    }
  }
  endParagraph();
  return blocks;
}

/** The length of the first part of `window`: up to a page break, a blank line, a line break or a sentence's end. */
function findCut(window: string, isInsideTable: boolean): number {
  const findEnd = (separator: RegExp, from: number): number | undefined => {
    separator.lastIndex = from;
    return separator.test(window) ? separator.lastIndex : undefined;
  };
  const { target, max } = PART_LENGTH;
  const cut =
    findEnd(/\n\r?\n/g, target) ??
    (window.length < max ? window.length : undefined) ??
    findEnd(/\n(?!\|)/g, target) ??
    findEnd(/\n/g, isInsideTable ? target : max / 2) ??
    findEnd(/[.!?] |。/g, target) ??
    findEnd(/(?<=\p{L})\s(?=\p{L})/gu, target) ??
    findEnd(/\s/g, target) ??
    window.length;
  return Math.min(cut, window.indexOf('\f') + 1 || cut);
}

function split(source: string): Part[] {
  const parts: Part[] = [];
  let headerPartIndex: number | undefined;
  for (let start = 0; start < source.length;) {
    const window = source.slice(start, start + PART_LENGTH.max);
    const text = window.slice(0, findCut(window, headerPartIndex !== undefined));
    const lastLine = text.slice(text.lastIndexOf('\n', text.length - 2) + 1).trim();
    parts.push({ start, end: start + text.length, headerPartIndex });
    start += text.length;
    if (!DELIMITED_ROW.test(lastLine)) headerPartIndex = undefined;
    else if (headerPartIndex === undefined || /\n\r?\n/.test(text)) headerPartIndex = parts.length - 1;
  }
  return parts;
}

export const textReader: Reader = {
  split,
  read: (source, part) => readLines(createSpan(source.slice(part?.start, part?.end), part?.start ?? 0)),
};
