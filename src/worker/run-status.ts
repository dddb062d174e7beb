import { decideRunStatus, isFinal } from '../core/decisions.ts';
import type { RunStatus } from '../core/run.ts';
import { appendEvents } from '../store/events.ts';
import type { Db } from '../store/tables.ts';
import { abandonAttempts, listRunning } from './abandon.ts';
import { readStepRows } from './requeue.ts';
import type { Transition } from './transitions.ts';

/** Sets a run that has one of these statuses running again, so that workers take it up. */
export async function wakeRun(tx: Db, runId: string, from: RunStatus[]): Promise<void> {
  const run = await tx
    .updateTable('runs')
    .set({ status: 'running', reason: null, ended_at: null })
    .where('id', '=', runId)
    .where('status', 'in', from)
    .returning('cap_nanos')
    .executeTakeFirst();
  if (run) await appendEvents(tx, runId, [{ type: 'run.resumed', capNanos: run.cap_nanos }]);
}

/** From this commit on no step is claimed and no call is cleared. The run ends once its workers have let go. */
export async function pauseRunning({ tx, runId }: Transition, by: string): Promise<void> {
  const pausing = tx
    .updateTable('runs')
    .set({ status: 'paused' })
    .where('id', '=', runId)
    .where('status', '=', 'running');
  if (await pausing.returning('id').executeTakeFirst()) await appendEvents(tx, runId, [{ type: 'run.paused', by }]);
}

export async function endIfPaused({ tx, queue, runId }: Transition): Promise<void> {
  if ((await queue.inspect(tx, runId)).held.length === 0) await endRun(tx, runId, 'paused', 'paused');
}

/** Ends a running run that has no jobs. `fault` is one that is no one step's. */
export async function endIfDone({ tx, queue, runId, graph }: Transition, fault: string | undefined): Promise<void> {
  const backlog = await queue.inspect(tx, runId);
  if (backlog.held.length > 0 || backlog.nextDueAt !== undefined) return;
  const query = tx.selectFrom('steps').select(['name', 'status', 'over_cap']);
  const rows = await query.where('run_id', '=', runId).where('status', '!=', 'passed').execute();
  const steps = rows.map(({ name, status, over_cap }) => ({ name, status, isOverBudget: over_cap !== null }));
  await endRun(tx, runId, 'running', decideRunStatus(graph, steps, fault !== undefined), fault);
}

/** Every lease is void from this commit on, and each worker stops its attempts when it next looks. */
export async function cancelUnfinished(transition: Transition, by: string): Promise<void> {
  const { tx, queue, runId } = transition;
  const rows = (await readStepRows(transition)).filter(({ status }) => !isFinal(status));
  const ids = rows.map(({ id }) => id);
  await tx
    .updateTable('steps')
    .set({ status: 'cancelled', reason: null, over_cap: null, ended_at: Date.now() })
    .where('run_id', '=', runId)
    .where('status', 'in', ['pending', 'running', 'waiting'])
    .execute();
  await queue.remove(tx, runId, ids);
  await appendEvents(tx, runId, [
    { type: 'run.cancelled', by },
    ...ids.map((step) => ({ type: 'step.ended' as const, step, status: 'cancelled' as const })),
  ]);
  await abandonAttempts(tx, runId, listRunning(rows));
  await tx.updateTable('runs').set({ status: 'cancelled', ended_at: null }).where('id', '=', runId).execute();
  await endRun(tx, runId, 'cancelled', 'cancelled');
}

async function endRun(tx: Db, runId: string, from: RunStatus, status: RunStatus, reason?: string): Promise<void> {
  const run = await tx
    .updateTable('runs')
    .set({ status, reason: reason ?? null, ended_at: Date.now() })
    .where('id', '=', runId)
    .where('status', '=', from)
    .where('ended_at', 'is', null)
    .returning('spent_nanos')
    .executeTakeFirst();
  if (run) await appendEvents(tx, runId, [{ type: 'run.ended', status, costNanos: run.spent_nanos, reason }]);
}
