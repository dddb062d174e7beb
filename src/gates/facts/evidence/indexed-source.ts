import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { LRUCache } from 'lru-cache';
import { Breather } from '../../../core/breather.ts';
import { splitCamelCase } from '../../../core/text.ts';
import { findDelimiter } from '../../../documents/csv.ts';
import type { Format } from '../../../documents/document.ts';
import { SourceDocument } from '../../../documents/passages.ts';
import { type DecimalMark, detectDecimalMark } from '../../../language/locales.ts';
import { getStem, listTerms } from '../../../language/terms.ts';
import { listNotedScales } from '../../../language/units.ts';
import { hashOf } from '../../../store/blobs.ts';
import { MentionReader } from '../mentions.ts';
import { NumberIndex } from './number-index.ts';

/** A source with no more passages than this is searched without a database. */
const MAX_UNINDEXED_PASSAGES = 4;
/** The start of a document names what all of it is about, such as a company and a year. */
const TITLE_LENGTH = 3000;
/** How many passages back a scale note still applies to a table that has none of its own. */
const NOTE_LOOKBACK = 3;

const DECIMAL_SAMPLE_LENGTH = 20_000;

/** Commas between bare fields rule out decimal commas. Spreadsheets use semicolons where decimal commas are usual. */
function findDecimalMark({ format, text }: SourceDocument): DecimalMark {
  if (format !== 'csv') return detectDecimalMark(text);
  const delimiter = findDelimiter(text);
  const sample = text.slice(0, DECIMAL_SAMPLE_LENGTH);
  if (delimiter === ',' && !sample.includes('"')) return '.';
  return delimiter === ';' ? (detectDecimalMark(sample.replace(/\p{L}/gu, '')) ?? ',') : detectDecimalMark(text);
}

/** One evidence text with its indexes. They are built once, however many checks use them. */
export class IndexedSource {
  readonly document: SourceDocument;
  readonly declaredFormat: Format | undefined;
  readonly reader: MentionReader;
  readonly numbers = new NumberIndex();
  #hash: string | undefined;
  #indexing: Promise<void> | undefined;
  #search: StatementSync | undefined;
  #titleTerms: Set<string> | undefined;
  readonly #postings = new Map<string, number[]>();
  readonly #passageTerms = new Map<number, Set<string>>();
  readonly #passageScales = new Map<number, number[]>();

  constructor(text: string, declaredFormat: Format | undefined) {
    this.document = new SourceDocument(text, declaredFormat);
    this.declaredFormat = declaredFormat;
    this.reader = new MentionReader(findDecimalMark(this.document), true);
  }

  get hash(): string {
    this.#hash ??= hashOf(this.document.text);
    return this.#hash;
  }

  /** Must have resolved before any search. It yields to the event loop, so that a worker's heartbeats go on. */
  buildIndexes(): Promise<void> {
    this.#indexing ??= this.#indexPassages();
    return this.#indexing;
  }

  get titleText(): string {
    return this.document.text.slice(0, TITLE_LENGTH);
  }

  get titleTerms(): Set<string> {
    this.#titleTerms ??= new Set(listTerms(this.titleText));
    return this.#titleTerms;
  }

  getPassageTerms(passageIndex: number): Set<string> {
    return this.#passageTerms.getOrInsertComputed(passageIndex, () => new Set(this.#listStems(passageIndex)));
  }

  /** The scales of the nearest note at or before a passage. */
  findScaleNote(passageIndex: number): number[] {
    // A file of records has its notes in its header or its keys.
    if (['csv', 'json'].includes(this.document.format) && passageIndex > 0) return [];
    for (let index = passageIndex; index >= Math.max(0, passageIndex - NOTE_LOOKBACK); index--) {
      const scales = this.#passageScales.getOrInsertComputed(index, () =>
        listNotedScales(this.document.getSearchableText(index)),
      );
      if (scales.length > 0) return scales;
    }
    return [];
  }

  /** The indexes of the passages that have a form of `word`, which is letters in lower case. */
  findPassages(word: string): number[] {
    const stem = getStem(word);
    return this.#postings.getOrInsertComputed(stem, () => {
      const { parts } = this.document;
      if (!this.#search) return [...parts.keys()].filter((index) => this.getPassageTerms(index).has(stem));
      return JSON.parse(String(this.#search.get(`"${word}"`)?.indexes));
    });
  }

  #listStems(passageIndex: number): string[] {
    const text = this.#getIndexedText(passageIndex);
    return [...listTerms(text), ...(text.toLowerCase().match(/\p{L}+/gu) ?? []).map(getStem)];
  }

  async #indexPassages(): Promise<void> {
    const { parts } = this.document;
    const database = parts.length > MAX_UNINDEXED_PASSAGES ? createSearchDatabase() : undefined;
    const insert = database?.prepare('insert into passages (rowid, text) values (?, ?)');
    await new Breather().map(parts, (_, index) => {
      const text = this.#getIndexedText(index);
      this.numbers.addPassage(text);
      insert?.run(index, text);
    });
    database?.exec('commit');
    this.numbers.seal();
    // One JSON array is several times quicker to fetch than a row for each passage.
    this.#search = database?.prepare('select json_group_array(rowid) as indexes from passages where passages match ?');
  }

  /** Gives ligatures and full-width digits their plain forms, and sets words apart in scripts that have no spaces. */
  #getIndexedText(passageIndex: number): string {
    const text = `${this.document.getSearchableText(passageIndex)}\n${splitCamelCase(this.document.getInheritedHeader(passageIndex))}`;
    if (!/[^\0-\u3000]/.test(text)) return text;
    return text.replace(/[\u30a0-\u30ff]+|(?<!\d)[\u3400-\u9fff]|[\ufb00-\ufb06０-９]/g, (word) =>
      word < '\ua000' ? ` ${word} ` : word.normalize('NFKC'),
    );
  }
}

function createSearchDatabase(): DatabaseSync {
  const database = new DatabaseSync(':memory:');
  // Numbers have an index of their own, which allows for rounding, so digits separate words here.
  database.exec(`
    create virtual table passages using fts5(
      text, content='', detail=none, columnsize=0, tokenize="porter unicode61 remove_diacritics 2 categories 'L* M*'"
    );
    insert into passages (passages, rank) values ('hashsize', 67108864);
    begin`);
  return database;
}

/** Outlives a round of the gate, so that repairs, siblings and later steps reuse an index. Sizes are in characters. */
const sourcesByText = new LRUCache<string, IndexedSource>({
  maxSize: 2 ** 27,
  // A small source costs far more than its length.
  sizeCalculation: ({ document }) => Math.min(document.text.length + 2 ** 17, 2 ** 27),
  ttl: 30 * 60_000,
  updateAgeOnGet: true,
});

export function getIndexedSource(text: string, format: Format | undefined): IndexedSource {
  const cached = sourcesByText.get(text);
  if (cached && cached.declaredFormat === format) return cached;
  const source = new IndexedSource(text, format);
  sourcesByText.set(text, source);
  return source;
}
