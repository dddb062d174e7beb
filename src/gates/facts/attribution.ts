import { getFieldText, type Segment } from '../../documents/document.ts';
import { comparePeriods, getPeriodOrder, type Period } from '../../language/dates.ts';
import { isWeakTerm, listTerms } from '../../language/terms.ts';
import { getSegments, type Line, type Passage } from './evidence/evidence-set.ts';
import type { Mention } from './mentions.ts';

/** A figure in the evidence. */
export interface SourceFigure extends Line {
  mention: Mention;
}

/** What a statement says that one of its figures is about. */
export interface Subject {
  terms: string[];
  /** The terms of the rest of the statement and its headings, which only help to choose between locations. */
  widerTerms: Set<string>;
  /** Those of `terms` that are capitalised inside a sentence. */
  names: string[];
  periods: Period[];
  isPeriodInferred: boolean;
  isBaseline: boolean;
  change: Mention['change'];
  isNegative: boolean;
  /** The evidence has so many numbers that one is likely to have this value by chance. */
  isChanceLikely: boolean;
}

const WEIGHTS = { weakTerm: 0.3, contextMatch: 0.5, widerMatch: 0.25, unmatchedLabel: 0.2 };
/** The share of a subject's terms that a location must account for, where a chance match is unlikely. */
const MIN_COVERAGE = { cell: 0.75, sentence: 0.4 };
const MIN_SHARED_TERMS = 3;
/** How many of a label's terms a statement must have, to name it. */
const MIN_LABEL_COVERAGE = 0.5;
/** How many segments on each side of a sentence belong to its context. */
const NEIGHBOUR_COUNT = 3;

/** Accounts show these as negative, and a statement gives their size. */
const NEGATIVE_TERMS = listTerms('loss deficit expense cost charge used paid');

const LOSS_TERMS = listTerms('loss deficit');
const PROFIT_TERMS = listTerms('income profit earnings surplus');

const termsBySegment = new WeakMap<Segment, Set<string>>();
const getTermWeight = (term: string): number => (isWeakTerm(term) ? WEIGHTS.weakTerm : 1);
const listStrongTerms = (terms: Iterable<string>): string[] => [...terms].filter((term) => !isWeakTerm(term));

/** The terms of a line, its labels, its caption and its headings. */
export function getLineTerms({ passage, segment }: Line): Set<string> {
  return termsBySegment.getOrInsertComputed(segment, () => {
    const { reader } = passage.source.indexed;
    const terms = new Set([...reader.readContext(segment).terms, ...reader.readLabel(segment.section ?? '').terms]);
    for (const field of segment.fields) {
      const text = getFieldText(segment, field);
      for (const term of reader.readLabel(field.label).terms) terms.add(term);
      if (!field.isNumeric)
        for (const term of segment.kind === 'row' ? reader.readLabel(text).terms : listTerms(text)) terms.add(term);
    }
    for (const header of segment.table?.headers ?? [])
      for (const term of reader.readLabel(getFieldText(header, header.fields[0] as Segment['fields'][0])).terms)
        terms.add(term);
    return terms;
  });
}

/** Whether `term` describes a figure's surroundings. The headers of a row's other columns do not. */
function isInContext(term: string, figure: SourceFigure): boolean {
  if (!getLineTerms(figure).has(term)) return false;
  if (figure.segment.kind !== 'row' && figure.segment.kind !== 'record') return true;
  const { reader } = figure.passage.source.indexed;
  const isOtherColumn = figure.segment.fields.some(
    (field) => field.isNumeric && reader.readLabel(field.label).terms.includes(term),
  );
  return !isOtherColumn || reader.readContext(figure.segment).terms.includes(term);
}

/** How well a figure's context accounts for `subject`. Only the order of scores means anything. */
export function scoreSubject(subject: Subject, figure: SourceFigure): number {
  const { terms, isCell } = figure.mention;
  let score = 0;
  for (const term of subject.terms)
    score += getTermWeight(term) * (terms.has(term) ? 1 : isInContext(term, figure) ? WEIGHTS.contextMatch : 0);
  if (score === 0) return 0;
  for (const term of terms) {
    if (subject.terms.includes(term)) continue;
    if (subject.widerTerms.has(term)) score += getTermWeight(term) * WEIGHTS.widerMatch;
    else if (isCell || subject.isChanceLikely) score -= getTermWeight(term) * WEIGHTS.unmatchedLabel;
  }
  return Math.max(score, 0.01);
}

