/** `1,234.5`, `1,23,456` and `1 234,5`: the first group, the mark between groups, the rest, and the decimals. */
const GROUPED = /^([1-9]\d{0,2})([,.' ])((?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;

/**
 * A number as a spreadsheet shows it, rewritten plainly. Text that is no such number comes back as it is.
 * `mayBeEuropean` is for a file whose semicolons suggest that its points group thousands.
 */
export function readCellNumber(cell: string, mayBeEuropean: boolean): { plain: string } | { either: [string, string] } {
  const text = cell
    .replace(/\s/g, ' ')
    .replace('\u2019', "'")
    .replace('\u2212', '-')
    .replace(/^\((.*)\)$/, '-$1');
  const [, before = '', after = '', digits = '', percent] =
    /^([-+]?)(?:\p{Sc} ?([-+]?))?([\d.,' ]*\d) ?(?:\p{Sc}|(%))?$/u.exec(text) ?? [];
  const sign = before + after;
  const [, head, mark, rest = '', decimals] = GROUPED.exec(digits) ?? [];
  const isOneGroup = head !== undefined && rest.length === 3 && decimals === undefined;
  if (isOneGroup && (mark === ',' || (mark === '.' && mayBeEuropean)))
    return { either: [`${sign}${head}${rest}`, `${sign}${Number(`${head}.${rest}`)}${rest.endsWith('0') ? '' : '0'}`] };
  const plain =
    head === undefined || (isOneGroup && mark === '.')
      ? digits.replace(/^(\d+),(\d+)$/, '$1.$2')
      : `${head}${rest.replace(/\D/g, '')}${decimals ? `.${decimals}` : ''}`;
  if (!/^\d*\.?\d+$/.test(plain) || sign.length > 1) return { plain: cell };
  return percent ? { either: [sign + plain, String(Number(`${sign}${plain}e-2`))] } : { plain: sign + plain };
}
