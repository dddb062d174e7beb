import { type Span, sliceSpan, trimSpan } from './span.ts';

/** `Intl.Segmenter` takes quadratic time, so text is given to it in chunks of about this length. */
const CHUNK_LENGTH = 2000;
const CHUNK = new RegExp(`[^]{1,${CHUNK_LENGTH}}(?:$|[.!?]\\s|\\n)|[^]{1,${CHUNK_LENGTH}}\\S{0,200}`, 'g');
/** The segmenter ends a sentence at an abbreviation, an initial or a German ordinal. */
const ABBREVIATION =
  /(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|No|vs|approx|est|Inc|Ltd|Co|Corp|Fig|pp?|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Mio|Mrd|ca|[A-Z])\.|(?:^|\b(?:[aAvV]m|[vV]om|[zZ]um|de[nmr]) )\d\d?\.)\s*$/;

const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });

function isUnfinished(sentence: string): boolean {
  const hasOpenQuote = sentence.split(/["“”]/).length % 2 === 0 || sentence.split('`').length % 2 === 0;
  // With no space after it, a question mark is part of a URL or of code.
  return (
    sentence.length < CHUNK_LENGTH / 2 &&
    (hasOpenQuote || ABBREVIATION.test(sentence.slice(-12)) || /[!-~]$/.test(sentence))
  );
}

/** The offsets at which the sentences of `text` start. */
function findSentenceStarts(text: string): number[] {
  if (!/[.!?]["”')*]*\s|[。！？]/.test(text) && text.length < CHUNK_LENGTH) return [0];
  const starts: number[] = [];
  for (const { 0: chunk, index: chunkStart } of text.matchAll(CHUNK))
    for (const { index } of segmenter.segment(chunk.replaceAll('\n', ' '))) {
      const lastStart = starts.at(-1);
      if (lastStart === undefined || !isUnfinished(text.slice(lastStart, chunkStart + index)))
        starts.push(chunkStart + index);
    }
  return starts;
}

export function splitSentences(span: Span): Span[] {
  return findSentenceStarts(span.text)
    .map((start, index, starts) => trimSpan(sliceSpan(span, start, starts[index + 1])))
    .filter(({ text }) => text);
}
