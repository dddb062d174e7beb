import { csvReader, isStrictCsv } from './csv.ts';
import { type Block, type Format, PART_LENGTH, type Part, type Reader, type Segment } from './document.ts';
import { htmlReader } from './html.ts';
import { isStrictJson, jsonReader } from './json.ts';
import { markdownReader, renderInline } from './markdown.ts';
import { SegmentBuilder } from './segments.ts';
import { concatSpans, createSpan, getSourceRange, replaceInSpan, type Span, splitSpan } from './span.ts';
import type { TableHead } from './table.ts';
import { textReader } from './text.ts';

const READERS: Record<Format, Reader> = {
  markdown: markdownReader,
  text: textReader,
  html: htmlReader,
  json: jsonReader,
  csv: csvReader,
};

/** Emphasis, comments and inline tags. A link's tag stays, for its target. */
const SOURCE_MARKUP =
  /\*\*|(?<!\w)__|__(?!\w)|<!--[^>]{0,2000}-->|<\/?(?:span|b|i|em|strong|abbr|u|mark|small)(?: [^<>]{0,500})?>/g;

/** How many parts back a passage looks for the heading that it is under. */
const HEADING_LOOKBACK = 2;

/** Text with no known format is JSON or a table only if it parses strictly as one. A fragment of a JSON file is text. */
function resolveFormat(text: string, declared: Format | undefined): Format {
  if (declared && declared !== 'json') return declared;
  if (isStrictJson(text)) return 'json';
  if (declared) return 'text';
  if (/^\s*<(?:!doctype html|html|body|div|table|p)[\s>]/i.test(text)) return 'html';
  return isStrictCsv(text) ? 'csv' : 'text';
}

/** Renders inline Markdown. The result maps to its source only line by line. */
function renderMarkdown(span: Span): Span {
  const text = renderInline(span.text);
  if (text === span.text) return span;
  const ranges = splitSpan(span, /\n/g).map((line) => getSourceRange(line));
  return concatSpans(
    text.split(/(?<=\n)/).map((line, index) => {
      const { start, end } = ranges[index] ?? getSourceRange(span);
      return createSpan(line, start, line.length === end - start ? end : start);
    }),
  );
}

/** Reads a whole document as its reader would see it. Source ranges are exact only to the line. */
export function readSegments(text: string, declared: Format): Segment[] {
  const format = resolveFormat(text, declared);
  const hasMarkdown = format === 'markdown' || format === 'json';
  return new SegmentBuilder(hasMarkdown ? renderMarkdown : undefined).addBlocks(READERS[format].read(text)).segments;
}

/** A source text in passages, each of which is parsed when it is first needed. Source ranges are exact. */
export class SourceDocument {
  readonly text: string;
  readonly format: Format;
  readonly parts: Part[];
  readonly #blocks = new Map<number, Block[]>();
  readonly #passages = new Map<number, { segments: Segment[]; tableHead: TableHead | undefined }>();
  #pageBreaks: number[] | undefined;

  constructor(text: string, declared: Format | undefined) {
    this.text = text;
    this.format = resolveFormat(text, declared);
    this.parts = READERS[this.format].split(text);
  }

  getSearchableText(partIndex: number): string {
    const { start, end } = this.parts[partIndex] as Part;
    const text = this.text.slice(start, end);
    return READERS[this.format].stripMarkup?.(text) ?? text;
  }

  /** The header rows of the table that a part continues, which say what its cells are. */
  getInheritedHeader(partIndex: number): string {
    const { headerPartIndex } = this.parts[partIndex] as Part;
    const headers = headerPartIndex === undefined ? [] : this.#readPassage(headerPartIndex).tableHead?.headers;
    return (
      headers
        ?.map(({ span }) => span.text)
        .join('\n')
        .slice(0, PART_LENGTH.target) ?? ''
    );
  }

  getSegments(partIndex: number): Segment[] {
    return this.#readPassage(partIndex).segments;
  }

  /** The page that `offset` is on, in a text whose pages end with form feeds. */
  findPage(offset: number): number | undefined {
    this.#pageBreaks ??= Array.from(this.text.matchAll(/\f/g), ({ index }) => index);
    if (this.#pageBreaks.length === 0) return undefined;
    return this.#pageBreaks.findLastIndex((pageBreak) => pageBreak < offset) + 2;
  }

  #readBlocks(partIndex: number): Block[] {
    return this.#blocks.getOrInsertComputed(partIndex, () => {
      const blocks = READERS[this.format].read(this.text, this.parts[partIndex]);
      // The PDF reader has already put each header above all of its columns.
      const isPaged = this.findPage(0) !== undefined;
      return blocks.map((block) => (block.kind === 'table' && isPaged ? { ...block, isAligned: true } : block));
    });
  }

  #readPassage(partIndex: number): { segments: Segment[]; tableHead: TableHead | undefined } {
    return this.#passages.getOrInsertComputed(partIndex, () => {
      const { headerPartIndex } = this.parts[partIndex] as Part;
      const builder = new SegmentBuilder((span) => replaceInSpan(span, SOURCE_MARKUP, () => ''));
      if (this.format !== 'json' && headerPartIndex === undefined) {
        const earlierBlocks = (back: number): Block[] => (partIndex >= back ? this.#readBlocks(partIndex - back) : []);
        for (let back = Math.min(HEADING_LOOKBACK, partIndex); back > 0; back--)
          if (
            /^#|<h[1-6]/im.test(this.text.slice(this.parts[partIndex - back]?.start, this.parts[partIndex - back]?.end))
          )
            builder.addBlocks(earlierBlocks(back).filter(({ kind }) => kind === 'heading'));
        const previous = this.#readBlocks(partIndex)
          .slice(0, 3)
          .some(({ kind }) => kind === 'table')
          ? earlierBlocks(1)
          : [];
        builder.addBlocks(previous.slice(previous.findLastIndex(({ kind }) => kind !== 'paragraph') + 1).slice(-3));
        builder.segments.length = 0;
      }
      const inherited = headerPartIndex === undefined ? undefined : this.#readPassage(headerPartIndex).tableHead;
      builder.addBlocks(this.#readBlocks(partIndex), inherited);
      return { segments: builder.segments, tableHead: builder.tableHead };
    });
  }
}
