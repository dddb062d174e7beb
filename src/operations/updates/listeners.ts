import { sql } from 'kysely';
import type { Store } from '../../store/store.ts';
import type { Db, RunRow } from '../../store/tables.ts';

/** News that is older than this is no longer sent. */
const STALE_MS = 3 * 24 * 60 * 60_000;
/** So that one long log does not hold up the others. */
export const EVENT_PAGE = 2000;

/** The time from which the listener is to hear. The first call for a name sets it. */
export async function enrol(store: Store, name: string): Promise<number> {
  const find = store.db.selectFrom('listeners').select('since').where('name', '=', name);
  const known = await find.executeTakeFirst();
  if (!known) {
    await store.writeAlone((tx) =>
      tx
        .insertInto('listeners')
        .values({ name, since: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
  }
  return Math.max((known ?? (await find.executeTakeFirstOrThrow())).since, Date.now() - STALE_MS);
}

/** The runs whose logs have gone past the listener's cursor, and which had not ended by `since`. */
export function listBehind({ db }: Store, listener: string, since: number): Promise<(RunRow & { cursor: number })[]> {
  const cursor = sql<number>`coalesce((select seq from cursors where run_id = runs.id and listener = ${listener}), 0)`;
  return db
    .selectFrom('runs')
    .selectAll()
    .select(cursor.as('cursor'))
    .where((eb) => eb.or([eb('ended_at', 'is', null), eb('ended_at', '>=', since)]))
    .where('last_event', '>', cursor)
    .execute();
}

/** False if another worker has moved it first, or the run is gone. */
export async function moveCursor(
  tx: Db,
  run_id: string,
  listener: string,
  from: number,
  seq: number,
): Promise<boolean> {
  const known = tx.selectFrom('cursors').select('seq').where('run_id', '=', run_id).where('listener', '=', listener);
  const run = await tx.selectFrom('runs').select(known.as('seq')).where('id', '=', run_id).executeTakeFirst();
  if (!run || (run.seq ?? 0) !== from) return false;
  await tx
    .insertInto('cursors')
    .values({ run_id, listener, seq })
    .onConflict((conflict) => conflict.columns(['run_id', 'listener']).doUpdateSet({ seq }))
    .execute();
  return true;
}
