import { createHash, hash as digest } from 'node:crypto';
import { read, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { SelectQueryBuilder } from 'kysely';
import { maskSecrets } from '../core/secret.ts';
import { prepare, prepareInsert } from './prepared.ts';
import { inBatches, type RunStore } from './store.ts';
import type { Db, Tables } from './tables.ts';

/** Large content moves a part at a time, so memory stays flat and other writers get their turn. */
export const PART_BYTES = 4 * 1024 * 1024;

/** Sending this much costs less than asking whether it is there. */
const LONGEST_UNASKED = 8192;

const BATCH_BYTES = 16 * 1024 * 1024;
/** What a row counts for in a batch, besides its content. */
const ROW_BYTES = 1024;

/** No process can be given a longer one. */
const LONGEST_SECRET_BYTES = 128 * 1024;

const readAt = promisify(read);

export interface OpenFile {
  path: string;
  fd: number;
  size: number;
}

export function hashOf(content: string | Buffer): string {
  return digest('sha256', content);
}

const upsertParts = prepareInsert('blobs', ['hash', 'part', 'data'], '(hash, part) do update set data = excluded.data');
const insertWhole = prepareInsert('blobs', ['hash', 'part', 'data'], 'do nothing');
const insertUses = prepareInsert('blob_uses', ['run_id', 'hash'], 'do nothing');
const selectPart = prepare((db, { hash, part }: { hash: string; part: number }) =>
  db.selectFrom('blobs').select('data').where('hash', '=', hash).where('part', '=', part),
);
const selectHead = prepare((db, { hash }: { hash: string }) => selectHeads(db, [hash]));

function selectHeads(db: Db, hashes: string[]): SelectQueryBuilder<Tables, 'blobs', { hash: string }> {
  return db.selectFrom('blobs').select('hash').where('hash', 'in', hashes).where('part', '=', 0);
}

async function putPart(tx: Db, hash: string, part: number, data: Buffer): Promise<void> {
  upsertParts(tx, [{ hash, part, data }]);
}

/** Says whether the content is there already. From here on, pruning spares it for as long as the run is kept. */
async function useBlob(tx: Db, runId: string, hash: string): Promise<boolean> {
  insertUses(tx, [{ run_id: runId, hash }]);
  return (await selectHead.first(tx, { hash })) !== undefined;
}

export async function putBlob(
  tx: Db,
  runId: string,
  content: string | Buffer,
  hash = hashOf(content),
): Promise<string> {
  if (content.length <= LONGEST_UNASKED) {
    insertUses(tx, [{ run_id: runId, hash }]);
    insertWhole(tx, [{ hash, part: 0, data: Buffer.from(content) }]);
    return hash;
  }
  if (await useBlob(tx, runId, hash)) return hash;
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let part = 0; part === 0 || part * PART_BYTES < bytes.length; part++) {
    await putPart(tx, hash, part, bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
  }
  return hash;
}

/** Stores many small contents in few transactions, each of which costs an fsync and rewrites much of the indexes. */
export class BlobBatch {
  readonly #store: RunStore;
  #contents = new Map<string, Buffer>();
  #bytes = 0;
  #written: Promise<unknown> = Promise.resolve();

  constructor(store: RunStore) {
    this.#store = store;
  }

  async add(hash: string, content: Buffer): Promise<void> {
    this.#contents.set(hash, content);
    this.#bytes += content.length + ROW_BYTES;
    if (this.#bytes >= BATCH_BYTES) await this.flush();
  }

  /** Resolves when all that was added is on disk, and throws if any of it could not be stored. */
  async flush(): Promise<void> {
    const [contents, store] = [this.#contents, this.#store];
    [this.#contents, this.#bytes] = [new Map(), 0];
    if (contents.size > 0)
      this.#written = Promise.all([this.#written, store.write((tx) => putSmallBlobs(tx, store.runId, contents))]);
    await this.#written;
  }
}

async function putSmallBlobs(tx: Db, runId: string, contents: Map<string, Buffer>): Promise<void> {
  // In one order, so that two runs which store the same files cannot each hold a row that the other waits for.
  for (const hashes of inBatches([...contents.keys()].sort())) {
    insertUses(
      tx,
      hashes.map((hash) => ({ run_id: runId, hash })),
    );
    const known = new Set((await selectHeads(tx, hashes).execute()).map(({ hash }) => hash));
    const rows = hashes.flatMap((hash) =>
      known.has(hash) ? [] : { hash, part: 0, data: contents.get(hash) as Buffer },
    );
    insertWhole(tx, rows);
  }
}

/**
 * Stores the content of an open file, with its secrets masked, and returns its hash.
 * `knownHash` is of content that the run has stored before. With a `batch`, a small file is stored only once that is flushed.
 */
export async function putFile(store: RunStore, file: OpenFile, knownHash?: string, batch?: BlobBatch): Promise<string> {
  const bytes = file.size <= PART_BYTES ? maskSecrets(readFileSync(file.fd)) : undefined;
  const hash = bytes ? hashOf(bytes) : await hashFile(file);
  if (hash === knownHash) return hash;
  if (bytes && batch && bytes.length < PART_BYTES) return batch.add(hash, bytes).then(() => hash);
  if (bytes) return store.write((tx) => putBlob(tx, store.runId, bytes, hash));
  if (await store.write((tx) => useBlob(tx, store.runId, hash))) return hash;
  let head: Buffer = Buffer.alloc(0);
  const storedHash = await hashFile(file, async (data, part) => {
    if (part === 0) head = data;
    else await store.write((tx) => putPart(tx, hash, part, data));
  });
  if (storedHash !== hash) throw new Error(`${file.path} changed while it was being stored.`);
  await store.write((tx) => putPart(tx, hash, 0, head));
  return hash;
}

async function hashFile(
  { fd, size }: OpenFile,
  onPart?: (data: Buffer, part: number) => Promise<void>,
): Promise<string> {
  const hash = createHash('sha256');
  for (let part = 0; part * PART_BYTES < size; part++) {
    // A secret may lie across the edge of a part.
    const before = part === 0 ? 0 : LONGEST_SECRET_BYTES;
    const window = Buffer.allocUnsafe(before + PART_BYTES + LONGEST_SECRET_BYTES);
    const { bytesRead } = await readAt(fd, window, 0, window.length, part * PART_BYTES - before);
    const data = maskSecrets(window.subarray(0, bytesRead)).subarray(before, before + PART_BYTES);
    hash.update(data);
    await onPart?.(data, part);
  }
  return hash.digest('hex');
}

export async function* streamBlob(db: Db, hash: string): AsyncGenerator<Buffer> {
  for (let part = 0; ; part++) {
    const row = await selectPart.first(db, { hash, part });
    if (!row && part === 0) throw new Error(`The store has no content with hash ${hash}.`);
    if (!row) return;
    yield row.data;
    if (row.data.length < PART_BYTES) return;
  }
}

export async function readBlob(db: Db, hash: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const part of streamBlob(db, hash)) parts.push(part);
  return Buffer.concat(parts);
}

/** For content that fits in one part. */
export async function readSmallBlobs(db: Db, hashes: string[]): Promise<Map<string, Buffer>> {
  const rows = await db
    .selectFrom('blobs')
    .select(['hash', 'data'])
    .where('hash', 'in', hashes)
    .where('part', '=', 0)
    .execute();
  return new Map(rows.map(({ hash, data }) => [hash, data]));
}
