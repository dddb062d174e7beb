import type { Reading } from '../../language/figures.ts';
import { areComparable, PERCENT } from '../../language/units.ts';
import {
  type Expression,
  evaluateNode,
  formatNode,
  getWrittenValue,
  type Literal,
  type Node,
  parseExpression,
} from './expression.ts';
import { formatFigure, getAmount, isValueStated, listReadings, type NotedFigure } from './values.ts';

/** How many assignments of operands to an expression's numbers are tried. */
const MAX_ASSIGNMENTS = 512;
/** How far a result from rounded earlier figures may be from the one from unrounded figures. */
const MAX_ROUNDING_DRIFT = 0.02;
const MAX_ADDED_ONES = 2;
/** A number up to this can be a constant even if a cited line happens to have it too. */
const MAX_CALENDAR_FACTOR = 366;

/** A figure that arithmetic can use. `correction` takes a derived figure from its rounded value to its exact one. */
export interface Operand extends NotedFigure {
  correction?: number | undefined;
}

export interface Calculation<O> {
  /** The result before rounding, as the claim would write it: 1.264 for `$1.26 million`. */
  value: number;
  /** The reading of the claim that the result has. */
  reading: Reading;
  operands: O[];
  countedItems: string[][];
  /** Its numbers that are in no source. */
  constants: number[];
  /** Those of `constants` that are not self-evident, such as 12 for months, which a second judge must accept. */
  unusualConstants: number[];
  /** The arithmetic with units, and its result. */
  text: string;
}

/** What one number of an expression stands for. `amount` is in base units, so scales and percent signs take no factor. */
interface Meaning<O> {
  amount: number;
  text: string;
  operand?: O;
  reading?: Reading;
  isUnusual?: boolean;
}

const isClose = (a: number, b: number): boolean => Math.abs(a - b) <= Math.abs(b) * 1e-9;

function listMeanings<O extends Operand>(literal: Literal, operands: O[], isPercentClaim: boolean): Meaning<O>[] {
  if (literal.kind === 'count') return [{ amount: literal.items.length, text: `count(${literal.items.join(', ')})` }];
  const { value, isFactor, termCount } = literal;
  const meanings: Meaning<O>[] = operands.flatMap((operand) => {
    const readings = listReadings(operand);
    // A number under a scale note is taken as written only if it can be an amount per share.
    const usable = readings.filter(
      (reading) => reading.scale > 1 || readings[0]?.scale === 1 || reading.step < 1 || !reading.unit,
    );
    return usable.flatMap((reading) => {
      const amount = reading.unit?.family === 'percent' ? getAmount(reading) : reading.value * reading.scale;
      const isRescaled = reading.scale > 1 && [1, 1e3, 1e6, 1e9].some((scale) => isClose(value * scale, amount));
      const isMatch = isRescaled || isClose(value, reading.value) || isClose(value, amount);
      return isMatch ? { amount, text: formatFigure(operand.figure, reading), operand, reading } : [];
    });
  });
  const text = value.toLocaleString('en-US', { maximumFractionDigits: 10 });
  const isConversion = value === 100 || (isFactor && [1e3, 1e4, 1e6, 1e9, 1e12].includes(value));
  // The operands are shown with their units, so only the customary `× 100` of a percentage is shown beside them.
  const conversionText = !isFactor ? '100%' : value === 100 && isPercentClaim && termCount === 0 ? text : '';
  const constants: Meaning<O>[] = isConversion ? [{ amount: 1, text: conversionText }] : [];
  if (value === 0 || value === 1 || value === termCount) constants.push({ amount: value, text });
  else if (isFactor && !(isConversion && isPercentClaim) && (meanings.length === 0 || value <= MAX_CALENDAR_FACTOR))
    constants.push({ amount: value, text, isUnusual: value !== 100 });
  const distinct = [...Map.groupBy(meanings, ({ amount }) => amount).values()].map(([first]) => first as Meaning<O>);
  return value === 100 || value === termCount
    ? [...constants.slice(0, 1), ...distinct, ...constants.slice(1)]
    : [...distinct, ...constants];
}

/** Each way to choose one item from every list, those with the earliest items first. */
function* listAssignments<T>(lists: T[][]): Generator<T[]> {
  const depth = Math.max(...lists.map((list) => list.length));
  // Numbers from one table are all scaled or all as written, so those choices come before any mixed one.
  for (let index = 0; index < depth; index++) yield lists.map((list) => (list[index] ?? list[0]) as T);
  const total = lists.reduce((product, list) => product * list.length, 1);
  for (let number = 1; number < Math.min(total, MAX_ASSIGNMENTS); number++) {
    let rest = number;
    yield lists.map((list) => {
      const item = list[rest % list.length] as T;
      rest = Math.floor(rest / list.length);
      return item;
    });
  }
}

/** A product of constants can scale a figure, but cannot be added as if it were one. */
function findStructuralError(
  node: Node,
  isGrounded: (literal: Literal) => boolean,
  isFactor = false,
): string | undefined {
  if (node.kind === 'negation') return findStructuralError(node.operand, isGrounded, isFactor);
  if (node.kind !== 'operation') return undefined;
  const hasEvidence = (inner: Node): boolean =>
    inner.kind === 'operation'
      ? hasEvidence(inner.left) || hasEvidence(inner.right)
      : inner.kind === 'negation'
        ? hasEvidence(inner.operand)
        : isGrounded(inner);
  if (!isFactor && !hasEvidence(node)) return 'part of it rests on no figure in the evidence';
  const hasFactors = node.operator !== '+' && node.operator !== '-';
  return (
    findStructuralError(node.left, isGrounded, hasFactors) ?? findStructuralError(node.right, isGrounded, hasFactors)
  );
}

