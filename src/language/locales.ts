/** Languages whose scale words and month names are read, beside English. */
const LOCALES = ['de', 'fr', 'es', 'it', 'pt', 'nl', 'ja', 'zh', 'ko'];

/** `undefined` where a text does not show which character marks its decimals. */
export type DecimalMark = '.' | ',' | undefined;

/** Forms that `Intl` lacks, since it gives English only its full words and single letters. */
const ENGLISH_SCALE_NAMES: [string, number][] = [
  ['hundred', 100],
  ['k thousand thousands grand', 1e3],
  ['lakh', 1e5],
  ['m mm mn mln mil million millions', 1e6],
  ['crore', 1e7],
  ['b bn bln billion billions', 1e9],
  ['t tn trn trillion trillions', 1e12],
];

function listScaleWords(): Map<string, number[]> {
  const scales = new Map(
    ENGLISH_SCALE_NAMES.flatMap(([names, scale]) => names.split(' ').map((name) => [name, [scale]])),
  );
  for (const locale of LOCALES)
    for (const compactDisplay of ['long', 'short'] as const) {
      const format = new Intl.NumberFormat(locale, { notation: 'compact', compactDisplay });
      for (const amount of [1e3, 1e4, 1e6, 1e8, 1e9, 1e12].flatMap((power) => [power, 2 * power])) {
        const parts = format.formatToParts(amount);
        const name = parts.flatMap(({ type, value }) => (type === 'compact' ? value : [])).join(' ');
        const key = name.toLowerCase().replace(/\.$/, '').replace(/\s+/g, ' ');
        const scale = amount / Number(parts.flatMap(({ type, value }) => (type === 'integer' ? value : [])).join(''));
        const known = scales.get(key) ?? [];
        // English wins where the same spelling means another scale, as `billion` does in French. `mil` is common in both.
        if (key && (known.length === 0 || (key === 'mil' && !known.includes(scale))))
          scales.set(key, [...known, scale]);
      }
    }
  return scales;
}

function listMonthNames(): Map<string, number> {
  const months = new Map([['sept', 9]]);
  const styles = [['en', 'short'], ['en', 'long'], ...LOCALES.slice(0, 6).map((locale) => [locale, 'long'])] as const;
  for (const [locale, style] of styles) {
    const format = new Intl.DateTimeFormat(locale, { month: style as 'long' | 'short', timeZone: 'UTC' });
    for (let month = 1; month <= 12; month++) months.set(format.format(Date.UTC(2000, month - 1)).toLowerCase(), month);
  }
  return months;
}

/** By lower-case name. */
export const SCALES_BY_NAME = listScaleWords();
export const MONTHS_BY_NAME = listMonthNames();

/** A pattern that matches any of `names`, and prefers the longest. */
export function toAlternation(names: Iterable<string>): string {
  const sorted = [...names].sort((a, b) => b.length - a.length);
  return sorted.map((name) => name.replace(/[$.*+?()[\]{}|\\^/]/g, '\\$&').replaceAll(' ', '\\s')).join('|');
}

const SAMPLE_LENGTH = 20_000;
const POINT_SIGNS =
  /\d,\d{3}\.\d|(?<![\d.,])\d+\.(?:\d\d?|\d{4,})(?![.,]?\d)|(?<![\d.,])0\.\d{3}|\d,\d{3},\d{3}|\$\d|\b(?:[Tt]he|and|of|has|had|with|were)\b|[\u3040-\u9fff]/g;
const COMMA_SIGNS =
  /\d\.\d{3},\d|(?<![\d.,])\d+,\d\d?(?![.,]?\d)|(?<![\d.,])0,\d{3}(?![.,]?\d)|\d\.\d{3}\.\d{3}(?![.\d])|\b(?:der|die|das|und|le|les|des|et|el|los|del|il|het|een)\b/gi;

/** Decides `1.234` and `1,234` by the unambiguous numbers and the commonest words at the start of `text`. */
export function detectDecimalMark(text: string): DecimalMark {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const balance = (sample.match(POINT_SIGNS)?.length ?? 0) - (sample.match(COMMA_SIGNS)?.length ?? 0);
  if (balance === 0) return undefined;
  return balance > 0 ? '.' : ',';
}
