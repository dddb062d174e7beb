import { findMatches } from '../../core/text.ts';
import { type Field, getFieldText, type Segment } from '../../documents/document.ts';
import { readSegments } from '../../documents/passages.ts';
import { getSourceRange } from '../../documents/span.ts';
import type { DateMention } from '../../language/dates.ts';
import { detectDecimalMark } from '../../language/locales.ts';
import type { Document } from '../gate.ts';
import { ADDRESS_TAIL, trimAddress } from './evidence/phrases.ts';
import { type Mention, MentionReader } from './mentions.ts';
import { readWording, type Wording } from './wording.ts';

/** A part of a statement that code can look for in the evidence. */
export type Entity = { text: string; wording?: Wording | undefined } & (
  | { kind: 'figure'; mention: Mention }
  | { kind: 'date'; date: DateMention }
  | { kind: 'quotation' | 'address' | 'placeholder' | 'name' }
);

/** A sentence, a table row or a record of the work: the unit that is ruled on. */
export interface Statement {
  /** Such as `report.md:12`, or `output /items/0`. */
  where: string;
  text: string;
  /** The headings above it, and the line that introduces its list or table. */
  context: string;
  segment: Segment;
  reader: MentionReader;
}

const ADDRESS = new RegExp(
  [
    String.raw`\b(?:https?://(?!localhost\b|127\.0\.0\.1)\w|www\.\w|(?<![@/.-])(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|io|gov|edu|co|ai|dev|app|uk|de|example)/\w)${ADDRESS_TAIL}`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@(?!example\.(?:com|org)\b)[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-z]{2,24}\b`,
  ].join('|'),
  'g',
);
const QUOTATION =
  /(?<![\p{L}\d])"([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|(?<![\p{L}\d])[‘'](\p{L}(?:[^’']|['’](?=\p{L})){1,1000}?)(?<!s)['’](?!\p{L})/gu;
const NUMBERED_NAME = /\b(?!FY|CY)[A-Z][A-Za-z]+-\d{1,4}(?![\d%]|[.-]?\w)/g;
/** Fewer words in quotation marks are a name or a turn of phrase. */
const MIN_QUOTATION_WORDS = 4;
const PLACEHOLDER = new RegExp(
  [
    String.raw`\bTB[DC]\b|\b(?:TODO|FIXME)(?=:|\]|\)|$)|[Ll]orem ipsum|\{\{[^{}]{1,60}\}\}|(?<![/$\w])\{[a-z]+_[a-z_]+\}`,
    String.raw`[$€£]X[X,.]*[KMB]?\b|(?<![\w-])X{1,3}(?:\.X+)? ?%|[$€£](?:\[X\]|_{2,})|\b20XX\b|\bX{1,3},XXX\b`,
    String.raw`[[<](?i:insert|add|your|placeholder|citation needed|fill in)\b[^\]>]{0,60}[\]>]`,
    String.raw`[[<](?:[\w'’]+[ _]){0,2}(?i:name|date|amount|number|company|client|title|recipient|link|url|xx+)[\]>](?!\()`,
  ].join('|'),
  'g',
);
/** Lines of code that can show a reader data: a chart's values, or a literal in a page's script. */
const DATA_LINES: Record<string, RegExp> = {
  mermaid: /^(?!style|class|linkStyle|%%).*\d/,
  script: /^(?=.{0,500}$).*[:[]\s*-?\d/,
};

/** Identifies a statement, wherever in the work it stands. */
export function getStatementKey({ context, text }: Pick<Statement, 'context' | 'text'>): string {
  return `${context}\n${text}`;
}

function formatSegment(segment: Segment): string {
  const fields = segment.fields.map((field) => ({
    label: field.label,
    text: getFieldText(segment, field)
      .replace(/[ \t\n]+/g, ' ')
      .trim(),
  }));
  return fields
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
    .map(({ label, text }) => (label ? `${label}: ${text}` : text))
    .join(' | ');
}

function readStatements({ name, format }: Document, text: string): Statement[] {
  const reader = new MentionReader(detectDecimalMark(text), false);
  const lineBreak = /\r\n?|\n/g;
  let [line, nextBreak] = [1, lineBreak.exec(text)];
  return readSegments(text, format).flatMap((segment) => {
    const isCode = segment.kind === 'code' && !DATA_LINES[segment.language ?? '']?.test(segment.span.text);
    const statementText = isCode ? '' : formatSegment(segment);
    if (!statementText) return [];
    for (
      const { start } = getSourceRange(segment.span);
      nextBreak && nextBreak.index < start;
      nextBreak = lineBreak.exec(text)
    )
      line++;
    const isPointer = format === 'json' && segment.path !== undefined;
    const lead = segment.kind === 'record' ? segment.caption : segment.caption.split(/\n|(?<=[.!?]) /).at(-1);
    const context = [...segment.headings, lead].filter(Boolean).join(' › ');
    return {
      where: isPointer ? `${name} ${segment.path || '/'}` : `${name}:${line}`,
      text: statementText,
      context,
      segment,
      reader,
    };
  });
}

/** The statements of a document, less those that it already had before the step. */
export function listStatements(document: Document): Statement[] {
  const inherited = new Set(
    document.before === undefined ? [] : readStatements(document, document.before).map(getStatementKey),
  );
  return readStatements(document, document.text).filter((statement) => !inherited.has(getStatementKey(statement)));
}

/** Number words are as often grammar as fact, as in `one of them` and `the two friends`. */
function isStated({ figure: { isSpelled, readings, start, end }, segment }: Mention): boolean {
  const [{ value = 0, unit = undefined, scale = 1 } = {}] = readings;
  const { text } = segment.span;
  // The number of items in the list that follows is there to be seen.
  if (value === segment.listLength && !unit && scale === 1 && text.endsWith(':')) return false;
  if (!isSpelled || value > 10 || scale > 1 || ['percent', 'money'].includes(unit?.family ?? '')) return true;
  const isDefinite = /\b(?:the|these|those|their|its|his|her|our|other)\s$/i.test(
    text.slice(Math.max(0, start - 8), start),
  );
  return value > 1 && !isDefinite && (unit !== undefined || /^ (?!of\b)\p{L}/u.test(text.slice(end, end + 4)));
}

function listPhrases(segment: Segment, field: Field): Entity[] {
  const text = getFieldText(segment, field).replace(/`[^`]*`/g, (code) => '…'.padEnd(code.length));
  const entities: Entity[] = [];
  for (const [address] of findMatches(text, ADDRESS)) entities.push({ kind: 'address', text: trimAddress(address) });
  for (const [name] of text.replace(ADDRESS, '').matchAll(NUMBERED_NAME))
    entities.push({ kind: 'name', text: name, wording: { reason: 'name', isClear: true } });
  for (const [placeholder] of findMatches(text, PLACEHOLDER)) entities.push({ kind: 'placeholder', text: placeholder });
  for (const { 0: quoted, index } of segment.kind === 'code' ? [] : findMatches(text, QUOTATION)) {
    const words = quoted.match(/[\p{L}\d]+/gu) ?? [];
    if (quoted.split(/\s+/).length < MIN_QUOTATION_WORDS || words.length < MIN_QUOTATION_WORDS) continue;
    const range = { start: field.from + index, end: field.from + index + quoted.length };
    const isTitle = words.filter((word) => word.length > 3).every((word) => /^\p{Lu}/u.test(word));
    const isProposed = /\b(?:would|could|should|might) (?:be|read|say):? $/.test(text.slice(0, index));
    const wording: Wording | undefined =
      isTitle || isProposed
        ? { reason: isTitle ? 'name' : 'example', isClear: true }
        : readWording(segment, field, range, false);
    entities.push({ kind: 'quotation', text: quoted.slice(1, -1).replace(/\s+/g, ' '), wording });
  }
  return entities;
}

export function listEntities({ segment, reader }: Statement): Entity[] {
  const figures = reader
    .readMentions(segment)
    .filter(isStated)
    .map((mention): Entity => {
      const { figure, field } = mention;
      const isBare = figure.readings.some(({ unit, scale }) => !unit && scale === 1);
      // A small number in words is often a count that no source gives as one.
      const asCount: Wording | undefined =
        figure.isSpelled && isBare && (figure.readings[0]?.value ?? 0) <= 10
          ? { reason: 'example', isClear: false }
          : undefined;
      return {
        kind: 'figure',
        text: figure.text.replace(/\s+/g, ' '),
        mention,
        wording: readWording(segment, field, figure, isBare) ?? asCount,
      };
    });
  const others = segment.fields.flatMap((field) => [
    ...reader.readFieldDates(segment, field).map((date): Entity => {
      const isRelative = date.readings.every(({ year, day }) => !year && !day);
      const wording =
        readWording(segment, field, date, false) ??
        (isRelative ? { reason: 'period' as const, isClear: false } : undefined);
      return { kind: 'date', text: date.text.replace(/\s+/g, ' '), date, wording };
    }),
    ...(field.isNumeric ? [] : listPhrases(segment, field)),
  ]);
  return [...figures, ...others];
}
