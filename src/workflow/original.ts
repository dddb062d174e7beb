import { execFile } from 'node:child_process';
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import type { Workflow } from '../core/workflow.ts';
import { resolvePath } from './inputs.ts';
import { type Loading, PATH_HINT } from './loading.ts';
import type { WorkflowFile } from './schema.ts';
import { NEVER } from './snapshot.ts';
import { isTemplate } from './templates.ts';

/** Where the files of `workspace.from` are in the snapshot. */
export const ORIGINAL_PART = 'original';

const PATH = ['workspace', 'from'];
const ONE_INPUT = /^\{\{\s*inputs\.([^\s|}]+)\s*\}\}$/;

export interface Original {
  root: string;
  paths: string[];
}

/** `inputs` is absent when only the file is being checked. */
export function loadWorkspace(
  { source, folder }: Loading,
  entry: WorkflowFile['workspace'],
  workflow: Pick<Workflow, 'inputs'>,
  inputs: JsonObject | undefined,
): Workflow['workspace'] {
  if (!entry) return undefined;
  const { from, protect = [], append = [] } = entry;
  if (from === undefined) return { protect, append };
  const input = workflow.inputs.find(({ name, type }) => type === 'path' && name === ONE_INPUT.exec(from.trim())?.[1]);
  if (isTemplate(from) && !input) {
    source.report(
      PATH,
      'from can be a path, or one path input.',
      'Write from: "{{ inputs.repo }}", and give that input type: path.',
    );
    return undefined;
  }
  if (input && !inputs) return { protect, append };
  const path = input ? String(inputs?.[input.name]) : resolvePath(from, folder);
  if (existsSync(path) && statSync(path).isDirectory()) return { from: realpathSync(path), protect, append };
  source.report(PATH, `${path} is not a folder.`, PATH_HINT);
  return undefined;
}

/** The folder's files as they now are, less secrets, Gatework's own folders and what git ignores. */
export async function listOriginal({ source }: Loading, root: string, ownFolders: string[]): Promise<Original> {
  const [{ globby }, { default: picomatch }] = await Promise.all([import('globby'), import('picomatch')]);
  const isLeftOut = picomatch(
    NEVER.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nocase: true },
  );
  const own = ownFolders.filter((path) => existsSync(path)).map((path) => `${realpathSync(path)}/`);
  const walk = (cwd: string): Promise<string[]> =>
    globby('**', {
      cwd,
      dot: true,
      gitignore: true,
      onlyFiles: false,
      followSymbolicLinks: false,
      ignore: ['**/.git'],
    });
  // Only git knows which ignored files are tracked all the same.
  const list = (cwd: string): Promise<string[]> => (existsSync(join(cwd, '.git')) ? listWithGit(cwd) : walk(cwd));

  const paths: string[] = [];
  let bytes = 0;
  const folders = [''];
  for (const prefix of folders) {
    const found = await list(join(root, prefix)).catch((error) => {
      source.report(PATH, `The files of ${root} cannot be listed: ${messageOf(error)}`, 'workspace.from needs git.');
      return [];
    });
    for (const path of new Set(found.map((name) => prefix + name.replace(/\/$/, '')))) {
      const absolute = join(root, path);
      const stats = lstatSync(absolute, { throwIfNoEntry: false });
      if (
        !stats ||
        isLeftOut(path) ||
        own.some((folder) => `${absolute}/`.startsWith(folder) && !`${root}/`.startsWith(folder))
      )
        continue;
      if (!stats.isDirectory()) paths.push(path);
      // Git lists a submodule as one entry.
      else if (existsSync(join(root, prefix, '.git')) && existsSync(join(root, path, '.git'))) folders.push(`${path}/`);
      bytes += stats.size;
    }
  }
  if (paths.length > LIMITS.workspaceFiles || bytes > LIMITS.artifactBytes) {
    const limit = `${LIMITS.workspaceFiles.toLocaleString('en-US')} files or ${formatBytes(LIMITS.artifactBytes)}`;
    source.report(
      PATH,
      `${root} holds more than the ${limit} that a workspace can start from.`,
      'Name a folder inside it.',
    );
  }
  return { root, paths };
}

async function listWithGit(cwd: string): Promise<string[]> {
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const { stdout } = await promisify(execFile)('git', args, { cwd, maxBuffer: LIMITS.sourceBytes });
  return stdout.split('\0').filter(Boolean);
}