/** An expression, evaluated with one meaning for each of its numbers. */
interface Evaluation<O> {
  getMeaning(literal: Literal): Meaning<O>;
  /** The readings of its operands. */
  readings: Reading[];
  /** Its numbers that stand for no operand. */
  constants: Literal[];
  structuralError: string | undefined;
  /** Its magnitude in base units, from earlier derived figures as they were stated and before they were rounded. */
  rounded: number;
  exact: number;
}

function evaluateAssignment<O extends Operand>(
  { root, literals }: Expression,
  assignment: Meaning<O>[],
): Evaluation<O> {
  const meanings = new Map(literals.map((literal, index) => [literal, assignment[index]]));
  const getMeaning = (literal: Literal): Meaning<O> => meanings.get(literal) as Meaning<O>;
  const isGrounded = (literal: Literal): boolean =>
    literal.kind === 'count' || getMeaning(literal).operand !== undefined;
  const constants = literals.filter((literal) => !isGrounded(literal));
  const addedOnes = constants.filter(
    (literal) => literal.kind === 'number' && !literal.isFactor && literal.value !== 0,
  );
  return {
    getMeaning,
    readings: assignment.flatMap(({ reading }) => reading ?? []),
    constants,
    structuralError:
      constants.length === literals.length || addedOnes.length > MAX_ADDED_ONES
        ? 'it rests on no figure in the evidence'
        : findStructuralError(root, isGrounded),
    rounded: Math.abs(evaluateNode(root, (literal) => getMeaning(literal).amount)),
    exact: Math.abs(
      evaluateNode(root, (literal) => getMeaning(literal).amount * (getMeaning(literal).operand?.correction ?? 1)),
    ),
  };
}

/** The result in the unit and scale of `reading`, if `claim` states it when read that way. */
function findStatedResult<O>(
  { root, hasDivision }: Expression,
  { getMeaning, readings, constants, rounded, exact }: Evaluation<O>,
  claim: NotedFigure,
  reading: Reading,
): number | undefined {
  const { unit, scale } = reading;
  const currencies = readings.flatMap((operand) => (operand.unit?.family === 'money' ? operand.unit : []));
  if (unit?.family === 'money' && currencies.length > 0 && !currencies.some((other) => areComparable(unit, other)))
    return undefined;
  const isStated = (value: number): boolean => isValueStated(claim.figure, reading, value);
  const isDriftSmall = Math.abs(rounded - exact) <= exact * MAX_ROUNDING_DRIFT;
  const divisors =
    unit?.family === 'percent'
      ? [scale * unit.factor]
      : [scale, ...(unit?.family === 'money' ? [scale * unit.factor] : [])];
  const divisor = divisors.find((size) => isStated(exact / size) || (isDriftSmall && isStated(rounded / size)));
  if (divisor !== undefined) return exact / divisor;

  // Where the operands or the claim state neither scale nor unit, only the digits can be compared.
  const isScaleOpen =
    (!unit && scale === 1) ||
    readings.every(
      (operand) =>
        operand.scale === 1 && operand.unit?.family !== 'percent' && (!operand.unit || unit?.family !== 'percent'),
    );
  const written = Math.abs(evaluateNode(root, getWrittenValue));
  const isDigitMatch =
    isScaleOpen &&
    isDriftSmall &&
    constants.every((literal) => getMeaning(literal).amount === getWrittenValue(literal)) &&
    (unit !== PERCENT || !hasDivision) &&
    isStated(written);
  return isDigitMatch ? written : undefined;
}

function describeResult({ rounded, exact }: Evaluation<unknown>, isPercent: boolean): string {
  const result = (isPercent ? exact * 100 : exact).toLocaleString('en-US', { maximumSignificantDigits: 6 });
  return `it comes to ${result}${isPercent ? '%' : ''}${isClose(rounded, exact) ? '' : ', with the earlier figures unrounded'}`;
}

/** Recomputes `source` from `operands`, with their scales. Returns the reason if it does not give `claim`. */
export function verifyArithmetic<O extends Operand>(
  source: string,
  claim: NotedFigure,
  operands: O[],
): Calculation<O> | string {
  let expression: Expression;
  try {
    expression = parseExpression(source);
  } catch (error) {
    return (error as Error).message;
  }
  const { root, literals } = expression;
  const claimedReadings = listReadings(claim);
  const isPercent = claimedReadings[0]?.unit === PERCENT;
  const options = literals.map((literal) => listMeanings(literal, operands, isPercent));
  const unknown = literals.find((_, index) => options[index]?.length === 0);
  if (unknown) return `${getWrittenValue(unknown)} is not at any location cited for it`;

  let error: string | undefined;
  for (const assignment of listAssignments(options)) {
    const evaluation = evaluateAssignment(expression, assignment);
    const { getMeaning, constants, structuralError } = evaluation;
    for (const reading of structuralError ? [] : claimedReadings) {
      const value = findStatedResult(expression, evaluation, claim, reading);
      if (value === undefined) continue;
      return {
        value,
        reading,
        operands: [...new Set(assignment.flatMap(({ operand }) => operand ?? []))],
        countedItems: literals.flatMap((literal) => (literal.kind === 'count' ? [literal.items] : [])),
        constants: constants.map(getWrittenValue),
        unusualConstants: constants.filter((literal) => getMeaning(literal).isUnusual).map(getWrittenValue),
        text: `${formatNode(root, (literal) => getMeaning(literal).text)} = ${claim.figure.isNegative ? '−' : ''}${formatFigure(claim.figure, reading)}`,
      };
    }
    error ??= structuralError ?? describeResult(evaluation, isPercent);
  }
  return error ?? 'it is not plain arithmetic';
}
