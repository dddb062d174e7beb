import { isFinal } from '../core/decisions.ts';
import { appendEvents } from '../store/events.ts';
import { inBatches } from '../store/store.ts';
import type { StepRow } from '../store/tables.ts';
import { abandonAttempts, listRunning } from './abandon.ts';
import { startOrSkip, type Transition, updateStep } from './transitions.ts';

export function readStepRows({ tx, runId }: Transition): Promise<StepRow[]> {
  const query = tx.selectFrom('steps').selectAll().where('run_id', '=', runId);
  return query.orderBy('name').orderBy('item_index').execute();
}

/**
 * Makes these of the run's `rows` pending again, takes them from any worker that has them, and queues those that may start.
 * Their checkpoints stay.
 */
export async function requeueSteps(transition: Transition, rows: StepRow[], reopened: StepRow[]): Promise<void> {
  const { tx, queue, runId, graph } = transition;
  const heads = new Map(rows.filter((row) => row.item_index === null).map((row) => [row.name, row]));
  const unfinished = new Map(rows.filter((row) => row.item_index !== null).map((row) => [row.name, 0]));
  const isParent = (row: StepRow): boolean => row.item_index === null && unfinished.has(row.name);
  const parents = reopened.flatMap(({ name }) => (unfinished.has(name) && heads.get(name)) || []);
  const all = new Set([...reopened, ...parents]);
  const begun = [...all].filter((row) => row.status !== 'pending' || row.epoch > 0);

  const ids = [...all].map(({ id }) => id);
  await queue.remove(tx, runId, ids);
  for (const batch of inBatches(ids)) {
    await tx
      .updateTable('steps')
      .set({
        status: 'pending',
        reason: null,
        over_cap: null,
        limited_until: null,
        decision_json: null,
        failures: 0,
        ended_at: null,
      })
      .where('run_id', '=', runId)
      .where('id', 'in', batch)
      .execute();
    await tx.deleteFrom('results').where('run_id', '=', runId).where('step_id', 'in', batch).execute();
  }
  await abandonAttempts(tx, runId, listRunning([...all]));
  await appendEvents(
    tx,
    runId,
    begun.map(({ id }) => ({ type: 'step.reopened', step: id })),
  );

  const isUnfinished = (row: StepRow | undefined): boolean =>
    row !== undefined && (all.has(row) || !isFinal(row.status));
  for (const row of rows)
    if (row.item_index !== null && isUnfinished(row)) unfinished.set(row.name, (unfinished.get(row.name) ?? 0) + 1);
  const ready: string[] = [];
  for (const [name, head] of heads) {
    if (all.has(head) && isParent(head))
      await updateStep(transition, name, { status: 'running', unmet: unfinished.get(name) });
    // Any other step whose needs were once all met has had its job.
    else if (all.has(head) || (head.status === 'pending' && head.unmet > 0)) {
      const unmet = graph.step(name).needs.filter((need) => isUnfinished(heads.get(need.step))).length;
      if (unmet !== head.unmet) await updateStep(transition, name, { unmet });
      if (unmet === 0) ready.push(name);
    }
  }
  await queue.enqueue(
    tx,
    runId,
    reopened.filter((row) => row.item_index !== null).map(({ id }) => id),
  );
  await startOrSkip(transition, ready);
}
