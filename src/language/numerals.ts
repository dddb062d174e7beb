import type { DecimalMark } from './locales.ts';

/** A number, and the size of its last digit. */
export interface Numeral {
  value: number;
  step: number;
}

const GROUPED = /^[1-9]\d{0,2}(?:(?:_\d{2,3})*_\d{3})$/;

function toNumeral(integer: string, fraction = ''): Numeral {
  return { value: Number(`${integer.replace(/\D/g, '') || 0}.${fraction || 0}`), step: 10 ** -fraction.length };
}

/** Every valid reading of digits with separators, the likeliest first. A version number or a list has none. */
export function parseNumeral(digits: string, decimalMark: DecimalMark): Numeral[] {
  if (/^\d+$/.test(digits)) return [{ value: Number(digits), step: 1 }];
  const [, mantissa, exponent] = /^(.*)e([-+]?\d+)$/i.exec(digits) ?? [];
  if (mantissa) {
    const power = 10 ** Number(exponent);
    return parseNumeral(mantissa, '.').map(({ value, step }) => ({ value: value * power, step: step * power }));
  }
  const isGrouped = (text: string): boolean =>
    GROUPED.test(text.replace(/\D/g, '_')) && new Set(text.match(/\D/g)).size === 1;
  const [, integer, mark, fraction] = /^(.*)([.,])(\d+)$/s.exec(digits) ?? [];
  const asInteger = isGrouped(digits) ? [toNumeral(digits)] : [];
  const isDecimal =
    integer !== undefined && !integer.includes(mark as string) && (/^\d*$/.test(integer) || isGrouped(integer));
  if (!isDecimal) return asInteger;
  const asDecimal = [toNumeral(integer, fraction)];
  if (asInteger.length === 0 || mark === decimalMark) return asDecimal;
  if (decimalMark) return asInteger;
  return mark === '.' ? [...asDecimal, ...asInteger] : asInteger;
}
