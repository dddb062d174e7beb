import type { Claim, Finding } from '../../core/run.ts';
import { type Assessment, buildClaim, describeLine, reportAbsent } from './assessment.ts';
import { scoreSubject } from './attribution.ts';
import { deriveFromSource, deriveFromStatement, repeatEarlierFigure } from './derivations.ts';
import { createCitation, describeCell } from './evidence/evidence-set.ts';
import { createSupport, type EarlierFigure, type Support, type SupportedOperand } from './support.ts';
import type { TracedFigure, TracedPhrase, TracedStatement } from './trace.ts';
import { listReadings } from './values.ts';

export interface OfflineAssessment extends Assessment {
  supports: Map<TracedFigure, Support>;
}

const NOT_TIED = 'The value is in the evidence, but code cannot tie it to this subject and period.';

export function listOperands(supports: Map<TracedFigure, Support>, except?: TracedFigure): SupportedOperand[] {
  return [...supports].flatMap(([figure, support]) => {
    const isConstant = support.citations.length === 0 && !support.isEstimate;
    const correction = support.derivation && support.derivation.value / (support.derivation.reading.value || 1);
    return figure === except || isConstant ? [] : { ...figure.mention, support, correction };
  });
}

/** Whether a bare number of the statement is a constant in the arithmetic of another of its figures. */
export function isUsedAsConstant({ mention }: TracedFigure, supports: Map<TracedFigure, Support>): boolean {
  const [reading] = listReadings(mention);
  const isBare = reading?.scale === 1 && (!reading.unit || reading.value === 100);
  return isBare && supports.values().some(({ derivation }) => derivation?.constants.includes(reading.value));
}

/** Adds what code can work out for each of `open`, in any order. It replaces a doubted support with a tied one, and a chance match with any. */
export function addDerivations(
  statement: TracedStatement,
  open: TracedFigure[],
  supports: Map<TracedFigure, Support>,
  earlier: EarlierFigure[],
): void {
  const isBetter = (figure: TracedFigure, support: Support | undefined): support is Support => {
    const known = supports.get(figure);
    if (!support || !known) return support !== undefined;
    const [match] = figure.matches;
    const isChanceMatch = !known.derivation && match !== undefined && scoreSubject(figure.subject, match) < 1;
    return known.doubt !== undefined && (!support.doubt || (isChanceMatch && !support.isGuess));
  };
  for (const figure of open) {
    const repeat = repeatEarlierFigure(statement, figure, earlier);
    if (isBetter(figure, repeat)) supports.set(figure, repeat);
  }
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (const figure of open.filter((one) => !supports.has(one) || supports.get(one)?.doubt)) {
      // A doubted result can have been derived from this very figure.
      const operands = listOperands(supports, figure).filter(
        ({ support }) => !(supports.has(figure) && support.derivation && support.doubt),
      );
      const support =
        deriveFromStatement(
          statement,
          figure,
          operands.filter(({ support }) => !support.doubt),
        ) ?? deriveFromStatement(statement, figure, operands);
      if (!isBetter(figure, support)) continue;
      supports.set(figure, support);
      hasChanged = true;
    }
  }
}

const sourceDerivations = new WeakMap<TracedFigure, Support | undefined>();

function findSupports(statement: TracedStatement, earlier: EarlierFigure[]): Map<TracedFigure, Support> {
  const supports = new Map<TracedFigure, Support>();
  for (const figure of statement.figures) {
    const [match] = figure.matches;
    if (match && !figure.conflict)
      supports.set(figure, { ...createSupport(match, figure.text), doubt: figure.isTied ? undefined : NOT_TIED });
  }
  const open = statement.figures.filter(({ isTied }) => !isTied);
  addDerivations(statement, open, supports, earlier);
  // Only a change can be tied by deriving it, so nothing else gains once its value is found.
  for (const figure of open.filter(
    (one) => !supports.has(one) || (supports.get(one)?.doubt && one.subject.change !== undefined),
  )) {
    const support = sourceDerivations.getOrInsertComputed(figure, () => deriveFromSource(statement, figure));
    if (support && (!support.doubt || (!supports.has(figure) && !figure.conflict))) supports.set(figure, support);
  }
  for (const figure of open)
    if (isUsedAsConstant(figure, supports)) supports.set(figure, { citations: [], lines: [], sums: [] });
  return supports;
}

function reportConflict(
  { where, text: claim }: TracedStatement,
  { text, conflict }: TracedFigure,
): Finding | undefined {
  if (!conflict) return undefined;
  const { figure, field } = conflict.mention;
  const column = describeCell(conflict.segment, field)?.column;
  return {
    where,
    claim,
    message: `${text} is in the evidence for something else. For this it has ${figure.text.trim()}${column ? `, under ${column}` : ''}.`,
    nearest: describeLine(conflict),
    fix: 'Give the figure from the right row, column and period.',
  };
}

/** The gate's result with no judge. It doubts whatever it cannot prove, and reports only what it can disprove. */
export function assessOffline(statement: TracedStatement, earlier: EarlierFigure[]): OfflineAssessment {
  const supports = findSupports(statement, earlier);
  const findings: Finding[] = [];
  const unconfirmed: NonNullable<Claim['unconfirmed']> = [];
  const noteAbsent = (entity: TracedFigure | TracedPhrase): void => {
    const conflict = entity.kind === 'figure' ? reportConflict(statement, entity) : undefined;
    if (conflict && !entity.wording?.isClear) findings.push(conflict);
    else if (entity.wording)
      unconfirmed.push({
        figure: entity.text,
        reason: 'No source gives it, but by its wording it may be no claim of fact.',
      });
    else if (entity.kind === 'figure' && entity.isCutShort)
      unconfirmed.push({
        figure: entity.text,
        reason: 'Its digits are too common in the evidence to look at each occurrence.',
      });
    else findings.push(reportAbsent(statement, entity));
  };
  for (const figure of statement.figures) {
    const support = supports.get(figure);
    if (!support) noteAbsent(figure);
    else if (support.doubt) unconfirmed.push({ figure: figure.text, reason: support.doubt });
  }
  for (const phrase of statement.phrases) {
    if (!phrase.match) noteAbsent(phrase);
    else if (!phrase.isTied) unconfirmed.push({ figure: phrase.text, reason: NOT_TIED });
  }
  if (findings.length > 0) return { findings, supports };

  // A period that only qualifies a figure is shown by that figure's location.
  const cited = statement.phrases.filter(
    (phrase) => phrase.kind !== 'date' || supports.size === 0 || (phrase.date.readings[0]?.day && phrase.match?.range),
  );
  const citations = cited.flatMap(({ match, text }) => (match ? createCitation(match, match.range, text) : []));
  const claim = buildClaim(statement, supports, citations);
  if (unconfirmed.length > 0) return { findings, supports, claim: { ...claim, status: 'unconfirmed', unconfirmed } };
  return { findings, supports, claim: claim.evidence.length > 0 ? claim : { ...claim, status: 'unchecked' } };
}
