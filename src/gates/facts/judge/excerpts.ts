import { clip } from '../../../core/text.ts';
import { getStem, listWords } from '../../../language/terms.ts';
import { listNotedScales } from '../../../language/units.ts';
import { getLineTerms } from '../attribution.ts';
import {
  type EvidenceSet,
  getLineId,
  getSegments,
  type Line,
  listLines,
  type Passage,
} from '../evidence/evidence-set.ts';
import type { TracedStatement } from '../trace.ts';

/** A table up to this length is shown whole with any of its rows, in characters. */
const MAX_WHOLE_TABLE_LENGTH = 1800;
const MAX_CAPTION_LENGTH = 160;
const MAX_COVERED_WORDS = 40;
const MAX_COVERING_LINES = 5;
const COVERING_PASSAGE_COUNT = 10;
const COVERED_WORD_WEIGHT = 0.8;
const TYPICAL_LINE_LENGTH = 300;
const LENGTH_PENALTY_EXPONENT = 0.3;
const MAX_LINE_LENGTH = 4000;
/** About what a line's id adds to a request. */
const LINE_OVERHEAD = 12;

/** A passage as a judge sees it. */
export interface Excerpt {
  /** Left out where it is that of the excerpt before. */
  source?: string | undefined;
  page?: number | undefined;
  /** Only for evidence that is not `primary`, and for an instruction. */
  kind?: string | undefined;
  /** What stands above the lines and is not among them: headings, and a table's caption and header. */
  under?: string | undefined;
  lines: Record<string, string>;
}

const measureLines = (lines: Line[]): number =>
  lines.reduce((sum, { segment }) => sum + Math.min(segment.span.text.length, MAX_LINE_LENGTH) + LINE_OVERHEAD, 0);

/** A line with what it needs to be understood: a row with its table, or its header and section; a sentence with its neighbours. */
function expandLine(line: Line, isGenerous: boolean): Line[] {
  const lines = listLines(line.passage);
  const index = getSegments(line.passage).indexOf(line.segment);
  const { table, section } = line.segment;
  if (!table)
    return lines
      .slice(Math.max(0, index - Number(isGenerous)), index + (isGenerous ? 2 : 1))
      .filter(({ segment }) => !segment.table);
  const tableLines = lines.filter(({ segment }) => segment.table === table);
  if (isGenerous && measureLines(tableLines) <= MAX_WHOLE_TABLE_LENGTH * 2) return tableLines;
  const sectionRow = lines
    .slice(0, index)
    .findLast(({ segment }) => section && segment.span.text.startsWith(`| ${section} |`));
  return tableLines.filter(
    ({ segment }) => segment.kind === 'header' || segment === line.segment || segment === sectionRow?.segment,
  );
}

/** Collects lines of evidence up to a total length. */
export class LineSelection {
  readonly #lines = new Map<Line['segment'], Line>();
  #remainingLength: number;

  constructor(maxLength: number) {
    this.#remainingLength = maxLength;
  }

