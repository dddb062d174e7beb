import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { FencedError } from '../core/errors.ts';
import type { Charge } from '../core/events.ts';
import { type Nanos, sumNanos } from '../core/money.ts';
import { isPartOf, namePart } from '../core/parts.ts';
import type { Lease, Role, RunStatus, StepKey } from '../core/run.ts';
import { appendEvents, appendUnderLease, foreseeAppend } from '../store/events.ts';
import { selectLease } from '../store/fence.ts';
import { prepare, prepareInsert } from '../store/prepared.ts';
import type { Db } from '../store/tables.ts';
import { countAllTokens, type Usage } from './cost.ts';
import type { Cap, Grant, Quote } from './hold.ts';
import { addSpending, DAY_MS, lockPayer, readPayerCaps } from './payer.ts';

export interface Call {
  lease: Lease;
  role: Role;
  /** Claude Code's id for the subagent that calls. */
  subagent?: string | undefined;
  model: string;
  quote: Quote;
}

export interface Hold extends Grant {
  callId: string;
}

export interface Settlement {
  charge: Charge;
  costNanos: Nanos;
  usage?: Usage | undefined;
  error?: string | undefined;
}

const selectStanding = prepare((db, { runId }: { runId: string }) => {
  const holds = db
    .selectFrom('calls')
    .select(sql<Nanos>`cast(coalesce(sum(hold_nanos), 0) as bigint)`.as('nanos'))
    .where('calls.run_id', '=', runId)
    .where('state', '=', 'held');
  return db
    .selectFrom('runs')
    .leftJoin('payers', 'payers.id', 'runs.payer')
    .select(['status', 'payer', 'caps_json', 'cap_nanos', 'spent_nanos', holds.as('held')])
    .where('runs.id', '=', runId);
});

const selectSpent = prepare((db, { runId, stepId }: StepKey) =>
  db.selectFrom('steps').select('spent_nanos').where('run_id', '=', runId).where('id', '=', stepId),
);

const selectHolds = prepare((db, { runId }: { runId: string }) =>
  db.selectFrom('calls').select(['step_id', 'hold_nanos']).where('run_id', '=', runId).where('state', '=', 'held'),
);

const insertCalls = prepareInsert('calls', [
  'id',
  'run_id',
  'step_id',
  'epoch',
  'role',
  'subagent',
  'model',
  'state',
  'hold_nanos',
  'cost_nanos',
  'held_at',
]);

const selectCall = prepare((db, { callId }: { callId: string }) =>
  db
    .selectFrom('calls')
    .innerJoin('runs', 'runs.id', 'run_id')
    .select(['run_id', 'step_id', 'state', 'cost_nanos', 'held_at', 'role', 'model', 'payer'])
    .where('calls.id', '=', callId),
);

const updateCall = prepare((db, values: { callId: string; charge: Charge; costNanos: Nanos; usage: string | null }) =>
  db
    .updateTable('calls')
    .set({ state: values.charge, cost_nanos: values.costNanos, usage_json: values.usage })
    .where('id', '=', values.callId),
);

const chargeRun = prepare((db, { runId, added }: { runId: string; added: Nanos }) =>
  db
    .updateTable('runs')
    .set((eb) => ({ spent_nanos: eb('spent_nanos', '+', added) }))
    .where('id', '=', runId),
);

const chargeStep = prepare((db, { runId, stepId, added, takeovers }: StepKey & { added: Nanos; takeovers: 0 | null }) =>
  db
    .updateTable('steps')
    .set((eb) => ({ spent_nanos: eb('spent_nanos', '+', added), takeovers: sql`coalesce(${takeovers}, takeovers)` }))
    .where('run_id', '=', runId)
    .where('id', '=', stepId),
);

export function foreseeHold(tx: Db, lease: Lease): void {
  foreseeAppend(tx, lease);
  void selectStanding.recall(tx, lease);
}

export function foreseeSettlement(tx: Db, callId: string): void {
  void selectCall.recall(tx, { callId });
}

/** The run's status, and the caps that a call for this step comes under. With `isForHold` they stay so until the commit. */
export async function readStanding(
  db: Db,
  { runId, stepId, wholes = [] }: Lease,
  isForHold: boolean,
): Promise<{ status: RunStatus; caps: Cap[] }> {
  const [row] = await selectStanding.recall(db, { runId });
  const [step] = await selectLease.recall(db, { runId, stepId });
  if (!row || !step) throw new FencedError(`This worker no longer holds ${stepId}.`);
  const { status, payer, caps_json } = row;
  if (caps_json && isForHold) await lockPayer(db, payer);
  const above = caps_json ? await readPayerCaps(db, payer, JSON.parse(caps_json)) : [];
  const holds = wholes.length > 0 || step.cap_nanos !== null ? await selectHolds.all(db, { runId }) : [];
  const sum = (calls: typeof holds): Nanos => sumNanos(calls.map((call) => call.hold_nanos));
  const run: Cap = { name: 'run', capNanos: row.cap_nanos, spentNanos: row.spent_nanos, heldNanos: row.held ?? 0 };
  const caps = [...above, run];
  const selectWholes = (): Promise<{ id: string; cap_nanos: Nanos | null }[]> =>
    db.selectFrom('steps').select(['id', 'cap_nanos']).where('run_id', '=', runId).where('id', 'in', wholes).execute();
  for (const { id, cap_nanos } of wholes.length > 0 ? await selectWholes() : []) {
    if (cap_nanos === null) continue;
    const heldNanos = sum(holds.filter((call) => isPartOf(call.step_id, id)));
    caps.push({ name: 'step', whole: id, capNanos: cap_nanos, spentNanos: await sumParts(db, runId, id), heldNanos });
  }
  if (step.cap_nanos !== null) {
    const heldNanos = sum(holds.filter((call) => call.step_id === stepId));
    const spentNanos = (await selectSpent.first(db, { runId, stepId }))?.spent_nanos ?? 0;
    caps.push({ name: 'step', capNanos: step.cap_nanos, spentNanos, heldNanos });
  }
  return { status, caps };
}

