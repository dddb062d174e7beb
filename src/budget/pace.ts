import { prepare } from '../store/prepared.ts';
import type { Db } from '../store/tables.ts';

const ANY_MODEL = '*';

export interface Pace {
  nextAt: number;
  gapMs: number;
}

export interface Turn {
  /** Before this, the call must wait. */
  at: number;
  gapMs: number;
}

const selectLimits = prepare((db, { key, model }: { key: string; model: string }) =>
  db
    .selectFrom('rate_limits')
    .select(['next_at', 'gap_ms'])
    .where('key', '=', key)
    .where('model', 'in', [model, ANY_MODEL]),
);

export function foreseeTurn(tx: Db, key: string, model: string): void {
  void selectLimits.recall(tx, { key, model });
}

/** When a call with this key may next go to this model. Every worker reads the same rows. */
export async function readTurn(db: Db, key: string, model: string): Promise<Turn> {
  const rows = await selectLimits.recall(db, { key, model });
  return { at: Math.max(0, ...rows.map((row) => row.next_at)), gapMs: Math.max(0, ...rows.map((row) => row.gap_ms)) };
}

/** Puts the next call off by the gap. False if another run's call took this turn first. */
export async function takeTurn(tx: Db, key: string, model: string, { gapMs }: Turn): Promise<boolean> {
  if (gapMs === 0) return true;
  selectLimits.forget(tx, { key, model });
  const now = Date.now();
  const taking = tx.updateTable('rate_limits').set({ next_at: now + gapMs });
  const taken = await taking.where('key', '=', key).where('model', '=', model).where('next_at', '<=', now).execute();
  return taken[0]?.numUpdatedRows === 1n;
}

/** With no pace, calls to the model go freely again. */
export async function setPace(tx: Db, key: string, model: string, pace: Pace | undefined): Promise<void> {
  const columns = { next_at: pace?.nextAt ?? 0, gap_ms: pace?.gapMs ?? 0 };
  await tx
    .insertInto('rate_limits')
    .values({ key, model, ...columns })
    .onConflict((conflict) => conflict.columns(['key', 'model']).doUpdateSet(columns))
    .execute();
}

/** Makes every call with this key wait. A later end that is already known stands. */
export async function blockKey(tx: Db, key: string, until: number): Promise<void> {
  await tx
    .insertInto('rate_limits')
    .values({ key, model: ANY_MODEL, next_at: until, gap_ms: 0 })
    .onConflict((conflict) =>
      conflict.columns(['key', 'model']).doUpdateSet({ next_at: until }).where('rate_limits.next_at', '<', until),
    )
    .execute();
}
