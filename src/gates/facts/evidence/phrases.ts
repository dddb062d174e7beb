import type { Range } from '../../../documents/span.ts';
import { listTokens, listWords, type Token } from '../../../language/terms.ts';
import { type EvidenceSet, type Line, listLines, type Passage } from './evidence-set.ts';
import { isAddressTainted, isPhraseTainted } from './taint.ts';

/** A range of a line's text. With no range, it is the whole line. */
export interface LineRange extends Line {
  range?: Range | undefined;
}

const MAX_SEARCHED_PASSAGES = 12;
/** How many words of the source one ellipsis can stand for. */
const MAX_ELLIPSIS_WORDS = 100;
const NEGATION = /^(?:not|no|never|cannot|(?:do|does|did|wo|ca|is|are|was|were|has|have|would|should|could)nt)$/;
/** Where a source breaks up words that a quotation rightly gives as one run: a link's target, or `she said`. */
const INTERRUPTION = /(?<=\])\([^)\s]{1,300}\)|(?<=["”]) [^"“”\n]{3,60}[,.] (?=["“])/g;

type LineToken = Token & { line: Line };

function listLineTokens(passages: Passage[], skipsInterruptions: boolean): LineToken[] {
  return passages.flatMap(listLines).flatMap((line) => {
    const { text } = line.segment.span;
    const searched = skipsInterruptions ? text.replace(INTERRUPTION, (skipped) => ' '.repeat(skipped.length)) : text;
    return listTokens(searched).map((token) => ({ ...token, line }));
  });
}

/** The index of the first and last token of `fragments`, if they follow each other with no negation left out between. */
function matchFragments(fragments: string[][], tokens: Token[]): [first: number, last: number] | undefined {
  const findFragment = (words: string[], from: number, to: number): number => {
    for (let index = from; index < to; index++)
      if (words.every((word, offset) => tokens[index + offset]?.text === word)) return index;
    return -1;
  };
  const [first = [], ...rest] = fragments;
  for (
    let start = findFragment(first, 0, tokens.length);
    start >= 0;
    start = findFragment(first, start + 1, tokens.length)
  ) {
    let end = start + first.length;
    const isWhole = rest.every((words) => {
      const index = findFragment(words, end, end + MAX_ELLIPSIS_WORDS);
      const gap = tokens.slice(end, index);
      end = index + words.length;
      return index >= 0 && !(gap.length <= 4 && gap.some(({ text }) => NEGATION.test(text)));
    });
    if (isWhole) return [start, end - 1];
  }
  return undefined;
}

/** Finds a quotation's words in their order, whatever the case and punctuation. `…` and `[…]` can stand for more. */
export function findQuotation(evidence: EvidenceSet, quotation: string): LineRange | undefined {
  // `[t]he` only changes a letter's case, and `[not]` would change the sense.
  const plain = quotation.replace(
    /\[(\p{L})\]|\[([^\]]*)\]/gu,
    (_, letter?: string, words = '') => letter ?? (NEGATION.test(words) ? words : '…'),
  );
  const fragments = plain
    .split(/\.{3}|…/)
    .map((part) => listTokens(part).map(({ text }) => text))
    .filter((words) => words.length > 0);
  if (fragments.length === 0) return undefined;
  const postings = [...new Set(listWords(plain))].map((word) => evidence.findByWord(word));
  const ranked = evidence.rankPassages(postings, MAX_SEARCHED_PASSAGES);
  const candidates = ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) * 0.9).map(({ passage }) => passage);
  let weakMatch: LineRange | undefined;
  for (const passage of postings.length > 0 ? candidates : evidence.listPassages().slice(0, MAX_SEARCHED_PASSAGES)) {
    if (fragments.every((words) => isPhraseTainted(passage.source, words.join(' ')))) continue;
    const { source, id } = passage;
    const neighbours = [id - 1, id, id + 1].filter(
      (other) => other >= source.firstId && other < source.firstId + source.indexed.document.parts.length,
    );
    for (const [ids, skipsInterruptions] of [
      [[id], false],
      [neighbours, false],
      [[id], true],
    ] as const) {
      const tokens = listLineTokens(
        ids.map((other) => evidence.getPassage(other)),
        skipsInterruptions,
      );
      const [first, last] = matchFragments(fragments, tokens)?.map((index) => tokens[index]) ?? [];
      if (!first || !last) continue;
      const end = last.line.segment === first.line.segment ? last.end : first.line.segment.span.text.length;
      const match = { ...first.line, range: { start: first.start, end } };
      if (source.tier !== 'snippet') return match;
      weakMatch ??= match;
    }
  }
  return weakMatch;
}

