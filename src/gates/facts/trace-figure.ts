import { listNumberWords } from '../../language/number-words.ts';
import {
  accountsFor,
  getLineTerms,
  isNamed,
  matchPeriod,
  outranks,
  type SourceFigure,
  type Subject,
  scoreSubject,
} from './attribution.ts';
import { type EvidenceSet, type Line, listLines, type Passage } from './evidence/evidence-set.ts';
import { hasKeyIn, toKeyRanges } from './evidence/number-index.ts';
import { isFigureTainted } from './evidence/taint.ts';
import type { Mention } from './mentions.ts';
import { keepsQualifiers } from './qualifiers.ts';
import { getRoundingRange, haveComparableUnits, type MatchLevel, matchValue } from './values.ts';

/** Evidence of up to this many passages is read whole. */
export const MAX_SCANNED_PASSAGES = 24;
/** How many passages are read in search of one value. Fewer in large evidence, where the index ranks them better. */
const MAX_VALUE_PASSAGES = { usual: 300, afterMatch: 8, large: 3 };
/** How many of the lines that fit a subject best are read for other values. */
const MAX_RIVAL_LINES = { usual: 200, large: 6 };
const RIVAL_PASSAGE_COUNT = 16;
/** In a passage with more lines than this, only those that have a value's digits are read for it. */
const MAX_UNFILTERED_LINES = 100;
const MAX_MATCH_COUNT = 40;

export interface Match extends SourceFigure {
  level: MatchLevel;
}

/** What code finds by itself for one figure of a statement. */
export interface FigureTrace {
  subject: Subject;
  /** Locations that hold the value, those that fit the subject best first. */
  matches: Match[];
  /** The first match accounts for the subject, and no location with another value does so as well. */
  isTied: boolean;
  /** The location that the statement names, if it holds another value. */
  conflict?: SourceFigure | undefined;
  /** The figures that fit the subject best, whatever their value. */
  nearest: SourceFigure[];
  /** The search stopped before it had read every passage that may hold the value. */
  isCutShort: boolean;
}

/** The figures of a line, less those that a command may only have repeated from a model. */
export function listSourceFigures(line: Line): SourceFigure[] {
  const { source } = line.passage;
  return source.indexed.reader
    .readMentions(line.segment)
    .flatMap((mention) => (isFigureTainted(source, mention) ? [] : { ...line, mention }));
}

export function listMatches(claim: Mention, line: Line): Match[] {
  const { source, index } = line.passage;
  const documentScales = source.indexed.findScaleNote(index);
  return source.indexed.reader.readMentions(line.segment).flatMap((mention) => {
    const level = matchValue(claim, mention, documentScales);
    return level && !isFigureTainted(source, mention) ? { ...line, mention, level } : [];
  });
}

/** Best first: by how exactly they hold the value, then by period, subject and tier. */
export function sortMatches(subject: Subject, matches: Match[]): Match[] {
  const rate = (match: Match): number =>
    (match.level === 'exact' ? 1000 : 0) +
    { same: 0.2, open: 0, different: -100 }[matchPeriod(subject, match)] +
    scoreSubject(subject, match) +
    (match.mention.isCell ? 0.001 : 0) -
    (match.mention.isImplied ? 0.1 : 0) -
    (match.passage.source.tier === 'snippet' ? 0.5 : 0) -
    (match.passage.source.isInstruction ? 0.05 : 0);
  const ratings = new Map(matches.map((match) => [match, rate(match)]));
  return matches.toSorted((a, b) => (ratings.get(b) ?? 0) - (ratings.get(a) ?? 0));
}

