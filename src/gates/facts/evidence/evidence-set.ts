import { PROMPT_LABEL, type Source } from '../../../core/evidence.ts';
import type { Citation, Location } from '../../../core/run.ts';
import { redact } from '../../../core/secret.ts';
import { type Field, getFieldText, type Segment } from '../../../documents/document.ts';
import { findFormat } from '../../../documents/formats.ts';
import { getSourceRange, type Range } from '../../../documents/span.ts';
import { getIndexedSource, type IndexedSource } from './indexed-source.ts';

const LARGE_EVIDENCE_LENGTH = 3_000_000;
const MAX_QUOTE_LENGTH = 600;
/** How many numbers of one source a search by value looks at. */
const MAX_NUMBER_HITS = 2000;

/** A source as one check uses it. Its passages have the ids from `firstId` on. */
export interface EvidenceSource extends Source {
  indexed: IndexedSource;
  firstId: number;
  /** A prompt or a skill, which tells an agent what to do. */
  isInstruction: boolean;
}

export interface Passage {
  id: number;
  source: EvidenceSource;
  /** Its index within its source. */
  index: number;
}

/** A segment of the evidence, which a judge cites by its id. */
export interface Line {
  passage: Passage;
  segment: Segment;
}

/** All that a text may rest on. */
export class EvidenceSet {
  readonly sources: EvidenceSource[] = [];
  readonly passageCount: number = 0;
  /** In characters. */
  readonly length: number = 0;
  readonly #passages = new Map<number, Passage>();
  readonly #postings = new Map<string, number[]>();
  #scores: Float32Array | undefined;

  constructor(sources: Source[]) {
    for (const source of sources.filter(({ text }) => /\S/.test(text))) {
      const { label, url, tool } = source.origin;
      // Locations refer to the text as it is stored. A fetched page is Markdown, whatever its address ends in.
      const indexed = getIndexedSource(redact(source.text), url ? undefined : findFormat(label));
      const isInstruction = label.startsWith(PROMPT_LABEL) || tool === 'Skill' || label.endsWith('SKILL.md');
      this.sources.push({ ...source, indexed, firstId: this.passageCount + 1, isInstruction });
      this.passageCount += indexed.document.parts.length;
      this.length += source.text.length;
    }
  }

  /** Searches in large evidence read fewer passages, so that time grows with the index and not with the reading. */
  get isLarge(): boolean {
    return this.length > LARGE_EVIDENCE_LENGTH;
  }

  countNumbers(): number {
    return this.sources.reduce((sum, { indexed }) => sum + indexed.numbers.size, 0);
  }

