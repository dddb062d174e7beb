import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, normalize, relative, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { type Changes, diffManifests, type FileEntry, type Manifest, parentsOf, writtenPaths } from '../core/files.ts';
import { captureFolder, listEdits, storeFile } from '../sandbox/capture.ts';
import { matchGlobs } from '../sandbox/globs.ts';
import { followLinks, isWithin } from '../sandbox/paths.ts';
import type { RunStore } from '../store/store.ts';
import { resolvePath } from '../workflow/inputs.ts';
import { suggest } from '../workflow/suggest.ts';

const LONGEST_NAME_BYTES = 255;
/** What editors and file browsers leave in a folder that was only looked at. */
const LITTER = /(?:^|\/)(?:\.DS_Store|Thumbs\.db|\.[^/]*\.sw[a-p]|\.~lock\.[^/]*|[^/]*~)$/;

/** The files that a person is deciding on, and where they may have seen them. */
export interface Exhibit {
  /** What the step started with. */
  base: Manifest;
  changes: Changes;
  artifactGlobs: string[] | undefined;
  isIgnored(path: string): boolean;
  reviewDir: string | undefined;
  artifactsDir: string;
  /** Those of the files in `artifactsDir` that the decision covers. */
  published: Manifest;
}

/** As `name=path`, a path alone, or `name=` to leave that file out. Or the same in two parts. */
export type Replacement = string | { name: string; path: string };

function splitReplacement(given: Replacement, cwd: string): { name: string | undefined; path: string } {
  if (typeof given !== 'string') return given;
  if (!given) throw new UsageError('The path of a file is empty.');
  const [, name, path = given] = (existsSync(resolve(cwd, given)) ? undefined : /^([^=]+)=(.*)$/s.exec(given)) ?? [];
  return { name, path };
}

/** Stores a person's files, and returns what they change of the step's. */
export async function readReplacements(
  store: RunStore,
  cwd: string,
  given: Replacement[],
  exhibit: Exhibit,
): Promise<Changes> {
  const { base, changes } = exhibit;
  const present = writtenPaths([...new Map([...base, ...changes])]);
  const replacements = new Map<string, FileEntry | null>();
  for (const { name: stated, path } of given.map((one) => splitReplacement(one, cwd))) {
    const source = path ? await requireFile(resolvePath(path, cwd)) : undefined;
    const name = stated === undefined ? await chooseName(source ?? '', exhibit, present) : normalize(stated);
    const isTooLong = name.split('/').some((part) => Buffer.byteLength(part) > LONGEST_NAME_BYTES);
    if (isAbsolute(name) || /(^|\/)\.\.?(\/|$)|\/$|\0/.test(name) || isTooLong)
      throw new UsageError(`${name} cannot name a file inside the workspace.`);
    if (replacements.has(name)) throw new UsageError(`The file ${name} is given twice.`);
    const isKept = exhibit.reviewDir !== undefined && existsSync(join(exhibit.reviewDir, name));
    if (!source && !present.includes(name) && !isKept)
      throw new UsageError(`The step has no file named ${name}. ${suggest(name, present, '')}`);
    replacements.set(name, source ? await storeFile(store, source) : null);
  }
  requireNoClash(new Map([...base, ...changes, ...replacements]), replacements);
  await requireNoStrayEdit(store, exhibit, replacements);
  return [...replacements];
}

async function requireFile(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new UsageError(`${path} ${stats ? 'is not a file' : 'does not exist'}.`);
  return realpath(path);
}

async function chooseName(source: string, { reviewDir, artifactsDir }: Exhibit, present: string[]): Promise<string> {
  const root = [reviewDir, await followLinks(artifactsDir)].find((folder) => folder && isWithin(folder, source));
  if (root) return relative(root, source);
  const namesakes = present.filter((path) => basename(path) === basename(source));
  if (namesakes.length === 1 || present.length === 0) return namesakes[0] ?? basename(source);
  const example = namesakes[0] ?? present[0];
  throw new UsageError(
    `Say what ${basename(source)} is to be published as, such as ${example}.`,
    `Use --file ${example}=${source}`,
  );
}

function requireNoClash(files: Map<string, FileEntry | null>, replacements: Map<string, FileEntry | null>): void {
  for (const [path, entry] of files) {
    const parent =
      entry && parentsOf(path).find((name) => files.get(name) && (replacements.has(name) || replacements.has(path)));
    if (parent) throw new UsageError(`${parent} cannot be both a file and the folder of ${path}.`);
  }
}

/** A person who has edited the files expects later steps to get those, and they would get the stored ones instead. */
async function requireNoStrayEdit(
  store: RunStore,
  exhibit: Exhibit,
  replacements: Map<string, unknown>,
): Promise<void> {
  const { reviewDir, artifactsDir, published } = exhibit;
  const folder = reviewDir ?? artifactsDir;
  if (!existsSync(folder)) return;
  // A published file that is gone may only have been handed on.
  const edits = reviewDir
    ? await listReviewEdits(store, reviewDir, exhibit)
    : (await listEdits(store, artifactsDir, published)).filter(([, entry]) => entry);
  const [name, entry] = edits.find(([path]) => !replacements.has(path)) ?? [];
  if (name === undefined) return;
  throw new UsageError(
    [
      `${name} has been ${entry ? 'edited or added' : 'deleted'} in ${folder}.`,
      `  To ${entry ? 'use that version' : 'leave it out'}, name it among the files of the approval.`,
      `  To use what the run made, first move ${reviewDir ?? join(folder, name)} away.`,
    ].join('\n'),
    `To name it, add: --file ${entry ? join(folder, name) : `${name}=`}`,
  );
}

async function listReviewEdits(
  store: RunStore,
  folder: string,
  { base, changes, artifactGlobs, isIgnored }: Exhibit,
): Promise<Changes> {
  const isArtifact = artifactGlobs ? matchGlobs(artifactGlobs) : (path: string) => base.has(path) || !isIgnored(path);
  const stored: Manifest = new Map();
  for (const [path, entry] of new Map([...base, ...changes])) if (entry) stored.set(path, entry);
  const isWanted = (path: string): boolean => stored.has(path) || (isArtifact(path) && !LITTER.test(path));
  const { files } = await captureFolder(store, folder, isWanted, { stored });
  // The step itself may have changed an inherited file that is no artifact.
  return diffManifests(stored, files).filter(([path]) => !path.endsWith('/') && isArtifact(path));
}