/** `same` if the figure is for the subject's period, `open` if either states none, and otherwise `different`. */
export function matchPeriod(subject: Subject, { mention }: SourceFigure): 'same' | 'open' | 'different' {
  if (subject.isBaseline || mention.isBaseline) {
    if (subject.isBaseline === mention.isBaseline) return 'same';
    const [claimed, stated] = [subject.periods[0], mention.periods[0]];
    if (!claimed || !stated)
      return subject.isBaseline || !subject.periods.length ? (subject.isBaseline ? 'open' : 'different') : 'open';
    const [earlier, later] = subject.isBaseline ? [stated, claimed] : [claimed, stated];
    return comparePeriods(claimed, stated) === 'different' && getPeriodOrder(earlier) < getPeriodOrder(later)
      ? 'same'
      : 'different';
  }
  const isCompared = (claimed: Period): boolean =>
    mention.comparedPeriods.some((compared) => comparePeriods(claimed, compared) === 'within');
  if (mention.periods.length === 0 && subject.periods.some(isCompared)) return 'different';
  if (subject.periods.length === 0 || mention.periods.length === 0) return 'open';
  const results = subject.periods.flatMap((claimed) =>
    mention.periods.map((stated) => comparePeriods(claimed, stated)),
  );
  // A change is labelled with the period that it ends in, and often with the one before too.
  if (mention.change !== undefined && mention.isCell && mention.periods.length > 1)
    return subject.periods.some(({ year }) => year === Math.max(...mention.periods.map((period) => period.year ?? 0)))
      ? 'same'
      : 'different';
  return results.includes('within') ? 'same' : results.includes('partial') ? 'open' : 'different';
}

function hasNearbyTerm(term: string, { passage, segment }: Line): boolean {
  const segments = getSegments(passage);
  const index = segments.indexOf(segment);
  return segments
    .slice(Math.max(0, index - NEIGHBOUR_COUNT), index + NEIGHBOUR_COUNT + 1)
    .some((other) => getLineTerms({ passage, segment: other }).has(term));
}

function hasPassageTerm(term: string, { source, index }: Passage): boolean {
  return (
    source.indexed.getPassageTerms(index).has(term) ||
    (index > 0 && source.indexed.getPassageTerms(index - 1).has(term))
  );
}

function measureCoverage(terms: string[], isCovered: (term: string) => boolean): number {
  const strong = listStrongTerms(terms);
  return strong.length === 0 ? 1 : strong.filter(isCovered).length / strong.length;
}

/** Whether the statement names the figure's row, key or clause, with at least `minCoverage` of that label's terms. */
export function isNamed(subject: Subject, figure: SourceFigure, minCoverage = MIN_LABEL_COVERAGE): boolean {
  const isStated = (term: string): boolean => subject.terms.includes(term) || subject.widerTerms.has(term);
  const { names, isCell } = figure.mention;
  const labels = names.filter((terms) => listStrongTerms(terms).length > 0);
  // A row with no label is a total or is named by its date, and a statement can only name its table.
  if (labels.length === 0) return isCell && minCoverage < 1;
  return labels.some((terms) => measureCoverage(terms, isStated) >= minCoverage);
}

/** Whether a line is about what a statement's terms say, as far as words can show. */
export function coversTerms(
  subject: Subject,
  line: Line,
  isOwnTerm: (term: string) => boolean,
  isCell: boolean,
): boolean {
  const { passage } = line;
  const isTitleName = (term: string): boolean =>
    subject.names.includes(term) && passage.source.indexed.titleTerms.has(term);
  if (listStrongTerms(subject.terms).length === 0 && !subject.terms.some(isOwnTerm))
    return !subject.isChanceLikely && !isCell;
  if (subject.isChanceLikely)
    return (
      subject.terms.some(isOwnTerm) &&
      measureCoverage(subject.terms, (term) => isOwnTerm(term) || isTitleName(term)) === 1
    );
  if (!subject.names.every((name) => isOwnTerm(name) || isTitleName(name) || hasPassageTerm(name, passage)))
    return false;
  if (isCell)
    return (
      subject.terms.some(isOwnTerm) &&
      measureCoverage(subject.terms, (term) => isOwnTerm(term) || isTitleName(term) || hasPassageTerm(term, passage)) >=
        MIN_COVERAGE.cell
    );
  const terms = listStrongTerms(subject.terms);
  // A long subject is partly paraphrase. A short one has no word to spare.
  const isShort = terms.length <= MIN_SHARED_TERMS;
  const isCovered = (term: string): boolean =>
    isTitleName(term) || (isShort && !subject.names.includes(term) ? isOwnTerm(term) : hasNearbyTerm(term, line));
  const coveredCount = terms.filter(isCovered).length;
  return (
    subject.terms.some(isOwnTerm) &&
    coveredCount >= Math.min(terms.length, Math.max(MIN_SHARED_TERMS, terms.length * MIN_COVERAGE.sentence))
  );
}

