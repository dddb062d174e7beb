import { hostname } from 'node:os';
import { sql } from 'kysely';
import type { NewEvent } from '../core/events.ts';
import type { Graph } from '../core/graph.ts';
import { PROCESS_ID } from '../core/process-id.ts';
import type { Lease, StepKey } from '../core/run.ts';
import { agentAfter, type Step } from '../core/workflow.ts';
import type { ClaimLimits, Job } from '../queue/queue.ts';
import { appendEvents } from '../store/events.ts';
import { isTold } from '../store/fence.ts';
import { prepare } from '../store/prepared.ts';
import { readTried, type StepRow } from '../store/tables.ts';
import { abandonAttempts } from './abandon.ts';
import { type Transition, updateStep } from './transitions.ts';

const UNTAKEN = 'No worker has taken it.';

export interface Claim {
  job: Job;
  lease: Lease;
  row: StepRow;
  at: number;
}

const takeStep = prepare((db, { runId, stepId, now }: StepKey & { now: number }) =>
  db
    .updateTable('steps')
    .set((eb) => ({
      status: 'running',
      reason: null,
      limited_until: null,
      worker: PROCESS_ID,
      epoch: eb('epoch', '+', 1),
      takeovers: sql<number>`case when status = 'running' then takeovers + 1 else 0 end`,
      started_at: sql`coalesce(started_at, ${now})`,
    }))
    .where('run_id', '=', runId)
    .where('id', '=', stepId)
    .returningAll()
    .returning(isTold(runId)),
);

/** Raises each step's epoch, which fences off whoever had it before. */
export async function claimSteps({ tx, queue, runId, graph }: Transition, limits: ClaimLimits): Promise<Claim[]> {
  const now = Date.now();
  const claims: Claim[] = [];
  const events: NewEvent[] = [];
  const jobs = await queue.claim(tx, runId, limits);
  const rows = await Promise.all(jobs.map(({ stepId }) => takeStep.first(tx, { runId, stepId, now })));
  for (const [at, job] of jobs.entries()) {
    const row = rows[at];
    if (!row) throw new Error(`The run ${runId} has a job for ${job.stepId}, and no such step.`);
    const step = graph.step(row.name);
    const lease = {
      runId,
      stepId: row.id,
      epoch: row.epoch,
      wholes: listCappedWholes(graph, step),
      hasNoMessages: !row.is_told,
    };
    const agent = agentAfter(step, readTried(row).length);
    if (step.kind === 'prompt' && step.scores && row.item_index === null && row.started_at === now)
      events.push({
        type: 'step.routed',
        step: row.id,
        chain: [step.agent, ...(step.fallback ?? [])],
        scores: step.scores,
      });
    events.push({ type: 'step.started', step: row.id, attempt: row.failures + 1, agent });
    claims.push({ job, lease, row, at: Date.now() });
  }
  if (claims.some(({ row }) => row.epoch > 1))
    await abandonAttempts(
      tx,
      runId,
      claims.flatMap(({ row }) => (row.takeovers > 0 ? row.id : [])),
    );
  if (events.length > 0) await appendEvents(tx, runId, events);
  return claims;
}

/** A plan step is left out, since its cap is for each part by itself. */
function listCappedWholes(graph: Graph<Step>, { whole }: Step): string[] {
  if (!whole) return [];
  const outer = graph.step(whole);
  return [...(outer.kind === 'joint' ? [whole] : []), ...listCappedWholes(graph, outer)];
}

/** Says, on each step that is ready and that this worker cannot do, what the worker lacks. A claim clears it. */
export async function reportLacks({ tx, runId }: Transition, lacks: Map<string, string>): Promise<void> {
  if (lacks.size === 0) return;
  const ready = await tx
    .selectFrom('steps')
    .select(['id', 'name', 'reason'])
    .where('run_id', '=', runId)
    .where('status', '=', 'pending')
    .where('unmet', '=', 0)
    .where('over_cap', 'is', null)
    .where('name', 'in', [...lacks.keys()])
    .where((eb) => eb.or([eb('reason', 'is', null), eb('reason', 'not like', `%${UNTAKEN}%`)]))
    .execute();
  for (const { id, name, reason } of ready) {
    const lack = `${UNTAKEN} The one on ${hostname()} lacks ${lacks.get(name)}.`;
    await updateStep({ tx, runId }, id, { reason: reason ? `${reason}\n${lack}` : lack });
  }
}
