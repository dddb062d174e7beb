import { findMatches } from '../core/text.ts';
import { type DecimalMark, SCALES_BY_NAME, toAlternation } from './locales.ts';
import { CARDINAL_PATTERN, ORDINALS, parseCardinal } from './number-words.ts';
import { type Numeral, parseNumeral } from './numerals.ts';
import { CLOCK, CURRENCY_PATTERN, findUnits, PERCENT, SECOND, UNIT_PATTERN, type Unit } from './units.ts';

/** One meaning of a figure. `value` has no sign, and is not yet multiplied by `scale`. */
export interface Reading extends Numeral {
  scale: number;
  unit?: Unit | undefined;
}

export interface Figure {
  text: string;
  start: number;
  end: number;
  /** The likeliest first. */
  readings: Reading[];
  isNegative: boolean;
  bound?: 'over' | 'under' | 'about' | undefined;
  /** It is written in words. */
  isSpelled: boolean;
}

const WORD_END = String.raw`(?![\p{sc=Latn}\d])`;
const DIGITS = String.raw`\d+(?:\.\d+)?e[-+]\d\d?|\d\.\d+e\d\d?|\d+(?:[.,'’\u00a0\u202f]\d+)*|(?<![\w.])\.\d+`;
const SPACED_DIGITS = String.raw`(?<![\d.,])[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?(?![.,]?\d)`;
const SCALE = toAlternation([...SCALES_BY_NAME.keys(), '百万', '千万', '千']);
const CJK_SCALES: Record<string, number[]> = { 千: [1e3], 百万: [1e6], 千万: [1e7] };

/** Stands for each character of a number in words. A pattern that has the words, or ignores case, takes 200 ms to compile. */
const WORD_MASK = '\x01';
const CARDINAL = new RegExp(String.raw`\b${CARDINAL_PATTERN}`, 'g');

/** The pattern applies to text in lower case whose numbers in words are masked. */
function buildFigurePattern(number: string): RegExp {
  return new RegExp(
    [
      String.raw`(?<minus>(?<![\p{L}\d%)][ ]?)[-−–](?=\S)|(?<=\s)[-−](?=\S))?`,
      String.raw`(?:(?<![a-z])(?<currency>${CURRENCY_PATTERN})\s{0,2}(?<innerMinus>[-−(]\s?)?|(?<![\p{sc=Latn}\d_])|(?<=\b[a-z]{1,3})(?=\d[\d.,]*\s(?:thousand|[mb]illion)))`,
      String.raw`(?:(?<digits>${number})|(?<words>${WORD_MASK}+|an?(?=\s(?:thousand|[mb]illion)${WORD_END})))`,
      String.raw`(?:\s(?:point|dot)\s(?<fraction>${WORD_MASK}+(?:\s${WORD_MASK}+)?))?`,
      String.raw`(?<half>\sand\sa\shalf)?(?:\s?\)(?=\s?(?:%|[mb]illion|thousand)))?`,
      String.raw`(?:(?<gap>[\s-]?)(?<scale>${SCALE})(?:(?<=mio|mrd)\.)?(?:${WORD_END}|(?<=[^\x00-\u024f])|(?=usd|eur)))?`,
      String.raw`(?:(?:\s?-\s?|\s(?:de\s|d['’])?)?(?<unit>${UNIT_PATTERN})(?:(?<![a-z])(?<![$€£](?=\s?\d))|${WORD_END}(?<=[a-z])))?`,
    ].join(''),
    'dgu',
  );
}

