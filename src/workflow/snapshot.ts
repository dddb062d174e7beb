import { existsSync, readdir, realpathSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Options } from 'globby';
import { formatBytes, LIMITS } from '../core/limits.ts';
import { SECRET_FILE_GLOBS } from '../core/secret-files.ts';
import { type Loading, PATH_HINT } from './loading.ts';
import type { Path } from './source.ts';

/** Where the files beside the workflow are in the snapshot. Commands get it as `$GATEWORK_WORKFLOW_DIR`. */
export const WORKFLOW_PART = 'workflow';

const NAMED_FILE = /GATEWORK_WORKFLOW_DIR\}?"?\/([^"'$`;|&<>()*\n]+)/g;
export const NEVER = ['**/.git', '**/.gatework', ...SECRET_FILE_GLOBS.map((glob) => `**/${glob}`)];

/** The plugin folder, in the snapshot, that holds an agent's skills. */
export function skillsPartOf(agent: string): string {
  return `agents/${agent}`;
}

export function snapshotSkill(loading: Loading, agent: string, folder: string, path: Path): Promise<number> {
  const part = `${skillsPartOf(agent)}/skills/${basename(folder)}`;
  return addFiles(loading, path, part, ['**'], { cwd: folder, ignore: [...NEVER, '**/node_modules', '**/.venv'] });
}

/** `leaveOut` are globs for Gatework's own folders, should they lie beside the workflow. */
export async function snapshotWorkflowFiles(
  loading: Loading,
  globs: string[] | undefined,
  texts: string[],
  leaveOut: string[],
): Promise<void> {
  const users = texts.filter((text) => text.includes('GATEWORK_WORKFLOW_DIR'));
  // A workflow may sit in a huge folder. Unless it asks for its neighbours, they are not even listed.
  if (!globs && users.length === 0) return;
  const options = { cwd: loading.folder, ignore: [...NEVER, ...leaveOut] };
  const add = (patterns: string[], more?: Omit<Options, 'cwd'>, maxBytes?: number): Promise<number> =>
    addFiles(loading, ['files'], WORKFLOW_PART, patterns, { ...options, ...more }, maxBytes);

  if (!globs)
    await add(['**'], { gitignore: true, ignore: [...options.ignore, '**/node_modules'] }, LIMITS.smallFileBytes);
  const exclusions = globs?.filter((glob) => glob.startsWith('!')) ?? [];
  for (const [at, glob] of (globs ?? []).entries()) {
    const report = (message: string, hint: string): void => loading.source.report(['files', at], message, hint);
    if (exclusions.includes(glob)) continue;
    if (/^\/|(^|\/)\.\.(\/|$)/.test(glob))
      report(`${glob} is outside the workflow's folder.`, 'Pass it as a path input instead.');
    else if ((await add([glob, ...exclusions])) === 0)
      report(`${glob} matches no file.`, `${PATH_HINT} Secrets never match.`);
  }

  // A file that a command names is taken however large it is, and even if git ignores it.
  const { convertPathToPattern } = await import('globby');
  for (const [, rest = ''] of users.flatMap((text) => [...text.matchAll(NAMED_FILE)])) {
    const names = [rest.trim(), rest.split(' ')[0] ?? ''].filter(
      (name) => name && !name.includes('..') && !name.startsWith('/'),
    );
    await add(names.map(convertPathToPattern), { expandDirectories: false, suppressErrors: true });
    const isMissing = names.length > 0 && !names.some((name) => existsSync(join(loading.folder, name)));
    if (isMissing && /\.\w+$/.test(names[1] ?? ''))
      loading.source.warn(['steps'], `There is no ${names[1]} beside the workflow.`, PATH_HINT);
  }
}

/** Returns how many files matched. */
async function addFiles(
  { source, snapshot }: Loading,
  path: Path,
  part: string,
  patterns: string[],
  options: Options & { cwd: string },
  maxBytes = Number.POSITIVE_INFINITY,
): Promise<number> {
  const { globbyStream } = await import('globby');
  const { default: picomatch } = await import('picomatch');
  const isSecret = picomatch(NEVER.slice(2), { dot: true, nocase: true });
  let matched = 0;
  let bytes = 0;
  for await (const match of globbyStream(patterns, {
    ...options,
    dot: true,
    fs: { readdir: readdirWithoutLoops(options.cwd) },
  })) {
    const name = join(String(match));
    const real = await realpath(join(options.cwd, name)).catch(() => undefined);
    const stats = real === undefined ? undefined : await stat(real);
    if (real === undefined || !stats?.isFile() || stats.size > maxBytes || isSecret(real)) continue;
    snapshot.set(`${part}/${name}`, real);
    bytes += stats.size;
    if (++matched > LIMITS.snapshotFiles || bytes > LIMITS.snapshotBytes) {
      const limit = `${LIMITS.snapshotFiles.toLocaleString('en-US')} files or ${formatBytes(LIMITS.snapshotBytes)}`;
      const hint = 'Name what commands need under files, and pass large data as a path input.';
      source.report(path, `${options.cwd} holds more than the ${limit} that a run can store.`, hint);
      break;
    }
  }
  return matched;
}

/** Links are followed, so a folder under `root` can be inside itself. There it is read as empty. */
function readdirWithoutLoops(root: string): typeof readdir {
  const isInsideItself = (folder: string): boolean => {
    const real = existsSync(folder) && realpathSync.native(folder);
    for (let above = dirname(folder); real && above.length >= root.length; above = dirname(above)) {
      if (realpathSync.native(above) === real) return above !== folder;
      if (above === root) break;
    }
    return false;
  };
  const read = (
    folder: string,
    options: { withFileTypes: true },
    done: (error: unknown, entries: unknown[]) => void,
  ): void => (isInsideItself(folder) ? done(null, []) : readdir(folder, options, done));
  return read as typeof readdir;
}
