export type FileEntry =
  | { kind: 'file'; hash: string; size: number; mode: number }
  | { kind: 'link'; target: string }
  /** Only empty folders are listed, under a path that ends in `/`. */
  | { kind: 'folder' };

/** A folder's contents by relative path. */
export type Manifest = Map<string, FileEntry>;

/** What a step did to its workspace. `null` is a deletion. */
export type Changes = [path: string, entry: FileEntry | null][];

/** A passed step, or one instance of it, that changed files. */
export interface Writer {
  id: string;
  name: string;
  changes: Changes;
}

export interface Version {
  path: string;
  writer: Writer;
  entry: FileEntry | null;
}

export interface Merge {
  files: Manifest;
  writers: Map<string, Writer>;
  /** Each holds the versions that unordered steps gave one path. */
  conflicts: Version[][];
}

/** Of a file's mode only the right to run it counts, since the rest can differ with a worker's umask. */
function identityOf(entry: FileEntry | null | undefined): string {
  if (entry?.kind === 'file') return `file ${entry.hash} ${entry.mode & 0o100}`;
  return entry?.kind === 'link' ? `link ${entry.target}` : (entry?.kind ?? 'absent');
}

export function diffManifests(before: Manifest, after: Manifest): Changes {
  const changes: Changes = [];
  for (const path of before.keys()) if (!after.has(path)) changes.push([path, null]);
  for (const [path, entry] of after) {
    if (identityOf(before.get(path)) !== identityOf(entry)) changes.push([path, entry]);
  }
  return changes.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The manifest as these changes leave it. */
export function layOver(base: Manifest, changes: Changes): Manifest {
  const files = new Map(base);
  for (const [path, entry] of changes) {
    if (entry) files.set(path, entry);
    else files.delete(path);
  }
  return files;
}

/** The paths that hold a file or a link after these changes. */
export function writtenPaths(changes: Changes): string[] {
  return changes.filter(([, entry]) => entry && entry.kind !== 'folder').map(([path]) => path);
}

/** Lays the writers' changes over each other. They must come ancestors first. */
export function mergeChanges(writers: Writer[], isAncestor: (a: string, of: string) => boolean): Merge {
  const latest = new Map<string, Version[]>();
  for (const writer of writers) {
    for (const [path, entry] of writer.changes) {
      let rivals = latest.get(path) ?? [];
      // Instances of one step share their ancestors, so only the first has versions to supersede.
      if (rivals.at(-1)?.writer.name !== writer.name) {
        rivals = rivals.filter((rival) => !isAncestor(rival.writer.name, writer.name));
      }
      rivals.push({ path, writer, entry });
      latest.set(path, rivals);
    }
  }

  const merge: Merge = { files: new Map(), writers: new Map(), conflicts: [] };
  const agreed = new Map<string, Version>();
  for (const [path, versions] of latest) {
    const isDisputed = new Set(versions.map(({ entry }) => identityOf(entry))).size > 1;
    const present = versions.find(({ entry }) => entry);
    if (isDisputed && !path.endsWith('/')) merge.conflicts.push(versions);
    else if (present) agreed.set(path, present);
  }
  for (const [path, version] of agreed) {
    const inTheWay = parentsOf(path).flatMap((parent) => agreed.get(parent) ?? [])[0];
    if (inTheWay) merge.conflicts.push([inTheWay, version]);
    else if (version.entry) {
      merge.files.set(path, version.entry);
      merge.writers.set(path, version.writer);
    }
  }
  return merge;
}

/** Nearest first. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
    parents.push(path.slice(0, end));
  }
  return parents;
}

export function describeConflicts(conflicts: Version[][]): string {
  const sentences = conflicts.slice(0, 5).map(([first, ...others]) => {
    const rival = others.find(({ entry }) => identityOf(entry) !== identityOf(first?.entry)) ?? others[0];
    return `${first?.writer.id} and ${rival?.writer.id} both wrote ${first?.path}, differently.`;
  });
  if (conflicts.length > sentences.length) sentences.push(`${conflicts.length - sentences.length} more paths clash.`);
  return `${sentences.join(' ')} Give each its own path, or order them with needs.`;
}
