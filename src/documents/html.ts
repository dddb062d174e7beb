import { Parser } from 'htmlparser2';
import { type Block, PART_LENGTH, type Part, type Reader } from './document.ts';
import { concatSpans, createSpan, getSourceRange, replaceInSpan, type Span, sliceSpan, trimSpan } from './span.ts';

const INLINE_TAGS = new Set(
  'a abbr b bdi cite code data del dfn em font i ins kbd mark q s samp small span strong sub sup time u var wbr'.split(
    ' ',
  ),
);
const MAX_CELL_SPAN = 50;

interface OpenTable {
  rows: Span[][];
  hasHeader: boolean;
  /** For each column, a cell from a row above that also covers the next `rowCount` rows. */
  carried: Map<number, { cell: Span; rowCount: number }>;
  /** The `colspan` and `rowspan` of the cell that is being read. */
  cellSize?: { columnCount: number; rowCount: number } | undefined;
}

/** Turns parser events into blocks. */
class BlockBuilder {
  readonly blocks: Block[] = [];
  #texts: (Span | string)[] = [];
  readonly #tables: OpenTable[] = [];
  #listDepth = 0;
  #linkTarget: Span | undefined;
  /** The element whose content is not prose, while one is open. */
  #rawTag: string | undefined;

  addText(text: Span | string): void {
    if (this.#rawTag !== 'style') this.#texts.push(text);
  }

  openTag(name: string, attributes: Record<string, string>, tag: Span): void {
    const { start, end } = getSourceRange(tag);
    const table = this.#tables.at(-1);
    if (name === 'a' && /^(?:https?|mailto):/.test(attributes.href ?? ''))
      this.#linkTarget = createSpan(` (${attributes.href})`, start, end);
    if (name === 'img' && attributes.alt) this.addText(createSpan(` ${attributes.alt} `, start, end));
    if (name === 'sup') this.addText(' ^');
    if (name === 'code' && !this.#rawTag) this.addText('`');
    if (INLINE_TAGS.has(name) || name === 'img') return;
    if (table?.cellSize && name !== 'table' && name !== 'style') {
      this.addText(' ');
      return;
    }
    this.#endParagraph();
    const readCount = (value = ''): number => Math.min(Math.max(Number.parseInt(value, 10) || 1, 1), MAX_CELL_SPAN);
    if (['script', 'style', 'pre'].includes(name)) this.#rawTag = name;
    else if (name === 'ul' || name === 'ol') this.#listDepth++;
    else if (name === 'table' || (name === 'tr' && !table))
      this.#tables.push({ rows: [], hasHeader: false, carried: new Map() });
    if (name === 'tr') this.#tables.at(-1)?.rows.push([]);
    if (table && (name === 'td' || name === 'th')) {
      if (table.rows.length === 0) table.rows.push([]);
      table.hasHeader = table.rows.length === 1 ? name === 'th' : table.hasHeader;
      table.cellSize = { columnCount: readCount(attributes.colspan), rowCount: readCount(attributes.rowspan) };
    }
  }

  closeTag(name: string): void {
    const table = this.#tables.at(-1);
    if (name === 'a' && this.#linkTarget) this.addText(this.#linkTarget);
    if (name === 'a') this.#linkTarget = undefined;
    if (name === 'code' && !this.#rawTag) this.addText('`');
    if (INLINE_TAGS.has(name) || name === 'img') return;
    if (name === this.#rawTag) {
      this.#rawTag = undefined;
      if (name === 'style') return;
      const span = concatSpans(this.#texts.splice(0));
      this.blocks.push({ kind: 'code', span, language: name === 'script' ? 'script' : '' });
    } else if (table && (name === 'td' || name === 'th')) this.#endCell(table);
    else if (name === 'table') this.#endTable();
    else if (table?.cellSize) this.addText(' ');
    else if (/^h[1-6]$/.test(name))
      this.blocks.push({ kind: 'heading', span: this.#takeText(), level: Number(name[1]) });
    else {
      this.#endParagraph();
      if (name === 'ul' || name === 'ol') this.#listDepth = Math.max(0, this.#listDepth - 1);
    }
  }

  finish(): Block[] {
    this.#endParagraph();
    while (this.#tables.length > 0) this.#endTable();
    return this.blocks;
  }

  #takeText(): Span {
    return trimSpan(replaceInSpan(concatSpans(this.#texts.splice(0)), /\s{2,}|[^\S ]/g, () => ' '));
  }

  #endParagraph(): void {
    const span = this.#takeText();
    if (span.text) this.blocks.push({ kind: 'paragraph', span, listDepth: this.#listDepth });
  }

  #endCell(table: OpenTable): void {
    const row = table.rows.at(-1) ?? [];
    for (let above = table.carried.get(row.length); above?.rowCount; above = table.carried.get(row.length)) {
      above.rowCount--;
      row.push(above.cell);
    }
    const cell = this.#takeText();
    const { columnCount = 1, rowCount = 1 } = table.cellSize ?? {};
    for (let index = 0; index < columnCount; index++) {
      if (rowCount > 1) table.carried.set(row.length, { cell, rowCount: rowCount - 1 });
      // The same object in each column tells the table that it is one cell.
      row.push(cell);
    }
    table.cellSize = undefined;
  }

  #endTable(): void {
    this.#endParagraph();
    const { rows = [], hasHeader = false } = this.#tables.pop() ?? {};
    if (rows.length > 0) this.blocks.push({ kind: 'table', rows, hasHeader, isAligned: true });
  }
}

export function readHtml(span: Span): Block[] {
  const builder = new BlockBuilder();
  const getCurrent = (): Span => sliceSpan(span, parser.startIndex, parser.endIndex + 1);
  let lastEvent: 'close' | 'other' = 'other';
  const parser: Parser = new Parser({
    onopentag(name, attributes) {
      // Adjacent elements, such as the spans of a dashboard tile, are usually set apart by a style sheet.
      if (lastEvent === 'close' && /^[\d$€£]/.test(span.text[parser.endIndex + 1] ?? '')) builder.addText(' ');
      builder.openTag(name, attributes, getCurrent());
      lastEvent = 'other';
    },
    onclosetag(name) {
      builder.closeTag(name);
      lastEvent = /[\p{L}\d%]/u.test(span.text[parser.startIndex - 1] ?? '') ? 'close' : 'other';
    },
    ontext(text) {
      const current = getCurrent();
      const { start, end } = getSourceRange(current);
      builder.addText(current.text === text ? current : createSpan(text, start, end));
      lastEvent = 'other';
    },
  });
  parser.end(span.text);
  return builder.finish();
}

/** Cuts before a block's tag. Markup does not count towards a part's length. */
function split(source: string): Part[] {
  const parts: Part[] = [];
  const boundary = /<(\/?)(table|tr|p|div|li|h[1-6]|br|script|style)(?=[\s/>])|<!--/gi;
  let [start, measuredEnd, textLength, tableDepth] = [0, 0, 0, 0];
  let headerPartIndex: number | undefined;
  let tablePartIndex = 0;
  for (let match = boundary.exec(source); match; match = boundary.exec(source)) {
    const [, slash, tag = ''] = match;
    const name = tag.toLowerCase();
    if (name === 'table' && slash) tableDepth = Math.max(0, tableDepth - 1);
    if (slash) continue;
    const isCutPoint = tableDepth === 0 || name === 'tr';
    const limit = tableDepth === 0 || headerPartIndex !== undefined ? PART_LENGTH.target : PART_LENGTH.max / 2;
    if (isCutPoint && match.index - measuredEnd >= limit - textLength) {
      textLength += stripMarkup(source.slice(measuredEnd, match.index)).length;
      measuredEnd = match.index;
      if (textLength >= limit) {
        parts.push({ start, end: match.index, headerPartIndex });
        [start, textLength] = [match.index, 0];
        headerPartIndex = tableDepth > 0 ? tablePartIndex : undefined;
      }
    }
    if (name === 'table' && tableDepth++ === 0) tablePartIndex = parts.length;
    if (name === '' || name === 'script' || name === 'style') {
      const closer = name ? new RegExp(`</${name}`, 'gi') : /-->/g;
      closer.lastIndex = boundary.lastIndex;
      boundary.lastIndex = closer.test(source) ? closer.lastIndex : source.length;
    }
  }
  return [...parts, { start, end: source.length, headerPartIndex }];
}

function stripMarkup(text: string): string {
  // A link's target stays searchable.
  return text.replace(/<(?!a )[^<>]*>/g, ' ');
}

export const htmlReader: Reader = {
  split,
  read: (source, part) => readHtml(createSpan(source.slice(part?.start, part?.end), part?.start ?? 0)),
  stripMarkup,
};
