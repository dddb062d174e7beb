import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { AttemptError } from '../core/errors.ts';
import { type Changes, diffManifests, type FileEntry, layOver, mergeChanges } from '../core/files.ts';
import { clip } from '../core/text.ts';
import type { PromptStep } from '../core/workflow.ts';
import { runCommand } from '../sandbox/command.ts';
import { applyChanges } from '../sandbox/folder.ts';
import { putBlob, readBlob } from '../store/blobs.ts';
import type { Attempt } from './attempt.ts';
import { buildReach } from './environment.ts';

/** The paths to clear come on stdin. */
const COPY_IN = 'xargs -0 rm -rf --; cp -RPp "$STAGED/." .';

/**
 * Lays what a delegate changed over its coordinator's workspace, which was `start` when the delegate began.
 * Resolves to why it cannot, and then changes nothing. With `isReplay`, an earlier attempt may have done it already.
 */
export async function handBack(
  attempt: Attempt<PromptStep>,
  start: Changes,
  changes: Changes,
  isReplay: boolean,
): Promise<string | undefined> {
  const { run, workspace } = attempt;
  if (changes.length === 0) return undefined;
  return workspace.alter(async (changed) => {
    const [before, now] = [layOver(workspace.base, start), layOver(workspace.base, changed)];
    const own = new Map(changes);
    const others = new Map(diffManifests(before, now));
    for (const path of [...own.keys()].filter((one) => others.has(one) && run.lineage.tree.isAppended(one))) {
      const joined = await joinAdditions(attempt, [before.get(path), now.get(path), own.get(path)], isReplay);
      if (!joined) continue;
      own.set(path, joined);
      others.delete(path);
    }
    const writers = [others, own].map((side, at) => ({ id: String(at), name: String(at), changes: [...side] }));
    const clashes = mergeChanges(writers, () => false).conflicts.map(([first]) => first?.path);
    if (clashes.length > 0)
      return `None of its work was kept, since ${clip(clashes.join(', '), 300)} changed while it worked. Give each delegate its own files, or call them one after another.`;
    await write(attempt, [...own]);
    return undefined;
  });
}

/** The file as it is now, and then what the delegate added. `undefined` if either did more than add to it. */
async function joinAdditions(
  { run }: Attempt,
  versions: (FileEntry | null | undefined)[],
  isReplay: boolean,
): Promise<FileEntry | undefined> {
  const [before, now, own] = (await Promise.all(
    versions.map((entry) => (entry?.kind === 'file' ? readBlob(run.store.db, entry.hash) : Buffer.alloc(0))),
  )) as [Buffer, Buffer, Buffer];
  const current = versions[1];
  if (current?.kind !== 'file' || ![now, own].every((bytes) => bytes.subarray(0, before.length).equals(before)))
    return undefined;
  const added = own.subarray(before.length);
  if (isReplay && now.includes(added, before.length)) return current;
  const isGlued = now.length > before.length && ![now.at(-1), added[0]].includes('\n'.charCodeAt(0));
  const content = Buffer.concat([now, Buffer.from(isGlued ? '\n' : ''), added]);
  return { ...current, size: content.length, hash: await run.store.write((tx) => putBlob(tx, run.id, content)) };
}

/** A confined coordinator's commands may still be running, and could swap a folder for a link. So its files are written from a sandbox too. */
async function write(attempt: Attempt<PromptStep>, changes: Changes): Promise<void> {
  const { run, step, workspace, signal } = attempt;
  const cwd = await workspace.open();
  if (!step.confinement?.agents.includes(step.agent)) return applyChanges(run.store, cwd, changes);
  const [staged, home] = [await workspace.openScratch(randomUUID()), await workspace.openScratch(randomUUID())];
  try {
    await applyChanges(run.store, staged, changes);
    const walls = { writable: [cwd, staged, home], readable: [], hidden: run.privateFolders, home };
    const { exitCode, stderr } = await runCommand(COPY_IN, {
      cwd,
      env: { ...run.env, STAGED: staged },
      stdin: changes.flatMap(([path]) => (path.endsWith('/') ? [] : `${path}\0`)).join(''),
      signal,
      bounds: { reach: buildReach(attempt, []), walls: { ...walls, hidesOwnEnvFiles: false } },
    });
    if (exitCode !== 0)
      throw new AttemptError('transient', `A delegate's files could not be handed back: ${clip(stderr, 300)}`);
  } finally {
    await Promise.all([staged, home].map((folder) => rm(folder, { recursive: true, force: true })));
  }
}
