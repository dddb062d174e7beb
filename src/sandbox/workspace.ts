import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Changes, diffManifests, layOver, type Manifest } from '../core/files.ts';
import { LIMITS } from '../core/limits.ts';
import { isKnownDead, PROCESS_ID } from '../core/process-id.ts';
import type { RunStore } from '../store/store.ts';
import { type Capture, type CaptureOptions, captureFolder, type Seen } from './capture.ts';
import { applyChanges, fillFolder, removeFolder } from './folder.ts';
import { matchGlobs } from './globs.ts';
import type { Spare } from './spare.ts';

/** Names the process that is using an attempt's folder, or says that it is kept for a person. */
const HOLDER_FILE = 'holder';
const REBUILDABLE = ['!**/node_modules', '!**/.venv'];

/** Whether no process on this machine may still be using the attempt's folder, and no person either. */
export async function isVacant(attemptDir: string): Promise<boolean> {
  const holder = await readFile(join(attemptDir, HOLDER_FILE), 'utf8').catch(() => undefined);
  return holder === undefined || isKnownDead(holder);
}

interface Extras {
  /** A path that counts as a change whatever the globs and `isIgnored` say. */
  alwaysKept?: string | undefined;
  spare?: Spare;
}

/** One attempt's own folder. It is made only when something needs it, which a tool-less agent does not. */
export class Workspace {
  readonly path: string;
  /** The files that it starts with. */
  readonly base: Manifest;
  readonly store: RunStore;
  /** Whether a new file is one that the original's `.gitignore` leaves out. */
  readonly isIgnored: (path: string) => boolean;
  readonly #artifacts: string[] | undefined;
  readonly #isArtifact: (path: string) => boolean;
  readonly #memory: CaptureOptions & Required<Pick<CaptureOptions, 'seen'>>;
  readonly #alwaysKept: string | undefined;
  readonly #spare: Spare | undefined;
  /** The files that it was filled with. */
  #written: Seen = new Map();
  #opened: Promise<void> | undefined;
  #altered: Promise<unknown> = Promise.resolve();

  constructor(
    store: RunStore,
    attemptDir: string,
    base: Manifest,
    artifacts: string[] | undefined,
    isIgnored: (path: string) => boolean,
    { alwaysKept, spare }: Extras = {},
  ) {
    this.#spare = spare;
    this.#alwaysKept = alwaysKept;
    this.store = store;
    this.path = join(attemptDir, 'workspace');
    this.base = base;
    this.#artifacts = artifacts;
    this.isIgnored = (path) => !base.has(path) && isIgnored(path);
    const isChosen = artifacts ? matchGlobs(artifacts) : (path: string) => !this.isIgnored(path);
    this.#isArtifact = (path) => path === alwaysKept || isChosen(path);
    this.#memory = { stored: base, seen: new Map() };
  }

  get exists(): boolean {
    return this.#opened !== undefined;
  }

  async open(): Promise<string> {
    await (this.#opened ?? this.restore([]));
    return this.path;
  }

  /** Makes the folder as `captureAll` found it, whatever an attempt that was cut short has left there. */
  restore(changes: Changes): Promise<void> {
    this.#opened = this.#restore(changes);
    return this.#opened;
  }

  /** Takes the folder as an attempt that was cut short left it, or else restores it. */
  salvage(changes: Changes): Promise<void> {
    this.#opened = existsSync(this.path) ? Promise.resolve() : this.#restore(changes);
    return this.#opened;
  }

  /** A private, empty folder beside the workspace, whose contents are no artifacts. */
  async openScratch(name: string): Promise<string> {
    const folder = join(dirname(await this.open()), name);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { mode: 0o700 });
    return folder;
  }

