/** A number is indexed by its first nine significant digits, so that neither its scale nor its separators matter. */
const KEY_MIN = 1e8;
const BUCKET_WIDTH = 1e5;
const BUCKET_COUNT = 1e4;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function toKey(digits: number): number {
  let key = digits;
  while (key > 0 && key < KEY_MIN) key *= 10;
  return key;
}

/**
 * Writes the key of each number in `text` to `keys` from `offset` on, and returns the new offset. Digits that separators
 * join are indexed in parts, as a date, and whole.
 */
function scanNumberKeys(text: string, keys: Uint32Array, offset: number): number {
  let count = offset;
  const { length } = text;
  for (let index = 0; index < length; index++) {
    if (!isDigit(text.charCodeAt(index))) continue;
    let whole = 0;
    let part = 0;
    let date = 0;
    let isDate = false;
    const firstCount = count;
    for (; index < length; index++) {
      const code = text.charCodeAt(index);
      if (isDigit(code)) {
        if (whole < KEY_MIN) whole = whole * 10 + code - 48;
        if (part < KEY_MIN) part = part * 10 + code - 48;
        if (date < KEY_MIN) date = date * 10 + code - 48;
        continue;
      }
      if (index + 1 === length || !isDigit(text.charCodeAt(index + 1))) break;
      if (code === 46) continue;
      const isDateSeparator = code === 45 || code === 47;
      // A comma, a space, an apostrophe or a CJK character.
      if (!isDateSeparator && code !== 44 && code !== 32 && code !== 39 && code < 128) break;
      keys[count++] = toKey(part);
      part = 0;
      if (isDate && !isDateSeparator) keys[count++] = toKey(date);
      if (!isDateSeparator) date = 0;
      isDate = isDateSeparator;
    }
    if (count > firstCount) keys[count++] = toKey(whole);
    if (isDate) keys[count++] = toKey(date);
    keys[count++] = toKey(part);
  }
  return count;
}

let scratchKeys = new Uint32Array(4096);

/** Whether `text` has a number with a key in one of `keyRanges`. */
export function hasKeyIn(text: string, keyRanges: [number, number][]): boolean {
  if (scratchKeys.length < 2 * text.length + 2) scratchKeys = new Uint32Array(2 * text.length + 2);
  for (let index = scanNumberKeys(text, scratchKeys, 0) - 1; index >= 0; index--) {
    const key = scratchKeys[index] as number;
    if (keyRanges.some((range) => key >= range[0] && key <= range[1])) return true;
  }
  return false;
}

/** The key ranges of the numbers from `low` to `high`. A range that crosses a power of ten has two. */
export function toKeyRanges(low: number, high: number): [number, number][] {
  if (!(high > 0 && high < Number.POSITIVE_INFINITY)) return [[0, 0]];
  if (low <= high / 10) return [[0, KEY_MIN * 10]];
  const factor = KEY_MIN / 10 ** Math.floor(Math.log10(low));
  const [from, to] = [Math.floor(low * factor) - 1, Math.ceil(high * factor)];
  return to < KEY_MIN * 10
    ? [[from, to]]
    : [
        [from, KEY_MIN * 10],
        [KEY_MIN, Math.ceil(to / 10)],
      ];
}

/** Which passages of a source have a number with given leading digits. Passages are added in order, and then it is sealed. */
export class NumberIndex {
  size = 0;
  #keys = new Uint32Array(256);
  #passageIndexes = new Uint32Array(0);
  readonly #passageEnds: number[] = [];
  readonly #bucketStarts = new Uint32Array(BUCKET_COUNT + 2);

  addPassage(text: string): void {
    // No number is shorter than a digit and a separator, and none has more than three keys.
    const capacity = this.size + 2 * text.length + 2;
    if (capacity > this.#keys.length) this.#keys = new Uint32Array(this.#keys.buffer.transfer(capacity * 8));
    this.size = scanNumberKeys(text, this.#keys, this.size);
    this.#passageEnds.push(this.size);
  }

  /** Sorts the keys by bucket, with a counting sort. */
  seal(): void {
    const [unsorted, starts, size] = [this.#keys, this.#bucketStarts, this.size];
    for (let index = 0; index < size; index++)
      (starts[(((unsorted[index] as number) / BUCKET_WIDTH) | 0) + 2] as number)++;
    for (let bucket = 1; bucket < starts.length; bucket++) (starts[bucket] as number) += starts[bucket - 1] as number;
    const [keys, passageIndexes] = [new Uint32Array(size), new Uint32Array(size)];
    let index = 0;
    for (const [passageIndex, end] of this.#passageEnds.entries())
      for (; index < end; index++) {
        const key = unsorted[index] as number;
        const position = (starts[((key / BUCKET_WIDTH) | 0) + 1] as number)++;
        keys[position] = key;
        passageIndexes[position] = passageIndex;
      }
    this.#keys = keys;
    this.#passageIndexes = passageIndexes;
  }

  /** The passages with a key in `range`, from at most `limit` numbers around its middle. Repeats are possible. */
  findPassages([from, to]: [number, number], limit: number): number[] {
    const getStart = (key: number, shift = 0): number =>
      this.#bucketStarts[Math.min(Math.floor(key / BUCKET_WIDTH) + shift, BUCKET_COUNT)] as number;
    const first = Math.max(getStart(from), getStart((from + to + 2) / 2) - limit / 2);
    const end = getStart(to, 1);
    const passageIndexes: number[] = [];
    for (let position = first; position < end && passageIndexes.length < limit; position++) {
      const key = this.#keys[position] as number;
      if (key >= from && key <= to) passageIndexes.push(this.#passageIndexes[position] as number);
    }
    return passageIndexes;
  }
}
