import { getPeriodOrder } from '../../language/dates.ts';
import type { Figure } from '../../language/figures.ts';
import { isWeakTerm, listTerms } from '../../language/terms.ts';
import { verifyArithmetic } from './arithmetic.ts';
import { accountsFor, isNamed, matchPeriod, type SourceFigure } from './attribution.ts';
import { type EarlierFigure, type Support, type SupportedOperand, supportByCalculation, toOperand } from './support.ts';
import type { TracedFigure, TracedStatement } from './trace.ts';
import { listSourceFigures } from './trace-figure.ts';
import { getAmount, haveComparableUnits, isValueStated, listReadings, type NotedFigure } from './values.ts';

/** With more operands than these, some pair would give the figure by chance. */
const MAX_OPERANDS = { statement: 6, source: 8 };
const MAX_SUMMED_ROWS = 200;
const MAX_WORKING_LENGTH = 400;

/** Constants that code accepts by itself in the working that a statement shows. */
const CALENDAR_FACTORS = [4, 7, 12, 24, 52, 60, 365];

const SHARE = /\b(?:margin|share|ratio|rate|of|per|each|times|percent(?:age)?|proportion|divided)\b|\dx\b/i;
const TOTAL = /\b(?:total|combined|together|sum|altogether|in all|overall|plus\b)|\s\+\s/i;
const MEAN = /\b(?:averag|mean\b)/i;
const DIFFERENCE = /\b(?:differen|gap|exceed|more than|by\b|minus|less\b|net of)|\s[-−–]\s/i;
const PRODUCT = /\b(?:times|multiplied)\b|\s[×*x]\s/i;
const MONTHLY_AND_YEARLY = /\bmonth.*\b(?:year|annual)|\b(?:year|annual).*\bmonth/i;

const OPERATION_TERMS = listTerms('change difference margin share ratio proportion sum average mean combined month');
const OTHER_SUBJECT = 'It follows from the figures beside it, but code cannot tell whether it is about them.';

const getValue = (figure: NotedFigure): number => listReadings(figure)[0]?.value ?? 0;
const isPercent = (figure: NotedFigure): boolean => listReadings(figure)[0]?.unit?.family === 'percent';
const getSignedAmount = (figure: NotedFigure): number =>
  (listReadings(figure).map(getAmount)[0] ?? 0) * (figure.figure.isNegative ? -1 : 1);
const formatNumber = (figure: NotedFigure): string =>
  figure.figure.isNegative ? `(-${getValue(figure)})` : String(getValue(figure));

function tryExpression(
  expression: string,
  { mention }: TracedFigure,
  operands: SupportedOperand[],
  allowedConstants: number[] = [],
): Support | undefined {
  const calculation = verifyArithmetic(expression, mention, operands);
  return typeof calculation === 'string' ||
    calculation.unusualConstants.some((constant) => !allowedConstants.includes(constant))
    ? undefined
    : supportByCalculation(expression, calculation);
}