  /** `id` is from 1 to `passageCount`. */
  getPassage(id: number): Passage {
    return this.#passages.getOrInsertComputed(id, () => {
      const source = this.sources.findLast(({ firstId }) => firstId <= id) as EvidenceSource;
      return { id, source, index: id - source.firstId };
    });
  }

  listPassages(): Passage[] {
    return Array.from({ length: this.passageCount }, (_, index) => this.getPassage(index + 1));
  }

  /** The line that an id such as `12.3` names, if there is one. */
  findLine(lineId: string): Line | undefined {
    const [, passageId = 0, lineNumber = 0] = /^(\d+)\.(\d+)$/.exec(lineId.trim())?.map(Number) ?? [];
    if (passageId < 1 || passageId > this.passageCount) return undefined;
    const passage = this.getPassage(passageId);
    const segment = getSegments(passage)[lineNumber - 1];
    return segment && { passage, segment };
  }

  /** The ids of the passages that have a form of `word`. */
  findByWord(word: string): number[] {
    return this.#postings.getOrInsertComputed(word, () => this.#collectIds((indexed) => indexed.findPassages(word)));
  }

  /** The ids of the passages that have all of `words`. */
  findByWords(words: string[]): number[] {
    const [rarest = [], ...others] = words.map((word) => this.findByWord(word)).sort((a, b) => a.length - b.length);
    return others.reduce((ids, postings) => ids.filter((id) => includesSorted(postings, id)), rarest);
  }

  /** The ids of passages that have a number with leading digits in one of `keyRanges`. */
  findByNumber(keyRanges: [number, number][]): number[] {
    const ids = this.#collectIds(({ numbers }) =>
      keyRanges.flatMap((range) => numbers.findPassages(range, MAX_NUMBER_HITS)),
    );
    return [...new Set(ids)];
  }

  /** The inverse document frequency of something that `count` passages have. */
  getWeight(count: number): number {
    return Math.log(1 + (this.passageCount - count + 0.5) / (count + 0.5));
  }

  /** The `limit` passages that are in the most and the rarest of `postings`, from `candidateIds` if given. */
  rankPassages(postings: number[][], limit: number, candidateIds?: number[]): { passage: Passage; score: number }[] {
    this.#scores ??= new Float32Array(this.passageCount + 1);
    const scores = this.#scores.fill(0);
    // In large evidence, what many passages have hardly changes the order that rarer terms give them.
    const rare = postings.filter(({ length }) => length > 0 && length < this.passageCount / 8);
    for (const ids of this.isLarge && rare.length > 2 ? rare : postings) {
      const weight = this.getWeight(ids.length);
      for (let index = 0; index < ids.length; index++) (scores[ids[index] as number] as number) += weight;
    }
    const best: { id: number; score: number }[] = [];
    let minScore = candidateIds ? -1 : 0;
    for (let index = 0; index < (candidateIds?.length ?? scores.length); index++) {
      const id = candidateIds ? (candidateIds[index] as number) : index;
      const score = scores[id] as number;
      if (score <= minScore) continue;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
      if (best.length > limit) best.pop();
      if (best.length === limit) minScore = best.at(-1)?.score ?? 0;
    }
    return best.map(({ id, score }) => ({ passage: this.getPassage(id), score }));
  }

  #collectIds(find: (indexed: IndexedSource) => number[]): number[] {
    const ids: number[] = [];
    for (const { indexed, firstId } of this.sources) for (const index of find(indexed)) ids.push(firstId + index);
    return ids;
  }
}

function includesSorted(sorted: number[], value: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value;
}

export function getSegments({ source, index }: Passage): Segment[] {
  return source.indexed.document.getSegments(index);
}

const linesByPassage = new WeakMap<Passage, Line[]>();

export function listLines(passage: Passage): Line[] {
  return linesByPassage.getOrInsertComputed(passage, () =>
    getSegments(passage).map((segment) => ({ passage, segment })),
  );
}

export function getLineId({ passage, segment }: Line): string {
  return `${passage.id}.${getSegments(passage).indexOf(segment) + 1}`;
}

/** The labels of the row and the column of a cell. */
export function describeCell(segment: Segment, field: Field): Location['cell'] {
  if (segment.kind !== 'row') return undefined;
  const labels = segment.fields
    .filter((other) => !other.isNumeric && other !== field && /[\p{L}\d]/u.test(getFieldText(segment, other)))
    .slice(0, 2);
  const row = [segment.section?.replace(/:$/, ''), ...labels.map((label) => getFieldText(segment, label))];
  return { row: row.filter(Boolean).join(' › ').slice(0, 200), column: field.label.slice(0, 200) };
}

/** A citation of a line, or of `range` of its text. */
export function createCitation({ passage: { source }, segment }: Line, range?: Range, figure?: string): Citation {
  const { text } = segment.span;
  const { start, end } = range ?? { start: 0, end: text.length };
  const field = range && segment.fields.find(({ from, to }) => from <= start && end <= to);
  const sourceRange = getSourceRange(segment.span, start, end);
  const location: Location = {
    ...sourceRange,
    page: source.indexed.document.findPage(sourceRange.start),
    cell: field && describeCell(segment, field),
    path: field?.path ?? segment.path,
  };
  const from = text.length > MAX_QUOTE_LENGTH ? Math.max(0, start - MAX_QUOTE_LENGTH / 2) : 0;
  const to = Math.max(range ? end : 0, from + MAX_QUOTE_LENGTH);
  const prefix = from > 0 ? '…' : '';
  return {
    origin: source.origin,
    tier: source.tier,
    hash: source.indexed.hash,
    quote: `${prefix}${text.slice(from, to)}${to < text.length ? '…' : ''}`,
    location,
    highlight: range && { start: start - from + prefix.length, end: end - from + prefix.length },
    figure,
  };
}
