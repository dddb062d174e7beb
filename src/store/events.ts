import type { SelectQueryBuilder } from 'kysely';
import { FencedError } from '../core/errors.ts';
import type { EventBody, NewEvent, RunEvent } from '../core/events.ts';
import type { Lease, StepKey } from '../core/run.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { Batch } from './batch.ts';
import { hashOf } from './blobs.ts';
import { requireLease, selectLease } from './fence.ts';
import { prepare, prepareInsert, toLimit } from './prepared.ts';
import type { Db, EventRow, Tables } from './tables.ts';

/** An event's hash, given that of the event before it. Stored logs and exports depend on this never changing. */
export function chainEvent(
  previous: string,
  { run_id, seq, at, step_id, type, body_json }: Omit<EventRow, 'hash'>,
): string {
  return hashOf(`${JSON.stringify([previous, run_id, seq, at, step_id, type])}${body_json}`);
}

const selectTail = prepare((db, { runId }: { runId: string }) =>
  db
    .selectFrom('runs')
    .select((eb) => [
      'last_event',
      eb.selectFrom('events').select('hash').where('run_id', '=', runId).orderBy('seq', 'desc').limit(1).as('head'),
    ])
    .where('id', '=', runId),
);

const insertEvents = prepareInsert('events', ['run_id', 'seq', 'at', 'step_id', 'type', 'body_json', 'hash']);
const setLastEvent = prepare((db, { runId, seq }: { runId: string; seq: number }) =>
  db.updateTable('runs').set({ last_event: seq }).where('id', '=', runId),
);

/** The end of a run's log, with the events that are still to be inserted. */
interface Tail {
  seq: number;
  hash: string;
  rows: EventRow[];
}

const tailsByBatch = new WeakMap<Batch, Map<string, Tail>>();

async function openTail(tx: Db, runId: string): Promise<Tail> {
  const [run] = await selectTail.recall(tx, { runId });
  if (!run) throw new FencedError(`The run ${runId} is gone.`);
  const tail: Tail = { seq: run.last_event, hash: run.head ?? '', rows: [] };
  const batch = Batch.of(tx);
  const tails = tailsByBatch.get(batch) ?? new Map<string, Tail>();
  tailsByBatch.set(batch, tails.set(runId, tail));
  batch.deferred.push(() => {
    tails.delete(runId);
    insertEvents(tx, tail.rows);
    if (tail.rows.length > 0) setLastEvent.send(tx, { runId, seq: tail.seq });
  });
  return tail;
}

/** What `appendUnderLease` reads. */
export function foreseeAppend(tx: Db, lease: Lease): void {
  void selectLease.recall(tx, lease);
  void selectTail.recall(tx, lease);
}

/** Appends to the run's log, and returns the last event's number. */
export async function appendEvents(tx: Db, runId: string, events: NewEvent[]): Promise<number> {
  const tail = tailsByBatch.get(Batch.of(tx))?.get(runId) ?? (await openTail(tx, runId));
  const at = Date.now();
  for (const { type, step, ...body } of events) {
    const row = {
      run_id: runId,
      seq: ++tail.seq,
      at,
      step_id: step ?? null,
      type,
      body_json: stringifyRedacted(body),
      hash: '',
    };
    tail.hash = chainEvent(tail.hash, row);
    row.hash = tail.hash;
    tail.rows.push(row);
  }
  return tail.seq;
}

/** Appends on a step's behalf, behind the fence. */
export async function appendUnderLease(tx: Db, lease: Lease, events: EventBody[]): Promise<number> {
  await requireLease(tx, lease);
  return appendEvents(
    tx,
    lease.runId,
    events.map((event) => ({ ...event, step: lease.stepId })),
  );
}

type Page = { runId: string; afterSeq: number; limit: number };

function selectPage(db: Db, { runId, afterSeq, limit }: Page): SelectQueryBuilder<Tables, 'events', EventRow> {
  const after = db.selectFrom('events').selectAll().where('run_id', '=', runId).where('seq', '>', afterSeq);
  return after.orderBy('seq').limit(toLimit(limit));
}

/** Whoever follows a run asks for this many times a second. */
const selectNext = prepare(selectPage);

export function readEventRows(
  db: Db,
  runId: string,
  afterSeq: number,
  limit: number,
  step?: string,
): Promise<EventRow[]> {
  const page = { runId, afterSeq, limit };
  return step === undefined ? selectNext.all(db, page) : selectPage(db, page).where('step_id', '=', step).execute();
}

export async function readEvents(
  db: Db,
  runId: string,
  afterSeq: number,
  limit: number,
  step?: string,
): Promise<RunEvent[]> {
  return (await readEventRows(db, runId, afterSeq, limit, step)).map(toEvent);
}

export async function readStepEvents(db: Db, { runId, stepId }: StepKey): Promise<RunEvent[]> {
  const query = db.selectFrom('events').selectAll().where('run_id', '=', runId).where('step_id', '=', stepId);
  return (await query.orderBy('seq').execute()).map(toEvent);
}

function toEvent({ seq, at, type, step_id, body_json }: EventRow): RunEvent {
  return { seq, at, type, ...(step_id === null ? {} : { step: step_id }), ...JSON.parse(body_json) };
}
