import { isStrictCsv, readCsv } from './csv.ts';
import type { Block, Field, RecordBlock, Segment } from './document.ts';
import { isStrictJson, readJson } from './json.ts';
import { readMarkdown } from './markdown.ts';
import { splitSentences } from './sentences.ts';
import { concatSpans, replaceInSpan, type Span, splitSpan, trimSpan } from './span.ts';
import { isNumericCell, readTable, type TableHead } from './table.ts';
import { readLines } from './text.ts';

/** How much of the text before a table is its caption, in characters. */
const CAPTION_LENGTH = 300;
const MAX_NESTING = 4;
const PROSE_LANGUAGES = ['', 'text', 'txt', 'plaintext', 'md', 'markdown'];
const INVISIBLE_OR_WIDE =
  /\p{Cc}\[[\d;]*m|[\u00ad\u200b-\u200f\u2060\ufeff\ufb00-\ufb06＄％０-９]|(?<=[０-９])[，．](?=[０-９])/gu;

/** Removes invisible characters and colour codes, and gives ligatures and full-width digits their plain forms. */
function normalizeSpan(span: Span): Span {
  return replaceInSpan(span, INVISIBLE_OR_WIDE, (character) =>
    /^[\p{Cf}\p{Cc}]/u.test(character) ? '' : character.normalize('NFKC'),
  );
}

/** Turns blocks into segments, and tracks the headings and captions that give each its meaning. */
export class SegmentBuilder {
  readonly segments: Segment[] = [];
  headings: string[] = [];
  /** The latest prose, which is the caption of a table that follows. */
  recentText = '';
  /** The head of the latest table. */
  tableHead: TableHead | undefined;
  /** The sentence that introduces the current list. */
  #lead: Segment | undefined;
  readonly #renderText: (span: Span) => Span;

  /** `renderText` removes a format's inline markup. */
  constructor(renderText: (span: Span) => Span = (span) => span) {
    this.#renderText = (span) => normalizeSpan(renderText(span));
  }

  /** `inheritedHead` applies to a table that comes first in `blocks`. */
  addBlocks(blocks: Block[], inheritedHead?: TableHead, nesting = 0): this {
    for (const [index, block] of blocks.entries()) {
      if (block.kind === 'heading') {
        const span = this.#renderText(block.span);
        this.headings = this.headings.slice(0, block.level - 1);
        this.#addText('heading', span, '');
        this.headings = [...this.headings, span.text];
        this.recentText = '';
        this.#lead = undefined;
      } else if (block.kind === 'paragraph') this.#addParagraph(this.#renderText(block.span), block.listDepth);
      else if (block.kind === 'code') this.#addCode(block.span, block.language, nesting);
      else if (block.kind === 'record') this.#addRecord(block, nesting);
      else {
        const rendered = new Map<Span, Span>();
        const rows = block.rows.map((row) => row.map((cell) => rendered.getOrInsertComputed(cell, this.#renderText)));
        const context = { headings: this.headings, caption: this.recentText };
        const { segments, head } = readTable({ ...block, rows }, context, index === 0 ? inheritedHead : undefined);
        if (this.#lead) this.#lead.listLength ??= segments.filter(({ kind }) => kind === 'row').length;
        for (const segment of segments) this.segments.push(segment);
        this.tableHead = head;
        this.recentText = '';
        this.#lead = undefined;
      }
    }
    return this;
  }

  #addText(kind: Segment['kind'], span: Span, caption: string): Segment {
    const fields = [{ from: 0, to: span.text.length, label: '', isNumeric: false }];
    const segment = { kind, span, fields, headings: this.headings, caption };
    this.segments.push(segment);
    return segment;
  }

  #addParagraph(span: Span, listDepth: number): void {
    const caption = listDepth > 0 ? (this.#lead?.span.text ?? '') : '';
    const sentences = splitSentences(span).map((sentence) => this.#addText('sentence', sentence, caption));
    if (listDepth === 0) this.#lead = sentences.at(-1);
    else if (listDepth === 1 && this.#lead) this.#lead.listLength = (this.#lead.listLength ?? 0) + 1;
    this.recentText = `${this.recentText}\n${span.text}`.slice(-CAPTION_LENGTH).trim();
  }

  /** A report or a table does not become code by being in a fence. */
  #addCode(span: Span, language: string, nesting: number): void {
    const firstIndex = this.segments.length;
    const caption = this.#lead?.span.text ?? '';
    const isProse = PROSE_LANGUAGES.includes(language);
    if (nesting < MAX_NESTING && (isProse || language.startsWith('json')) && isStrictJson(span.text)) {
      this.addBlocks(readJson(span), undefined, nesting + 1);
      for (const segment of this.segments.slice(firstIndex)) segment.caption = `${caption} ${segment.caption}`.trim();
    } else if (language === 'csv' || (isProse && isStrictCsv(span.text))) this.addBlocks(readCsv(span));
    else if (nesting < MAX_NESTING && isProse && (language !== '' || !/[;{}=]|^\$ |\w\(/m.test(span.text))) {
      this.addBlocks(language.startsWith('m') ? readMarkdown(span) : readLines(span), undefined, nesting + 1);
      return;
    } else for (const line of splitSpan(span, /\n/g).map(trimSpan)) if (line.text) this.#addText('code', line, caption);
    for (const segment of this.segments.slice(firstIndex)) segment.language = language;
  }

  #addRecord({ path, fields, inheritedText }: RecordBlock, nesting: number): void {
    const keys = path.split('/').filter((key) => !/^\d*$/.test(key));
    const caption = [keys.join(' '), inheritedText].filter(Boolean).join(' | ');
    const [first] = fields;
    if (
      first &&
      fields.length === 1 &&
      nesting < MAX_NESTING &&
      (first.value.text.length > 200 || first.value.text.includes('\n'))
    ) {
      const inner = new SegmentBuilder(this.#renderText).addBlocks(readMarkdown(first.value), undefined, nesting + 1);
      for (const segment of inner.segments) {
        const labelled = segment.fields.map((field) => ({ ...field, label: field.label || first.key, path }));
        this.segments.push(Object.assign(segment, { path, fields: labelled, caption: segment.caption || caption }));
      }
      return;
    }
    const parts: (Span | string)[] = [];
    let length = 0;
    const toField = ({ key, path, value: rawValue }: RecordBlock['fields'][number], index: number): Field => {
      const prefix = `${index > 0 ? ' | ' : ''}${key ? `${key}: ` : ''}`;
      const value = normalizeSpan(rawValue);
      parts.push(prefix, value);
      length += prefix.length + value.text.length;
      return { from: length - value.text.length, to: length, label: key, isNumeric: isNumericCell(value.text), path };
    };
    const segmentFields = fields.map(toField);
    this.segments.push({
      kind: 'record',
      span: concatSpans(parts),
      fields: segmentFields,
      headings: this.headings,
      caption,
      path,
    });
  }
}
