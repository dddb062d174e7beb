import type { Figure, Reading } from '../../language/figures.ts';
import { areComparable, PERCENT, type Unit } from '../../language/units.ts';
import type { Mention } from './mentions.ts';

/**
 * `exact` if a location holds a figure at its stated precision, unit and scale. `assumed` if the digits agree, and the
 * location leaves the unit or the scale open.
 */
export type MatchLevel = 'exact' | 'assumed';

/** A figure, with what its context notes about bare numbers. */
export type NotedFigure = Pick<Mention, 'figure' | 'notedScales' | 'notedUnit' | 'notedCurrency'>;

const USUAL_SCALES = [1e3, 1e6, 1e9];
/** A bare number this large is a whole amount, and no count of thousands or millions. */
const MAX_SCALED_VALUE = 1e8;
const TOLERANCE = 1e-9;

/** A figure's readings, with those that its context gives it first. */
export function listReadings({ figure, notedScales, notedUnit, notedCurrency }: NotedFigure): Reading[] {
  if (notedScales.length === 0 && !notedUnit) return figure.readings;
  return figure.readings.flatMap((written) => {
    const reading = { ...written, unit: written.unit ?? notedUnit };
    const isScalable = written.scale === 1 && !figure.isSpelled && (!written.unit || written.unit.family === 'money');
    const unit = (reading.unit === PERCENT ? undefined : reading.unit) ?? notedCurrency;
    const scaled = isScalable ? notedScales.map((scale) => ({ ...written, scale, unit })) : [];
    return reading.unit === PERCENT ? [reading, ...scaled] : [...scaled, reading];
  });
}

/** In the base unit of its family. A percentage is a fraction of 1. */
export function getAmount({ value, scale, unit }: Reading): number {
  return value * scale * (unit?.factor ?? 1);
}

export const isOneSidedBound = ({ bound }: Figure): boolean => bound === 'over' || bound === 'under';

/** The values that round to `reading`, before its scale. */
export function getRoundingRange({ bound }: Pick<Figure, 'bound'>, { value, step, scale }: Reading): [number, number] {
  const digits = String(Math.round(value / step));
  const zeroCount = (step === 1 || bound === 'about') && value > 0 ? (/0*$/.exec(digits)?.[0].length ?? 0) : 0;
  // Trailing zeros state no precision in `about 1,200` or `48,200,000`, but do in `410` and `50,000`.
  const isRounded = bound === 'about' || (zeroCount >= 3 && value >= 10 ** (zeroCount + 1));
  const margin = (isRounded ? step * 10 ** zeroCount : step) / 2;
  // `$1 billion` is no way to say $600 million.
  const maxShortfall = scale > 1 || zeroCount > 0 ? value / 4 : margin;
  return [value - Math.min(margin, maxShortfall), value + (zeroCount > 0 ? Math.min(margin, value / 4) : margin)];
}

/** Whether `value`, in the unit and scale of `reading`, is what `figure` says. */
export function isValueStated(figure: Pick<Figure, 'bound'>, reading: Reading, value: number): boolean {
  const [low, high] = getRoundingRange(figure, reading);
  const isRounded = value >= low * (1 - TOLERANCE) && value <= high * (1 + TOLERANCE);
  if (figure.bound === 'over') return value >= reading.value * (1 - TOLERANCE) && value < reading.value * 2;
  if (figure.bound === 'under') return value <= reading.value * (1 + TOLERANCE) && value > reading.value / 3;
  return isRounded;
}

/** What a source's number must be multiplied by to be in the claim's unit, for each way in which it can be. */
function listConversions(claimed: Unit | undefined, source: Reading, isCell: boolean): [number, MatchLevel][] {
  const { unit, value, step, scale } = source;
  if (claimed && unit) {
    const factor = unit.factor / claimed.factor;
    // A megabyte is a power of ten or of two, but not one on each side.
    const isMixedBase = unit.family === 'data' && ![Math.log2(factor), Math.log10(factor)].some(Number.isInteger);
    return areComparable(claimed, unit) && !isMixedBase ? [[factor, 'exact']] : [];
  }
  if (unit?.family === 'percent')
    return [
      [unit.factor, 'exact'],
      [unit.factor * 100, 'assumed'],
      [1, 'assumed'],
    ];
  if (unit?.family === 'clock') return [];
  if (claimed?.family === 'clock') return value <= 24 ? [[60, 'assumed']] : [];
  if (claimed?.family === 'percent') {
    const asFraction: [number, MatchLevel][] =
      step < 1 && value < 10 ? [[1 / claimed.factor, value < 1 ? 'exact' : 'assumed']] : [];
    return scale > 1 ? [] : [...asFraction, ...(isCell ? [[1, 'assumed'] as [number, MatchLevel]] : [])];
  }
  // Settings and logs give times in milliseconds and sizes in bytes.
  const baseFactor = claimed && { time: 0.001, data: 1 }[claimed.family];
  return claimed && baseFactor && value >= 1000
    ? [
        [1, 'exact'],
        [baseFactor / claimed.factor, 'exact'],
      ]
    : [[1, 'exact']];
}