/** Whether a figure's context accounts for the subject and its period, whatever other figures do. */
export function accountsFor(subject: Subject, figure: SourceFigure): boolean {
  const { mention, passage } = figure;
  const isStrict = mention.isCell || subject.isChanceLikely;
  const period = matchPeriod(subject, figure);
  if (mention.isImplied && /^\d{4}$/.test(mention.figure.text) && !mention.isCell) return false;
  if (period === 'different' || (subject.change ?? 0) * (mention.change ?? 0) < 0) return false;
  if ((subject.change === undefined) !== (mention.change === undefined)) return false;
  const isSourceNegative = mention.figure.isNegative || mention.change === -1;
  if (
    subject.isNegative
      ? !isSourceNegative
      : mention.figure.isNegative &&
        subject.change !== -1 &&
        !subject.terms.some((term) => NEGATIVE_TERMS.includes(term))
  )
    return false;
  const hasTerm = (terms: Iterable<string>, expected: string[]): boolean =>
    [...terms].some((term) => expected.includes(term));
  if (
    hasTerm(subject.terms, LOSS_TERMS) &&
    !hasTerm(subject.terms, PROFIT_TERMS) &&
    hasTerm(mention.terms, PROFIT_TERMS) &&
    !mention.figure.isNegative
  )
    return false;
  if (period === 'open' && !subject.isBaseline && !subject.isPeriodInferred && isStrict) {
    const { reader, titleText } = passage.source.indexed;
    const { periods: nearby } = reader.readContext(figure.segment);
    const known = nearby.length > 0 ? nearby : reader.readLabel(titleText).periods;
    if (!subject.periods.some(({ year }) => year && known.some((stated) => stated.year === year))) return false;
  }
  const isOwnTerm = (term: string): boolean => mention.terms.has(term) || isInContext(term, figure);
  return coversTerms(subject, figure, isOwnTerm, mention.isCell) && (!isStrict || isNamed(subject, figure));
}

/** Whether `cell` has the subject as its label, and `other` is in a sentence on something narrower, such as deferred fees. */
function isNamedMoreExactly(subject: Subject, cell: SourceFigure, other: SourceFigure): boolean {
  return (
    cell.mention.isCell &&
    !other.mention.isCell &&
    matchPeriod(subject, cell) === 'same' &&
    isNamed(subject, cell, 1) &&
    !isNamed(subject, other, 1) &&
    !subject.terms.some((term) => other.mention.terms.has(term) && !cell.mention.terms.has(term))
  );
}

/** Whether `rival`, which has another value, fits the subject as well as `figure` does, or better. */
export function outranks(subject: Subject, rival: SourceFigure, figure: SourceFigure): boolean {
  const [rivalPeriod, ownPeriod] = [matchPeriod(subject, rival), matchPeriod(subject, figure)];
  const isChange = (one: SourceFigure): boolean => one.mention.change !== undefined;
  if (
    rivalPeriod === 'different' ||
    (isChange(rival) !== isChange(figure) && isChange(figure) === (subject.change !== undefined))
  )
    return false;
  if (isNamedMoreExactly(subject, figure, rival)) return false;
  if (isNamedMoreExactly(subject, rival, figure)) return true;
  const margin = scoreSubject(subject, rival) - scoreSubject(subject, figure);
  if (Math.abs(margin) > 1e-6) return margin > 0;
  if (rivalPeriod !== ownPeriod) return rivalPeriod === 'same';
  // One sentence can give several figures for a subject, as a range does, and a bare number in another counts something else.
  const hasUnit = ({ mention }: SourceFigure): boolean => mention.figure.readings[0]?.unit !== undefined;
  if (!figure.mention.isCell && (rival.segment === figure.segment || hasUnit(rival) !== hasUnit(figure))) return false;
  const [own, other] = [figure.mention.periods[0], rival.mention.periods[0]];
  // A statement that gives no period, or only `from`, means the latest that fits. A long series has no such default.
  const isFewPeriods = rival.segment === figure.segment || !figure.mention.isCell;
  if (
    own &&
    other &&
    isFewPeriods &&
    (subject.periods.length === 0 || subject.isBaseline) &&
    getPeriodOrder(own) !== getPeriodOrder(other)
  )
    return subject.isBaseline && subject.periods.length === 0
      ? getPeriodOrder(other) < getPeriodOrder(own)
      : getPeriodOrder(other) > getPeriodOrder(own);
  return true;
}
