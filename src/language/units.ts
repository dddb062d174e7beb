import { findMatches, splitCamelCase } from '../core/text.ts';
import { SCALES_BY_NAME, toAlternation } from './locales.ts';

export interface Unit {
  /** What it measures. */
  family: string;
  /** For money: the currencies that it can stand for. */
  currencies?: string[];
  /** Its size in the family's base unit. The base of `percent` is a whole. */
  factor: number;
}

const DOLLARS = ['USD', 'CAD', 'AUD', 'NZD', 'SGD', 'HKD', 'MXN'];
const CODES = [...DOLLARS, ...'EUR GBP JPY CNY INR CHF SEK NOK DKK PLN BRL ZAR KRW'.split(' ')];

const createMoney = (currencies: string[], factor = 1): Unit => ({ family: 'money', currencies, factor });
const listMeasures = (family: string, factors: Record<string, number>): [string, Unit][] =>
  Object.entries(factors).map(([names, factor]) => [names, { family, factor }]);

export const PERCENT: Unit = { family: 'percent', factor: 0.01 };
/** A time of day, in minutes since midnight. */
export const CLOCK: Unit = { family: 'clock', factor: 1 };
export const SECOND: Unit = { family: 'time', factor: 1 };

/** These can also stand before a number. */
const CURRENCY_SIGNS: [string, Unit][] = [
  ['$', createMoney(DOLLARS)],
  ['us$', createMoney(['USD'])],
  ['c$|ca$', createMoney(['CAD'])],
  ['a$|au$', createMoney(['AUD'])],
  ['hk$', createMoney(['HKD'])],
  ['s$', createMoney(['SGD'])],
  ['nz$', createMoney(['NZD'])],
  ['r$', createMoney(['BRL'])],
  ['€', createMoney(['EUR'])],
  ['£', createMoney(['GBP'])],
  ['¥|￥', createMoney(['JPY', 'CNY'])],
  ['rmb', createMoney(['CNY'])],
  ['₹|rs', createMoney(['INR'])],
  ...CODES.map((code): [string, Unit] => [code.toLowerCase(), createMoney([code])]),
];

const UNITS: [string, Unit][] = [
  ...CURRENCY_SIGNS,
  ['dollar|us dollar|us-dollar|buck|dólar|dólare|ドル', createMoney(DOLLARS)],
  ['euro|ユーロ', createMoney(['EUR'])],
  ['pound|quid', createMoney(['GBP'])],
  ['yen|円', createMoney(['JPY'])],
  ['yuan|元', createMoney(['CNY'])],
  ['rupee', createMoney(['INR'])],
  ['franc', createMoney(['CHF'])],
  ['¢|cent|centime', createMoney(CODES, 0.01)],
  ['pence|penny', createMoney(['GBP'], 0.01)],
  ['%|percent|per cent|pct|percentage point|pp|ppt|prozent|pour cent|por ciento|パーセント', PERCENT],
  ...listMeasures('percent', { 'basis point|bp': 1e-4 }),
  ...listMeasures('time', {
    'ms|millisecond': 0.001,
    's|sec|second': 1,
    'm|min|minute': 60,
    'h|hr|hour': 3600,
    day: 86_400,
    'wk|week': 604_800,
    fortnight: 1_209_600,
  }),
  ...listMeasures('months', { month: 1, 'yr|year': 12, decade: 120 }),
  ...listMeasures('length', {
    'mm|millimetre|millimeter': 0.001,
    'cm|centimetre|centimeter': 0.01,
    'm|metre|meter': 1,
    'km|kilometre|kilometer': 1000,
    'inch|inche': 0.0254,
    'ft|foot|feet': 0.3048,
    'mi|mile': 1609.344,
  }),
  ...listMeasures('mass', {
    'mcg|µg|μg|microgram': 1e-6,
    'mg|milligram': 0.001,
    'g|gram': 1,
    'oz|ounce': 28.3495,
    'lb|pound': 453.592,
    'kg|kilo|kilogram': 1000,
    'ton|tonne': 1e6,
  }),
  ...listMeasures('data', { byte: 1, 'kb|kilobyte': 1e3, 'mb|megabyte': 1e6, 'gb|gigabyte': 1e9, 'tb|terabyte': 1e12 }),
  ...listMeasures('data', { 'kib|kb': 2 ** 10, 'mib|mb': 2 ** 20, 'gib|gb': 2 ** 30, 'tib|tb': 2 ** 40 }),
  ...listMeasures('volume', { 'ml|millilitre|milliliter': 0.001, 'litre|liter': 1, gallon: 3.78541 }),
  ...listMeasures('bandwidth', { kbps: 1e3, mbps: 1e6, gbps: 1e9 }),
  ...listMeasures('frequency', { hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9 }),
  ...listMeasures('power', { 'kw|kilowatt': 1e3, 'mw|megawatt': 1e6, 'gw|gigawatt': 1e9 }),
  ...listMeasures('energy', { wh: 1, kwh: 1e3, mwh: 1e6, gwh: 1e9, twh: 1e12 }),
  ...listMeasures('celsius', { '°c|° c|degrees celsius': 1 }),
  ...listMeasures('fahrenheit', { '°f|° f|degrees fahrenheit': 1 }),
];