/** The operations that a statement's words call for, with `later` as the newer figure or the part, and `base` as the older or the whole. */
function deriveFromPair(
  claim: TracedFigure,
  text: string,
  later: SupportedOperand,
  base: SupportedOperand,
): Support | undefined {
  const [a, b, x, y] = [formatNumber(later), formatNumber(base), getSignedAmount(later), getSignedAmount(base)];
  const areAlike = haveComparableUnits(later, base);
  const isLikeOperands = areAlike && haveComparableUnits(claim.mention, later);
  const direction = claim.mention.change;
  const isChange = direction !== undefined && (direction * (x - y) >= 0 || y < 0);
  const candidates: [applies: boolean, expression: string, amount: number][] = [
    [isPercent(later) && !isPercent(base) && haveComparableUnits(claim.mention, base), `${a} / 100 * ${b}`, x * y],
    [isPercent(claim.mention) && areAlike && isChange, `(${a} - ${b}) / ${b} * 100`, (x - y) / y],
    [
      isPercent(claim.mention) && areAlike && !isPercent(later) && direction === undefined && SHARE.test(text),
      `${a} / ${b} * 100`,
      x / y,
    ],
    [isLikeOperands && (isChange || (direction === undefined && DIFFERENCE.test(text))), `${a} - ${b}`, x - y],
    [isLikeOperands && TOTAL.test(text), `${a} + ${b}`, x + y],
    [isLikeOperands && MEAN.test(text), `(${a} + ${b}) / 2`, (x + y) / 2],
    [!isPercent(claim.mention) && SHARE.test(text), `${a} / ${b}`, x / y],
    [!isPercent(later) && !isPercent(base) && PRODUCT.test(text), `${a} * ${b}`, x * y],
  ];
  // Parsing every candidate would be slow, so its amount is tried first, at any scale.
  const mayGive = (amount: number): boolean =>
    listReadings(claim.mention).some(
      (reading) =>
        [1, 1e3, 1e6, 1e9, 1e-3, 1e-6].some((scale) =>
          isValueStated(
            claim.mention.figure,
            reading,
            (Math.abs(amount) * scale) / getAmount({ ...reading, value: 1 }),
          ),
        ) ||
        later.correction !== undefined ||
        base.correction !== undefined,
    );
  // A small count is the rounded result of almost any sum.
  const [{ value = 0, step = 1 } = {}] = claim.mention.figure.readings;
  const isSmallCount = value < 10 && step === 1 && !isPercent(claim.mention);
  return Iterator.from(candidates)
    .filter(([, , amount]) => !isSmallCount || Number.isInteger(Number(amount.toPrecision(12))))
    .map(([applies, expression, amount]) =>
      applies && mayGive(amount) ? tryExpression(expression, claim, [later, base]) : undefined,
    )
    .find(Boolean);
}

/** Where the arithmetic ends that a statement spells out for a figure: before `= figure`, or in brackets after it. */
function findWorkingEnd(text: string, { start, end }: Figure): number | undefined {
  const equalsIndex = text.slice(0, start).search(/[=≈]\s*(?:about |~)?$/);
  if (equalsIndex >= 0) return equalsIndex;
  const [brackets] = /^ ?\((?:[^()]|\([^()]*\))*(?=\))/.exec(text.slice(end, end + MAX_WORKING_LENGTH)) ?? [];
  return brackets && /\s[-−–+*/×÷x]\s/.test(brackets) ? end + brackets.length : undefined;
}

/** The arithmetic that a statement spells out for a figure, on bare numbers. */
function readShownWorking({ segment, reader }: TracedStatement, { mention }: TracedFigure): string | undefined {
  const { text } = segment.span;
  const workingEnd = findWorkingEnd(text, mention.figure);
  if (workingEnd === undefined) return undefined;
  const workingStart = workingEnd > mention.figure.end ? mention.figure.end : 0;
  let expression = '';
  let end = workingEnd;
  for (const other of reader
    .readMentions(segment)
    .filter(({ figure }) => figure.start >= workingStart && figure.end <= workingEnd)
    .toReversed()) {
    const between = text.slice(other.figure.end, end);
    if (!/^[\s()+*/×÷^x−–-]*$/.test(between)) break;
    expression = `${other.figure.isNegative ? '-' : ''}${getValue(other)}${between.replace('x', '*').replace('–', '-')}${expression}`;
    end = other.figure.start;
  }
  const unopenedCount = expression.split(')').length - expression.split('(').length;
  return expression ? '('.repeat(Math.max(0, unopenedCount)) + expression.trim() : undefined;
}