/** What an address can go on with in running text. */
export const ADDRESS_TAIL = String.raw`[^\s<>"“”|—\x60]{0,2000}`;
const ADDRESS = new RegExp(
  String.raw`(?<![\w.@/+-])(?:https?://|mailto:)?(?:[\w.+-]{1,64}@)?[\w-]+(?:[.:][\w-]+)+${ADDRESS_TAIL}`,
  'gi',
);

/** Removes the punctuation of the sentence around an address. A bracket stays if the address opened it. */
export function trimAddress(address: string): string {
  let unopenedCount = address.split(')').length - address.split('(').length;
  let end = address.length;
  while (/[.,;:!?'’\]*_\\]/.test(address[end - 1] ?? '') || (address[end - 1] === ')' && unopenedCount-- > 0)) end--;
  return address.slice(0, end);
}

function normalizeAddress(address: string): string {
  if (/^[^/]+@/.test(address)) return address.replace(/^mailto:/, '').toLowerCase();
  const url = URL.parse(/^https?:/i.test(address) ? address : `https://${address}`);
  if (!url) return address;
  for (const name of [...url.searchParams.keys()]) if (name.startsWith('utm_')) url.searchParams.delete(name);
  return (
    url.host.replace(/^www\./, '') +
    url.pathname.replace(/\/$/, '').replace(/%2[789c]/gi, decodeURIComponent) +
    url.search
  );
}

/** Finds a URL or an email address. A site's front page counts as seen when any of its pages was. */
export function findAddress(evidence: EvidenceSet, address: string): LineRange | undefined {
  const expected = normalizeAddress(address);
  const host = expected.split(/[/?]/)[0] ?? '';
  const isMatch = (candidate: string): boolean => {
    const actual = normalizeAddress(candidate);
    return (
      actual === expected || actual.startsWith(`${expected}?`) || (expected === host && actual.startsWith(`${host}/`))
    );
  };
  for (const { origin, text, firstId } of evidence.sources.toSorted(
    (a, b) => Number(a.tier === 'snippet') - Number(b.tier === 'snippet'),
  )) {
    // A page links to the rest of its site by path alone.
    const isLinked = (url: string): boolean =>
      normalizeAddress(url).split(/[/?]/)[0] === host && text.includes(`](${expected.slice(host.length)})`);
    if (origin.url && (isMatch(origin.url) || isLinked(origin.url))) return listLines(evidence.getPassage(firstId))[0];
  }
  // The start of the address has only one spelling, which rules out nearly every passage cheaply.
  const stem = /^[\w.@+/-]*(?=$|[/?:])/.exec(expected)?.[0].toLowerCase() ?? '';
  const words = stem.match(/[a-z]+/g);
  for (const passage of words
    ? evidence.findByWords(words).map((id) => evidence.getPassage(id))
    : evidence.listPassages()) {
    if (
      !passage.source.indexed.document
        .getSearchableText(passage.index)
        .replaceAll('\\/', '/')
        .toLowerCase()
        .includes(stem)
    )
      continue;
    if (isAddressTainted(passage.source, expected)) continue;
    for (const line of listLines(passage))
      for (const { 0: candidate, index: start } of line.segment.span.text.matchAll(ADDRESS)) {
        const match = [candidate, ...candidate.split(/\]\(|[,;]/)].map(trimAddress).find(isMatch);
        const offset = start + candidate.indexOf(match ?? '');
        if (match) return { ...line, range: { start: offset, end: offset + match.length } };
      }
  }
  return undefined;
}
