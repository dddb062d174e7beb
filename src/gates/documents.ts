import { isUtf8 } from 'node:buffer';
import type { Changes, FileEntry, Manifest } from '../core/files.ts';
import { type Json, toText } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { findFormat } from '../documents/formats.ts';
import { readBlob } from '../store/blobs.ts';
import type { Db } from '../store/tables.ts';
import type { Work } from './gate.ts';

const OUTPUT_NAME = 'output';

/** `undefined` for what is no file, too large or not text. */
export async function readText(db: Db, entry: FileEntry | null | undefined): Promise<string | undefined> {
  if (entry?.kind !== 'file' || entry.size > LIMITS.outputBytes) return undefined;
  const bytes = await readBlob(db, entry.hash);
  return isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
}

/** Reads from the store, so that the judges see exactly what would be published. */
export async function readWork(db: Db, task: string, output: Json, changes: Changes, base: Manifest): Promise<Work> {
  const work: Work = {
    task,
    documents: [{ name: OUTPUT_NAME, format: typeof output === 'string' ? 'markdown' : 'json', text: toText(output) }],
    unreadable: [],
  };
  for (const [path, entry] of changes) {
    const text = await readText(db, entry);
    const name = path === OUTPUT_NAME ? `./${path}` : path;
    if (text !== undefined)
      work.documents.push({
        name,
        format: findFormat(path) ?? 'text',
        text,
        before: await readText(db, base.get(path)),
      });
    else if (entry?.kind === 'file') work.unreadable.push(path);
  }
  return work;
}
