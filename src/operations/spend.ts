import { type RawBuilder, sql } from 'kysely';
import { DAY_MS, principalOf, readPayerCaps } from '../budget/payer.ts';
import { type Nanos, sumNanos, toUsd } from '../core/money.ts';
import { toTime } from '../core/text.ts';
import type { Db } from '../store/tables.ts';
import type { Backend } from './host.ts';

export const DIMENSIONS = ['principal', 'workflow', 'run', 'step', 'role', 'subagent', 'model', 'day'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const COLUMNS: Record<Dimension, RawBuilder<unknown>> = {
  principal: sql`runs.payer`,
  workflow: sql`workflow_name`,
  run: sql`run_id`,
  // The instances of a step count as that step.
  step: sql`coalesce((select name from steps where steps.run_id = ledger.run_id and steps.id = step_id), step_id)`,
  role: sql`role`,
  subagent: sql`subagent`,
  model: sql`model`,
  day: sql`day`,
};

/** In the shape of the sums, which are quicker but do not tell steps or subagents apart. */
const EVERY_CALL = sql`(
  select run_id, step_id, role, subagent, model, held_at / ${sql.lit(DAY_MS)} as day, 1 as calls, cost_nanos as nanos,
    case when state = 'estimated' then cost_nanos else 0 end as estimated
  from calls where state in ('exact', 'estimated'))`;

export interface SpendQuery {
  by?: Dimension[] | undefined;
  /** From the start of this UTC day. */
  since?: Date | undefined;
  principal?: string | undefined;
  /** What scripted runs would have cost, in place of what was really spent. */
  scripted?: boolean | undefined;
}

export interface Spend {
  /** Dearest first. What pruned runs spent is known only by principal, so all else is null in its row. */
  rows: (Partial<Record<Dimension, string | null>> & { calls: number | null; costUsd: number; estimatedUsd: number })[];
  costUsd: number;
  caps: (CapUse & { principal: string })[];
}

interface CapUse {
  period: string;
  capUsd: number;
  spentUsd: number;
  heldUsd: number;
}

export function readSpend(
  { store }: Backend,
  { by = ['principal', 'workflow'], since, principal, scripted = false }: SpendQuery,
): Promise<Spend> {
  const firstDay = Math.floor((since?.getTime() ?? 0) / DAY_MS);
  const keys = [...new Set<Dimension>(['principal', ...by])];
  const isWanted = (payer: string): boolean =>
    (payer !== principalOf(payer)) === scripted && principalOf(payer) === (principal ?? principalOf(payer));
  return store.read(async (db) => {
    const { rows: groups } = await sql<Record<Dimension, string> & { calls: number; nanos: Nanos; estimated: Nanos }>`
      select ${sql.join(keys.map((key) => sql`${COLUMNS[key]} as ${sql.id(key)}`))}, cast(sum(calls) as bigint) as calls,
        cast(sum(nanos) as bigint) as nanos, cast(sum(estimated) as bigint) as estimated
      from ${by.includes('step') || by.includes('subagent') ? EVERY_CALL : sql`spending`} as ledger
        join runs on runs.id = run_id
      where calls > 0 and day >= ${firstDay}
      group by ${sql.raw(keys.map((_, at) => at + 1).join())}`.execute(db);
    const { rows: totals } = await sql<{ payer: string; nanos: Nanos }>`
      select payer, cast(sum(nanos) as bigint) as nanos from spending where day >= ${firstDay} group by payer`.execute(
      db,
    );

    const unlisted = new Map(totals.map(({ payer, nanos }) => [payer, nanos]));
    const sums = new Map<string, { labels: object; calls: number | null; nanos: Nanos; estimated: Nanos }>();
    const add = (payer: string, group: Partial<(typeof groups)[0]>): void => {
      const day = group.day === undefined ? undefined : toTime(Number(group.day) * DAY_MS).slice(0, 10);
      const known = { ...group, principal: principalOf(payer), day };
      const labels = Object.fromEntries(by.map((key) => [key, known[key] ?? null]));
      const sum = sums.get(JSON.stringify(labels)) ?? { labels, calls: null, nanos: 0, estimated: 0 };
      const calls = group.calls === undefined ? sum.calls : (sum.calls ?? 0) + group.calls;
      sums.set(JSON.stringify(labels), {
        labels,
        calls,
        nanos: sum.nanos + (group.nanos ?? 0),
        estimated: sum.estimated + (group.estimated ?? 0),
      });
    };
    for (const group of groups.filter((one) => isWanted(one.principal))) {
      add(group.principal, group);
      unlisted.set(group.principal, (unlisted.get(group.principal) ?? 0) - group.nanos);
    }
    for (const [payer, nanos] of unlisted) if (nanos > 0 && isWanted(payer)) add(payer, { nanos });

    const caps = (await readCapUse(db, isWanted)).map(({ payer, ...use }) => ({
      principal: principalOf(payer),
      ...use,
    }));
    const dearestFirst = [...sums.values()].sort((a, b) => b.nanos - a.nanos);
    return {
      rows: dearestFirst.map(({ labels, calls, nanos, estimated }) => ({
        ...labels,
        calls,
        costUsd: toUsd(nanos),
        estimatedUsd: toUsd(estimated),
      })),
      costUsd: toUsd(sumNanos(dearestFirst.map(({ nanos }) => nanos))),
      caps,
    };
  });
}

export async function readCapUse(
  db: Db,
  isWanted: (payer: string) => boolean,
): Promise<(CapUse & { payer: string })[]> {
  const uses: (CapUse & { payer: string })[] = [];
  for (const { id, caps_json } of await db.selectFrom('payers').selectAll().orderBy('id').execute()) {
    for (const { period = '', capNanos, spentNanos, heldNanos } of isWanted(id)
      ? await readPayerCaps(db, id, JSON.parse(caps_json))
      : [])
      uses.push({ payer: id, period, capUsd: toUsd(capNanos), spentUsd: toUsd(spentNanos), heldUsd: toUsd(heldNanos) });
  }
  return uses;
}
