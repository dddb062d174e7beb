import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { rename, rmdir, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { Breather } from '../core/breather.ts';
import { diffManifests, type Manifest } from '../core/files.ts';
import { type Seen, stampOf } from './capture.ts';
import { MANY_FILES, removeFolder } from './folder.ts';

/** Less is as quick to write anew. */
const LEAST_BYTES = 8 * 1024 * 1024;

/**
 * The folders of steps that have passed, kept for the next. Checking a large repository's files costs a fraction of
 * deleting them and writing them again. Nothing else that a step left there survives. Each new workspace takes one, so
 * there are never more than there have been attempts at once.
 */
export class Spare {
  readonly #kept: { path: string; seen: Seen }[] = [];

  /** Takes the folder away, if it is worth keeping. `seen` are its files as they were written, before anything ran there. */
  offer(folder: string, seen: Seen): void {
    // Only on Linux is it sure that no process of the step is left to write there.
    if (process.platform !== 'linux' || (seen.size < MANY_FILES && countBytes(seen) < LEAST_BYTES)) return;
    const path = join(dirname(dirname(folder)), `spare-${randomUUID()}`);
    try {
      if (!lstatSync(folder).isDirectory()) return;
      renameSync(folder, path);
      this.#kept.push({ path, seen });
    } catch {
      // It is then removed with the rest of its attempt.
    }
  }

  /**
   * Puts those of the wanted files that it has untouched in the empty `folder`, and returns them.
   * The folder itself is replaced, unless it `isInUse` by a process.
   */
  async take(folder: string, wanted: Manifest, isInUse = false): Promise<Seen> {
    const kept = this.#kept.pop();
    if (!kept) return new Map();
    const { path, seen } = kept;
    const stale = diffManifests(new Map([...seen].map(([name, { entry }]) => [name, entry])), wanted);
    const usable = new Map(seen);
    for (const [name] of stale) usable.delete(name);
    try {
      const left = await sweep(path, usable, lstatSync(folder).mode);
      await (isInUse ? moveContents(path, folder) : rename(path, folder));
      return left;
    } catch {
      await removeFolder(path, seen.size);
      return new Map();
    }
  }

  async discard(): Promise<void> {
    await Promise.all(this.#kept.splice(0).map(({ path, seen }) => removeFolder(path, seen.size)));
  }
}

function countBytes(seen: Seen): number {
  return [...seen.values()].reduce((sum, { entry }) => sum + (entry.kind === 'file' ? entry.size : 0), 0);
}

async function moveContents(from: string, to: string): Promise<void> {
  await new Breather().map(readdirSync(from), (name) => renameSync(`${from}/${name}`, `${to}/${name}`));
  await rmdir(from);
}

/** Deletes all under `root` but the files that still have their stamp, and returns those. No link is followed. */
async function sweep(root: string, seen: Seen, folderMode: number): Promise<Seen> {
  const left: Seen = new Map();
  const [strays, emptied]: [string[], string[]] = [[], []];
  const breather = new Breather();
  const visit = async (folder: string): Promise<void> => {
    chmodSync(`${root}/${folder}`, folderMode);
    for (const entry of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
      if (breather.isDue) await breather.breathe();
      const name = folder + entry.name;
      const [path, known, before] = [`${root}/${name}`, seen.get(name), left.size];
      if (entry.isDirectory()) {
        await visit(`${name}/`);
        if (left.size === before) emptied.push(path);
      } else if (known && known.stamp === stampOf(lstatSync(path))) left.set(name, known);
      else strays.push(path);
    }
  };
  await visit('');
  // Each deletion can wait for the disk, so they go side by side.
  await pMap(strays, (path) => unlink(path), { concurrency: 16 });
  for (const path of emptied) await rmdir(path);
  return left;
}
