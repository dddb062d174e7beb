import type { SessionKey, SessionStore, SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { type Expression, type ExpressionBuilder, type SqlBool, sql } from 'kysely';
import type { StepKey } from '../core/run.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { prepare } from './prepared.ts';
import type { RunStore } from './store.ts';
import type { Db, Tables } from './tables.ts';

type Filter = (eb: ExpressionBuilder<Tables, 'session_entries'>) => Expression<SqlBool>;

/** All of a step's transcripts share this key. */
export function projectKeyOf({ runId, stepId }: StepKey): string {
  return `${runId}/${stepId}`;
}

function within({ projectKey, sessionId, subpath }: SessionKey): Filter {
  return (eb) =>
    eb.and({ project_key: projectKey, session_id: sessionId, ...(subpath === undefined ? {} : { subpath }) });
}

const exactly = (key: SessionKey): Filter => within({ ...key, subpath: key.subpath ?? '' });

/** The database numbers it, which saves a round trip. */
const insertEntry = prepare((db, row: Omit<Tables['session_entries'], 'position'>) => {
  const last = db
    .selectFrom('session_entries')
    .select('position')
    .where(within({ projectKey: row.project_key, sessionId: row.session_id, subpath: row.subpath }))
    .orderBy('position', 'desc')
    .limit(1);
  const { project_key, session_id, subpath, uuid, at, entry_json } = row;
  const position = sql<number>`coalesce(${last}, 0) + 1`;
  return db
    .insertInto('session_entries')
    .values({ project_key, session_id, subpath, position, uuid, at, entry_json })
    .onConflict((conflict) => conflict.doNothing());
});

/** An entry whose `uuid` is there already is left out. */
export async function appendEntries(tx: Db, key: SessionKey, entries: SessionStoreEntry[]): Promise<void> {
  for (const entry of entries) {
    insertEntry.send(tx, {
      project_key: key.projectKey,
      session_id: key.sessionId,
      subpath: key.subpath ?? '',
      uuid: entry.uuid ?? null,
      at: Date.now(),
      entry_json: stringifyRedacted(entry),
    });
  }
}

export async function loadEntries(db: Db, key: SessionKey): Promise<SessionStoreEntry[]> {
  const rows = await db
    .selectFrom('session_entries')
    .select('entry_json')
    .where(exactly(key))
    .orderBy('position')
    .execute();
  return rows.map((row) => JSON.parse(row.entry_json));
}

/** All of a step's transcripts: a session's under its id, and a subagent's under its subpath. */
export async function loadTranscripts(db: Db, step: StepKey): Promise<Map<string, SessionStoreEntry[]>> {
  const query = db.selectFrom('session_entries').select(['session_id', 'subpath', 'entry_json']);
  const transcripts = new Map<string, SessionStoreEntry[]>();
  for (const row of await query.where('project_key', '=', projectKeyOf(step)).orderBy('position').execute()) {
    const key = row.subpath || row.session_id;
    const entries = transcripts.get(key) ?? [];
    entries.push(JSON.parse(row.entry_json));
    transcripts.set(key, entries);
  }
  return transcripts;
}

/** With no `subpath`, the session's subagents go too. */
export async function deleteEntries(tx: Db, key: SessionKey): Promise<void> {
  await tx.deleteFrom('session_entries').where(within(key)).execute();
}

/** The Agent SDK's `SessionStore` on Gatework's database. An append resolves once it is on disk. */
export function createSessionStore({ db, write }: RunStore): SessionStore {
  return {
    append: (key, entries) => write((tx) => appendEntries(tx, key, entries)),
    delete: (key) => write((tx) => deleteEntries(tx, key)),
    async load(key) {
      const entries = await loadEntries(db, key);
      return entries.length > 0 ? entries : null;
    },
    listSessions: (projectKey) =>
      db
        .selectFrom('session_entries')
        .select(({ fn }) => ['session_id as sessionId', fn.max('at').as('mtime')])
        .where('project_key', '=', projectKey)
        .where('subpath', '=', '')
        .groupBy('session_id')
        .execute(),
    async listSubkeys({ projectKey, sessionId }) {
      const query = db.selectFrom('session_entries').select('subpath').distinct();
      const rows = await query.where(within({ projectKey, sessionId })).where('subpath', '!=', '').execute();
      return rows.map((row) => row.subpath);
    },
  };
}
