import { Counter, Gauge, Registry } from '@prometheus-io/client';
import { sql } from 'kysely';
import { payersOf, principalOf } from '../budget/payer.ts';
import { toUsd } from '../core/money.ts';
import type { Backend } from './host.ts';
import { readCapUse } from './spend.ts';

type Row = { payer: string; value: number; [label: string]: string | number };

const GAUGES = {
  gatework_runs: {
    help: 'Stored runs.',
    labels: ['workflow', 'status'],
    query: sql<Row>`select payer, workflow_name as workflow, status, count(*) as value from runs group by 1, 2, 3`,
  },
  gatework_steps_open: {
    help: 'Steps that are pending or running in runs that are going, and steps that wait for a person.',
    labels: ['status'],
    query: sql<Row>`
      select payer, steps.status, count(*) as value from runs cross join steps
        where steps.run_id = runs.id and runs.status = 'running' and steps.status in ('pending', 'running') group by 1, 2
      union all select payer, 'waiting', count(*) from steps cross join runs
        where steps.run_id = runs.id and steps.status = 'waiting' group by 1`,
  },
  gatework_calls_in_flight: {
    help: 'Model calls that are held and not settled.',
    labels: [],
    query: sql<Row>`select payer, count(*) as value from calls cross join runs where runs.id = run_id and state = 'held' group by 1`,
  },
  gatework_webhooks_undelivered: {
    help: 'Webhook messages that are still to be sent, or were given up.',
    labels: ['webhook', 'status'],
    query: sql<Row>`
      select principal as payer, webhook, case when due_at is null then 'failed' else 'pending' end as status, count(*) as value
      from deliveries where due_at is not null or error is not null group by 1, 2, 3`,
  },
};

/** Read from the store, so every worker gives the same figures. */
export function readMetrics({ store }: Backend, principal: string | undefined): Promise<string> {
  const registers = [new Registry()];
  const isWanted = (payer: string): boolean => principal === undefined || payersOf(principal).includes(payer);
  const ofPayer = (payer: string): Record<string, string> => ({
    principal: principalOf(payer),
    scripted: String(payer !== principalOf(payer)),
  });
  const describe = (
    name: string,
    help: string,
    labels: string[],
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
    name,
    help,
    labelNames: ['principal', 'scripted', ...labels],
    registers,
  });
  return store.read(async (db) => {
    for (const [name, { help, labels, query }] of Object.entries(GAUGES)) {
      const gauge = new Gauge(describe(name, help, labels));
      for (const { payer, value, ...rest } of (await query.execute(db)).rows)
        if (isWanted(payer)) gauge.set({ ...ofPayer(payer), ...rest }, value);
    }
    const spent = new Counter(describe('gatework_spend_usd_total', 'Dollars spent, pruned runs included.', []));
    const totals = sql<Row>`select payer, cast(sum(nanos) as bigint) as value from spending group by 1`;
    for (const { payer, value } of (await totals.execute(db)).rows)
      if (isWanted(payer)) spent.inc(ofPayer(payer), toUsd(value));
    const cap = new Gauge(describe('gatework_cap_usd', "A principal's cap.", ['period']));
    const used = new Gauge(describe('gatework_cap_used_usd', 'What is spent or held under that cap.', ['period']));
    for (const { payer, period, capUsd, spentUsd, heldUsd } of await readCapUse(db, isWanted)) {
      cap.set({ ...ofPayer(payer), period }, capUsd);
      used.set({ ...ofPayer(payer), period }, spentUsd + heldUsd);
    }
    return Registry.merge(registers).metrics();
  });
}
