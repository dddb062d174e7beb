import { sql } from 'kysely';
import { type Nanos, sumNanos } from '../core/money.ts';
import { PERIODS, type Principal } from '../core/principal.ts';
import { isKnownDead } from '../core/process-id.ts';
import { prepareInsert } from '../store/prepared.ts';
import type { Db } from '../store/tables.ts';
import type { Cap } from './hold.ts';

export const DAY_MS = 24 * 60 * 60_000;
/** No call lasts this long, so nobody is going to settle an older hold. */
const ABANDONED_MS = 60 * 60_000;

/** Scripted runs meet the same caps, in a ledger of their own. */
export function payerOf(principal: string, isScripted: boolean): string {
  return isScripted ? `${principal} (scripted)` : principal;
}

export function payersOf(principal: string): string[] {
  return [payerOf(principal, false), payerOf(principal, true)];
}

export function principalOf(payer: string): string {
  return payer.split(' ')[0] ?? payer;
}

/** From this commit on, these are the caps for all of the payer's runs, on every worker. */
export async function saveCaps(tx: Db, id: string, caps: Principal['caps']): Promise<void> {
  const caps_json = JSON.stringify(caps);
  if (caps_json === '{}') await tx.deleteFrom('payers').where('id', '=', id).execute();
  else
    await tx
      .insertInto('payers')
      .values({ id, caps_json })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ caps_json }))
      .execute();
}

/** Until the transaction ends, no other run can place a hold under this payer's caps. */
export async function lockPayer(tx: Db, id: string): Promise<void> {
  await tx.updateTable('payers').set({ id }).where('id', '=', id).execute();
}

const SUMS = ['nanos', 'estimated', 'calls'] as const;

export const addSpending = prepareInsert(
  'spending',
  ['payer', 'day', 'run_id', 'role', 'model', ...SUMS],
  `(payer, day, run_id, role, model) do update set ${SUMS.map((sum) => `${sum} = spending.${sum} + excluded.${sum}`).join()}`,
);

export async function readPayerCaps(db: Db, payer: string, limits: Principal['caps']): Promise<Cap[]> {
  const now = new Date();
  const starts = {
    total: 0,
    daily: now.getTime() - (now.getTime() % DAY_MS),
    monthly: Date.UTC(now.getUTCFullYear(), now.getUTCMonth()),
  };
  const periods = PERIODS.filter((period) => limits[period] !== undefined);
  const firstDay = Math.min(...periods.map((period) => starts[period])) / DAY_MS;
  // One statement, so that a call which another run settles meanwhile is counted exactly once.
  const { rows } = await sql<{ at: number; nanos: Nanos; worker: string | null }>`
    select cast(day as bigint) * 86400000 as at, cast(sum(nanos) as bigint) as nanos, null as worker
      from spending where payer = ${payer} and day >= ${firstDay} group by day
    union all
    select held_at, hold_nanos, coalesce(worker, '') from calls
      cross join runs left join steps on steps.run_id = calls.run_id and steps.id = calls.step_id
      where state = 'held' and runs.id = calls.run_id and payer = ${payer}`.execute(db);
  const isLive = ({ at, worker }: (typeof rows)[0]): boolean =>
    worker !== null && at > now.getTime() - ABANDONED_MS && !isKnownDead(worker);
  const sum = (some: typeof rows): Nanos => sumNanos(some.map(({ nanos }) => nanos));
  return periods.map((period) => ({
    name: 'principal',
    period,
    capNanos: limits[period] ?? 0,
    spentNanos: sum(rows.filter((row) => !isLive(row) && row.at >= starts[period])),
    heldNanos: sum(rows.filter(isLive)),
  }));
}