/** The ranges of leading digits under which the number index can have a figure. */
export function listKeyRanges({ figure }: Pick<Mention, 'figure'>): [number, number][] {
  const distinct = new Map(figure.readings.map((reading) => [reading.value, reading]));
  return [...distinct.values()].flatMap((reading) => {
    const { value, unit } = reading;
    if (unit?.family === 'clock')
      return [value / 60, (value / 60) % 12 || 12].flatMap((hour) => toKeyRanges(Math.floor(hour), Math.floor(hour)));
    if (figure.bound === 'over') return toKeyRanges(value, value * 2);
    return figure.bound === 'under' ? toKeyRanges(value / 3, value) : toKeyRanges(...getRoundingRange(figure, reading));
  });
}

function findNearest(subject: Subject, claim: Mention, passages: Passage[], maxLineCount: number): SourceFigure[] {
  const lines = passages.flatMap(listLines);
  const overlaps = lines.map((line) => subject.terms.filter((term) => getLineTerms(line).has(term)).length);
  const minOverlap = Math.max(
    1,
    overlaps.reduce((a, b) => Math.max(a, b), 0) - (lines.length > 100 || maxLineCount < lines.length ? 0 : 1),
  );
  const figures = lines
    .filter((_, index) => (overlaps[index] ?? 0) >= minOverlap)
    .slice(0, maxLineCount)
    .flatMap(listSourceFigures);
  const rated = figures
    .filter(({ mention }) => !mention.isImplied)
    .map((figure) => ({
      figure,
      score:
        scoreSubject(subject, figure) +
        { same: 0.2, open: 0, different: -0.01 }[matchPeriod(subject, figure)] +
        Number(haveComparableUnits(claim, figure.mention)) * 0.1,
    }));
  return rated.sort((a, b) => b.score - a.score).map(({ figure }) => figure);
}

/** The one location that the statement names in full, beside a match that it does not. */
function findConflict(
  claim: Mention,
  subject: Subject,
  rivals: SourceFigure[],
  matches: Match[],
): SourceFigure | undefined {
  const [best] = matches;
  const strictSubject = { ...subject, widerTerms: new Set<string>(), isChanceLikely: true };
  // Beside the cell that does hold the value, a row's label and a period are enough to name another.
  const isMeant = (rival: SourceFigure): boolean =>
    (rival.segment.table &&
      rival.segment.table === best?.segment.table &&
      matchPeriod(subject, rival) === 'same' &&
      subject.change === rival.mention.change) ||
    accountsFor(strictSubject, rival);
  const named = rivals.find(
    (rival) => isMeant(rival) && isNamed(strictSubject, rival, 1) && keepsQualifiers(claim, subject, rival),
  );
  if (!best || !named || subject.isBaseline || named.passage !== best.passage) return undefined;
  const isInLabel = named.segment.kind !== 'sentence' && !named.mention.field.isNumeric;
  const columnTerms =
    named.mention.periods.length > 0
      ? []
      : named.passage.source.indexed.reader.readLabel(named.mention.field.label).terms;
  const isColumnNamed = columnTerms.length === 0 || columnTerms.some((term) => subject.terms.includes(term));
  if (isInLabel || !isColumnNamed || rivals.some((rival) => rival !== named && outranks(strictSubject, rival, named)))
    return undefined;
  const isPlain = (match: Match): boolean =>
    matchPeriod(subject, match) === 'different'
      ? (matchPeriod(subject, named) === 'same' && !subject.isPeriodInferred) ||
        (match.mention.isBaseline && named.segment === match.segment)
      : scoreSubject(subject, named) - scoreSubject(subject, match) >= 0.5;
  return matches.every(isPlain) ? named : undefined;
}

