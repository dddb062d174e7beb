import { type AliasedRawBuilder, sql } from 'kysely';
import { FencedError } from '../core/errors.ts';
import type { Lease, StepKey } from '../core/run.ts';
import { prepare } from './prepared.ts';
import type { RunStore } from './store.ts';
import type { Db } from './tables.ts';

/** Far less than a claim lasts, so a lease that was good this recently has not been taken over. */
const FRESH_MS = 2000;

/** Whether anything has been said to any of the run's steps. */
export const isTold = (runId: string): AliasedRawBuilder<0 | 1, 'is_told'> =>
  sql<0 | 1>`case when exists (select 1 from messages where run_id = ${runId}) then 1 else 0 end`.as('is_told');

/** The step's cap and whether the run has messages come along, so that a holder needs no second query. */
export const selectLease = prepare((db, { runId, stepId }: StepKey) =>
  db
    .selectFrom('steps')
    .select(['epoch', 'status', 'cap_nanos', isTold(runId)])
    .where('run_id', '=', runId)
    .where('id', '=', stepId),
);

/**
 * Throws if the lease is void, which undoes the whole write: this is the fence. No other write for the run can come between.
 * It also brings `lease.hasNoMessages` up to date, which a commit relies on.
 */
export async function requireLease(tx: Db, lease: Lease): Promise<void> {
  const [step] = await selectLease.recall(tx, lease);
  if (step?.epoch !== lease.epoch || step.status !== 'running')
    throw new FencedError(`This worker no longer holds ${lease.stepId}.`);
  lease.hasNoMessages = !step.is_told;
}

/** A worker can be frozen between checking its lease and acting on it. This checks again if that was long ago. */
export async function confirmLease(store: RunStore, lease: Lease, checkedAt: number): Promise<void> {
  for (let at = checkedAt; Date.now() - at > FRESH_MS;) {
    at = await store.write(async (tx) => {
      await requireLease(tx, lease);
      return Date.now();
    });
  }
}
