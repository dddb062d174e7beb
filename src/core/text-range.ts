/** Offsets in UTF-16 code units. `end` is exclusive. */
export interface TextRange {
  start: number;
  end: number;
}

export interface TextSegment {
  text: string;
  isHighlighted: boolean;
}

/**
 * Splits `text` into non-empty segments at the edges of `ranges`, which may overlap or be unsorted.
 * `textOffset` is the offset of `text` in the string that `ranges` refer to.
 */
export function splitAtRanges(text: string, ranges: TextRange[], textOffset = 0): TextSegment[] {
  const segments: TextSegment[] = [];
  let consumedLength = 0;
  const appendUntil = (end: number, isHighlighted: boolean): void => {
    const segmentText = text.slice(consumedLength, Math.max(end, 0));
    if (!segmentText) return;
    consumedLength += segmentText.length;
    const previous = segments.at(-1);
    if (previous?.isHighlighted === isHighlighted) previous.text += segmentText;
    else segments.push({ text: segmentText, isHighlighted });
  };
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    appendUntil(start - textOffset, false);
    appendUntil(end - textOffset, true);
  }
  appendUntil(text.length, false);
  return segments;
}