  /** Stores what the step has added, changed or deleted so far. */
  async captureChanges(): Promise<{ changes: Changes; skipped: Capture['skipped'] }> {
    if (!this.exists) return { changes: [], skipped: [] };
    const { files, skipped } = await captureFolder(this.store, this.path, this.#isArtifact, this.#memory);
    const base = new Map([...this.base].filter(([path]) => this.#isArtifact(path)));
    return { changes: diffManifests(base, files), skipped };
  }

  /** The changes for a checkpoint, which takes working files that are no artifacts too. */
  captureAll(): Promise<Changes> {
    return this.alter(async (changes) => changes);
  }

  /** Has `work` act on the folder as `captureAll` finds it. They take turns, so no checkpoint holds half of that work. */
  alter<T>(work: (changes: Changes) => Promise<T>): Promise<T> {
    const done = this.#altered.then(async () => work(diffManifests(this.base, await this.#listAll())));
    this.#altered = done.catch(() => {});
    return done;
  }

  /** Another workspace in the attempt's folder, which starts as these changes leave this one. Working files count as its changes too. */
  branch(name: string, changes: Changes): Workspace {
    const isScratch = this.#matchScratch();
    const isIgnored = (path: string): boolean =>
      !(this.#artifacts && this.#isArtifact(path)) && (this.isIgnored(path) || !isScratch(path));
    const folder = join(dirname(this.path), 'delegations', name);
    return new Workspace(this.store, folder, layOver(this.base, changes), undefined, isIgnored, {
      alwaysKept: this.#alwaysKept,
    });
  }

  /** Puts the paths that match back as the step found them, and returns those that had changed. */
  async putBack(globs: string[]): Promise<string[]> {
    if (!this.exists || globs.length === 0) return [];
    const isProtected = matchGlobs([...globs, '!**/__pycache__']);
    const paths = (await this.captureAll())
      .map(([path]) => path)
      .filter((path) => isProtected(path) && !path.endsWith('/') && !this.isIgnored(path));
    await applyChanges(
      this.store,
      this.path,
      paths.map((path) => [path, this.base.get(path) ?? null]),
    );
    return paths;
  }

  /** Returns a function that undoes every change made from now on, but for scratch files that no one will keep. */
  async mark(): Promise<() => Promise<void>> {
    const isWanted = (path: string): boolean => this.#isArtifact(path) || this.base.has(path);
    const capture = async (): Promise<Capture> => captureFolder(this.store, await this.open(), isWanted, this.#memory);
    const before = await capture();
    const known = new Set(before.skipped.map(({ path }) => path));
    return async () => {
      const after = await capture();
      const strays: Changes = after.skipped.filter(({ path }) => !known.has(path)).map(({ path }) => [path, null]);
      await applyChanges(this.store, this.path, [...strays, ...diffManifests(after.files, before.files)]);
    };
  }

  /** Leaves the folder to the step's next attempt, or to a person, who may be editing it. */
  async leave(to: 'attempt' | 'person'): Promise<void> {
    const file = join(dirname(this.path), HOLDER_FILE);
    if (this.exists) await (to === 'person' ? writeFile(file, 'review') : rm(file)).catch(() => {});
  }

  /** Its step has passed, and nothing will look at the folder again. */
  handOn(): void {
    this.#spare?.offer(this.path, this.#written);
  }

  /** Everything of worth is in the store by now, so a folder that resists is left, not made an error. */
  async remove(): Promise<void> {
    if (this.exists) await removeFolder(dirname(this.path), existsSync(this.path) ? this.#memory.seen.size : 0);
  }

  async #restore(changes: Changes): Promise<void> {
    const isNew = (await mkdir(this.path, { recursive: true })) !== undefined;
    await writeFile(join(dirname(this.path), HOLDER_FILE), PROCESS_ID);
    const wanted = layOver(this.base, changes);
    if (!isNew && readdirSync(this.path).length > 0)
      return applyChanges(this.store, this.path, diffManifests(await this.#listAll(), wanted));
    this.#written = (await this.#spare?.take(this.path, wanted, !isNew)) ?? new Map();
    await fillFolder(this.store, this.path, wanted, this.#written);
    this.#memory.seen = new Map(this.#written);
  }

  #matchScratch(): (path: string) => boolean {
    return matchGlobs([...(this.#artifacts?.filter((glob) => glob.startsWith('!')) ?? []), ...REBUILDABLE]);
  }

  async #listAll(): Promise<Manifest> {
    const isScratch = this.#matchScratch();
    let scratchFiles = 0;
    const isWanted = (path: string): boolean => {
      if (this.#isArtifact(path) || this.base.has(path)) return true;
      const stats = isScratch(path) ? lstatSync(join(this.path, path), { throwIfNoEntry: false }) : undefined;
      return stats !== undefined && stats.size <= LIMITS.scratchBytes && ++scratchFiles <= LIMITS.scratchFiles;
    };
    return (await captureFolder(this.store, this.path, isWanted, { ...this.#memory, isLenient: true })).files;
  }
}
