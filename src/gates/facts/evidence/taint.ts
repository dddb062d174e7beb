import { LRUCache } from 'lru-cache';
import type { Source } from '../../../core/evidence.ts';
import { comparePeriods, type Period, readDates } from '../../../language/dates.ts';
import { readFigures } from '../../../language/figures.ts';
import { listTerms, listTokens } from '../../../language/terms.ts';
import { calculate } from '../expression.ts';
import type { Mention } from '../mentions.ts';

/** Code is full of small integers, so one counts as repeated only together with a word beside it. */
const MAX_SMALL_INTEGER = 99;
/** What mere formatting does to a number: a fraction as a percentage, an amount in millions. */
const RESCALINGS = [1, 100, 1e-3, 1e-6, 1e-9];
const SUM = /(?<![\w.$/-])\(*\d+(?:\.\d+)?(?: ?(?:\*\*|[-+*/]) ?\(*\d+(?:\.\d+)?\)*){1,20}/g;
/** Dates, paths and ranges have no spaces, and are no sums. */
const NOT_A_SUM = /^\(*\d+(?:-\d+)+\)*$|^\(*\d+(?:\/\d+){2,}\)*$/;
/** A tool that takes more arguments than this is no calculator. */
const MAX_CALCULATOR_ARGUMENTS = 3;

/** What a model wrote, in the forms in which a command or a tool could give it back. */
interface ModelText {
  flatText: string;
  values: Set<number>;
  /** The values with enough digits to be recognised after rounding, in each rescaling. */
  distinctiveValues: number[];
  terms: Set<string>;
  periods: Period[];
}

const roundNoise = (value: number): number => Number(value.toPrecision(12));

function flattenText(text: string): string {
  return ` ${listTokens(text)
    .map((token) => token.text)
    .join(' ')} `;
}

/** The results of the arithmetic in a model's text. A tool that prints one of them has found nothing out. */
function listResults(text: string): number[] {
  // A sum can have been cut out with some brackets of the call that it stands in.
  const balanceBrackets = (sum: string): string => {
    const unclosedCount = sum.split('(').length - sum.split(')').length;
    return unclosedCount > 0 ? sum + ')'.repeat(unclosedCount) : '('.repeat(-unclosedCount) + sum;
  };
  const sums = (text.match(SUM) ?? []).filter((sum) => !NOT_A_SUM.test(sum)).map(balanceBrackets);
  const lines = text.split('\n', MAX_CALCULATOR_ARGUMENTS + 1);
  const operands =
    lines.length > MAX_CALCULATOR_ARGUMENTS ? [] : lines.filter((line) => /^-?\d+(?:\.\d+)?$/.test(line));
  const pairs = operands.flatMap((a, index) =>
    operands.toSpliced(index, 1).flatMap((b) => [...'+-*/'].map((operator) => `${a} ${operator} ${b}`)),
  );
  return [...sums, ...pairs].map(calculate).filter(Number.isFinite).map(Math.abs);
}

function readModelText(escapedText: string): ModelText {
  const text = escapedText.replace(/\\[nt]/g, ' ');
  const readings = readFigures(text, undefined).flatMap((figure) => figure.readings);
  const digitRuns = text.match(/\d+(?:\.\d+)?/g)?.map(Number) ?? [];
  // A shell joins 27"6" into one word.
  const joined = text.match(/\d+(?:["'\\]+\d+)+/g)?.map((digits) => Number(digits.replace(/\D/g, ''))) ?? [];
  const written = readings.flatMap(({ value, scale }) => [value, value * scale]);
  const values = new Set([...written, ...digitRuns, ...joined, ...listResults(text)].map(roundNoise));
  const distinctive = [...values].filter((value) => !Number.isInteger(value) || value >= 10_000);
  return {
    flatText: flattenText(text),
    values,
    distinctiveValues: distinctive.flatMap((value) => RESCALINGS.map((factor) => value * factor)),
    terms: new Set(listTerms(text)),
    periods: readDates(text).flatMap((date) => date.readings),
  };
}

const modelTexts = new LRUCache<string, ModelText>({
  maxSize: 2 ** 25,
  sizeCalculation: ({ flatText }) => Math.min(flatText.length + 1000, 2 ** 25),
  memoMethod: readModelText,
});

function hasModelText({ echoes }: Source, isMatch: (modelText: ModelText) => boolean): boolean {
  // The latest text is the likeliest to have been repeated.
  return echoes.some(
    ({ texts, count }) =>
      texts.findLast((text, index) => index < count && isMatch(modelTexts.memo(text))) !== undefined,
  );
}

/** Whether a command or a tool may only have repeated this figure from a model. */
export function isFigureTainted(source: Source, { figure: { readings, start, end }, segment }: Mention): boolean {
  if (source.echoes.length === 0) return false;
  const values = readings.flatMap(({ value, scale }) => [value, value * scale]).map(roundNoise);
  const isSmall = readings.every(
    ({ value, step, scale, unit }) => value <= MAX_SMALL_INTEGER && step === 1 && scale === 1 && !unit,
  );
  const { text } = segment.span;
  const neighbours = [
    listTerms(text.slice(Math.max(0, start - 30), start)).slice(-1),
    listTerms(text.slice(end, end + 30)).slice(0, 1),
  ].flat();
  return hasModelText(source, (modelText) => {
    const isReformatted = readings.some(
      ({ value, step }) =>
        value >= step * 10 && modelText.distinctiveValues.some((known) => Math.abs(known - value) <= step / 2),
    );
    const isRepeated = isReformatted || values.some((value) => modelText.values.has(value));
    return isRepeated && (!isSmall || neighbours.length === 0 || neighbours.some((term) => modelText.terms.has(term)));
  });
}

export function isDateTainted(source: Source, period: Period): boolean {
  return hasModelText(source, ({ periods }) => periods.some((written) => comparePeriods(period, written) === 'within'));
}

export function isPhraseTainted(source: Source, phrase: string): boolean {
  if (source.echoes.length === 0) return false;
  const flatPhrase = flattenText(phrase);
  return hasModelText(source, ({ flatText }) => flatText.includes(flatPhrase));
}

/** An address can have been put together from its parts. */
export function isAddressTainted(source: Source, address: string): boolean {
  const parts = address.split(/[/?=&]/).map((part) => flattenText(part).trimEnd());
  return hasModelText(source, ({ flatText }) => parts.every((part) => flatText.includes(part)));
}
