import { backoffMs } from '../core/decisions.ts';
import {
  AttemptError,
  BudgetError,
  FencedError,
  Interruption,
  messageOf,
  RateLimitError,
  TimeoutError,
} from '../core/errors.ts';
import type { Step } from '../core/workflow.ts';
import type { Outcome } from '../steps/attempt.ts';
import { dropCheckpoints, readMessages, trimCheckpoint } from '../store/checkpoint.ts';
import { appendEvents, appendUnderLease } from '../store/events.ts';
import { keepNotes } from '../store/memories.ts';
import { type Result, saveResult } from '../store/results.ts';
import type { Claim } from './claims.ts';
import { fallBack } from './fallback.ts';
import { growPlan } from './plan-parts.ts';
import { endStep, expandStep, type Transition, updateStep } from './transitions.ts';

export type End = Outcome | { kind: 'threw'; error: unknown };

const NO_RESULT: Result = { output: undefined, changes: [], verdicts: [], repairs: 0 };

/** Who the attempt's folder is left to, if anyone. */
export function decideHeir(step: Step, { row }: Claim, end: End): 'attempt' | 'person' | undefined {
  if (end.kind === 'asking') return 'attempt';
  if (end.kind !== 'threw') return end.kind === 'waiting' ? 'person' : undefined;
  const { error } = end;
  if (error instanceof FencedError) return undefined;
  if (error instanceof BudgetError || error instanceof Interruption || error instanceof RateLimitError)
    return 'attempt';
  if (!mayRetry(step, row.failures + 1, error)) return 'person';
  return startsAfresh(step, error) ? undefined : 'attempt';
}

/**
 * Commits how an attempt ended, together with all that follows from it, and says whether the step has passed.
 * `folder` is its workspace, if that is kept.
 */
export async function commitAttempt(
  transition: Transition,
  claim: Claim,
  end: End,
  folder: string | undefined,
): Promise<boolean> {
  const completing = transition.queue.complete(transition.tx, claim.job).then((wasHeld) => {
    if (!wasHeld) throw new FencedError(`This worker no longer holds ${claim.row.id}.`);
  });
  // A pass removes no other job, so it goes on alongside, which saves a round trip.
  if (end.kind !== 'passed') await completing;
  const committing = commitEnd(transition, claim, end, folder);
  // If one throws, the other must have sent its last statement before the rollback.
  await Promise.allSettled([completing, committing]);
  return completing.then(() => committing);
}

async function commitEnd(transition: Transition, claim: Claim, end: End, folder: string | undefined): Promise<boolean> {
  const { tx } = transition;
  const { lease, row } = claim;
  const seq = await appendUnderLease(
    tx,
    lease,
    end.kind === 'expanded' ? [{ type: 'step.expanded', instances: end.items.length }] : [],
  );
  if (!('result' in end)) await commitWithoutResult(transition, claim, end, folder);
  else if (end.heard !== undefined && !lease.hasNoMessages && (await readMessages(tx, lease, end.heard)).length > 0)
    await commitError(transition, claim, new Interruption('A message came for it as it was ending.'), folder);
  else if (end.kind === 'passed' || !(await fallBack(transition, row, { ...end.result, reviewDir: folder }))) {
    const { id, name } = row;
    const hasPassed = end.kind === 'passed';
    trimCheckpoint(tx, lease);
    const { changes } = end.result;
    const kept = hasPassed ? await keepNotes(tx, transition.graph.step(name), row, changes) : changes;
    saveResult(tx, lease, { ...end.result, changes: kept, reviewDir: folder }, hasPassed ? seq : undefined);
    await endStep(transition, { id, name, status: end.kind, reason: hasPassed ? undefined : end.reason });
    return hasPassed;
  }
  return false;
}

async function commitWithoutResult(
  transition: Transition,
  claim: Claim,
  end: Exclude<End, { result: Result }>,
  folder: string | undefined,
): Promise<void> {
  const { tx, runId } = transition;
  const { id, name } = claim.row;
  switch (end.kind) {
    case 'expanded':
      return expandStep(transition, claim.row, end.items);
    case 'planned':
      await appendEvents(tx, runId, [{ type: 'step.planned', step: id, steps: end.parts.map((part) => part.name) }]);
      return growPlan(transition, claim.row, end.parts);
    case 'skipped':
      return endStep(transition, { id, name, status: 'skipped', reason: end.reason });
    case 'asking':
      saveResult(tx, claim.lease, { ...NO_RESULT, subject: end.subject });
      return endStep(transition, { id, name, status: 'waiting', reason: end.question });
    case 'threw':
      return commitError(transition, claim, end.error, folder);
  }
}

async function commitError(
  transition: Transition,
  { lease, row }: Claim,
  error: unknown,
  folder: string | undefined,
): Promise<void> {
  const { tx, queue, runId, graph } = transition;
  const { id, name } = row;
  const step = graph.step(name);
  const reason = messageOf(error);
  const retry = async (retryAt: number, columns: Partial<Claim['row']>): Promise<void> => {
    await updateStep(transition, id, { status: 'pending', reason, ...columns });
    await queue.enqueue(tx, runId, [id], retryAt);
    await appendEvents(tx, runId, [{ type: 'step.retrying', step: id, reason, retryAt }]);
  };
  const keepFolder = (): void => saveResult(tx, lease, { ...NO_RESULT, reviewDir: folder });

  if (error instanceof RateLimitError) return retry(error.until, { limited_until: error.until });
  if (error instanceof BudgetError || error instanceof Interruption) {
    keepFolder();
    await updateStep(transition, id, {
      status: 'pending',
      reason,
      over_cap: error instanceof BudgetError ? error.cap : null,
    });
    if (error instanceof Interruption) await queue.enqueue(tx, runId, [id]);
    await appendEvents(tx, runId, [{ type: 'step.stopped', step: id, reason }]);
    return;
  }
  const failures = row.failures + 1;
  if (startsAfresh(step, error)) await dropCheckpoints(tx, runId, [id]);
  if (mayRetry(step, failures, error)) {
    const waitMs = Math.max(error.retryAfterMs ?? 0, backoffMs(step.retry.delayMs, failures, Math.random()));
    return retry(Date.now() + waitMs, { failures });
  }
  if (await fallBack(transition, row, { ...NO_RESULT, reviewDir: folder }, reason)) return;
  keepFolder();
  await updateStep(transition, id, { failures });
  await endStep(transition, { id, name, status: 'failed', reason });
}

function mayRetry(step: Step, failures: number, error: unknown): error is AttemptError {
  return error instanceof AttemptError && error.kind === 'transient' && failures < step.retry.attempts;
}

/** When the API fails an agent, what it has done so far is still good. */
function startsAfresh(step: Step, error: unknown): boolean {
  return !step.once && (step.kind !== 'prompt' || error instanceof TimeoutError);
}
