import { findMatches } from '../core/text.ts';

/** The part of a span's text from `index` to the next piece's, and the source range that it was read from. */
interface Piece {
  index: number;
  start: number;
  end: number;
}

/** Text that was read from a range of a source. Markup and escapes make the two differ, so `pieces` maps between them. */
export interface Span {
  text: string;
  pieces: Piece[];
}

export interface Range {
  start: number;
  end: number;
}

export function createSpan(text: string, start: number, end = start + text.length): Span {
  return { text, pieces: [{ index: 0, start, end }] };
}

function findPieceIndex({ pieces }: Span, index: number): number {
  let [low, high] = [0, pieces.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((pieces[middle] as Piece).index <= index) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function sliceSpan(span: Span, from: number, to = span.text.length): Span {
  const pieces: Piece[] = [];
  for (let pieceIndex = findPieceIndex(span, from); pieceIndex < span.pieces.length; pieceIndex++) {
    const { index, start, end } = span.pieces[pieceIndex] as Piece;
    if (index >= to && pieces.length > 0) break;
    const length = (span.pieces[pieceIndex + 1]?.index ?? span.text.length) - index;
    // A piece whose length differs from its source's, such as an entity, cannot be divided.
    const isVerbatim = length === end - start;
    pieces.push({
      index: Math.max(0, index - from),
      start: isVerbatim ? start + Math.max(0, from - index) : start,
      end: isVerbatim ? Math.min(end, start + to - index) : end,
    });
  }
  return { text: span.text.slice(from, to), pieces };
}

export function trimSpan(span: Span): Span {
  const from = span.text.length - span.text.trimStart().length;
  const to = Math.max(from, span.text.trimEnd().length);
  return to - from === span.text.length ? span : sliceSpan(span, from, to);
}

/** Concatenates spans. A string among `parts` is inserted text, which maps to an empty source range. */
export function concatSpans(parts: (Span | string)[]): Span {
  const span: Span = { text: '', pieces: [] };
  if (parts.length === 1 && typeof parts[0] === 'object') return parts[0];
  let offset = parts.find((part) => typeof part !== 'string')?.pieces[0]?.start ?? 0;
  for (const part of parts) {
    const { text, pieces } = typeof part === 'string' ? createSpan(part, offset, offset) : part;
    if (!text) continue;
    for (const piece of pieces)
      span.pieces.push({ index: piece.index + span.text.length, start: piece.start, end: piece.end });
    span.text += text;
    offset = pieces.at(-1)?.end ?? offset;
  }
  return span.text ? span : createSpan('', offset);
}

export function joinSpans(spans: Span[], separator: string): Span {
  return concatSpans(spans.flatMap((span, index) => (index > 0 ? [separator, span] : span)));
}

/** The pieces of `span` between matches of the global pattern `separator`. */
export function splitSpan(span: Span, separator: RegExp): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (const { 0: match, index } of findMatches(span.text, separator)) {
    spans.push(sliceSpan(span, from, index));
    from = index + match.length;
  }
  return [...spans, sliceSpan(span, from)];
}

/** Replaces each match of the global `pattern`, and keeps the mapping of the text around it. */
export function replaceInSpan(span: Span, pattern: RegExp, replace: (match: string) => string): Span {
  const parts: Span[] = [];
  let from = 0;
  for (const { 0: match, index } of findMatches(span.text, pattern)) {
    const { start, end } = getSourceRange(span, index, index + match.length);
    parts.push(sliceSpan(span, from, index), createSpan(replace(match), start, end));
    from = index + match.length;
  }
  return parts.length === 0 ? span : concatSpans([...parts, sliceSpan(span, from)]);
}

/** The source range that the text from `from` to `to` was read from. */
export function getSourceRange(span: Span, from = 0, to = span.text.length): Range {
  const { pieces } = sliceSpan(span, from, to);
  return { start: pieces[0]?.start ?? 0, end: pieces.at(-1)?.end ?? 0 };
}
