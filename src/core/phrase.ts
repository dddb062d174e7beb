import type { TextRange } from './text-range.ts';

/** An ellipsis, a link's web address, or the placeholder for inline code in older stored claims. */
const GAP = /‹code›|…|\(https?:(?:[^\s()]|\([^\s()]*\))*\)/;
/** A link's target can be any text, so only its parentheses identify it. */
const GAP_OR_PARENTHESES = /‹code›|…|\((?:[^()]|\([^()]*\))*\)/;
const MAX_GAP_LENGTH = 1000;

const WORD = /[\p{L}\p{N}]+/gu;
const SEPARATOR = String.raw`[^\p{L}\p{N}]`;
/** A letter or digit, except in scripts that put no space between words. */
const SPACED_CHARACTER = String.raw`[[\p{L}\p{N}]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}]]`;
const IS_SPACED = new RegExp(SPACED_CHARACTER, 'v');

interface Match {
  range: TextRange | undefined;
  /** Every part of the phrase was found. Otherwise `range` covers its leading parts. */
  isComplete: boolean;
}

/**
 * Finds `phrase` in `text` at or after `fromOffset` by its whole words and numbers, however they are spaced or
 * punctuated. The range includes adjacent signs and closing punctuation.
 */
export function locatePhrase(text: string, phrase: string, fromOffset = 0): TextRange | undefined {
  return matchParts(text, phrase.split(GAP), fromOffset).range;
}

/** Like `locatePhrase`, for a statement in which a link is written `text (target)` while `text` may omit the target. */
export function locateStatement(text: string, statement: string, fromOffset = 0): TextRange | undefined {
  const withTargets = matchParts(text, statement.split(GAP), fromOffset);
  if (withTargets.isComplete) return withTargets.range;
  const withoutTargets = matchParts(text, statement.split(GAP_OR_PARENTHESES), fromOffset);
  return withoutTargets.isComplete ? withoutTargets.range : withTargets.range;
}

function matchParts(text: string, parts: string[], fromOffset: number): Match {
  let range: TextRange | undefined;
  let isComplete = true;
  for (const [index, part] of parts.entries()) {
    const pattern = buildPattern(part, index > 0, index < parts.length - 1);
    if (!pattern) continue;
    pattern.lastIndex = range?.end ?? fromOffset;
    const match = pattern.exec(text);
    if (!match || (range && match.index - range.end > MAX_GAP_LENGTH)) {
      isComplete = false;
      break;
    }
    range = { start: range?.start ?? match.index, end: pattern.lastIndex };
  }
  return { range: range && includePunctuation(text, range, parts.join(''), fromOffset), isComplete };
}

/** Returns `undefined` if `part` has no word. A word that touches a gap may be truncated, so it needs no boundary there. */
function buildPattern(part: string, followsGap: boolean, precedesGap: boolean): RegExp | undefined {
  const words = part.match(WORD);
  if (!words) return undefined;
  const { prefix, suffix } = getOuterPunctuation(part);
  const body = words.map((word, index) => {
    if (index === 0) return word;
    const isBetweenDigits = /\d$/.test(words[index - 1] ?? '') && /^\d/.test(word);
    return `${SEPARATOR}{${isBetweenDigits ? 1 : 0},200}${word}`;
  });
  const start = followsGap && !prefix ? '' : buildStartBoundary(words[0], prefix);
  const end = precedesGap && !suffix ? '' : buildEndBoundary(words.at(-1) ?? '', suffix);
  return new RegExp(start + body.join('') + end, 'gv');
}

function buildStartBoundary(word: string, prefix: string): string {
  const wordBoundary = IS_SPACED.test([...word][0] ?? '') ? `(?<!${SPACED_CHARACTER})` : '';
  if (!/^\d/.test(word)) return wordBoundary;
  const currency = /\p{Sc}/u.exec(prefix)?.[0];
  return String.raw`${wordBoundary}(?<!\d[.,])${currency ? `(?<=${RegExp.escape(currency)}${SEPARATOR}{0,3})` : ''}`;
}

function buildEndBoundary(word: string, suffix: string): string {
  const wordBoundary = IS_SPACED.test([...word].at(-1) ?? '') ? `(?!${SPACED_CHARACTER})` : '';
  if (!/\d$/.test(word)) return wordBoundary;
  return String.raw`${wordBoundary}(?![.,]\d)${/^\s?%/.test(suffix) ? `(?=${SEPARATOR}{0,3}%)` : ''}`;
}

/** Returns the text before the first word of `phrase` and after its last. */
function getOuterPunctuation(phrase: string): { prefix: string; suffix: string } {
  const separators = phrase.split(WORD);
  return { prefix: separators[0] ?? '', suffix: separators.at(-1) ?? '' };
}

/** Extends `range` over the outer punctuation of `phrase` where `text` has it too, and otherwise over common signs. */
function includePunctuation(text: string, { start, end }: TextRange, phrase: string, minOffset: number): TextRange {
  const { prefix, suffix } = getOuterPunctuation(phrase.replaceAll('`', '').trim());
  const before = text.slice(Math.max(minOffset, start - Math.max(prefix.length, 3)), start);
  const after = text.slice(end, end + Math.max(suffix.length, 4));
  const leadingSigns = /[$€£¥"“'‘(+−-]*$/.exec(before)?.[0] ?? '';
  const trailingSigns = /^(?:\s%)?[%.!?"”'’)]*/.exec(after)?.[0] ?? '';
  return {
    start: start - Math.max(leadingSigns.length, before.endsWith(prefix) ? prefix.length : 0),
    end: end + Math.max(trailingSigns.length, after.startsWith(suffix) ? suffix.length : 0),
  };
}
