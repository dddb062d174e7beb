import { type Consent, partOf } from '../core/checkpoint.ts';
import { ConflictError } from '../core/errors.ts';
import { describeFindings, type Message, type RunStatus } from '../core/run.ts';
import { redact } from '../core/secret.ts';
import { clip } from '../core/text.ts';
import { putParts } from '../store/checkpoint.ts';
import { appendEvents } from '../store/events.ts';
import { type Result, readResult, subjectOf } from '../store/results.ts';
import type { Db, StepRow } from '../store/tables.ts';
import { readStepRows, requeueSteps } from '../worker/requeue.ts';
import { wakeRun } from '../worker/run-status.ts';
import type { Transition } from '../worker/transitions.ts';
import { requireStep } from './lookup.ts';

/** A run with one of these has ended for want of work, which a decision may give it. A paused run stays paused. */
export const IDLE_STATUSES: RunStatus[] = ['waiting', 'over_budget', 'failed'];

export interface WaitingStep {
  row: StepRow;
  result: Result;
  subject: string;
}

/** `seen` is the subject that the person was shown, or the start of it. */
export async function requireWaiting(
  db: Db,
  runId: string,
  stepId: string,
  seen: string | undefined,
): Promise<WaitingStep> {
  const row = await requireStep(db, runId, stepId);
  const result = row.status === 'waiting' ? await readResult(db, { runId, stepId }) : undefined;
  if (!result) {
    const query = db.selectFrom('steps').select('id').where('run_id', '=', runId).where('status', '=', 'waiting');
    const others = (await query.orderBy('name').orderBy('item_index').execute()).map(({ id }) => id);
    const hint = others.length > 0 ? `These are: ${clip(others.join(', '), 300)}` : 'No step of this run is.';
    throw new ConflictError(`${stepId} is not waiting for a person. ${hint}`);
  }
  const subject = subjectOf(result);
  if (seen !== undefined && !(seen && subject.startsWith(seen)))
    throw new ConflictError(
      `${stepId} is not what you saw: its subject is now ${subject}. Look again.`,
      `gatework status ${runId}`,
    );
  return { row, result, subject };
}

/** Those of these steps, and of their instances, that a person has decided on or cancelled, or that wait for one. */
export async function listDecided(db: Db, runId: string, steps: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom('steps')
    .select(['id', 'name'])
    .where('run_id', '=', runId)
    .where((eb) => eb.or([eb('status', 'in', ['waiting', 'cancelled']), eb('decision_json', 'is not', null)]))
    .execute();
  const named = new Set(steps);
  return rows.filter(({ id, name }) => named.has(id) || named.has(name)).map(({ id }) => id);
}

/** Leaves a message for the step's agent. Each has an event of its own, which gives it its place. */
export async function leaveMessage(
  tx: Db,
  runId: string,
  stepId: string,
  message: Omit<Message, 'seq'>,
): Promise<void> {
  const seq = await appendEvents(tx, runId, [
    { type: 'step.told', step: stepId, by: message.author, text: message.text },
  ]);
  await tx
    .insertInto('messages')
    .values({ run_id: runId, step_id: stepId, seq, ...message, text: redact(message.text) })
    .execute();
}

/** What the gates last found, which the agent has not been told. */
export function describeOpenFindings({ verdicts }: Result): string {
  return describeFindings(verdicts.filter(({ passed, broken }) => !passed && !broken));
}

/** Whether the step waits for the approval of one tool call, and not of its work. */
export function isAskingForCall({ graph }: Pick<Transition, 'graph'>, { row, result }: WaitingStep): boolean {
  return result.subject !== undefined && graph.step(row.name).kind !== 'approval';
}

/** The step carries on either way: with the call, or told that it was refused. */
export async function decideCall(
  transition: Transition,
  { row, subject }: WaitingStep,
  consent: Consent,
): Promise<void> {
  const { tx, runId } = transition;
  const { isGiven, by, reason } = consent;
  await appendEvents(tx, runId, [
    { type: 'step.decided', step: row.id, action: isGiven ? 'approved' : 'rejected', by, reason, subject },
  ]);
  await putParts(tx, { runId, stepId: row.id }, partOf(`consent ${subject}`, consent));
  await wakeRun(tx, runId, IDLE_STATUSES);
  const rows = await readStepRows(transition);
  await requeueSteps(
    transition,
    rows,
    rows.filter(({ id }) => id === row.id),
  );
}
