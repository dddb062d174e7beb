import { chargeAbandonedHolds } from '../budget/ledger.ts';
import type { NewEvent } from '../core/events.ts';
import { Batch } from '../store/batch.ts';
import { appendEvents } from '../store/events.ts';
import { inBatches } from '../store/store.ts';
import type { Db, StepRow } from '../store/tables.ts';

/** Closes the books of the attempts that these steps had running, which can no longer do so themselves. */
export async function abandonAttempts(tx: Db, runId: string, stepIds: string[]): Promise<void> {
  await chargeAbandonedHolds(tx, runId);
  Batch.of(tx).flush();
  const open = new Map<string, NewEvent>();
  for (const batch of inBatches(stepIds)) {
    const events = await tx
      .selectFrom('events')
      .select(['step_id', 'type', 'body_json'])
      .where('run_id', '=', runId)
      .where('step_id', 'in', batch)
      .where('type', 'in', ['tool.call.pre', 'tool.call.post', 'tool.call.error'])
      .orderBy('seq')
      .execute();
    for (const { step_id, type, body_json } of events) {
      const { toolUseId, tool } = JSON.parse(body_json);
      const error = 'Its worker stopped before it had ended.';
      if (type !== 'tool.call.pre') open.delete(`${step_id} ${toolUseId}`);
      else
        open.set(`${step_id} ${toolUseId}`, {
          type: 'tool.call.error',
          step: step_id ?? undefined,
          toolUseId,
          tool,
          error,
        });
    }
  }
  if (open.size > 0) await appendEvents(tx, runId, [...open.values()]);
}

export function listRunning(rows: StepRow[]): string[] {
  return rows.flatMap(({ id, status }) => (status === 'running' ? id : []));
}
