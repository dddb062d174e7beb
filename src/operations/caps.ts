import { UsageError } from '../core/errors.ts';
import { formatNanos, type Nanos } from '../core/money.ts';
import { isPartOf } from '../core/parts.ts';
import { appendEvents } from '../store/events.ts';
import type { Db } from '../store/tables.ts';

export async function setRunCap(tx: Db, runId: string, capNanos: Nanos): Promise<void> {
  await requireRoomUnder(tx, runId, undefined, capNanos);
  await tx.updateTable('runs').set({ cap_nanos: capNanos }).where('id', '=', runId).execute();
}

/** A step's name sets the cap of each of its instances. */
export async function setStepCap(tx: Db, runId: string, step: string, capNanos: Nanos): Promise<void> {
  await requireRoomUnder(tx, runId, step, capNanos);
  await tx
    .updateTable('steps')
    .set({ cap_nanos: capNanos })
    .where('run_id', '=', runId)
    .where((eb) => eb.or([eb('id', '=', step), eb('name', '=', step)]))
    .execute();
  await appendEvents(tx, runId, [{ type: 'step.capped', step, capNanos }]);
}

/** A cap below what is already spent or held could not be kept. */
async function requireRoomUnder(db: Db, runId: string, step: string | undefined, capNanos: Nanos): Promise<void> {
  const calls = await db
    .selectFrom('calls')
    .select(['step_id', 'state', 'hold_nanos', 'cost_nanos'])
    .where('run_id', '=', runId)
    .execute();
  const taken = new Map<string, Nanos>();
  for (const call of calls.filter(
    ({ step_id }) =>
      step === undefined || step_id === step || step_id.startsWith(`${step}[`) || isPartOf(step_id, step),
  )) {
    const payer = step === undefined ? runId : isPartOf(call.step_id, step) ? step : call.step_id;
    taken.set(payer, (taken.get(payer) ?? 0) + (call.state === 'held' ? call.hold_nanos : call.cost_nanos));
  }
  // Once it has instances, a step holds only what earlier ones spent.
  const instances = db
    .selectFrom('steps')
    .select('id')
    .where('run_id', '=', runId)
    .where('name', '=', step ?? '');
  if (await instances.where('item_index', '=', 0).executeTakeFirst()) taken.delete(step ?? '');
  for (const [payer, nanos] of taken) {
    if (nanos <= capNanos) continue;
    throw new UsageError(
      `${payer} has already spent or holds ${formatNanos(nanos)}. The budget is its new cap in all, so give more than that.`,
    );
  }
}
