import { ConflictError, UsageError } from '../core/errors.ts';
import { wakeRun } from '../worker/run-status.ts';
import { undoSteps } from '../worker/undo.ts';
import { changeRun } from './change-run.ts';
import type { Backend, Host } from './host.ts';
import { requireStep } from './lookup.ts';
import { describeOpenFindings, IDLE_STATUSES, leaveMessage, requireWaiting } from './waiting-step.ts';

/** Gives an agent a message: after its next tool call, when it starts, or now if it is waiting for a person. */
export function tellStep(host: Host, backend: Backend, id: string, step: string, text: string): Promise<void> {
  return changeRun(backend, id, async (change) => {
    const { tx, graph } = change;
    if (!text.trim()) throw new UsageError('The message is empty.');
    const { name, status } = await requireStep(tx, id, step);
    if (graph.step(name).kind !== 'prompt') throw new UsageError(`${step} has no agent to tell.`);
    if (status === 'passed' || status === 'skipped' || status === 'cancelled')
      throw new ConflictError(
        `${step} has ended: its status is ${status}.`,
        `To run it again: gatework rerun ${id} --from ${name}`,
      );

    const family = tx.selectFrom('steps').select('id').where('run_id', '=', id).where('status', '=', 'waiting');
    const waiting = (await family.where(step === name ? 'name' : 'id', '=', step).execute()).map((row) => row.id);
    for (const stepId of waiting) {
      const findings = describeOpenFindings((await requireWaiting(tx, id, stepId, undefined)).result);
      if (findings) await leaveMessage(tx, id, stepId, { kind: 'finding', author: 'the gates', text: findings });
    }
    await leaveMessage(tx, id, step, { kind: 'note', author: host.user, text });
    if (waiting.length === 0) return;
    await wakeRun(tx, id, IDLE_STATUSES);
    await undoSteps(change, { sentBack: waiting });
  });
}
