import { listRescuers } from '../core/decisions.ts';
import { UsageError } from '../core/errors.ts';
import { dropCheckpoints } from '../store/checkpoint.ts';
import type { StepRow } from '../store/tables.ts';
import { readStepRows, requeueSteps } from './requeue.ts';
import { type Transition, updateStep } from './transitions.ts';

/**
 * Lets steps carry on that a cap stopped, that failed or that were cancelled, and has `named` start from the top even if
 * it is waiting. A failure stands if a person decided on it or has been asked about what followed,
 * or if a later step allowed for it and has acted on it. Passed steps are never touched.
 */
export async function reopenSteps(transition: Transition, named: string | undefined): Promise<void> {
  const { tx, queue, runId, graph } = transition;
  const rows = await readStepRows(transition);
  const heads = new Map(rows.filter((row) => row.item_index === null).map((row) => [row.name, row]));
  const expanded = new Set(rows.filter((row) => row.item_index !== null).map((row) => row.name));
  const hasBegun = (row: StepRow | undefined): boolean =>
    (row?.status !== 'skipped' && row?.unmet === 0) || (row?.epoch ?? 0) > 0;
  const asked = graph.ordered.filter(
    ({ kind, name }) =>
      kind === 'approval' && ['running', 'waiting', 'passed', 'failed'].includes(heads.get(name)?.status ?? ''),
  );
  const wasPutToPerson = ({ name }: StepRow): boolean =>
    asked.some((approval) => graph.isAncestor(name, approval.name));
  const wasActedOn = ({ name }: StepRow): boolean =>
    listRescuers(graph, name).some((dependant) => hasBegun(heads.get(dependant.name)));
  const stands = (row: StepRow): boolean => row.decision_json !== null || wasActedOn(row) || wasPutToPerson(row);

  const workers = rows.filter((row) => row.item_index !== null || !expanded.has(row.name));
  const restarted = workers.filter(
    (row) => (named === row.id || named === row.name) && (row.status === 'waiting' || row.status === 'failed'),
  );
  const settled = restarted.find((row) => wasPutToPerson(row) || (row.decision_json !== null && wasActedOn(row)));
  if (settled)
    throw new UsageError(
      `A person's decision rests on the failure of ${settled.id}. To undo both, rerun from ${settled.name}.`,
      `gatework rerun ${runId} --from ${settled.name}`,
    );
  const reopened = new Set([
    ...restarted,
    ...workers.filter(
      (row) => row.over_cap !== null || row.status === 'cancelled' || (row.status === 'failed' && !stands(row)),
    ),
  ]);
  const names = new Set([...reopened].map((row) => row.name));
  for (const { name, needs } of graph.ordered) {
    const head = heads.get(name);
    if (head?.status !== 'skipped' || !needs.some((need) => names.has(need.step))) continue;
    reopened.add(head);
    names.add(name);
  }
  // What stopped the last agent may have stopped them all, so a step that failed goes back to its first.
  const fromTheTop = [...reopened].filter(
    (row) => restarted.includes(row) || (row.status === 'failed' && row.tried_json !== null),
  );
  await dropCheckpoints(
    tx,
    runId,
    fromTheTop.map(({ id }) => id),
  );
  for (const { id } of fromTheTop.filter(({ tried_json }) => tried_json !== null))
    await updateStep(transition, id, { tried_json: null });
  await requeueSteps(transition, rows, [...reopened]);

  // This worker may have another key. With the same one, they are put off again at no cost.
  const limited = rows.filter((row) => row.status === 'pending' && row.limited_until !== null).map(({ id }) => id);
  await queue.remove(tx, runId, limited);
  await queue.enqueue(tx, runId, limited);
}