/** Derives a figure from the other figures of its statement. */
export function deriveFromStatement(
  statement: TracedStatement,
  claim: TracedFigure,
  operands: SupportedOperand[],
): Support | undefined {
  const working = readShownWorking(statement, claim);
  const shown = working && tryExpression(working, claim, operands, CALENDAR_FACTORS);
  // Brackets with words in them give only the end of their working.
  if (shown || (working && /\d\D*[-−+*/×÷^]/.test(working))) return shown || undefined;
  const { text } = statement;
  const nearest = operands
    .toSorted(
      (a, b) =>
        Math.abs(a.figure.start - claim.mention.figure.start) - Math.abs(b.figure.start - claim.mention.figure.start),
    )
    .slice(0, MAX_OPERANDS.statement);
  const isBaseline = ({ figure }: SupportedOperand): boolean =>
    statement.figures.some(({ mention }) => mention.figure === figure && mention.isBaseline);
  // `…, and prices rose 11.8%` is not about the revenues beside it, whatever they come to.
  const isAboutOperands = (pair: SupportedOperand[]): boolean => {
    const terms = statement.figures.flatMap(({ mention, subject }) =>
      pair.some(({ figure }) => figure === mention.figure) ? subject.terms : [],
    );
    return claim.subject.terms.every(
      (term) => isWeakTerm(term) || terms.includes(term) || OPERATION_TERMS.includes(term),
    );
  };
  for (const later of nearest) {
    for (const base of isBaseline(later) ? [] : nearest) {
      const support = base === later ? undefined : deriveFromPair(claim, text, later, base);
      if (support)
        return isAboutOperands([later, base]) ? support : { ...support, doubt: support.doubt ?? OTHER_SUBJECT };
    }
    const yearly = MONTHLY_AND_YEARLY.test(text)
      ? tryExpression(`${getValue(later)} * 12`, claim, [later], [12])
      : undefined;
    if (yearly) return yearly;
  }
  return undefined;
}

/** The same row or column as `figure`, if it is a cell. */
function listSeries(figure: SourceFigure): SourceFigure[][] {
  const { segment, passage, mention } = figure;
  const rows = segment.table?.rows ?? [];
  const isCell = (other: SourceFigure): boolean =>
    other.mention.field.isNumeric && haveComparableUnits(mention, other.mention);
  const column = rows
    .slice(0, MAX_SUMMED_ROWS)
    .flatMap((row) =>
      listSourceFigures({ passage, segment: row }).filter((other) => other.mention.field.label === mention.field.label),
    );
  return [listSourceFigures(figure), column]
    .map((series) => series.filter(isCell))
    .filter((series) => series.length > 1);
}

const getOrder = ({ mention }: SourceFigure): number =>
  getPeriodOrder(mention.periods[0] ?? {}) - Number(mention.isBaseline);

/** Whether `later` and `base` are the figures that the statement means: its subject in two periods, or a part and a whole that it names. */
function isPairNamed({ subject, mention }: TracedFigure, later: SourceFigure, base: SourceFigure): boolean {
  const periods = subject.periods.toSorted((a, b) => getPeriodOrder(b) - getPeriodOrder(a)).slice(0, 1);
  const level = { ...subject, change: undefined, isNegative: false, isChanceLikely: true, periods };
  const row = listSourceFigures(later).filter(
    (other) => !other.mention.isImplied && haveComparableUnits(other.mention, later.mention),
  );
  const isLatest =
    matchPeriod(level, later) === 'same' ||
    (periods.length === 0 && !row.some((other) => getOrder(other) > getOrder(later)));
  if (subject.change !== undefined) {
    const isBetween = (other: SourceFigure): boolean =>
      getOrder(other) > getOrder(base) && getOrder(other) < getOrder(later);
    const isPrevious = later.segment === base.segment && getOrder(base) < getOrder(later) && !row.some(isBetween);
    return isLatest && isPrevious && accountsFor(level, later);
  }
  const [partTerms, wholeTerms] = [later, base].map((figure) =>
    subject.terms.filter((term) => figure.mention.terms.has(term)),
  ) as [string[], string[]];
  const isPartFirst = subject.terms.indexOf(partTerms[0] ?? '') < subject.terms.indexOf(wholeTerms.at(-1) ?? '');
  const isCovered = subject.terms.every(
    (term) => isWeakTerm(term) || partTerms.includes(term) || wholeTerms.includes(term),
  );
  return (
    isPercent(mention) &&
    isLatest &&
    getOrder(later) === getOrder(base) &&
    isPartFirst &&
    isCovered &&
    isNamed(level, later) &&
    isNamed(level, base)
  );
}