/** `passages` are those that bear most on the figure's statement, and `postings` those of its words. */
export function traceFigure(
  evidence: EvidenceSet,
  claim: Mention,
  subject: Subject,
  passages: Passage[],
  postings: number[][],
): FigureTrace {
  const isReadWhole = evidence.passageCount <= MAX_SCANNED_PASSAGES;
  const keyRanges = listKeyRanges(claim);
  const size = evidence.isLarge ? 'large' : 'usual';
  const numberWords = listNumberWords(claim.figure.readings[0]?.value ?? Number.NaN);
  const mayHold = (text: string): boolean =>
    hasKeyIn(text, keyRanges) ||
    (numberWords.length > 0 && numberWords.every((word) => text.toLowerCase().includes(word)));
  const isZero = claim.figure.readings[0]?.value === 0;
  const searchPassage = (passage: Passage, isByDigits: boolean): Match[] =>
    listLines(passage)
      .filter(
        ({ segment }, _, lines) =>
          (isReadWhole && lines.length <= MAX_UNFILTERED_LINES) ||
          isZero ||
          (!isByDigits && segment.kind === 'sentence') ||
          mayHold(segment.span.text),
      )
      .flatMap((line) => listMatches(claim, line));

  // The passages so far were chosen partly for having the value. Another table can have the subject with another value.
  let distantRivals: SourceFigure[] | undefined;
  const listDistantRivals = (): SourceFigure[] => {
    if (isReadWhole || evidence.isLarge) return [];
    const others = evidence.rankPassages(postings, RIVAL_PASSAGE_COUNT).map(({ passage }) => passage);
    distantRivals ??= findNearest(subject, claim, others, MAX_RIVAL_LINES.usual).filter(
      ({ mention, passage }) =>
        haveComparableUnits(claim, mention) &&
        !matchValue(claim, mention, passage.source.indexed.findScaleNote(passage.index)),
    );
    return distantRivals;
  };

  const conclude = (found: Match[], isCutShort: boolean): FigureTrace => {
    const sorted = sortMatches(subject, found).slice(0, MAX_MATCH_COUNT);
    const nearest = findNearest(
      subject,
      claim,
      [...new Set([...sorted.slice(0, 2).map(({ passage }) => passage), ...passages])],
      MAX_RIVAL_LINES[size],
    );
    const holders = new Set(found.map(({ mention }) => mention));
    const rivals = nearest.filter(({ mention }) => !holders.has(mention) && haveComparableUnits(claim, mention));
    const isOutranked = (match: Match, others: SourceFigure[]): boolean =>
      others.some((rival) => outranks(subject, rival, match));
    const tied = sorted
      .slice(0, 5)
      .find(
        (match) =>
          match.level === 'exact' &&
          accountsFor(subject, match) &&
          keepsQualifiers(claim, subject, match) &&
          !isOutranked(match, rivals) &&
          !isOutranked(match, listDistantRivals()),
      );
    const matches = tied ? [tied, ...sorted.filter((match) => match !== tied)] : sorted;
    return {
      subject,
      matches,
      isTied: tied !== undefined,
      conflict: tied ? undefined : findConflict(claim, subject, rivals, matches),
      nearest: nearest.slice(0, MAX_MATCH_COUNT),
      isCutShort,
    };
  };

  // A value in another unit has other digits, so only a full reading finds it.
  const byDigitsFirst = evidence.isLarge ? passages.flatMap((passage) => searchPassage(passage, true)) : [];
  const found = byDigitsFirst.length > 0 ? byDigitsFirst : passages.flatMap((passage) => searchPassage(passage, false));
  const trace = conclude(found, false);
  if (isReadWhole || trace.isTied || (evidence.isLarge && trace.matches[0]?.level === 'exact')) return trace;

  const limit = MAX_VALUE_PASSAGES[size];
  const byDigits = new Set(evidence.findByNumber(keyRanges));
  const candidateIds = [...byDigits.union(new Set(numberWords.length > 0 ? evidence.findByWords(numberWords) : []))];
  const foundCount = found.length;
  for (const [rank, { passage }] of evidence.rankPassages(postings, limit, candidateIds).entries()) {
    if (rank >= MAX_VALUE_PASSAGES.afterMatch && found.some(({ level }) => level === 'exact')) break;
    if (!passages.includes(passage)) found.push(...searchPassage(passage, true));
  }
  const isCutShort = candidateIds.length > limit;
  return found.length > foundCount ? conclude(found, isCutShort) : { ...trace, isCutShort };
}
