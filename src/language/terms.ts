import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';
import { findMatches, splitCamelCase } from '../core/text.ts';
import { SCALES_BY_NAME } from './locales.ts';
import { NUMBER_WORDS } from './number-words.ts';

/** Chinese and Japanese put no spaces between words, so each ideograph is taken as one. */
const WORD = /[\u3400-\u9fff]|[\u30a0-\u30ff]+|(?:(?![\u3040-\u9fff])[\p{L}\p{M}])+/gu;

const INCREASE =
  /\b(?:up|r[io]sen?|rises|rising|gr[eo]wn?|grows|growing|growth|increas(?:e[sd]?|ing)|gain(?:ed)?|higher|jump(?:ed)?|climb(?:ed)?|surged?|improv(?:ed|ement))\b(?! to\b)/gi;
const DECREASE =
  /\b(?:down|f[ae]ll(?:s|en|ing)?|decreas(?:e[sd]?|ing)|declin(?:e[sd]?|ing)|drop(?:ped)?|lower|shr[aiu]nk|slipped|reduc(?:ed|tion))\b(?! to\b)/gi;

/** Words that say nothing of what a figure measures. They only ever lower a match to `unconfirmed` or raise it to `verified`. */
const STOP_WORDS = new Set([
  ...`a an the this that these those it its they them their there he she his her we our us you your i my me s t re ve ll d
  is are was were be been being am has have had having do does did will would shall can could may might must not no
  of in on at to for from by with as into over under about above below around per than out off between during through
  and or but so if then also only just while which who whom what when where how all any each some more most less
  such very now nearly almost roughly approximately least respectively compared versus vs against
  up down rose rise risen rising grew grow grows grown growing growth increase increased increases increasing higher lower
  fell fall fallen falling decrease decreased decreases decreasing decline declined drop dropped
  changed reached totaled totalled stood came amounted reported recorded posted generated said says made went got
  company firm amount figure fiscal fy year years ended percent percentage dollar dollars euro euros usd eur gbp
  der die das und den dem des von mit im am um betrug betragen lag bei le la les de du et en un une est el los las del y fue`.split(
    /\s+/,
  ),
  ...NUMBER_WORDS,
  ...SCALES_BY_NAME.keys(),
]);

const stems = new LRUCache<string, string>({ max: 200_000 });

export function getStem(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    stem = stemmer(word.normalize('NFD').replace(/\p{M}/gu, ''));
    stems.set(word, stem);
  }
  return stem;
}

/** Terms that a label or a statement can leave out and mean the same. */
const WEAK_TERMS = new Set(
  ['total', 'net', 'value', 'number', 'end', 'overall', 'consolidated', 'note', 'less', 'full'].map(getStem),
);

export const isWeakTerm = (term: string): boolean => WEAK_TERMS.has(term);

/** The lower-case words of `text` that carry meaning. Keys in camel case are split. */
export function listWords(text: string): string[] {
  const words = splitCamelCase(text).toLowerCase().match(WORD) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word) && !/^[a-z]$/.test(word));
}

/** The distinct stems of `listWords`, in order. */
export function listTerms(text: string): string[] {
  return [...new Set(listWords(text).map(getStem))];
}

/** The direction of the last word of change in `text`, or 0 if it has none. */
export function findDirection(text: string): -1 | 0 | 1 {
  const findLastIndex = (pattern: RegExp): number => findMatches(text, pattern).at(-1)?.index ?? -1;
  return Math.sign(findLastIndex(INCREASE) - findLastIndex(DECREASE)) as -1 | 0 | 1;
}

export interface Token {
  text: string;
  start: number;
  end: number;
}

/** Every word and number, without case, accents or apostrophes, so that a quotation is found however it is typed. */
export function listTokens(text: string): Token[] {
  return Array.from(
    text.matchAll(/[\u3040-\u9fff]|\d+(?:[.,]\d+)*|(?:(?![\u3040-\u9fff])[\p{L}\p{M}]|['’ʼ](?=\p{L})(?<=\p{L}.))+/gu),
    ({ 0: word, index: start }) => ({
      text: word
        .normalize('NFKD')
        .toLowerCase()
        .replace(/[\p{M}'’ʼ]/gu, ''),
      start,
      end: start + word.length,
    }),
  );
}
