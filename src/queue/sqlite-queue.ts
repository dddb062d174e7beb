import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { isKnownDead, PROCESS_ID } from '../core/process-id.ts';
import { nameOf } from '../core/run.ts';
import { prepare, prepareInsert, toLimit } from '../store/prepared.ts';
import { inBatches } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { type Backlog, CLAIM_MS, type ClaimLimits, type Job, Patience, type Queue } from './queue.ts';

type OfRun = { runId: string };

const insertJobs = prepareInsert('jobs', ['run_id', 'step_id', 'due_at']);

const selectDue = prepare((db, { runId, now, except, room }: OfRun & { now: number; except: string; room: number }) =>
  db
    .selectFrom('jobs')
    .select(['id', 'step_id'])
    .where('run_id', '=', runId)
    .where('owner', 'is', null)
    .where('due_at', '<=', now)
    .where(
      sql`substr(step_id, 1, instr(step_id || '[', '[') - 1)`,
      'not in',
      sql`(select value from json_each(${except}))`,
    )
    .orderBy('due_at')
    .orderBy('id')
    .limit(toLimit(room)),
);

const takeJob = prepare((db, { id, delivery, until }: { id: number; delivery: string; until: number }) =>
  db.updateTable('jobs').set({ owner: delivery, lease_until: until }).where('id', '=', id),
);

const renewJob = prepare((db, { id, delivery, until }: { id: number; delivery: string; until: number }) =>
  db.updateTable('jobs').set({ lease_until: until }).where('id', '=', id).where('owner', '=', delivery),
);

const deleteJob = prepare((db, { id, delivery }: { id: number; delivery: string }) =>
  db.deleteFrom('jobs').where('id', '=', id).where('owner', '=', delivery),
);

const selectNext = prepare((db, { runId }: OfRun) =>
  db
    .selectFrom('jobs')
    .select('due_at')
    .where('run_id', '=', runId)
    .where('owner', 'is', null)
    .orderBy('due_at')
    .limit(1),
);

const selectClaims = prepare((db, { runId }: OfRun) =>
  db
    .selectFrom('jobs')
    .select(['id', 'step_id', 'owner', 'lease_until'])
    .where('run_id', '=', runId)
    .where('owner', '>', ''),
);

/** The queue as a table beside the run's own, for workers that share one SQLite file. */
export class SqliteQueue implements Queue {
  readonly #patience = new Patience();

  async start(): Promise<void> {}

  async enqueue(tx: Db, runId: string, stepIds: string[], dueAt = Date.now()): Promise<void> {
    const rows = stepIds.map((stepId) => ({ run_id: runId, step_id: stepId, due_at: dueAt }));
    insertJobs(tx, rows);
  }

  async claim(tx: Db, runId: string, limits: ClaimLimits): Promise<Job[]> {
    const claims = await readClaims(tx, runId, this.#patience.sparesSilent());
    const room = Math.min(limits.room, limits.concurrency - claims.filter(({ isLive }) => isLive).length);
    if (room <= 0) return [];
    const abandoned = claims.filter(({ isLive, step_id }) => !isLive && !limits.except.includes(nameOf(step_id)));
    const due = await selectDue.all(tx, { runId, now: Date.now(), except: JSON.stringify(limits.except), room });
    const taken = [...abandoned, ...due].slice(0, room);
    const delivery = `${PROCESS_ID} ${randomUUID()}`;
    for (const { id } of taken) await takeJob.run(tx, { id, delivery, until: Date.now() + CLAIM_MS });
    return taken.map(({ id, step_id }) => ({ id: String(id), runId, stepId: step_id, delivery }));
  }

  async heartbeat(tx: Db, jobs: Job[]): Promise<Job[]> {
    const held: Job[] = [];
    for (const job of jobs) {
      if (await renewJob.run(tx, { id: Number(job.id), delivery: job.delivery, until: Date.now() + CLAIM_MS }))
        held.push(job);
    }
    return held;
  }

  async complete(tx: Db, job: Job): Promise<boolean> {
    return (await deleteJob.run(tx, { id: Number(job.id), delivery: job.delivery })) === 1;
  }

  async remove(tx: Db, runId: string, stepIds: string[]): Promise<void> {
    for (const batch of inBatches(stepIds))
      await tx.deleteFrom('jobs').where('run_id', '=', runId).where('step_id', 'in', batch).execute();
  }

  async inspect(db: Db, runId: string): Promise<Backlog> {
    const claims = await readClaims(db, runId);
    const next = await selectNext.first(db, { runId });
    const held = claims.filter(({ isLive }) => isLive).map(({ id }) => String(id));
    return { held, nextDueAt: held.length < claims.length ? 0 : next?.due_at };
  }

  async close(): Promise<void> {}
}

async function readClaims(
  db: Db,
  runId: string,
  sparesSilent = false,
): Promise<{ id: number; step_id: string; isLive: boolean }[]> {
  const claims = await selectClaims.all(db, { runId });
  return claims.map(({ id, step_id, owner, lease_until }) => ({
    id,
    step_id,
    isLive: (sparesSilent || (lease_until ?? 0) >= Date.now()) && !isKnownDead(owner ?? ''),
  }));
}