const UNITS_BY_NAME = new Map<string, Unit[]>();
for (const [names, unit] of UNITS) for (const name of names.split('|')) UNITS_BY_NAME.getOrInsert(name, []).push(unit);

export const UNIT_PATTERN = `(?:${toAlternation(UNITS_BY_NAME.keys())})s?`;
export const CURRENCY_PATTERN = toAlternation(CURRENCY_SIGNS.flatMap(([names]) => names.split('|')));

/** More than one for a name such as `pounds` or `MB`. */
export function findUnits(name: string): Unit[] {
  const key = name.toLowerCase().replace(/\s/g, ' ');
  return UNITS_BY_NAME.get(key) ?? UNITS_BY_NAME.get(key.replace(/s$/, '')) ?? [];
}

export function areComparable(a: Unit, b: Unit): boolean {
  return a.family === b.family && (a.currencies?.some((currency) => b.currencies?.includes(currency)) ?? true);
}

/** The unit that a header, a key or a row label gives its values, as in `load_ms`, `Weight (kg)` or `% change`. */
export function findLabelUnit(label: string): Unit | undefined {
  const words = splitCamelCase(label).replaceAll('_', ' ');
  if (/%|\b(?:percent|per cent|pct)/i.test(words) && !/\bexcept\b|\d ?%/i.test(words)) return PERCENT;
  const [, name = ''] = /(?:\(|\bin |\S )([a-z]{2,})\)?\s*$/i.exec(words) ?? [];
  // `per day` is a rate, `min` a minimum, and a singular `year` a date.
  const isOtherSense = /\bper \w+\)?\s*$/i.test(words) || /^(?:min|second|hour|day|week|month|year)$/i.test(name);
  return isOtherSense ? undefined : findUnits(name)[0];
}

const SCALE_WORD = toAlternation([...SCALES_BY_NAME.keys()].filter((name) => /^[a-zé ]{7,}$|^m(?:io|rd)$/.test(name)));
/** After any other word, a singular scale word belongs to a number in prose, as in `one million`. */
const PROSE_SCALE = String.raw`\b(?!in |usd |eur |gbp |rmb |chf |dollars? )[a-z]+ (?:thousand|[mb]illion)`;
/**
 * A note that sets the scale of the figures under it: `in thousands`, `($m)`, `£'000`, `revenue_musd`. A letter with no
 * currency counts only at the end of a label, since in prose `(k)` numbers a clause.
 */
const SCALE_NOTE = new RegExp(
  [
    String.raw`\b(?<![\d)][\s-]{0,4})(${SCALE_WORD})(?![a-z])(?<!${PROSE_SCALE})(?! of (?!(?:\S+ )?(?:dollars|euros|pounds|yen|shares|units|usd|eur|gbp|rmb)))`,
    String.raw`(?:[$€£¥]|usd|eur|gbp|rmb|chf)[ _'’]{0,2}(000|k|m|mm|mn|b|bn)s?(?![a-z\d])`,
    String.raw`(?<!\d)[(_'’]['’]?(000|(?:k|m|mm|mn|bn)(?=.{0,20}$)(?<![a-z]['’]m))s?(?:[ _]?(?:usd|eur|gbp|[$€£]))?(?![a-z\d])`,
    '(?:単位|单位)[：: ]*(千|万|百万|億|亿)',
  ].join('|'),
  'gi',
);
const NOTE_ONLY_SCALES: Record<string, number> = { '000': 1e3, 千: 1e3, 百万: 1e6 };

export function listNotedScales(text: string): number[] {
  const notes = findMatches(splitCamelCase(text).replace(/_(?=[a-z]{7})/gi, ' ('), SCALE_NOTE);
  const names = notes.map((note) => note.slice(1).find(Boolean)?.toLowerCase() ?? '');
  return [...new Set(names.flatMap((name) => SCALES_BY_NAME.get(name) ?? [NOTE_ONLY_SCALES[name] ?? 1]))];
}

/** A currency that belongs to no number and no sentence: `(€ million)`, `in thousands of euros`, `$m`, `£'000`, `(USD)`. */
const CURRENCY_NOTE = new RegExp(
  String.raw`(?:^|[(,|]\s?|\b(?:in|(?:thousand|[mb]illion)s?(?: of)?) )(?<!\d[\s-]?\w+(?: of)? )((?:u\.?s\.? )?dollar|euro|yen|yuan|rupee|${CURRENCY_PATTERN})s?(?=\s?(?:$|[),|:]|(?:['’]?000|k|m|mn|bn)s?(?![a-z\d])|(?:in )?(?:thousand|[mb]illion)))`,
  'gi',
);

/** The one currency that a header, a caption or a scale note gives the amounts under it. */
export function findNotedCurrency(text: string): Unit | undefined {
  const notes = findMatches(text, CURRENCY_NOTE).filter(
    ({ 0: note, index }) =>
      (note.startsWith('(') && text[index + note.length] === ')') || listNotedScales(text).length > 0,
  );
  const currencies = new Set(notes.map(([, name = '']) => findUnits(name.replaceAll('.', ''))[0]));
  return currencies.size === 1 ? [...currencies][0] : undefined;
}