/** Whether a cell under a scale note can be meant as written, as a per-share amount is. */
function rateUnscaled(claimed: Reading, { segment, field, isCell }: Mention): MatchLevel | undefined {
  if (!isCell || claimed.unit?.family !== 'money') return 'exact';
  const labels = `${segment.span.text} ${field.label} ${segment.section}`;
  if (/\bper\b|\bEPS\b|price/i.test(labels)) return 'exact';
  const notes = [segment.caption, field.label, ...(segment.table?.headers.map(({ span }) => span.text) ?? [])];
  return claimed.step < 1 && /\bexcept\b/i.test(notes.join()) ? 'assumed' : undefined;
}

/** Whether `source` holds the value of `claim`. `documentScales` are scale notes from earlier in the source's document. */
export function matchValue(claim: NotedFigure, source: Mention, documentScales: number[] = []): MatchLevel | undefined {
  const { figure } = claim;
  // A bound supports only the same bound, at the same value.
  const isSourceBound = isOneSidedBound(source.figure);
  if (isSourceBound && figure.bound && figure.bound !== 'about' && figure.bound !== source.figure.bound)
    return undefined;
  const stated: Pick<Figure, 'bound'> = isSourceBound && figure.bound !== 'about' ? {} : figure;
  // A year in a sentence or a header is no count.
  if (source.isImplied && !source.isCell && /^\d{4}$/.test(source.figure.text) && figure.text !== source.figure.text)
    return undefined;
  const hasNote = source.notedScales.length > 0;
  const haveUnits = figure.readings[0]?.unit && source.figure.readings[0]?.unit;
  const isListed =
    source.isCell || !/^ ?\p{L}/u.test(source.segment.span.text.slice(source.figure.end, source.figure.end + 2));
  let best: MatchLevel | undefined;
  for (const claimed of listReadings(claim))
    for (const reading of listReadings(source)) {
      if (haveUnits && !(claimed.unit && reading.unit)) continue;
      const [claimedUnit, sourceUnit] = [claimed.unit ?? claim.notedCurrency, reading.unit ?? source.notedCurrency];
      if (claimedUnit?.family === 'money' && sourceUnit?.family === 'money' && !areComparable(claimedUnit, sourceUnit))
        continue;
      const isBare =
        reading.scale === 1 && (!reading.unit || reading.unit.family === 'money') && !source.figure.isSpelled;
      const scales: [number, MatchLevel | undefined][] = [
        [reading.scale, isBare && hasNote ? rateUnscaled(claimed, source) : 'exact'],
      ];
      if (isBare && !source.isPerShare && reading.value < MAX_SCALED_VALUE && claimed.unit !== PERCENT)
        for (const scale of documentScales.length > 0 || hasNote || !source.isCell ? documentScales : USUAL_SCALES)
          scales.push([scale, documentScales.length === 1 && !hasNote && isListed ? 'exact' : 'assumed']);
      const isCellOrUnscaled = source.isCell && reading.scale === 1;
      for (const [scale, scaleLevel] of scales)
        for (const [factor, unitLevel] of scaleLevel ? listConversions(claimed.unit, reading, isCellOrUnscaled) : []) {
          const value = (reading.value * scale * factor) / claimed.scale;
          const isStated = isValueStated(stated, claimed, value);
          const isExact = scaleLevel === 'exact' && unitLevel === 'exact';
          if (isStated && isExact) return 'exact';
          // Nearly any number is beyond some bound, so only a judge can accept one that is far from it.
          const isFarBound =
            isExact && !source.isImplied && stated.bound === (value > claimed.value ? 'over' : 'under');
          if (!isStated && !isFarBound) continue;
          best = 'assumed';
        }
    }
  return best;
}

/** Whether two figures could measure the same thing. */
export function haveComparableUnits(a: NotedFigure, b: NotedFigure): boolean {
  const [unit, other] = [listReadings(a)[0]?.unit, listReadings(b)[0]?.unit];
  if (unit && other) return areComparable(unit, other);
  return (unit ?? other)?.family !== 'percent' && (unit ?? other)?.family !== 'clock';
}

const SCALE_NAMES = new Map([
  [1e3, 'thousand'],
  [1e6, 'million'],
  [1e9, 'billion'],
]);

/** A figure as it is written, with the scale or the percent sign that `reading` takes from its context. */
export function formatFigure({ text, readings }: Figure, reading: Reading): string {
  const bare = text
    .replace(/[()]|^[-−–]|(?<=^\D{1,3})[-−\s]/g, '')
    .replace(/ %$/, '%')
    .trim();
  if (reading.unit === PERCENT && !readings[0]?.unit) return `${bare}%`;
  const isNoted = readings.every(({ scale }) => scale !== reading.scale);
  return isNoted ? `${bare} ${SCALE_NAMES.get(reading.scale) ?? `× ${reading.scale}`}` : bare;
}
