import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Changes, Manifest } from '../core/files.ts';
import { storeFile } from '../sandbox/capture.ts';
import { runProgram } from '../sandbox/command.ts';
import { applyChanges } from '../sandbox/folder.ts';
import type { Environment } from '../sandbox/process.ts';
import type { Lineage } from '../steps/lineage.ts';
import type { RunStore } from '../store/store.ts';

const DIFF_FILE = 'workspace.diff';

const GIT_DIFF = [
  'git',
  'diff',
  '--no-index',
  '--binary',
  '--no-renames',
  '--no-prefix',
  `--output=${DIFF_FILE}`,
  'a',
  'b',
];

/** The artifacts that no one step makes: files that several have added to, and the diff against `workspace.from`. */
export async function listWholeFiles(
  store: RunStore,
  { tree }: Lineage,
  passed: Awaited<ReturnType<Lineage['readPassed']>>,
  env: Environment,
): Promise<Changes> {
  const { files, conflicts, changed } = passed;
  const joined: Changes = [...files].filter(([path]) => tree.isAppended(path));
  if (!tree.original) return joined;
  // Where steps disagree, no one diff is the run's.
  if (conflicts.length > 0) return [...joined, [DIFF_FILE, null]];
  const pick = (side: string, manifest: Manifest): Changes => [
    [`${side}/`, { kind: 'folder' }],
    ...[...changed].flatMap(
      (path): Changes => (manifest.has(path) ? [[`${side}/${path}`, manifest.get(path) ?? null]] : []),
    ),
  ];
  const cwd = await realpath(await mkdtemp(join(tmpdir(), 'gatework-')));
  try {
    await applyChanges(store, cwd, [...pick('a', tree.original), ...pick('b', files)]);
    const plain = {
      ...env,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CEILING_DIRECTORIES: tmpdir(),
    };
    const { exitCode, stderr } = await runProgram(GIT_DIFF, {
      cwd,
      env: plain,
      stdin: '',
      signal: new AbortController().signal,
    });
    if (exitCode > 1) throw new Error(`git could not make the diff: ${stderr.trim()}`);
    return [...joined, [DIFF_FILE, await storeFile(store, join(cwd, DIFF_FILE))]];
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