/** The sum or the mean of the row or the column that a statement names. */
function deriveFromSeries(claim: TracedFigure, text: string, best: SourceFigure): Support | undefined {
  for (const series of TOTAL.test(text) || MEAN.test(text) ? listSeries(best) : []) {
    const sum = series.map(({ mention }) => formatNumber(mention)).join(' + ');
    const support = tryExpression(MEAN.test(text) ? `(${sum}) / ${series.length}` : sum, claim, series.map(toOperand));
    const terms = claim.subject.terms.filter((term) => !isWeakTerm(term) && !MEAN.test(term));
    const isWhole = best.passage.source.indexed.document.parts.length === 1 && claim.subject.periods.length === 0;
    const isTied =
      isWhole && terms.length > 0 && series.every(({ mention }) => terms.every((term) => mention.terms.has(term)));
    if (support) return isTied ? support : markAsGuess(support);
  }
  return undefined;
}

function markAsGuess(
  support: Support,
  doubt = 'It follows from figures in the evidence, but code cannot tell whether they are the right ones.',
): Support {
  return { ...support, doubt, isGuess: true };
}

/** Derives a figure from the figures that a source gives for its subject. */
export function deriveFromSource({ text }: TracedStatement, claim: TracedFigure): Support | undefined {
  const [best] = claim.nearest;
  if (!best) return undefined;
  const candidates = [...listSourceFigures(best).filter(({ mention }) => !mention.isImplied), ...claim.nearest];
  const figures = [...new Map(candidates.map((figure) => [figure.mention, figure])).values()].slice(
    0,
    MAX_OPERANDS.source,
  );
  const operands = new Map(figures.map((figure) => [figure, toOperand(figure)]));
  let guess: Support | undefined;
  for (const [later, laterOperand] of operands)
    for (const [base, baseOperand] of operands) {
      const isSameLine = later.segment === base.segment;
      // A change is between two values of one thing, and runs forwards in time.
      const isPlausible =
        claim.subject.change === undefined
          ? isSameLine || getOrder(later) === getOrder(base)
          : (isSameLine && getOrder(later) >= getOrder(base)) ||
            (later.passage === base.passage &&
              getOrder(later) > getOrder(base) &&
              later.mention.field.label === base.mention.field.label);
      const support =
        later !== base && isPlausible ? deriveFromPair(claim, text, laterOperand, baseOperand) : undefined;
      if (
        support &&
        (later.segment === best.segment || claim.subject.change === undefined) &&
        isPairNamed(claim, later, base)
      )
        return support;
      guess ??= support && markAsGuess(support);
    }
  return deriveFromSeries(claim, text, best) ?? guess;
}

/** A figure that repeats one that another statement derived. It is tied if that statement has most of its subject's terms. */
export function repeatEarlierFigure(
  { segment }: TracedStatement,
  claim: TracedFigure,
  earlier: EarlierFigure[],
): Support | undefined {
  const { figure } = claim.mention;
  const terms = claim.subject.terms.filter((term) => !isWeakTerm(term));
  const { text } = segment.span;
  const isBareBase =
    /(?:%|percent) (?:of|on)(?: that| this)? $/.test(text.slice(0, figure.start)) &&
    /^(?:$|[,.;:)]|,? (?:is|or|at|gives|=))/.test(text.slice(figure.end));
  const strictSubject = { ...claim.subject, widerTerms: new Set<string>(), isChanceLikely: true };
  const isGivenBySource = (other: SourceFigure): boolean =>
    haveComparableUnits(claim.mention, other.mention) &&
    accountsFor(strictSubject, other) &&
    isNamed(strictSubject, other, 1);
  let doubted: Support | undefined;
  for (const candidate of earlier) {
    const exactAmount = getSignedAmount(candidate) * (candidate.correction ?? 1);
    const isSame = listReadings(claim.mention).some((reading) =>
      isValueStated(figure, reading, Math.abs(exactAmount) / getAmount({ ...reading, value: 1 })),
    );
    const support =
      isSame && haveComparableUnits(claim.mention, candidate)
        ? tryExpression(String(getValue(candidate)), claim, [candidate])
        : undefined;
    if (!support) continue;
    const isSameSubject = terms.filter((term) => candidate.terms.has(term)).length * 2 > terms.length;
    if (isBareBase || (isSameSubject && !claim.nearest.some(isGivenBySource))) return support;
    doubted ??= markAsGuess(
      support,
      `It repeats a figure that ${candidate.claim.where} derives, but code cannot tell whether for the same thing.`,
    );
  }
  return doubted;
}
