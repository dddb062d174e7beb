import { findMatches } from '../core/text.ts';
import { MONTHS_BY_NAME, toAlternation } from './locales.ts';
import { ORDINALS, parseCardinal } from './number-words.ts';

/** As much of a date as a text states. */
export interface Period {
  decade?: number;
  year?: number;
  half?: number;
  quarter?: number;
  month?: number;
  day?: number;
  /** The length of a period that ends on the date, as in `nine months ended`. */
  monthCount?: number;
}

export interface DateMention {
  text: string;
  start: number;
  end: number;
  /** Two for a date such as `01/02/2024`. */
  readings: Period[];
}

type Groups = Record<string, string | undefined>;

const YEAR = String.raw`(?:1[89]|2[01])\d\d(?![\d%]|[.,]\d)`;
const MONTH = String.raw`(?<monthName>${toAlternation(MONTHS_BY_NAME.keys())})(?!\p{L})`;
const DAY = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?(?![\d%:]|[.,]\d\d?\b)`;
const DAYS = String.raw`(?<day>${DAY}|${ORDINALS.join('|')})(?:\s?[-–]\s?(?<lastDay>${DAY}))?`;
/** Further years that share a day or a quarter, in a sentence or in the cells of a header. */
const YEARS = String.raw`(?<year>${YEAR})(?<moreYears>(?:(?:,?\sand\s|,\s|[\s|]+)${YEAR})*)`;
const MONTH_COUNT = String.raw`(?<monthCount>three|six|nine|twelve|3|6|9|12)[\s-]months?\s(?:periods?\s)?end(?:ed|ing)`;
/** Four digits between a verb and a plural count something, as in `has 2016 employees`. */
const COUNT = String.raw`(?<=\b(?:has|have|had|with|about|over|under|only|sold|[a-z]{3,}(?:ed|ys|es))\s)(?<!(?:ended|reported|sales|revenues)\s)\d{4}\s(?:people|staff|(?!was|has|is|as|its|sales|results|earnings)[a-z]+s)\b`;
const FISCAL = String.raw`(?:of\s)?(?:the\s)?(?:fiscal\s(?:year\s)?|[FC]Y\s?)?`;
const DATE = new RegExp(
  String.raw`(?<![\p{sc=Latn}\d$€£¥]|\d[.,](?!${YEAR}[-/]))(?:${[
    String.raw`(?<year>${YEAR}|\d{4}(?=\.))[-/.](?<month>1[0-2]|0?[1-9])[-/.](?<day>[0-3]?\d)(?!\d)`,
    String.raw`(?<year>20[0-4]\d)(?<month>0[1-9]|1[0-2])(?<day>[0-2]\d|3[01])(?![\d%]|[.,]\d)`,
    String.raw`(?<first>[0-3]?\d)(?<separator>[-/.])(?<second>[0-3]?\d)\k<separator>(?<year>${YEAR}|(?<=/|\d\d\.\d\d\.)\d\d(?![\d]|\.\d))`,
    `(?<month>0[1-9]|1[0-2])/(?<year>${YEAR})`,
    String.raw`${MONTH}-(?<year>\d\d)(?![\d-])`,
    String.raw`(?:(?<year>\d{4})[年년]\s?)?(?<month>\d\d?)[月월](?:\s?(?<day>\d\d?)[日일])?`,
    String.raw`(?:${MONTH_COUNT}\s(?:on\s)?)?${MONTH}\.?\s{1,2}(?:the\s)?${DAYS}(?![a-z])(?:,?[\s|]{0,8}${YEARS})?`,
    String.raw`(?:${MONTH_COUNT}\s(?:on\s)?)?${DAYS}(?:\.?\s(?:of\s|de\s)?|-)${MONTH}(?:(?:\.?,?\s(?:de\s)?|-)${YEARS}|-(?<year>\d\d)(?!\d))?`,
    String.raw`(?<year>${YEAR}),\s${MONTH}(?:\s(?<day>${DAY}))?(?!\.?,?\s\d)`,
    String.raw`${MONTH}\.?,?[\s-](?:of\s|de\s)?(?<year>${YEAR})`,
    String.raw`(?:(?<year>${YEAR}|FY\s?\d\d(?:\d\d)?)[\s-]?)?(?:Q(?<quarter>[1-4])|(?<quarter>[1-4])Q)(?:[\s/'’-]{0,2}${FISCAL}(?<lateYear>${YEAR}|(?<=[Y'’Q])\d\d))?(?![\p{L}\d])`,
    String.raw`(?<quarter>first|second|third|fourth|1st|2nd|3rd|4th)[\s-](?:fiscal\s)?quarter(?:,?\s${FISCAL}${YEARS})?`,
    String.raw`(?:H(?<half>[12])|(?<half>first|second)[\s-]half)\s${FISCAL}(?<year>${YEAR})`,
    MONTH_COUNT,
    String.raw`(?<decade>(?:1[89]|20)\d0)['’]?s\b`,
    String.raw`[FC]Y\s?['’]?(?<year>${YEAR}|\d\d(?!\d))`,
    String.raw`(?!${COUNT})(?<year>${YEAR})(?:[-–/](?<yearEnd>\d\d)(?![\d%]|[.,]\d))?(?!\s?(?:[a-z]{1,3}\b(?<=hz|ms|kg|[kmgt]b|ah|px)|thousand|[mb]illion|percent|dollars|euros|[$€£円万億]))`,
  ].join('|')})`,
  'giu',
);

function parseYear(text: string): number {
  const year = Number(text.replace(/\D/g, ''));
  return year >= 100 ? year : year + (year < 70 ? 2000 : 1900);
}

const parseOrdinal = (text: string): number => ORDINALS.indexOf(text.toLowerCase()) + 1 || Number.parseInt(text, 10);

function toReadings({ first, second, year, lateYear, yearEnd, monthName, ...others }: Groups): Period[] {
  const period: Period = {};
  const yearText = year ?? lateYear;
  if (yearText) period.year = parseYear(yearText);
  if (monthName) period.month = MONTHS_BY_NAME.get(monthName.toLowerCase()) ?? 0;
  for (const key of ['decade', 'half', 'quarter', 'month', 'day'] as const)
    if (others[key]) period[key] = parseOrdinal(others[key]);
  if (others.monthCount) period.monthCount = Number(others.monthCount) || parseCardinal(others.monthCount);
  if (yearEnd) {
    const isNextYear = Number(yearEnd) === ((period.year ?? 0) + 1) % 100;
    return isNextYear || Number(yearEnd) > 12
      ? [period, { year: parseYear(yearEnd) }]
      : [{ ...period, month: Number(yearEnd) }];
  }
  if (!first) return [period];
  const [a, b] = [Number(first), Number(second)];
  return [
    { ...period, month: a, day: b },
    { ...period, month: b, day: a },
  ].filter(({ month, day }) => month >= 1 && month <= 12 && day <= 31);
}

/** The dates, quarters and years of `text`, in order. A range of days or a list of years gives one mention for each. */
export function readDates(text: string): DateMention[] {
  if (!/\d|quarter|month| of /i.test(text)) return [];
  return findMatches(text, DATE).flatMap(({ 0: whole, index: start, groups = {} }) => {
    const { moreYears = '', lastDay, monthName, year } = groups as Groups;
    // `may` and `march` are verbs too.
    if (/^(?:may|march|mar)$/.test(monthName ?? '') && !year) return [];
    const readings = toReadings(groups);
    const end = start + whole.length - moreYears.length;
    const mention = { text: text.slice(start, end), start, end, readings };
    const vary = (change: Period): Period[] => readings.map((reading) => ({ ...reading, ...change }));
    const laterYears = [...moreYears.matchAll(/\d{4}/g)].map(({ 0: digits, index }) => ({
      text: digits,
      start: end + index,
      end: end + index + digits.length,
      readings: vary({ year: Number(digits) }),
    }));
    const lastDays = lastDay ? [{ ...mention, readings: vary({ day: parseOrdinal(lastDay) }) }] : [];
    return readings.length > 0 ? [mention, ...lastDays, ...laterYears] : [];
  });
}

/** Adds the longer periods that a date lies in, by the calendar. */
function expandPeriod(period: Period): Period {
  const {
    year,
    month,
    monthCount = 3,
    quarter = month && monthCount === 3 ? Math.ceil(month / 3) : undefined,
  } = period;
  return {
    ...(year && { decade: year - (year % 10) }),
    ...(quarter && { quarter, half: Math.ceil(quarter / 2) }),
    ...period,
  };
}

/** `within` if `source` states all that `claimed` does, `partial` if it states less and nothing else. */
export function comparePeriods(claimed: Period, source: Period): 'within' | 'partial' | 'different' {
  const known = expandPeriod(source);
  const keys = Object.keys(claimed) as (keyof Period)[];
  if (keys.some((key) => known[key] !== undefined && known[key] !== claimed[key])) return 'different';
  return keys.every((key) => known[key] !== undefined) ? 'within' : 'partial';
}

/** A number that sorts periods by their end. */
export function getPeriodOrder({
  year = 0,
  half = 2,
  quarter = half * 2,
  month = quarter * 3,
  day = 31,
}: Period): number {
  return year * 10_000 + month * 100 + day;
}
