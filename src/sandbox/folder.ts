import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  appendFile,
  closeSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Changes, type FileEntry, type Manifest, parentsOf } from '../core/files.ts';
import { PART_BYTES, readBlob, readSmallBlobs, streamBlob } from '../store/blobs.ts';
import { inBatches, type RunStore } from '../store/store.ts';
import { COARSEST_TICK_MS, forEachFile, type Seen, stampOf } from './capture.ts';
import { followLinks } from './paths.ts';

const SMALL_FILE_BYTES = 128 * 1024;
/** Fewer are quick to write and to delete, however it is done. */
export const MANY_FILES = 500;

const appendTo = promisify(appendFile);

/** Brings the changes about under `root`. Doing it twice is harmless, and no file is ever seen half written. */
export async function applyChanges(store: RunStore, root: string, changes: Changes): Promise<void> {
  await mkdir(root, { recursive: true });
  const realRoot = await followLinks(root);
  // A link on the way to a path must not carry a write or a deletion out of the folder.
  const checkedFolders = new Map<string, Promise<boolean>>();
  const staysInside = (path: string): Promise<boolean> => {
    const folder = dirname(join(realRoot, path));
    const check =
      checkedFolders.get(folder) ??
      followLinks(folder).then(
        (real) => real === folder,
        () => false,
      );
    checkedFolders.set(folder, check);
    return check;
  };

  for (const [path] of changes.filter(([, entry]) => !entry)) {
    if (!(await staysInside(path))) continue;
    if (!path.endsWith('/')) await rm(join(realRoot, path), { force: true, recursive: true });
    // A folder that was meant to stay empty is listed in its own right, and is made again below.
    for (const parent of parentsOf(path)) await rmdir(join(realRoot, parent)).catch(() => {});
  }
  checkedFolders.clear();
  await forEachFile(changes, async ([path, entry]) => {
    if (!entry) return;
    if (!(await staysInside(path)))
      throw new Error(`Cannot write ${join(root, path)}: a file or a link is in the way.`);
    await writeEntry(store, join(realRoot, path), entry);
  });
}

async function writeEntry(store: RunStore, path: string, entry: FileEntry): Promise<void> {
  mkdirSync(entry.kind === 'folder' ? path : dirname(path), { recursive: true });
  if (entry.kind === 'folder') return;
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  try {
    const options = entry.kind === 'file' ? { mode: entry.mode | 0o600 } : {};
    if (entry.kind === 'link') symlinkSync(entry.target, draft);
    else if (entry.size <= PART_BYTES) writeFileSync(draft, await readBlob(store.db, entry.hash), options);
    else await writeFile(draft, streamBlob(store.db, entry.hash), options);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/**
 * Fills a new folder that nothing else is using yet, and notes each file in `seen`. It holds only those already there.
 * They are dated a moment ago, so that any change to one, however soon, changes its stamp.
 */
export async function fillFolder(store: RunStore, root: string, files: Manifest, seen: Seen): Promise<void> {
  const folders = new Set<string>();
  const past = (Date.now() - COARSEST_TICK_MS) / 1000;
  for (const batch of inBatches([...files].filter(([path, { kind }]) => kind === 'file' && !seen.has(path)))) {
    const small = await readSmallBlobs(
      store.db,
      batch.flatMap(([, entry]) => (entry.kind === 'file' && entry.size <= SMALL_FILE_BYTES ? entry.hash : [])),
    );
    for (const [path, entry] of batch) {
      if (entry.kind !== 'file') continue;
      const folder = dirname(`${root}/${path}`);
      if (!folders.has(folder)) mkdirSync(folder, { recursive: true });
      folders.add(folder);
      const fd = openSync(`${root}/${path}`, 'w', entry.mode | 0o600);
      try {
        const content = small.get(entry.hash);
        if (content) writeFileSync(fd, content);
        else for await (const part of streamBlob(store.db, entry.hash)) await appendTo(fd, part);
        futimesSync(fd, past, past);
        seen.set(path, { stamp: stampOf(fstatSync(fd)), entry });
      } finally {
        closeSync(fd);
      }
    }
    await nextTurn();
  }
  // Links come last, so that nothing above is written through one.
  await applyChanges(
    store,
    root,
    [...files].filter(([, { kind }]) => kind !== 'file'),
  );
}

/** For many files the system's own is about twice as quick, and needs no memory of ours. A folder that resists is left. */
export async function removeFolder(path: string, files: number): Promise<void> {
  if (files >= MANY_FILES) await promisify(execFile)('/bin/rm', ['-rf', '--', path], { env: {} }).catch(() => {});
  await rm(path, { recursive: true, force: true }).catch(() => {});
}
