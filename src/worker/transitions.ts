import { findSkipReason, isFinal } from '../core/decisions.ts';
import type { Graph } from '../core/graph.ts';
import type { Json } from '../core/json.ts';
import { instanceId, type StepKey, type StepStatus } from '../core/run.ts';
import { redact } from '../core/secret.ts';
import type { Step } from '../core/workflow.ts';
import type { Queue } from '../queue/queue.ts';
import { appendEvents } from '../store/events.ts';
import { selectLease } from '../store/fence.ts';
import { prepare, prepareInsert } from '../store/prepared.ts';
import type { Db, StepRow } from '../store/tables.ts';

/** One transaction on one run. */
export interface Transition {
  tx: Db;
  queue: Queue;
  runId: string;
  graph: Graph<Step>;
}

interface Ending {
  id: string;
  name: string;
  status: StepStatus;
  reason?: string | undefined;
}

const insertSteps = prepareInsert('steps', [
  'run_id',
  'id',
  'name',
  'item_index',
  'item_json',
  'status',
  'unmet',
  'cap_nanos',
  'epoch',
  'revision',
]);

const closeStep = prepare((db, values: StepKey & { status: StepStatus; reason: string | null; now: number }) =>
  db
    .updateTable('steps')
    .set({ status: values.status, reason: values.reason, ended_at: values.now })
    .where('run_id', '=', values.runId)
    .where('id', '=', values.stepId),
);

const lowerUnmet = prepare((db, { runId, stepId, status }: StepKey & { status: StepStatus }) =>
  db
    .updateTable('steps')
    .set((eb) => ({ unmet: eb('unmet', '-', 1) }))
    .where('run_id', '=', runId)
    .where('id', '=', stepId)
    .where('status', '=', status)
    .where('unmet', '>', 0)
    .returning('unmet'),
);

/** Queues nothing. */
export function createSteps(
  { tx, runId }: Transition,
  steps: Step[],
  columns: Partial<Pick<StepRow, 'epoch' | 'revision'>> = {},
): void {
  const rows = steps.map(({ name, needs, capNanos }) => ({
    epoch: 0,
    revision: 0,
    ...columns,
    run_id: runId,
    id: name,
    name,
    status: 'pending' as const,
    unmet: needs.length,
    cap_nanos: capNanos ?? null,
  }));
  insertSteps(tx, rows);
}

/** Gives an `each` step its instances. It ends when the last of them does. */
export async function expandStep(transition: Transition, parent: StepRow, items: Json[]): Promise<void> {
  const { tx, queue, runId } = transition;
  const rows = items.map((item, index) => ({
    run_id: runId,
    id: instanceId(parent.name, index),
    name: parent.name,
    item_index: index,
    item_json: JSON.stringify(item),
    status: 'pending' as const,
    unmet: 0,
    cap_nanos: parent.cap_nanos,
    // Above that of any instance which the step had before it was undone.
    epoch: parent.epoch - 1,
    revision: parent.revision,
  }));
  insertSteps(tx, rows);
  await updateStep(transition, parent.id, { unmet: items.length });
  await queue.enqueue(
    tx,
    runId,
    rows.map((row) => row.id),
  );
  if (items.length === 0) await endStep(transition, { id: parent.id, name: parent.name, status: 'passed' });
}

export async function updateStep(
  { tx, runId }: Pick<Transition, 'tx' | 'runId'>,
  id: string,
  columns: Partial<StepRow>,
): Promise<void> {
  selectLease.forget(tx, { runId, stepId: id });
  await tx.updateTable('steps').set(columns).where('run_id', '=', runId).where('id', '=', id).execute();
}

/** Ends a step, and carries that through the graph: dependants are queued or skipped in the same transaction. */
export function endStep(transition: Transition, ending: Ending): Promise<void> {
  return propagate(transition, [ending], []);
}

/** For steps whose needs are all final. */
export function startOrSkip(transition: Transition, names: string[]): Promise<void> {
  return propagate(transition, [], names);
}

async function propagate(transition: Transition, endings: Ending[], due: string[]): Promise<void> {
  const { tx, queue, runId, graph } = transition;
  const ready: string[] = [];
  const statuses = new Map<string, StepStatus>();
  const decide = async (name: string): Promise<void> => {
    const { needs } = graph.step(name);
    const unknown = needs.map(({ step }) => step).filter((step) => !statuses.has(step));
    for (const [step, status] of await readStatuses(transition, unknown)) statuses.set(step, status);
    const reason = findSkipReason(needs, statuses);
    const failed = needs.find(
      ({ step, allow }) =>
        statuses.get(step) === 'failed' && !allow.includes('failed') && graph.step(step).whole === name,
    );
    if (failed) endings.push({ id: name, name, status: 'failed', reason: `${failed.step} failed.` });
    else if (reason) endings.push({ id: name, name, status: 'skipped', reason });
    else ready.push(name);
  };
  for (const name of due) await decide(name);
  for (const { id, name, status, reason } of endings) {
    selectLease.forget(tx, { runId, stepId: id });
    closeStep.send(tx, {
      runId,
      stepId: id,
      status,
      reason: reason === undefined ? null : redact(reason),
      now: Date.now(),
    });
    statuses.set(id, status);
    if (!isFinal(status)) continue;
    if (id !== name) {
      if (await countDown(transition, name, 'running')) endings.push(await sumUpInstances(transition, name));
      continue;
    }
    // Even a step that is sure to be skipped waits for all of its needs, so that what follows it sees them all.
    for (const dependant of graph.dependantsOf(name))
      if (await countDown(transition, dependant.name, 'pending')) await decide(dependant.name);
  }
  await appendEvents(
    tx,
    runId,
    endings.map(({ id, status, reason }) => ({ type: 'step.ended', step: id, status, reason })),
  );
  await queue.enqueue(tx, runId, ready);
}

/** Whether that was the last thing that the step awaited. One that has moved on, as after a resume, is left alone. */
async function countDown({ tx, runId }: Transition, id: string, status: StepStatus): Promise<boolean> {
  return (await lowerUnmet.first(tx, { runId, stepId: id, status }))?.unmet === 0;
}

async function readStatuses({ tx, runId }: Transition, ids: string[]): Promise<Map<string, StepStatus>> {
  if (ids.length === 0) return new Map();
  const rows = await tx
    .selectFrom('steps')
    .select(['id', 'status'])
    .where('run_id', '=', runId)
    .where('id', 'in', ids)
    .execute();
  return new Map(rows.map(({ id, status }) => [id, status]));
}

async function sumUpInstances({ tx, runId }: Transition, name: string): Promise<Ending> {
  const failed = await tx
    .selectFrom('steps')
    .select('id')
    .where('run_id', '=', runId)
    .where('name', '=', name)
    .where('item_index', 'is not', null)
    .where('status', '!=', 'passed')
    .orderBy('item_index')
    .execute();
  if (failed.length === 0) return { id: name, name, status: 'passed' };
  const others = failed.length > 1 ? ` and ${failed.length - 1} more` : '';
  return { id: name, name, status: 'failed', reason: `${failed[0]?.id}${others} failed.` };
}

/** Every worker reads the run again before it claims another step. */
export async function raiseRevision({ tx, runId }: Transition): Promise<number> {
  const raising = tx.updateTable('runs').set((eb) => ({ revision: eb('revision', '+', 1) }));
  return (await raising.where('id', '=', runId).returning('revision').executeTakeFirstOrThrow()).revision;
}