  /** Adds all of `lines` if they fit or are the first, and otherwise none. */
  addLines(lines: Line[]): boolean {
    const added = lines.filter(({ segment }) => !this.#lines.has(segment));
    const isNewPassage = !this.#lines.values().some(({ passage }) => passage === lines[0]?.passage);
    const length = measureLines(added) + (isNewPassage ? 30 + (lines[0]?.segment.caption.length ?? 0) : 0);
    if (length > this.#remainingLength && this.#lines.size > 0) return false;
    this.#remainingLength -= length;
    for (const line of added) this.#lines.set(line.segment, line);
    return true;
  }

  /** With `isGenerous`, a row brings its whole table and a sentence both its neighbours. */
  addInContext(line: Line, isGenerous: boolean): void {
    if (!(isGenerous && this.addLines(expandLine(line, true)))) this.addLines(expandLine(line, false));
  }

  has(line: Line): boolean {
    return this.#lines.has(line.segment);
  }

  /** Leaves out the lines and the headings that `shown` has, and then adds the rest to it. */
  listExcerpts(shown?: LineSelection): Excerpt[] {
    const lines = [...this.#lines.values()].filter((line) => !shown?.has(line));
    const passages = [...new Set(lines.map(({ passage }) => passage))].sort((a, b) => a.id - b.id);
    const shownLines = shown ? [...shown.#lines.values()] : [];
    const isOnlySource =
      shownLines.length > 0 && [...shownLines, ...lines].every(({ passage }) => passage.source === passages[0]?.source);
    const excerpts = formatExcerpts(passages, (line) => lines.includes(line)).map((excerpt, index) => {
      const firstLine = lines.find(({ passage }) => passage === passages[index]);
      const isKnown = shownLines.some(
        ({ passage, segment }) => passage === firstLine?.passage && segment.table === firstLine.segment.table,
      );
      return {
        ...excerpt,
        source: isOnlySource ? undefined : excerpt.source,
        under: isKnown ? undefined : excerpt.under,
      };
    });
    if (shown) for (const line of lines) shown.#lines.set(line.segment, line);
    return excerpts;
  }
}

function formatLine({ segment: { kind, path, span } }: Line): string {
  if (kind !== 'header') return clip(kind === 'record' && path ? `${path}: ${span.text}` : span.text, MAX_LINE_LENGTH);
  // A header over several columns is repeated in each, and a ditto mark says so more briefly.
  const cells = clip(span.text, MAX_LINE_LENGTH).split('|');
  return cells.map((cell, index) => (cell.length > 8 && cell === cells[index - 1] ? ' 〃 ' : cell)).join('|');
}

export function formatExcerpts(passages: Passage[], isShown: (line: Line) => boolean = () => true): Excerpt[] {
  return passages.map((passage, index) => ({
    source: passage.source === passages[index - 1]?.source ? undefined : passage.source.origin.label,
    ...formatExcerpt(passage, isShown),
  }));
}

function formatExcerpt(passage: Passage, isShown: (line: Line) => boolean): Excerpt {
  const { source, index } = passage;
  const all = listLines(passage);
  const lines = all.filter(isShown);
  const shownText = lines.map(({ segment }) => segment.span.text).join('\n');
  const firstRow = lines.find(({ segment }) => segment.table)?.segment;
  const above = [
    ...(lines[0]?.segment.headings ?? []),
    ...(firstRow?.caption
      .split('\n')
      .slice(-2)
      .map((text) => text.slice(-MAX_CAPTION_LENGTH)) ?? []),
    ...(firstRow?.table?.headers.map(({ span }) => span.text) ?? []),
    lines[0]?.segment.kind === 'sentence' ? lines[0].segment.caption : '',
  ];
  const [scale, otherScale] =
    firstRow && listNotedScales(`${above.join('\n')}\n${shownText}`).length === 0
      ? source.indexed.findScaleNote(index)
      : [];
  if (scale && !otherScale)
    above.push(`(A note further up gives amounts in units of ${scale.toLocaleString('en-US')}.)`);
  const { document } = source.indexed;
  return {
    page: document.findPage(document.parts[index]?.start ?? 0),
    kind: source.isInstruction ? 'instruction' : source.tier === 'primary' ? undefined : source.tier,
    under: above.filter((text) => text && !shownText.includes(text)).join('\n') || undefined,
    lines: Object.fromEntries(lines.map((line) => [getLineId(line), formatLine(line)])),
  };
}

/** The lines of `passages` that have the most and the rarest of `words`, best first. */
export function rankLines(
  evidence: EvidenceSet,
  passages: Passage[],
  words: string[],
  rateLine: (line: Line) => number = () => 0,
): Line[] {
  const weights = new Map(words.map((word) => [getStem(word), evidence.getWeight(evidence.findByWord(word).length)]));
  const rated = passages.flatMap(listLines).map((line) => {
    const terms = getLineTerms(line);
    const ownText = line.segment.span.text.toLowerCase();
    let score = rateLine(line);
    // A word in the line itself counts for more than one in its caption.
    for (const [term, weight] of weights)
      if (terms.has(term)) score += ownText.includes(term.slice(0, -1)) ? weight : weight / 2;
    // A long line has more words by chance.
    return {
      line,
      score: score / (1 + line.segment.span.text.length / TYPICAL_LINE_LENGTH) ** LENGTH_PENALTY_EXPONENT,
    };
  });
  return rated
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ line }) => line);
}

/**
 * Lines that between them have a statement's words. Its parts can rest on different passages, so each search after the
 * first is for the words that no line so far has.
 */
export function findCoveringLines(evidence: EvidenceSet, { segment, text, passages }: TracedStatement): Line[] {
  if (segment.kind === 'heading' || segment.kind === 'header') return [];
  const allWords = [...new Set(listWords(text))]
    .filter((word) => evidence.findByWord(word).length > 0)
    .slice(0, MAX_COVERED_WORDS);
  const lines: Line[] = [];
  for (let words = allWords; words.length > (lines.length > 0 ? 1 : 0) && lines.length < MAX_COVERING_LINES;) {
    const ranked = evidence.rankPassages(
      words.map((word) => evidence.findByWord(word)),
      evidence.isLarge ? 1 : COVERING_PASSAGE_COUNT,
    );
    // A line that shares words with the rest of the statement is likelier to be about it.
    const rateCoveredWords = (line: Line): number =>
      allWords.filter((word) => getLineTerms(line).has(getStem(word))).length * COVERED_WORD_WEIGHT;
    const searched = new Set([
      ...ranked.map(({ passage }) => passage),
      ...passages,
      ...lines.map(({ passage }) => passage),
    ]);
    const best = rankLines(evidence, [...searched], words, rateCoveredWords).find((line) => !lines.includes(line));
    if (!best) break;
    lines.push(best);
    words = words.filter((word) => !getLineTerms(best).has(getStem(word)));
  }
  return lines;
}
