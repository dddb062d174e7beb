import { type RawBuilder, sql } from 'kysely';
import type { Db as BossDb, JobAttempt, PgBoss } from 'pg-boss';
import { messageOf, UsageError } from '../core/errors.ts';
import { isKnownDead } from '../core/process-id.ts';
import { nameOf } from '../core/run.ts';
import { Batch } from '../store/batch.ts';
import type { PostgresAddress } from '../store/postgres-pool.ts';
import { type Prepared, prepare } from '../store/prepared.ts';
import type { Db } from '../store/tables.ts';
import { type Backlog, CLAIM_MS, type ClaimLimits, HEARTBEAT_MS, type Job, Patience, type Queue } from './queue.ts';

const QUEUE = 'steps';

/**
 * The queue on pg-boss. All runs share one of its queues, and since a fetch can be narrowed only by priority,
 * each run's jobs carry that run's own number as theirs. A claim frees lapsed jobs itself, under the run's lock,
 * so pg-boss's supervisor is off and no process has a timer to keep.
 */
export class PostgresQueue implements Queue {
  readonly #address: PostgresAddress;
  readonly #jobs: RawBuilder<unknown>;
  readonly #patience = new Patience();
  readonly #selectClaims: Prepared<{ runId: string }, ClaimRow>;
  #started: Promise<PgBoss> | undefined;

  constructor(address: PostgresAddress) {
    this.#address = address;
    this.#jobs = sql.id(`${address.schema}_queue`, 'job');
    this.#selectClaims = prepareClaims(this.#jobs);
  }

  /** Installs or upgrades pg-boss's tables. */
  start(): Promise<PgBoss> {
    this.#started ??= startBoss(this.#address).catch((cause) => {
      this.#started = undefined;
      throw new UsageError(`Cannot use the queue in ${this.#address.name}: ${messageOf(cause)}.`);
    });
    return this.#started;
  }

  async enqueue(tx: Db, runId: string, stepIds: string[], dueAt?: number): Promise<void> {
    if (stepIds.length === 0) return;
    const boss = await this.start();
    const priority = await readNumber(tx, runId);
    const when = dueAt === undefined ? {} : { startAfter: new Date(dueAt) };
    const jobs = stepIds.map((stepId) => ({ data: { stepId }, group: { id: nameOf(stepId) }, priority, ...when }));
    await boss.insert(QUEUE, jobs, post(tx));
  }

  async claim(tx: Db, runId: string, limits: ClaimLimits): Promise<Job[]> {
    const boss = await this.start();
    const claims = await this.#readClaims(tx, runId, this.#patience.sparesSilent());
    const abandoned = claims.filter(({ isLive }) => !isLive);
    if (abandoned.length > 0) await boss.fail(QUEUE, abandoned, undefined, join(tx));
    const batchSize = Math.min(limits.room, limits.concurrency - (claims.length - abandoned.length));
    if (batchSize <= 0) return [];
    const priority = await readNumber(tx, runId);
    const jobs = await boss.fetch<{ stepId: string }>(QUEUE, {
      batchSize,
      minPriority: priority,
      maxPriority: priority,
      ignoreGroups: limits.except,
      ...join(tx),
    });
    return jobs.map(({ id, data, retryCount }) => ({ id, runId, stepId: data.stepId, delivery: String(retryCount) }));
  }

  async heartbeat(tx: Db, jobs: Job[]): Promise<Job[]> {
    if (jobs.length === 0) return [];
    const boss = await this.start();
    const { settled } = await boss.touch(QUEUE, jobs.map(toAttempt), join(tx));
    return jobs.filter(({ id }) => settled?.includes(id));
  }

  async complete(tx: Db, job: Job): Promise<boolean> {
    const boss = await this.start();
    // What follows a job's end needs the number, and now it costs no round trip.
    const [{ affected }] = await Promise.all([
      boss.deleteJob(QUEUE, toAttempt(job), join(tx)),
      readNumber(tx, job.runId),
    ]);
    return affected === 1;
  }

  async remove(tx: Db, runId: string, stepIds: string[]): Promise<void> {
    const boss = await this.start();
    const { rows } = await sql<{ id: string }>`
      select id from ${this.#jobs} where ${ofRun(runId)} and data->>'stepId' = any(${stepIds})`.execute(tx);
    const ids = rows.map(({ id }) => id);
    if (ids.length > 0) await boss.deleteJob(QUEUE, ids, join(tx));
  }

  async inspect(db: Db, runId: string): Promise<Backlog> {
    const claims = await this.#readClaims(db, runId);
    // A job that is due is as good as the earliest, and is found without reading them all.
    const { rows } = await sql<{ at: Date | null }>`
      select coalesce(
        (select start_after from ${this.#jobs} where ${ofRun(runId)} and state < 'active' and not blocked and start_after <= now() limit 1),
        (select min(start_after) from ${this.#jobs} where ${ofRun(runId)} and state < 'active' and not blocked)
      ) as at`.execute(db);
    const held = claims.filter(({ isLive }) => isLive).map(({ id }) => id);
    return { held, nextDueAt: held.length < claims.length ? 0 : rows[0]?.at?.getTime() };
  }

  async close(): Promise<void> {
    await (await this.#started?.catch(() => undefined))?.stop({ graceful: false });
  }

  async #readClaims(db: Db, runId: string, sparesSilent = false): Promise<(JobAttempt & { isLive: boolean })[]> {
    const rows = await this.#selectClaims.all(db, { runId });
    return rows.map(({ id, retryCount, isFresh, worker }) => ({
      id,
      retryCount,
      isLive: (sparesSilent || isFresh) && !isKnownDead(worker ?? ''),
    }));
  }
}

