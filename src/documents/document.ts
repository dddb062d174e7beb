import type { Range, Span } from './span.ts';

export type Format = 'markdown' | 'text' | 'html' | 'json' | 'csv';

/** The structure that a reader finds in a source text. */
export type Block =
  | { kind: 'heading'; span: Span; level: number }
  | { kind: 'paragraph'; span: Span /** 0 outside a list, 1 in a top-level item. */; listDepth: number }
  | { kind: 'code'; span: Span; language: string }
  | TableBlock
  | RecordBlock;

export interface TableBlock {
  kind: 'table';
  rows: Span[][];
  /** The format marks the first row as a header. */
  hasHeader?: boolean;
  /** A header that covers several columns is repeated in each, so that an empty header cell is really empty. */
  isAligned?: boolean;
}

export interface RecordBlock {
  kind: 'record';
  /** A JSON Pointer. */
  path: string;
  fields: { key: string; path: string; value: Span }[];
  /** The text values of the records that enclose it. */
  inheritedText: string;
}

/** A range of a source that can be read without the rest. Large sources are only ever read in such parts. */
export interface Part extends Range {
  /** If the part starts inside a table: the index of the part that has the table's header. */
  headerPartIndex?: number | undefined;
}

export interface Reader<P extends Part = Part> {
  /** Covers the whole source, in order, in one cheap pass. */
  split(source: string): P[];
  /** With no `part`, reads the whole source. */
  read(source: string, part?: P): Block[];
  /** Removes what a search should not match, from the text of one part. */
  stripMarkup?(text: string): string;
}

/** The usual length of a part, and the length up to which a table or a record is kept in one, in characters. */
export const PART_LENGTH = { target: 1500, max: 6000 };

/** A value in a segment: a cell, a record's value, or all of a sentence. `from` and `to` index the segment's text. */
export interface Field {
  from: number;
  to: number;
  /** A cell's column headers, or a value's key. */
  label: string;
  /** It is a number or a dash, and so says nothing about the other fields. */
  isNumeric: boolean;
  path?: string | undefined;
}

/** The smallest unit that has an address: a sentence, a table row, a record or a line of code. */
export interface Segment {
  kind: 'heading' | 'sentence' | 'code' | 'header' | 'row' | 'record';
  span: Span;
  fields: Field[];
  /** The headings above it, outermost first. */
  headings: string[];
  /** The text that introduces its list or table. For a record, its key path and the text of enclosing records. */
  caption: string;
  /** For a row: the label-only row above it, such as `Current assets:`. */
  section?: string | undefined;
  /** For a row or a header. All rows of a table share the object. */
  table?: Table | undefined;
  /** For a record. */
  path?: string | undefined;
  /** For what is in a code block. It is empty if the block names none. */
  language?: string | undefined;
  /** If a list or a table follows: its number of items. */
  listLength?: number | undefined;
}

export interface Table {
  headers: Segment[];
  rows: Segment[];
}

export function getFieldText({ span }: Segment, { from, to }: Field): string {
  return span.text.slice(from, to);
}
