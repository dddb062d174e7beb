import { basename, dirname } from 'node:path';
import { type FileEntry, type Manifest, type Merge, mergeChanges, type Writer } from '../core/files.ts';
import type { Graph } from '../core/graph.ts';
import type { Step } from '../core/workflow.ts';
import { matchGlobs } from '../sandbox/globs.ts';
import { putBlob, readBlob } from '../store/blobs.ts';
import type { Definition } from '../store/definitions.ts';
import type { RunStore } from '../store/store.ts';
import { ORIGINAL_PART } from '../workflow/original.ts';

const NEWLINE = Buffer.from('\n');

/** The writer of the files that the run started with. It comes before every step. */
export const ORIGINAL = '';

/** How a run's files fit together: what it started from, and what steps have laid over that. */
export class Tree {
  /** Absent without `workspace.from`. */
  readonly original: Manifest | undefined;
  readonly isAppended: (path: string) => boolean;
  readonly #store: RunStore;
  readonly #graph: Graph<Step>;
  #isIgnored: Promise<(path: string) => boolean> | undefined;

  constructor(store: RunStore, graph: Graph<Step>, { workflow, snapshot }: Pick<Definition, 'workflow' | 'snapshot'>) {
    const { from, append = [] } = workflow.workspace ?? {};
    const prefix = `${ORIGINAL_PART}/`;
    const files = snapshot.flatMap(([place, entry]): [string, FileEntry][] =>
      entry && place.startsWith(prefix) ? [[place.slice(prefix.length), entry]] : [],
    );
    this.original = from === undefined ? undefined : new Map(files);
    this.isAppended = append.length > 0 ? matchGlobs(append) : () => false;
    this.#store = store;
    this.#graph = graph;
  }

  /** The writers' files over each other, and with `overOriginal` over the original's. They must come ancestors first. */
  async merge(writers: Writer[], overOriginal: boolean): Promise<Merge> {
    const first =
      overOriginal && this.original ? [{ id: 'workspace.from', name: ORIGINAL, changes: [...this.original] }] : [];
    const merge = mergeChanges(
      [...first, ...writers],
      (ancestor, of) => ancestor === ORIGINAL || this.#graph.isAncestor(ancestor, of),
    );
    const additions = new Map<string, [Writer, FileEntry | null][]>();
    for (const writer of writers) {
      for (const [path, entry] of writer.changes.filter(([changed]) => this.isAppended(changed))) {
        const versions = additions.get(path) ?? [];
        versions.push([writer, entry]);
        additions.set(path, versions);
      }
    }
    for (const [path, versions] of additions) {
      const joined = versions.length > 1 ? await this.#join(path, versions) : undefined;
      if (!joined) continue;
      merge.files.set(path, joined);
      merge.conflicts = merge.conflicts.filter((conflict) => conflict.some((version) => version.path !== path));
      // It is the work of a command only if all of it is.
      if (versions.some(([{ name }]) => this.#graph.step(name).kind !== 'run')) merge.writers.delete(path);
      else merge.writers.set(path, versions.at(-1)?.[0] as Writer);
    }
    return merge;
  }

  /** Tells the paths that the original's own `.gitignore` files leave out. */
  readIgnored(): Promise<(path: string) => boolean> {
    this.#isIgnored ??= this.#readIgnored();
    return this.#isIgnored;
  }

  async #readIgnored(): Promise<(path: string) => boolean> {
    if (!this.original) return () => false;
    const { default: ignore } = await import('ignore');
    const rules = new Map([['', ignore({ ignorecase: false }).add('.git')]]);
    // Shallowest first, since a deeper file has the last word.
    for (const [path, entry] of [...this.original]
      .filter(([name]) => basename(name) === '.gitignore')
      .sort(([a], [b]) => a.length - b.length)) {
      const folder = path.includes('/') ? `${dirname(path)}/` : '';
      if (entry.kind === 'file')
        rules.set(
          folder,
          (rules.get(folder) ?? ignore({ ignorecase: false })).add(String(await readBlob(this.#store.db, entry.hash))),
        );
    }
    return (path) =>
      [...rules].reduce((isIgnored, [folder, rule]) => {
        if (!path.startsWith(folder) || !ignore.isPathValid(path.slice(folder.length))) return isIgnored;
        const { ignored, unignored } = rule.test(path.slice(folder.length));
        return ignored || (isIgnored && !unignored);
      }, false);
  }

  /** Each writer's addition to what it started with, in order. `undefined` if one rewrote the file beside another. */
  async #join(path: string, versions: [Writer, FileEntry | null][]): Promise<FileEntry | undefined> {
    const { db, runId } = this.#store;
    const read = async (entry: FileEntry | null | undefined): Promise<Buffer> =>
      entry?.kind === 'file' ? readBlob(db, entry.hash) : Buffer.alloc(0);
    const original = await read(this.original?.get(path));
    const pieces: { name: string; bytes: Buffer; isRewrite: boolean; startLength: number }[] = [];
    const replay = (some: typeof pieces): Buffer => {
      let parts = [original];
      let length = original.length;
      for (const { bytes, isRewrite, startLength } of some) {
        if (isRewrite) [parts, length] = [[], 0];
        // Another step's last line must not run into this one's first.
        const isGlued = length > startLength && parts.at(-1)?.at(-1) !== NEWLINE[0] && bytes[0] !== NEWLINE[0];
        if (bytes.length === 0) continue;
        parts.push(...(isGlued ? [NEWLINE, bytes] : [bytes]));
        length += bytes.length + Number(isGlued);
      }
      return Buffer.concat(parts);
    };
    const isOrdered = (a: string, b: string): boolean => this.#graph.isAncestor(a, b) || this.#graph.isAncestor(b, a);
    const starts = new Map<string, Buffer>();
    for (const [writer, entry] of versions) {
      const { name } = writer;
      const start = starts.get(name) ?? replay(pieces.filter((piece) => this.#graph.isAncestor(piece.name, name)));
      starts.set(name, start);
      const own = await read(entry);
      const isRewrite = entry?.kind !== 'file' || !own.subarray(0, start.length).equals(start);
      if (isRewrite && versions.some(([other]) => other !== writer && !isOrdered(other.name, name))) return undefined;
      pieces.push({
        name,
        isRewrite,
        bytes: isRewrite ? own : own.subarray(start.length),
        startLength: isRewrite ? 0 : start.length,
      });
    }
    const last = versions.at(-1)?.[1];
    if (last?.kind !== 'file') return undefined;
    const content = replay(pieces);
    return { ...last, size: content.length, hash: await this.#store.write((tx) => putBlob(tx, runId, content)) };
  }
}