async function sumParts(db: Db, runId: string, whole: string): Promise<Nanos> {
  const prefix = namePart(whole, '');
  const rows = await db
    .selectFrom('steps')
    .select('spent_nanos')
    .where('run_id', '=', runId)
    .where('spent_nanos', '>', 0)
    .where(sql`substr(id, 1, ${sql.lit([...prefix].length)})`, '=', prefix)
    .execute();
  return sumNanos(rows.map((row) => row.spent_nanos));
}

/** Sets aside what was granted, in the transaction that found room for it. */
export async function placeHold(tx: Db, { lease, role, subagent, model, quote }: Call, grant: Grant): Promise<Hold> {
  const callId = randomUUID();
  const { holdNanos } = grant;
  const [maxTokens, askedTokens] = quote.isInCents ? [0, 0] : [grant.maxTokens, quote.askedTokens];
  await appendUnderLease(tx, lease, [
    { type: 'call.held', callId, role, subagent, model, holdNanos, maxTokens, askedTokens },
  ]);
  // The holds that share this transaction see this one without reading all of them again.
  for (const standing of await selectStanding.recall(tx, lease)) standing.held = (standing.held ?? 0) + holdNanos;
  insertCalls(tx, [
    {
      id: callId,
      run_id: lease.runId,
      step_id: lease.stepId,
      epoch: lease.epoch,
      role,
      subagent,
      model,
      state: 'held',
      hold_nanos: holdNanos,
      cost_nanos: 0,
      held_at: Date.now(),
    },
  ]);
  return { callId, ...grant };
}

/** Needs no lease: the money is gone either way, and a late settlement corrects a takeover's estimate. */
export async function settleCall(tx: Db, callId: string, settlement: Settlement): Promise<void> {
  const { charge, costNanos, usage, error } = settlement;
  const [call] = await selectCall.recall(tx, { callId });
  if (call?.state !== 'held' && call?.state !== 'estimated') return;
  const { run_id: runId, step_id: stepId } = call;
  selectCall.forget(tx, { callId });
  selectStanding.forget(tx, { runId });
  const added = costNanos - call.cost_nanos;
  updateCall.send(tx, { callId, charge, costNanos, usage: usage ? JSON.stringify(usage) : null });
  chargeRun.send(tx, { runId, added });
  addSpending(tx, [
    {
      payer: call.payer,
      day: Math.floor(call.held_at / DAY_MS),
      run_id: call.run_id,
      role: call.role,
      model: call.model,
      nanos: added,
      estimated: (charge === 'estimated' ? costNanos : 0) - call.cost_nanos,
      calls: Number(charge !== 'rejected') - Number(call.state === 'estimated'),
    },
  ]);
  chargeStep.send(tx, {
    runId,
    stepId,
    added,
    takeovers: call.state === 'held' && charge === 'exact' ? 0 : null,
  });
  const tokens = usage && countAllTokens(usage);
  const replacesNanos = call.state === 'estimated' ? call.cost_nanos : undefined;
  await appendEvents(tx, call.run_id, [
    { type: 'call.settled', step: call.step_id, callId, charge, costNanos, tokens, replacesNanos, error },
  ]);
}

/** Nobody may report the usage of an earlier epoch's calls, so each is charged its whole hold. */
export async function chargeAbandonedHolds(tx: Db, runId: string): Promise<void> {
  const abandoned = await tx
    .selectFrom('calls')
    .innerJoin('steps', (join) =>
      join.onRef('steps.run_id', '=', 'calls.run_id').onRef('steps.id', '=', 'calls.step_id'),
    )
    .select(['calls.id', 'hold_nanos'])
    .where('calls.run_id', '=', runId)
    .where('state', '=', 'held')
    .where((eb) => eb.or([eb('calls.epoch', '<', eb.ref('steps.epoch')), eb('steps.status', '!=', 'running')]))
    .execute();
  for (const call of abandoned) {
    const error = 'Its worker stopped before the reply ended.';
    await settleCall(tx, call.id, { charge: 'estimated', costNanos: call.hold_nanos, error });
  }
}
