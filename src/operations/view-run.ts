import { principalOf } from '../budget/payer.ts';
import { type Nanos, sumNanos, toUsd } from '../core/money.ts';
import type { RunStatus, StepStatus } from '../core/run.ts';
import { toTime } from '../core/text.ts';
import type { Queue } from '../queue/queue.ts';
import { readOutputs } from '../store/results.ts';
import { inBatches } from '../store/store.ts';
import type { Db, RunRow } from '../store/tables.ts';
import type { Backend } from './host.ts';
import { requireRun } from './lookup.ts';
import { type Outline, readOutline } from './outline.ts';
import { addDelegations } from './view-delegations.ts';
import { type StepView, viewStep } from './view-step.ts';

export interface RunSummary {
  id: string;
  workflow: string;
  principal: string;
  status: RunStatus;
  /** A fault that is no one step's. */
  reason?: string | undefined;
  /** When a `queued` run next has work to do. */
  resumeAt?: string | undefined;
  /** The run is unfinished and no process is working on it. */
  unattended?: true | undefined;
  /** A scripted model answered, so the costs were not really spent. */
  scripted: boolean;
  costUsd: number;
  budgetUsd: number;
  startedAt: string;
  endedAt?: string | undefined;
}

export interface RunView extends RunSummary {
  /** A program does its work, so it cannot be resumed. */
  opened?: true | undefined;
  gateCostUsd: number;
  /** The part of `costUsd` that is an upper bound, for calls whose usage was lost. */
  estimatedUsd: number;
  artifactsDir: string;
  /** Files have passed that are in the store alone, since no worker on the machine of `artifactsDir` has seen them. */
  unpublished?: true | undefined;
  /** The number of the last event that this view takes in. */
  lastEvent: number;
  /** How many steps and instances have each status. */
  counts: Partial<Record<StepStatus, number>>;
  steps: Record<string, StepView>;
}

export async function summarize(db: Db, queue: Queue, run: RunRow): Promise<RunSummary> {
  const backlog = run.ended_at === null ? await queue.inspect(db, run.id) : undefined;
  const isIdle = backlog?.held.length === 0;
  const isQueued = isIdle && run.status === 'running' && (backlog.nextDueAt ?? 0) > Date.now();
  return {
    id: run.id,
    workflow: run.workflow_name,
    principal: principalOf(run.payer),
    status: isQueued ? 'queued' : run.status,
    reason: run.reason ?? undefined,
    resumeAt: isQueued ? toTime(backlog.nextDueAt ?? null) : undefined,
    unattended: (isIdle && !isQueued) || undefined,
    scripted: run.scripted === 1,
    costUsd: toUsd(run.spent_nanos),
    budgetUsd: toUsd(run.cap_nanos),
    startedAt: toTime(run.started_at),
    endedAt: toTime(run.ended_at),
  };
}

export async function summarizeRun({ store, queue }: Backend, id: string): Promise<RunSummary> {
  return store.read(async (db) => summarize(db, queue, await requireRun(db, id)));
}

type Choose = (entries: Outline['entries']) => Outline['entries'];

/** The run at one instant. Steps come in the file's order, each followed by its instances. `choose` picks which. */
export function viewRun(
  { store, queue }: Backend,
  id: string,
  choose: Choose = (entries) => entries,
): Promise<RunView> {
  return store.read((db) => readView(db, queue, id, choose));
}

export async function readView(db: Db, queue: Queue, id: string, choose: Choose): Promise<RunView> {
  const run = await requireRun(db, id);
  const { workflow, artifactsDir, entries } = await readOutline(db, run);
  const spent = await db
    .selectFrom('calls')
    .select(['step_id', 'role', 'state', 'cost_nanos'])
    .where('run_id', '=', id)
    .where((eb) => eb.or([eb('role', '!=', 'agent'), eb('state', '=', 'estimated')]))
    .execute();
  const gateNanos = new Map<string, Nanos>();
  for (const { step_id, cost_nanos } of spent.filter(({ role }) => role !== 'agent'))
    gateNanos.set(step_id, (gateNanos.get(step_id) ?? 0) + cost_nanos);

  const steps = await viewSteps(db, id, choose(entries), gateNanos);
  if (workflow.steps.some((step) => step.kind === 'prompt' && step.delegation)) await addDelegations(db, id, steps);
  const counts: RunView['counts'] = {};
  for (const { status } of entries) counts[status] = (counts[status] ?? 0) + 1;
  return {
    ...(await summarize(db, queue, run)),
    gateCostUsd: toUsd(sumNanos([...gateNanos.values()])),
    estimatedUsd: toUsd(sumNanos(spent.filter(({ state }) => state === 'estimated').map((call) => call.cost_nanos))),
    artifactsDir,
    opened: workflow.steps[0]?.kind === 'program' || undefined,
    unpublished: (run.reason === null && (await hasUnpublished(db, id))) || undefined,
    lastEvent: run.last_event,
    counts,
    steps: Object.fromEntries(steps),
  };
}

async function viewSteps(
  db: Db,
  runId: string,
  entries: Outline['entries'],
  gateNanos: Map<string, Nanos>,
): Promise<Map<string, StepView>> {
  const views = new Map<string, StepView>();
  for (const batch of inBatches(entries)) {
    const rows = await db
      .selectFrom('steps')
      .leftJoin('results', (join) =>
        join.onRef('results.run_id', '=', 'steps.run_id').onRef('results.step_id', '=', 'steps.id'),
      )
      .selectAll('steps')
      .select(['output_json', 'changes_json', 'verdicts_json', 'repairs', 'review_dir', 'subject'])
      .where('steps.run_id', '=', runId)
      .where(
        'steps.id',
        'in',
        batch.map(({ id }) => id),
      )
      .execute();
    const byId = new Map(rows.map((row) => [row.id, row]));
    for (const { id, step, status, spentNanos, instances } of batch) {
      const row = byId.get(id);
      if (!row) continue;
      const view = viewStep(step, row, gateNanos.get(id) ?? 0);
      views.set(id, view);
      if (!instances) continue;
      // An `each` step does no work itself, so it shows the sum of its instances.
      if (status === 'passed') view.output = await readOutputs(db, runId, id);
      const gateCostUsd = toUsd(sumNanos([id, ...instances].map((one) => gateNanos.get(one) ?? 0)));
      Object.assign(view, { status, instances: instances.length, costUsd: toUsd(spentNanos), gateCostUsd });
    }
  }
  return views;
}

/** Whether files have passed that were neither published nor copied out since. */
export async function hasUnpublished(db: Db, runId: string): Promise<boolean> {
  const pending = db
    .selectFrom('results')
    .select('publish_seq')
    .where('run_id', '=', runId)
    .where('publish_seq', 'is not', null);
  const last = (await pending.orderBy('publish_seq', 'desc').limit(1).executeTakeFirst())?.publish_seq;
  if (!last) return false;
  const copies = db
    .selectFrom('events')
    .select('seq')
    .where('run_id', '=', runId)
    .where('type', '=', 'artifacts.copied');
  return !(await copies.where('seq', '>', last).limit(1).executeTakeFirst());
}
