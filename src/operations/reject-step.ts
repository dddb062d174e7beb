import { partOf } from '../core/checkpoint.ts';
import { UsageError } from '../core/errors.ts';
import type { Changes } from '../core/files.ts';
import { toText } from '../core/json.ts';
import { isPartOf } from '../core/parts.ts';
import { type Decision, nameOf } from '../core/run.ts';
import { MAIN_THREAD, readThreadState } from '../runtimes/thread.ts';
import { putParts } from '../store/checkpoint.ts';
import { appendEvents } from '../store/events.ts';
import { readResult } from '../store/results.ts';
import type { Db, StepRow } from '../store/tables.ts';
import { readStepRows } from '../worker/requeue.ts';
import { wakeRun } from '../worker/run-status.ts';
import { endStep, updateStep } from '../worker/transitions.ts';
import { undoSteps } from '../worker/undo.ts';
import { findStartOf } from '../workflow/plans/revise.ts';
import { changeRun } from './change-run.ts';
import type { Backend, Host } from './host.ts';
import { requireStep } from './lookup.ts';
import {
  decideCall,
  describeOpenFindings,
  IDLE_STATUSES,
  isAskingForCall,
  leaveMessage,
  requireWaiting,
} from './waiting-step.ts';

export interface Rejection {
  id: string;
  step: string;
  reason?: string | undefined;
  /** The step to send back: the waiting one, or one that it follows. Without it, the waiting step fails. */
  retry?: string | undefined;
  subject?: string | undefined;
}

export function rejectStep(
  host: Host,
  backend: Backend,
  { id, step, reason, retry: named, subject: seen }: Rejection,
): Promise<void> {
  return changeRun(backend, id, async (change) => {
    const { tx, graph } = change;
    const retry = named && findStartOf(graph.ordered, named);
    const waiting = await requireWaiting(tx, id, step, seen);
    if (isAskingForCall(change, waiting) && (retry ?? step) === step)
      return decideCall(change, waiting, { isGiven: false, by: host.user, reason });
    const { row, result, subject } = waiting;
    const decision: Decision = { action: 'rejected', by: host.user, reason, subject, retry };
    await appendEvents(tx, id, [{ type: 'step.decided', step, ...decision }]);
    await wakeRun(tx, id, IDLE_STATUSES);
    if (retry === undefined) {
      await updateStep(change, step, { decision_json: JSON.stringify(decision) });
      const why = `${host.user} rejected it${reason ? `: ${reason}` : '.'}`;
      return endStep(change, { id: step, name: row.name, status: 'failed', reason: why });
    }

    await requireStep(tx, id, retry);
    if (retry !== step && retry !== row.name && !graph.isAncestor(nameOf(retry), row.name))
      throw new UsageError(`Only ${step} or a step that it follows can be sent back, and ${retry} is neither.`);
    const rows = await readStepRows(change);
    const done = rows.find(
      ({ id: other, name, epoch }) =>
        epoch > 0 && other !== step && graph.step(name).once && graph.isAncestor(nameOf(retry), name),
    );
    if (done)
      throw new UsageError(
        `That would repeat ${done.id}, which has once. If you mean to, rerun from ${nameOf(retry)}.`,
        `gatework rerun ${id} --from ${nameOf(retry)}`,
      );
    const hearers = rows.filter(
      ({ name, status }) => isPartOf(name, named ?? '') && status === 'passed' && graph.step(name).kind === 'prompt',
    );
    const isWhole = graph.step(nameOf(named ?? retry)).kind === 'joint';
    if (reason && isWhole && hearers.length > 0)
      throw new UsageError(
        `Send back the step of ${named} that is to hear the reason, such as ${hearers.at(-1)?.name}. Without a reason, all of it runs afresh.`,
        `Use --retry ${hearers.at(-1)?.name}`,
      );
    if (isWhole || graph.step(nameOf(retry)).kind !== 'prompt') return undoSteps(change, { redone: [retry] });
    const replaced: string[] = [];
    for (const sent of rows.filter((other) => other.id === retry || other.name === retry))
      replaced.push(await keepReplacements(tx, sent));
    await undoSteps(change, { sentBack: [retry] });
    const said = `${host.user}, who oversees this work, sent it back${reason ? `:\n${reason}` : '.'}`;
    const text = [said, ...replaced, retry === step ? describeOpenFindings(result) : ''].filter(Boolean).join('\n\n');
    await leaveMessage(tx, id, retry, { kind: 'finding', author: host.user, text });
  });
}

/** What a person put in place of the step's work is what its agent goes on from. Returns what the agent must know of that. */
async function keepReplacements(tx: Db, { run_id: runId, id: stepId, decision_json }: StepRow): Promise<string> {
  const { replaced = [], by }: Partial<Decision> = JSON.parse(decision_json ?? '{}');
  const key = { runId, stepId };
  const result = replaced.length > 0 ? await readResult(tx, key) : undefined;
  if (!result) return '';
  const paths = replaced.filter((name) => name !== 'output');
  const thread = await readThreadState(tx, key);
  if (thread && paths.length > 0) {
    const given = new Map(result.changes);
    const files = [
      ...new Map([...(thread.files ?? []), ...paths.map((path): Changes[0] => [path, given.get(path) ?? null])]),
    ];
    await putParts(tx, key, partOf(`thread ${MAIN_THREAD}`, { ...thread, files }));
  }
  return [
    paths.length > 0
      ? `In ${stepId}, ${by} has replaced or removed ${paths.join(', ')}. Go on from the files as they now are.`
      : '',
    replaced.includes('output') ? `In ${stepId}, ${by} replaced the answer with:\n${toText(result.output)}` : '',
  ]
    .filter(Boolean)
    .join('\n');
}
