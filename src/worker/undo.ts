import { nameOf } from '../core/run.ts';
import { dropCheckpoints } from '../store/checkpoint.ts';
import { withdrawNotes } from '../store/memories.ts';
import { readWriters } from '../store/results.ts';
import { inBatches } from '../store/store.ts';
import type { StepRow } from '../store/tables.ts';
import { abandonAttempts, listRunning } from './abandon.ts';
import { withdrawPlans } from './plan-parts.ts';
import { readStepRows, requeueSteps } from './requeue.ts';
import { raiseRevision, type Transition, updateStep } from './transitions.ts';

export interface Undoing {
  /** Steps or instances that go on from where their conversation ended. */
  sentBack?: string[];
  /** Steps or instances that start from nothing. */
  redone?: string[];
}

/**
 * Has steps run again whatever came of them, and with them all that follows, which starts from nothing.
 * Their published files are withdrawn. Steps that the workflow no longer has are removed.
 */
export async function undoSteps(transition: Transition, { sentBack = [], redone = [] }: Undoing): Promise<void> {
  const { tx, queue, runId } = transition;
  const roots = new Set([...sentBack, ...redone].map(nameOf));
  const later = new Set<string>();
  for (const { name, needs } of transition.graph.ordered)
    if (needs.some(({ step }) => roots.has(step) || later.has(step))) later.add(name);
  const heirs = await withdrawPlans(transition, new Set([...roots, ...later]));
  const { graph } = transition;
  const isIn = (ids: string[]): ((row: StepRow) => boolean) => {
    const set = new Set(ids);
    return (row) => set.has(row.id) || set.has(row.name);
  };
  const isWipedWhole = isIn([...later, ...redone.filter((id) => id === nameOf(id))]);
  const rows = await readStepRows(transition);
  const removed = new Set(
    rows.filter((row) => !graph.isOrdered(row.name) || (row.item_index !== null && isWipedWhole(row))),
  );
  const wiped = new Set([...removed, ...rows.filter(isIn([...later, ...redone]))]);
  const undone = new Set([...wiped, ...rows.filter(isIn(sentBack))]);

  const revision = await raiseRevision(transition);
  const undoneIds = new Set([...undone].map(({ id }) => id));
  const writers = (await readWriters(tx, runId)).filter(({ id }) => undoneIds.has(id));
  if (writers.length > 0)
    await tx
      .insertInto('withdrawals')
      .values({ run_id: runId, seq: revision, writers_json: JSON.stringify(writers) })
      .execute();

  for (const batch of inBatches([...undoneIds])) await withdrawNotes(tx, runId, batch);
  const wipedIds = [...wiped].map(({ id }) => id);
  await dropCheckpoints(tx, runId, wipedIds);
  // What a person told a step still holds. What was wrong with its old work does not.
  for (const batch of inBatches([...wiped].filter(({ epoch }) => epoch > 0).map(({ id }) => id))) {
    await tx
      .deleteFrom('messages')
      .where('run_id', '=', runId)
      .where('step_id', 'in', batch)
      .where('kind', '=', 'finding')
      .execute();
    await tx
      .updateTable('steps')
      .set({ revision, started_at: null, tried_json: null })
      .where('run_id', '=', runId)
      .where('id', 'in', batch)
      .execute();
  }
  await queue.remove(
    tx,
    runId,
    [...removed].map(({ id }) => id),
  );
  await removeRows(transition, [...removed], heirs);
  const left = await readStepRows(transition);
  await requeueSteps(
    transition,
    left,
    left.filter(({ id }) => undoneIds.has(id)),
  );
}

/**
 * A row's spend and epoch pass to its heir: an instance's step, or the plan step that `heirs` names.
 * So the ledger still adds up, and no old lease comes good for a new row of the same name.
 */
async function removeRows(transition: Transition, rows: StepRow[], heirs: Map<string, string>): Promise<void> {
  const { tx, runId } = transition;
  for (const row of rows.filter(({ status }) => status === 'running'))
    await updateStep(transition, row.id, { status: 'pending' });
  await abandonAttempts(tx, runId, listRunning(rows));
  const heirOf = ({ name }: StepRow): string => heirs.get(name) ?? name;
  for (const name of new Set(rows.map(heirOf))) {
    const own = rows.filter((row) => heirOf(row) === name);
    const family = await tx
      .selectFrom('steps')
      .select(['epoch', 'spent_nanos'])
      .where('run_id', '=', runId)
      .where('name', 'in', [...new Set([name, ...own.map((row) => row.name)])])
      .execute();
    const epoch = family.reduce((most, row) => Math.max(most, row.epoch), 0);
    await updateStep(transition, name, { epoch, spent_nanos: family.reduce((sum, row) => sum + row.spent_nanos, 0) });
    for (const batch of inBatches(own.map(({ id }) => id))) {
      await tx
        .updateTable('calls')
        .set({ step_id: name })
        .where('run_id', '=', runId)
        .where('step_id', 'in', batch)
        .execute();
      for (const table of ['results', 'messages'] as const)
        await tx.deleteFrom(table).where('run_id', '=', runId).where('step_id', 'in', batch).execute();
      await tx.deleteFrom('steps').where('run_id', '=', runId).where('id', 'in', batch).execute();
    }
  }
}
