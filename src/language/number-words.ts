const ONES =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
export const ORDINALS =
  'first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth'.split(
    ' ',
  );
const MULTIPLIERS: Record<string, number> = { dozen: 12, hundred: 100, thousand: 1e3 };

const VALUES = new Map([
  ...ONES.map((word, index): [string, number] => [word, index]),
  ...TENS.map((word, index): [string, number] => [word, (index + 2) * 10]),
]);

const GAP = String.raw`(?:\s?-\s?|\s)`;
const BELOW_100 = `(?:(?:${TENS.join('|')})(?:${GAP}(?:${ONES.slice(1, 10).join('|')}))?|${ONES.toReversed().join('|')})(?![a-z])`;
const BELOW_1000 = `(?:(?:${BELOW_100}|a)${GAP}(?:hundred(?:${GAP}(?:and\\s)?${BELOW_100})?|dozen)|${BELOW_100})`;
/** An English cardinal number. A scale word that ends one is left to the caller. */
export const CARDINAL_PATTERN = `(?:${BELOW_1000}${GAP}thousand,?${GAP}(?:and\\s)?${BELOW_1000}|${BELOW_1000})`;

export function parseCardinal(text: string): number {
  let [total, current] = [0, 0];
  for (const word of text.toLowerCase().match(/[a-z]+/g) ?? []) {
    const multiplier = MULTIPLIERS[word];
    current = multiplier ? (current || 1) * multiplier : current + (VALUES.get(word) ?? 0);
    if (word === 'thousand') [total, current] = [current, 0];
  }
  return total + current;
}

/** The words in which an integer below 1,000 is spelled, for a search. */
export function listNumberWords(value: number): string[] {
  if (!Number.isInteger(value) || value >= 1000) return [];
  if (value >= 100) return ['hundred', ...(value % 100 ? listNumberWords(value % 100) : [])];
  if (value < 20) return [ONES[value] as string];
  return [TENS[Math.floor(value / 10) - 2] as string, ...(value % 10 ? [ONES[value % 10] as string] : [])];
}

export const NUMBER_WORDS = [...VALUES.keys(), ...Object.keys(MULTIPLIERS)];
