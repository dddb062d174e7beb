import { messageOf, UsageError } from '../core/errors.ts';
import { type Changes, describeConflicts, writtenPaths } from '../core/files.ts';
import { applyChanges } from '../sandbox/folder.ts';
import { pickInherited } from '../sandbox/process.ts';
import { Lineage } from '../steps/lineage.ts';
import { readDefinition } from '../store/definitions.ts';
import { appendEvents } from '../store/events.ts';
import { readResult } from '../store/results.ts';
import type { RunStore } from '../store/store.ts';
import { listWholeFiles } from '../worker/whole-files.ts';
import type { Backend, Host } from './host.ts';
import { requireRun, requireStep } from './lookup.ts';

/** Copies what `listArtifacts` gives to a folder on this machine, and returns their paths in it. */
export async function copyArtifacts(
  host: Host,
  backend: Backend,
  id: string,
  to: string,
  step?: string,
): Promise<string[]> {
  const store = backend.store.forRun(id);
  await requireRun(store.db, id);
  const files = await listArtifacts(host, store, step);
  await applyChanges(store, to, files).catch((error) => {
    throw new UsageError(`Cannot copy the artifacts to ${to}: ${messageOf(error)}`);
  });
  const paths = writtenPaths(files);
  if (step === undefined)
    await store.write((tx) =>
      appendEvents(tx, id, [{ type: 'artifacts.copied', by: host.user, to, files: paths.length }]),
    );
  return paths;
}

/** The files of the steps that have passed, or what one `step` wrote, whether or not it has. */
export function listArtifacts(host: Host, store: RunStore, step: string | undefined): Promise<Changes> {
  return step === undefined ? listPassedFiles(host, store) : listStepFiles(store, step);
}

async function listPassedFiles(host: Host, store: RunStore): Promise<Changes> {
  const lineage = new Lineage(store, await readDefinition(store.db, store.runId));
  const passed = await lineage.readPassed();
  if (passed.conflicts.length > 0) throw new UsageError(describeConflicts(passed.conflicts));
  return [...new Map([...passed.files, ...(await listWholeFiles(store, lineage, passed, pickInherited(host.env)))])];
}

async function listStepFiles({ db, runId }: RunStore, stepId: string): Promise<Changes> {
  const { status } = await requireStep(db, runId, stepId);
  const result = await readResult(db, { runId, stepId });
  if (!result)
    throw new UsageError(`${stepId} is ${status}, and has no files of its own. For an each step, name an instance.`);
  return result.changes.filter(([, entry]) => entry);
}
