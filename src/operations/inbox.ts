import { sql } from 'kysely';
import { payersOf, principalOf } from '../budget/payer.ts';
import { toTime } from '../core/text.ts';
import type { Backend } from './host.ts';

export interface InboxItem {
  run: string;
  workflow: string;
  principal: string;
  step: string;
  /** A `question` is an approval step's, or is about a tool call. A `review` is of work that did not get through. */
  kind: 'question' | 'review';
  reason: string;
  since: string;
}

/** The steps that wait for a person, in the oldest run first. */
export async function listWaiting(
  { store: { db } }: Backend,
  { principal, run, offset, limit }: { principal?: string | undefined; run?: string; offset: number; limit: number },
): Promise<{ items: InboxItem[]; total: number }> {
  let waiting = db
    .selectFrom('steps')
    .innerJoin('runs', 'runs.id', 'steps.run_id')
    .innerJoin('results', (join) =>
      join.onRef('results.run_id', '=', 'steps.run_id').onRef('results.step_id', '=', 'steps.id'),
    )

    // As a literal, so that the index of waiting steps is used.
    .where('steps.status', '=', sql.lit('waiting'));
  if (principal !== undefined) waiting = waiting.where('payer', 'in', payersOf(principal));
  if (run !== undefined) waiting = waiting.where('steps.run_id', '=', run);
  const { total } = await waiting.select(({ fn }) => fn.countAll<number>().as('total')).executeTakeFirstOrThrow();
  const rows = await waiting
    .select(['steps.run_id', 'steps.id', 'workflow_name', 'payer', 'steps.reason', 'subject'])
    .select(({ fn }) => fn.coalesce('steps.ended_at', 'steps.started_at', 'runs.started_at').as('since'))
    .orderBy('runs.started_at')
    .orderBy('steps.name')
    .orderBy('item_index')
    .offset(offset)
    .limit(limit)
    .execute();
  const items = rows.map(
    (row): InboxItem => ({
      run: row.run_id,
      workflow: row.workflow_name,
      principal: principalOf(row.payer),
      step: row.id,
      kind: row.subject === null ? 'review' : 'question',
      reason: row.reason ?? '',
      since: toTime(row.since),
    }),
  );
  return { items, total };
}
