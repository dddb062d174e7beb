import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 24;

/** The known name of which this one may be a misspelling. */
export function findLikeliest(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.floor(name.length / 3) + 1) + 1;
  for (const candidate of known) {
    const away = distance(plain(name), plain(candidate));
    if (away < bestDistance && away < name.length) [best, bestDistance] = [candidate, away];
  }
  return best;
}

export function listNames(names: readonly string[]): string {
  return `${names.slice(0, MOST_LISTED).join(', ')}${names.length > MOST_LISTED ? ', …' : ''}`;
}

/** A hint for a name that is not among the `known` ones: the likely one, or else the list. */
export function suggest(name: string, known: readonly string[], whenNone: string): string {
  const best = findLikeliest(name, known);
  if (best) return `Did you mean ${best}?`;
  if (known.length === 0) return whenNone;
  return `Choose from: ${listNames(known)}${known.length > MOST_LISTED ? '' : '.'}`;
}
