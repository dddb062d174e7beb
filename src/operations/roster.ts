import type { Store } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import type { Schedule, Serving } from '../workflow/serving.ts';

/** Marks the rows of `listeners` that say which folder has, or had, which webhook or schedule. */
const PREFIX = 'roster ';
/** A row's `since` while the folder has the entry. Otherwise that is when it was found gone. */
const PRESENT = 0;
/** An editor or a checkout can leave the file empty for a moment. */
const BLINK_MS = 3000;

interface Entry {
  key: string;
  startAfresh(tx: Db): Promise<unknown>;
}

export const ruleOf = ({ cron, timezone }: Schedule): string => `${cron} ${timezone}`;

/** What this process last recorded. Workers whose settings differ would otherwise undo each other without end. */
const recorded = new WeakMap<Store, string>();

function listEntries({ webhooks, schedules }: Serving, now: number): Entry[] {
  return [
    ...webhooks.map(({ name }) => ({
      key: `webhook ${name}`,
      startAfresh: (tx: Db) =>
        tx.updateTable('listeners').set({ since: now }).where('name', '=', `webhook ${name}`).execute(),
    })),
    ...schedules.map((schedule) => ({
      key: `schedule ${schedule.name} ${ruleOf(schedule)}`,
      startAfresh: (tx: Db) =>
        tx
          .insertInto('ticks')
          .values({ schedule: schedule.name, due_at: now, rule: ruleOf(schedule), outcome: 'registered' })
          .onConflict((conflict) => conflict.doNothing())
          .execute(),
    })),
  ];
}

async function readRoster(db: Db): Promise<{ key: string; folder: string; since: number }[]> {
  const rows = await db.selectFrom('listeners').selectAll().where('name', 'like', `${PREFIX}%`).execute();
  return rows.map(({ name, since }) => ({ ...JSON.parse(name.slice(PREFIX.length)), since }));
}

/**
 * Records which webhooks and schedules the folder has, and starts afresh any that is back after being taken out.
 * Folders can share a store, so one is out only while none of them has it.
 */
export async function updateRoster(store: Store, folder: string, serving: Serving, now = Date.now()): Promise<void> {
  const entries = listEntries(serving, now);
  const keys = entries.map(({ key }) => key);
  const state = JSON.stringify([folder, keys]);
  if (recorded.get(store) === state) return;
  const listOwn = (roster: Awaited<ReturnType<typeof readRoster>>): string[] =>
    roster.flatMap((row) => (row.folder === folder && row.since === PRESENT ? row.key : []));
  const known = listOwn(await readRoster(store.db));
  if (known.length !== keys.length || keys.some((key) => !known.includes(key))) {
    await store.writeAlone(async (tx) => {
      const note = (key: string, since: number): Promise<unknown> =>
        tx
          .insertInto('listeners')
          .values({ name: PREFIX + JSON.stringify({ key, folder }), since })
          .onConflict((conflict) => conflict.column('name').doUpdateSet({ since }))
          .execute();
      const roster = await readRoster(tx);
      for (const key of listOwn(roster).filter((own) => !keys.includes(own))) await note(key, now);
      for (const { key, startAfresh } of entries) {
        const rows = roster.filter((row) => row.key === key);
        if (rows.length > 0 && rows.every(({ since }) => since !== PRESENT && now - since > BLINK_MS))
          await startAfresh(tx);
        await note(key, PRESENT);
      }
    });
  }
  recorded.set(store, state);
}