type ClaimRow = JobAttempt & { isFresh: boolean; worker: string | null };

/** Judged by the database's clock, which all workers share. After a restart, each has two beats to be heard again. */
function prepareClaims(jobs: RawBuilder<unknown>): Prepared<{ runId: string }, ClaimRow> {
  return prepare((db, { runId }: { runId: string }) => ({
    compile: () =>
      sql<ClaimRow>`
        select id, retry_count as "retryCount",
          greatest(coalesce(heartbeat_on, started_on), pg_postmaster_start_time() - ${CLAIM_MS - 2 * HEARTBEAT_MS} * interval '1 ms') > clock_timestamp() - ${CLAIM_MS} * interval '1 ms' as "isFresh",
          (select worker from steps where run_id = ${runId} and steps.id = data->>'stepId') as worker
        from ${jobs} where ${ofRun(runId)} and state = 'active'`.compile(db),
  }));
}

async function startBoss({ connectionString, schema }: PostgresAddress): Promise<PgBoss> {
  const { PgBoss } = await import('pg-boss');
  const boss = new PgBoss({
    connectionString,
    schema: `${schema}_queue`,
    application_name: 'gatework',
    max: 2,
    supervise: false,
    schedule: false,
    registerInstance: false,
  });
  // These come from its own upkeep. Whatever fails Gatework's writes is reported by them.
  boss.on('error', () => {});
  try {
    await boss.start();
    // A crash is no failure of the step's, so a job is delivered for as long as it takes.
    await boss.createQueue(QUEUE, { retryLimit: 2 ** 31 - 1, retryDelay: 0, heartbeatSeconds: CLAIM_MS / 1000 });
  } catch (error) {
    await boss.stop({ graceful: false }).catch(() => {});
    throw error;
  }
  return boss;
}

/** Has pg-boss work within a write. */
function join(tx: Db): { db: BossDb } {
  return { db: { executeSql: Batch.of(tx).wire.ask } };
}

/** The same, for a statement whose answer is not needed. */
function post(tx: Db): { db: BossDb } {
  const executeSql: BossDb['executeSql'] = async (text, values) => {
    Batch.of(tx).wire.send(text, values);
    return { rows: [] };
  };
  return { db: { executeSql } };
}

function toAttempt({ id, delivery }: Job): JobAttempt {
  return { id, retryCount: Number(delivery) };
}

function ofRun(runId: string): RawBuilder<unknown> {
  return sql`name = ${QUEUE} and priority = (select queue_number from runs where runs.id = ${runId})`;
}

const selectNumber = prepare((db, { runId }: { runId: string }) =>
  db.selectFrom('runs').select(sql<number>`queue_number`.as('number')).where('id', '=', runId),
);

const numbers = new WeakMap<Batch, { runId: string; number: Promise<number | undefined> }>();

/** Kept for the batch and not the transaction, since a new run whose write is run again gets another number. */
async function readNumber(tx: Db, runId: string): Promise<number> {
  const batch = Batch.of(tx);
  let known = numbers.get(batch);
  if (known?.runId !== runId) {
    known = { runId, number: selectNumber.first(tx, { runId }).then((run) => run?.number) };
    numbers.set(batch, known);
  }
  const number = await known.number;
  if (number === undefined) numbers.delete(batch);
  return number ?? 0;
}
