import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Expression, type ExpressionBuilder, type SqlBool, sql } from 'kysely';
import { DAY_MS } from '../budget/payer.ts';
import { parseDurationMs } from '../core/duration.ts';
import { ConflictError, UsageError } from '../core/errors.ts';
import type { RunStatus } from '../core/run.ts';
import { Batch } from '../store/batch.ts';
import { dropCheckpoints } from '../store/checkpoint.ts';
import type { Db, RunRow, Tables } from '../store/tables.ts';
import { readSettings } from '../workflow/settings.ts';
import type { Backend, Host } from './host.ts';
import { requireRun } from './lookup.ts';
import { hasUnpublished } from './view-run.ts';

/** A run with any other status is still waiting for someone, however old it is. */
const FINISHED: RunStatus[] = ['passed', 'failed', 'cancelled'];

export interface PruneRequest {
  /** These runs, finished or not. With none, every finished run that is old enough. */
  ids: string[];
  olderThanMs: number;
  isDryRun: boolean;
}

export interface Pruning {
  removed: { id: string; status: RunStatus; endedAt: string }[];
  /** Old enough, but the store has the only copy of their artifacts. */
  spared: string[];
  /** Stored files and evidence. A dry run leaves out what the removed runs share with each other. */
  freedBytes: number;
}

/** `given` is a duration. Without one it is the operator's retention, or 30 days. */
export async function findRetentionMs(host: Host, given: string | undefined): Promise<number> {
  const ms = given === undefined ? ((await readSettings(host.cwd)).retentionMs ?? 30 * DAY_MS) : parseDurationMs(given);
  if (ms === undefined) throw new UsageError(`${given} is no age. Give a unit, such as 30d or 12h.`);
  return ms;
}

/** Removes runs from the store, with their folders on this machine. Published artifacts are never touched. */
export async function prune(
  host: Host,
  backend: Backend,
  { ids, olderThanMs, isDryRun }: PruneRequest,
): Promise<Pruning> {
  const { store, queue } = backend;
  const runs: RunRow[] = [];
  for (const id of new Set(ids)) runs.push(await requireRun(store.db, id));
  const busy = runs.find((run) => run.ended_at === null);
  if (busy)
    throw new ConflictError(`The run ${busy.id} has not stopped. Cancel it first.`, `gatework cancel ${busy.id}`);
  const old = store.db
    .selectFrom('runs')
    .selectAll()
    .where('status', 'in', FINISHED)
    .where('ended_at', '<=', Date.now() - olderThanMs);

  await queue.start();
  const pruning: Pruning = { removed: [], spared: [], freedBytes: 0 };
  for (const run of ids.length > 0 ? runs : await old.orderBy('ended_at').execute()) {
    const { id, status } = run;
    if (ids.length === 0 && (await hasUnpublished(store.db, id))) {
      pruning.spared.push(id);
      continue;
    }
    const bytes = isDryRun
      ? await measureOwnBlobs(store.db, id)
      : await store.writeAlone((tx) => removeRun(tx, backend, run));
    if (bytes === undefined) continue;
    if (!isDryRun) await rm(join(host.home, 'runs', id), { recursive: true, force: true });
    pruning.freedBytes += bytes;
    pruning.removed.push({ id, status, endedAt: new Date(run.ended_at ?? 0).toISOString() });
  }
  if (!isDryRun && pruning.removed.length > 0 && store.dialect === 'sqlite') await shrinkFile(store.db);
  return pruning;
}

/** Returns the bytes freed, or `undefined` if the run was taken up again meanwhile. */
async function removeRun(
  tx: Db,
  { queue }: Backend,
  { id, payer, started_at, ended_at }: RunRow,
): Promise<number | undefined> {
  Batch.of(tx).flush();
  const run = await tx.selectFrom('runs').select('ended_at').where('id', '=', id).executeTakeFirst();
  if (run?.ended_at !== ended_at) return undefined;
  const bytes = await measureOwnBlobs(tx, id);
  const steps = (await tx.selectFrom('steps').select('id').where('run_id', '=', id).execute()).map((step) => step.id);
  await queue.remove(tx, id, steps);
  await dropCheckpoints(tx, id, steps);
  await tx.deleteFrom('blobs').where(isOnlyUsedBy(id)).execute();
  await tx.deleteFrom('blob_uses').where('run_id', '=', id).execute();
  await tx.deleteFrom('rate_limits').where('key', '=', `script ${id}`).execute();
  // What it spent still counts under the caps, and must not pass to a later run with its id.
  await tx
    .updateTable('spending')
    .set({ run_id: `${id} ${started_at}` })
    .where('payer', '=', payer)
    .where('day', '>=', Math.floor(started_at / DAY_MS) - 1)
    .where('run_id', '=', id)
    .execute();
  await tx.deleteFrom('runs').where('id', '=', id).execute();
  return bytes;
}

function isOnlyUsedBy(runId: string): (eb: ExpressionBuilder<Tables, 'blobs'>) => Expression<SqlBool> {
  return (eb) => {
    const uses = eb.selectFrom('blob_uses').select('blob_uses.hash');
    const others = uses.whereRef('blob_uses.hash', '=', 'blobs.hash').where('run_id', '!=', runId);
    return eb.and([eb('blobs.hash', 'in', uses.where('run_id', '=', runId)), eb.not(eb.exists(others))]);
  };
}

async function measureOwnBlobs(db: Db, runId: string): Promise<number> {
  const query = db.selectFrom('blobs').select(sql<number | null>`sum(length(data))`.as('bytes'));
  return (await query.where(isOnlyUsedBy(runId)).executeTakeFirstOrThrow()).bytes ?? 0;
}

/** This holds up every writer, so while a run is going its freed pages are only reused. */
async function shrinkFile(db: Db): Promise<void> {
  if (await db.selectFrom('runs').select('id').where('ended_at', 'is', null).limit(1).executeTakeFirst()) return;
  await sql`vacuum`.execute(db);
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