const PLAIN_FIGURE = buildFigurePattern(DIGITS);
const SPACED_FIGURE = buildFigurePattern(`${SPACED_DIGITS}|${DIGITS}`);
const CLOCK_TIME =
  /(?<![\d:.,$€£])(?:(?<hour>[01]?\d|2[0-4])(?::(?<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?(?![\d%])(?:\s?(?<meridiem>[ap])\.?m\b)?|(?:\.(?<minute>[0-5]\d))?\s?(?<meridiem>[ap])\.?m\b))/gi;
const HOUR = 'one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve';
const SPOKEN_TIME = new RegExp(
  String.raw`\b(?:(?<offset>quarter|half)\s(?<side>past|to)\s(?<hour>${HOUR}|\d\d?)|(?<hour>${HOUR})\s(?<minute>thirty|fifteen|forty[ -]five)|noon|midday)\b`,
  'gi',
);
const DENOMINATORS: Record<string, number> = { half: 2, third: 3, quarter: 4, fourth: 4, fifth: 5, tenth: 10 };
const FRACTION =
  /(?<!(?:first|second|other|latter|last|back|the|and a|and) )\b(?:(a|one|two|three|four|nine)[ -](third|quarter|fourth|fifth|tenth)s?|half)(?= of\b)/gi;
const RATIO = /(?<![\d./])(\d{1,3}|[a-z]+)(?: out of | in |\/)(\d{1,3}|[a-z]+)(?![\d/])/g;
const UNIT_AS_ONE = /\b(?:(half an?)|an?|per|each|every) (hour|day|week|month|year|decade)\b( and a half)?/gi;
const ORDINAL = new RegExp(String.raw`\b(?:${ORDINALS.join('|')})\b`, 'gi');
const BOUND =
  /(?<![a-zü])(?:(?<over>over|above|more than|greater than|at least|exceed(?:s|ed|ing)?|in excess of|über|mehr als|plus de|más de)|(?<under>under|below|less than|fewer than|at most|unter|moins de|menos de)|(?<about>about|around|roughly|approximately|approx\.|nearly|almost|some|close to|etwa|rund|environ|près de))\s$|(?<over>[>≥])\s?$|(?<under>[<≤])\s?$|(?<about>[~≈約])\s?$/i;

function createFigure(text: string, start: number, readings: Reading[], isSpelled: boolean): Figure {
  return { text, start, end: start + text.length, readings, isNegative: false, isSpelled };
}

function toFigure(text: string, match: RegExpExecArray, decimalMark: DecimalMark): Figure {
  const { minus, currency, innerMinus, digits, half, gap, unit } = match.groups ?? {};
  const [words = '', fraction, scale = ''] = ['words', 'fraction', 'scale'].map(
    (name) => match.groups?.[name] && text.slice(...(match.indices?.groups?.[name] ?? [])),
  );
  const integer = digits ?? String(/^an?$/i.test(words) ? 1 : parseCardinal(words));
  const decimals = fraction?.toLowerCase().match(CARDINAL)?.map(parseCardinal).join('');
  const numerals = decimals ? parseNumeral(`${integer}.${decimals}`, '.') : parseNumeral(integer, decimalMark);
  // German accounts write TEUR and T€ for thousands.
  const scaleName = scale === 'T' && /^(?:€|eur)$/i.test(unit ?? '') ? 'k' : scale.toLowerCase().replace(/\s/g, ' ');
  const units = findUnits(currency ?? unit ?? '');
  const meanings = (SCALES_BY_NAME.get(scaleName) ?? CJK_SCALES[scaleName] ?? [1]).flatMap((size) =>
    (units.length > 0 ? units : [undefined]).map((one) => ({ scale: size, unit: one })),
  );
  // With no currency, `5m` can also be metres or minutes, and `5 t` need be no scale at all.
  if (units.length === 0 && /^[a-z]{1,2}$/.test(scaleName)) {
    const others = [...findUnits(scaleName), undefined].map((one) => ({ scale: 1, unit: one }));
    meanings.splice(gap || scale === 'mm' ? 0 : meanings.length, 0, ...others);
  }
  const readings = numerals.flatMap(({ value, step }) =>
    meanings.map((meaning) => ({ value: half ? value + 0.5 : value, step: half ? 0.1 : step, ...meaning })),
  );
  return {
    ...createFigure(text.slice(match.index, match.index + match[0].length), match.index, readings, !digits),
    isNegative: Boolean(minus ?? innerMinus),
  };
}

function createClockReadings(hour: number, minute: number, meridiem?: string): Reading[] {
  const hours = meridiem
    ? [(hour % 12) + (meridiem.toLowerCase() === 'p' ? 12 : 0)]
    : [hour, ...(hour < 12 ? [hour + 12] : [])];
  return hours.map((one) => ({ value: one * 60 + minute, step: 1, scale: 1, unit: CLOCK }));
}

/** `1万2500`, `2 min 34 s` and `twelve euros fifty` are one figure each. Returns `undefined` if the two are not. */
function mergeCompound(first: Figure, second: Figure, text: string): Figure | undefined {
  const gap = text.slice(first.end, second.start);
  if (!/^(?: |,? and )?$/.test(gap)) return undefined;
  const getSize = ({ scale, unit }: Reading): number => scale * (unit?.factor ?? 1);
  const findTime = ({ readings }: Figure): Reading | undefined => readings.find(({ unit }) => unit?.family === 'time');
  const [money, cents] = [first.readings[0], second.readings[0]];
  if (
    first.isSpelled &&
    second.isSpelled &&
    money?.unit?.family === 'money' &&
    cents &&
    (!cents.unit || cents.unit.factor < 1) &&
    cents.value < 100
  )
    return {
      ...first,
      text: text.slice(first.start, second.end),
      end: second.end,
      readings: [{ ...money, value: money.value + cents.value / 100, step: 0.01 }],
    };
  const isCjk = gap === '' && /[^\0-\u024f]$/.test(first.text) && !first.readings[0]?.unit;
  const [a, b] = isCjk ? [first.readings[0], second.readings[0]] : [findTime(first), findTime(second)];
  if (!a || !b || b.value * getSize(b) >= getSize(a)) return undefined;
  const value = (a.value * getSize(a)) / getSize(b) + b.value;
  return { ...first, text: text.slice(first.start, second.end), end: second.end, readings: [{ ...b, value }] };
}

/** In `10 to 15%` and `$2-3 million`, each end takes what only the other states. */
function shareAcrossRange(first: Figure, second: Figure): void {
  const [a, b] = [first.readings[0], second.readings[0]];
  if (!a || !b) return;
  if ((a.scale === 1 && b.scale > 1 && a.value < b.value) || (!a.unit && b.unit && a.scale === 1))
    first.readings = [{ ...a, scale: b.scale, unit: a.unit ?? b.unit }, ...first.readings];
  if (a.unit?.family === 'money' && !b.unit) second.readings = [{ ...b, unit: a.unit }, ...second.readings];
}

function scanFigures(text: string, pattern: RegExp, decimalMark: DecimalMark): Figure[] {
  const figures: Figure[] = [];
  const clockTimes = /\d(?::\d|[\s.\d]*[ap]\.?m)/i.test(text) ? findMatches(text, CLOCK_TIME) : [];
  // The dotted capital I is the only letter whose lower case is longer.
  const masked = text
    .replaceAll('İ', 'I')
    .toLowerCase()
    .replace(CARDINAL, (words) => WORD_MASK.repeat(words.length));
  for (const match of findMatches(masked, pattern)) {
    if (
      clockTimes.some(
        ({ 0: time, index }) => match.index < index + time.length && index < match.index + match[0].length,
      )
    )
      continue;
    const figure = toFigure(text, match, decimalMark);
    const last = figures.at(-1);
    const merged = last && mergeCompound(last, figure, text);
    if (merged) figures.pop();
    if (figure.readings.length > 0) figures.push(merged ?? figure);
    else if (/\d,\d/.test(figure.text))
      for (const { 0: item, index } of figure.text.matchAll(/\d+(?:\.\d+)?/g))
        figures.push(
          createFigure(
            item,
            figure.start + index,
            parseNumeral(item, '.').map((one) => ({ ...one, scale: 1 })),
            false,
          ),
        );
  }
  for (let index = figures.length - 1; index > 0; index--) {
    const [first, second] = [figures[index - 1] as Figure, figures[index] as Figure];
    if (/^\s?(?:[-–—~〜]|to|,? ?and|or|bis|à|,)\s?$/.test(text.slice(first.end, second.start)))
      shareAcrossRange(first, second);
  }
  for (const { 0: time, index, groups: { hour, minute = 0, meridiem } = {} } of clockTimes) {
    const readings = createClockReadings(Number(hour), Number(minute), meridiem);
    // `7 pm` can answer `at 7`, and `2:34` can be minutes and seconds.
    if (Number(minute) === 0) readings.push({ value: Number(hour), step: 1, scale: 1 });
    if (!meridiem) readings.push({ value: Number(hour) * 60 + Number(minute), step: 1, scale: 1, unit: SECOND });
    figures.push(createFigure(time, index, readings, false));
  }
  for (const { 0: words, 1: numerator = 'one', 2: denominator = 'half', index } of text.includes(' of')
    ? findMatches(text, FRACTION)
    : []) {
    const value = (100 * (parseCardinal(numerator) || 1)) / (DENOMINATORS[denominator.toLowerCase()] ?? 1);
    const inner = figures.findIndex(({ start }) => start === index);
    figures.splice(
      inner,
      inner < 0 ? 0 : 1,
      createFigure(words, index, [{ value, step: 5, scale: 1, unit: PERCENT }], true),
    );
  }
  for (const figure of figures) {
    const { over, under, about } = BOUND.exec(text.slice(Math.max(0, figure.start - 16), figure.start))?.groups ?? {};
    if (over || text[figure.end] === '+') figure.bound = 'over';
    else if (under || about) figure.bound = under ? 'under' : 'about';
  }
  return figures.sort((a, b) => a.start - b.start);
}

/** The figures of `text`, in order. They do not overlap. */
export function readFigures(text: string, decimalMark: DecimalMark): Figure[] {
  // Most cells are nothing but a number.
  if (/^\d+(?:\.\d+)?$/.test(text))
    return [
      createFigure(
        text,
        0,
        parseNumeral(text, decimalMark).map(({ value, step }) => ({ value, step, scale: 1 })),
        false,
      ),
    ];
  if (!/[\p{L}\d]/u.test(text)) return [];
  return scanFigures(text, decimalMark === '.' ? PLAIN_FIGURE : SPACED_FIGURE, decimalMark);
}

/** What else a source can be taken to state: `3 out of 4` as 75%, `an hour`, `third`, `half past six`, `12 500`, or
 * version `3.11` of `3.11.4`. */
export function readImpliedFigures(text: string, decimalMark: DecimalMark): Figure[] {
  const figures: Figure[] = [];
  if (!/[\p{L}\d]/u.test(text)) return figures;
  const parseCount = (count: string): number => Number(count) || parseCardinal(count);
  const add = ({ 0: words, index }: RegExpExecArray, readings: Reading[]): void => {
    figures.push(createFigure(words, index, readings, true));
  };
  if (/\d \d{3}/.test(text))
    figures.push(...scanFigures(text, decimalMark === '.' ? SPACED_FIGURE : PLAIN_FIGURE, decimalMark));
  for (const match of text.matchAll(/(?<![\d.])\d+\.\d+(?=\.\d)/g))
    add(match, [{ value: Number(match[0]), step: 1e-9, scale: 1 }]);
  for (const match of findMatches(text, RATIO)) {
    const value = (100 * parseCount(match[1] ?? '')) / parseCount(match[2] ?? '');
    if (value > 0 && value <= 100) add(match, [{ value, step: 1, scale: 1, unit: PERCENT }]);
  }
  for (const match of findMatches(text, UNIT_AS_ONE))
    add(match, [
      { value: (match[1] ? 0.5 : 1) + (match[3] ? 0.5 : 0), step: 0.1, scale: 1, unit: findUnits(match[2] ?? '')[0] },
    ]);
  for (const match of findMatches(text, ORDINAL))
    add(match, [{ value: ORDINALS.indexOf(match[0].toLowerCase()) + 1, step: 1, scale: 1 }]);
  for (const match of findMatches(text, SPOKEN_TIME)) {
    const { offset = '', side, hour = '12', minute = '' } = match.groups ?? {};
    const minutes =
      ({ quarter: 15, half: 30 }[offset.toLowerCase()] ?? parseCardinal(minute)) * (side === 'to' ? -1 : 1);
    add(match, createClockReadings(parseCount(hour), minutes));
  }
  return figures;
}
