import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pMap from 'p-map';
import { Breather } from '../core/breather.ts';
import { AttemptError, isStop } from '../core/errors.ts';
import type { Changes, FileEntry, Manifest } from '../core/files.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import { BlobBatch, putFile } from '../store/blobs.ts';
import type { RunStore } from '../store/store.ts';
import { followLinks, isWithin } from './paths.ts';

export const COARSEST_TICK_MS = 2000;

/**
 * A small file is several times cheaper to move with blocking calls than through the thread pool.
 * Each file first waits a turn, so that streams and heartbeats are served in between.
 */
export async function forEachFile<T>(files: T[], move: (file: T) => Promise<void>): Promise<void> {
  await pMap(files, (file) => nextTurn().then(() => move(file)), { concurrency: 64 });
}

export interface Capture {
  files: Manifest;
  skipped: { path: string; reason: string }[];
}

/** Files by their path, each with its stamp when it held that content. */
export type Seen = Map<string, { stamp: string; entry: FileEntry }>;

export interface CaptureOptions {
  /** Content that the run has stored before. */
  stored?: Manifest;
  /** Carried from one capture to the next, so that a file which has not changed is not read again. */
  seen?: Seen;
  /** A file that cannot be stored is left out, since it may be gone by the time that it matters. */
  isLenient?: boolean;
}

/** `path` must be a real path. A process that is still running cannot put a link on the way to it and have that followed. */
export async function storeFile(
  store: RunStore,
  path: string,
  knownHash?: string,
  batch?: BlobBatch,
): Promise<FileEntry> {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    const { size, mode } = stats;
    const opened = process.platform === 'linux' ? readlinkSync(`/proc/self/fd/${fd}`) : realpathSync(path);
    if (opened !== path || !stats.isFile())
      throw new AttemptError('transient', `${path} was replaced while it was being stored.`);
    if (size > LIMITS.artifactBytes) {
      const limit = formatBytes(LIMITS.artifactBytes);
      throw new AttemptError('permanent', `${path} is larger than ${limit}. Leave it out with artifacts globs.`);
    }
    return { kind: 'file', hash: await putFile(store, { path, fd, size }, knownHash, batch), size, mode: mode & 0o777 };
  } finally {
    closeSync(fd);
  }
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** Stores the wanted files under `root`, which must be a real path, and lists them. No link is followed. */
export async function captureFolder(
  store: RunStore,
  root: string,
  isWanted: (path: string) => boolean,
  options: CaptureOptions = {},
): Promise<Capture> {
  const empty: string[] = [];
  const found: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    const entries =
      (await readdir(join(root, folder), { withFileTypes: true }).catch((error) => forgive(error, options))) ?? [];
    if (entries.length === 0 && folder && isWanted(folder)) empty.push(folder);
    for (const entry of entries) {
      if (
        !options.isLenient &&
        entry.name.includes('\ufffd') &&
        !existsSync(join(root, folder, entry.name)) &&
        isWanted(folder + entry.name)
      ) {
        throw new AttemptError(
          'permanent',
          `The name of ${folder}${entry.name} is not UTF-8. Rename it, or leave it out with artifacts globs.`,
        );
      }
      if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      else if (isWanted(folder + entry.name)) found.push(folder + entry.name);
    }
    if (found.length > LIMITS.workspaceFiles) {
      const limit = LIMITS.workspaceFiles.toLocaleString('en-US');
      throw new AttemptError('permanent', `The workspace has over ${limit} files. Narrow them with artifacts globs.`);
    }
  }
  const capture = await capturePaths(store, root, found, options);
  for (const folder of empty) capture.files.set(folder, { kind: 'folder' });
  return capture;
}

function forgive(error: unknown, { isLenient }: CaptureOptions): undefined {
  if (!isLenient || isStop(error)) throw error;
}

/** The same for these paths under `root`, none of which is a folder. */
export async function capturePaths(
  store: RunStore,
  root: string,
  paths: string[],
  options: CaptureOptions = {},
): Promise<Capture> {
  const { stored, seen } = options;
  const capture: Capture = { files: new Map(), skipped: [] };
  const changed: [string, Stats][] = [];
  await new Breather().map(paths, (path) => {
    const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    const last = seen?.get(path);
    if (stats && last?.stamp === stampOf(stats)) capture.files.set(path, last.entry);
    else if (stats) changed.push([path, stats]);
    else forgive(new AttemptError('permanent', `${path} was gone before it could be stored.`), options);
  });
  const fresh: Seen = new Map();
  const batch = new BlobBatch(store);
  await forEachFile(changed, async ([path, stats]) => {
    const absolute = join(root, path);
    const target = stats.isSymbolicLink() ? await followLinks(absolute).catch(() => undefined) : undefined;
    if (stats.isFile()) {
      // A file that changes again within one tick of the file system's clock keeps its stamp.
      const isSettled = Date.now() - stats.ctimeMs > COARSEST_TICK_MS;
      const known = seen?.get(path)?.entry ?? stored?.get(path);
      const entry = await storeFile(store, absolute, known?.kind === 'file' ? known.hash : undefined, batch).catch(
        (error) => forgive(error, options),
      );
      if (!entry) return;
      fresh.set(path, { stamp: isSettled ? stampOf(stats) : '', entry });
      capture.files.set(path, entry);
    } else if (target && isWithin(root, target)) {
      capture.files.set(path, { kind: 'link', target: relative(dirname(absolute), target) || '.' });
    } else {
      const reason = stats.isSymbolicLink() ? 'a link that leads out of the workspace' : 'not a regular file';
      capture.skipped.push({ path, reason });
    }
  });
  await batch.flush();
  // Only now, since another capture takes what is seen to be stored.
  for (const [path, known] of fresh) seen?.set(path, known);
  return capture;
}

/** Stores and lists those of the files that are now different under `root`, or gone. */
export async function listEdits(store: RunStore, root: string, files: Iterable<Changes[0]>): Promise<Changes> {
  const edits: Changes = [];
  await forEachFile([...files], async ([path, entry]) => {
    if (entry?.kind !== 'file') return;
    const isThere = existsSync(join(root, path)) && lstatSync(join(root, path)).isFile();
    const found = isThere ? await storeFile(store, realpathSync(join(root, path)), entry.hash) : null;
    if (found?.kind !== 'file' || found.hash !== entry.hash) edits.push([path, found]);
  });
  return edits;
}
