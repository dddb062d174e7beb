import { getPeriodOrder } from '../../language/dates.ts';
import { findDirection, isWeakTerm } from '../../language/terms.ts';
import type { SourceFigure, Subject } from './attribution.ts';
import { CLAUSE_BREAK } from './clauses.ts';
import type { Mention } from './mentions.ts';
import { getAmount, isOneSidedBound, listReadings } from './values.ts';

const MAX_LEAD_LENGTH = 400;

const NEGATION = /\b(?:not|never|no longer)\b(?! only)|n['’]t\b/i;
const FORECAST =
  /\b(?:expect|anticipat|forecast|predict|project(?:ed|ion)|guidance|outlook|target|goal|(?:plan|aim|intend|hope)\w* to\b)/i;
const FUTURE = /\b(?:will|would|shall|should|could|may|might|going to|due to be|estimat\w+)\b|['’]ll\b/i;
const PERCENTAGE_POINTS = /point|\d ?(?:pp|bp)/i;

/** The text of a figure's sentence before it. */
function getLead({ segment, field, figure }: Mention): string {
  return segment.span.text.slice(Math.max(field.from, figure.start - MAX_LEAD_LENGTH), figure.start);
}

const getClauseLead = (mention: Mention): string => getLead(mention).split(CLAUSE_BREAK).at(-1) ?? '';
const getUnitFamily = (mention: Mention): string | undefined => listReadings(mention)[0]?.unit?.family;
const getMagnitude = (mention: Mention): number => listReadings(mention).map(getAmount)[0] ?? 0;
const getOrder = ({ periods }: Mention): number => (periods[0] ? getPeriodOrder(periods[0]) : Number.NaN);

/** The other figures of a line that are in the same kind of unit as `source`. */
function listSiblings({ passage, segment, mention }: SourceFigure): Mention[] {
  return passage.source.indexed.reader
    .readMentions(segment)
    .filter((other) => other !== mention && !other.isImplied && getUnitFamily(other) === getUnitFamily(mention));
}

/** The direction in which a sentence says that a level was reached, as in `fell to $48 million`, or 0. */
function findStatedTrend(mention: Mention): number {
  return mention.change === undefined && !mention.isBaseline
    ? findDirection(getClauseLead(mention).replace(/ to\b/g, ''))
    : 0;
}

/** The direction from the period before to a cell, or 0 if its row does not show one. */
function findRowTrend(source: SourceFigure): number {
  const { mention } = source;
  const [previous] = listSiblings(source)
    .filter((other) => other.change === undefined && getOrder(other) < getOrder(mention))
    .sort((a, b) => getOrder(b) - getOrder(a));
  return previous && !previous.figure.isNegative && !mention.figure.isNegative
    ? Math.sign(getMagnitude(mention) - getMagnitude(previous))
    : 0;
}

/** Whether the subject has a term of a later figure alone, as `Canada` is in `815 stores, including 105 in Canada`. */
function namesLaterFigure({ terms }: Subject, source: SourceFigure): boolean {
  const { mention } = source;
  const otherTerms = terms.filter((term) => !isWeakTerm(term) && !mention.terms.has(term));
  return listSiblings(source).some(
    (other) =>
      other.field === mention.field &&
      other.figure.start > mention.figure.start &&
      otherTerms.some((term) => other.terms.has(term)),
  );
}

/**
 * Whether `claim` says of its value what `source` says of it. A bound, a forecast, a negation, a direction, percentage
 * points or another figure's subject can each make the same value another fact. A mismatch is never a finding by itself.
 */
export function keepsQualifiers(claim: Mention, subject: Subject, source: SourceFigure): boolean {
  const { mention } = source;
  const isInPoints = ({ figure }: Mention): boolean => PERCENTAGE_POINTS.test(figure.text);
  const isNegated = (one: Mention): boolean => NEGATION.test(getClauseLead(one));
  const claimText = `${claim.segment.headings} ${claim.field.label} ${claim.segment.span.text}`;
  const claimedTrend = findStatedTrend(claim);
  return (
    (!isOneSidedBound(mention.figure) || claim.figure.bound !== undefined) &&
    (!FORECAST.test(getLead(mention)) || FORECAST.test(claimText) || FUTURE.test(claimText)) &&
    isNegated(claim) === isNegated(mention) &&
    (claimedTrend === 0 || claimedTrend * (mention.isCell ? findRowTrend(source) : findStatedTrend(mention)) >= 0) &&
    (mention.isCell || claim.isCell || isInPoints(claim) === isInPoints(mention)) &&
    (mention.isCell || !namesLaterFigure(subject, source))
  );
}
