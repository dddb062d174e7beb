import type { FilterObject } from 'kysely';
import { payerOf, principalOf } from '../budget/payer.ts';
import { toTime } from '../core/text.ts';
import type { Tables } from '../store/tables.ts';
import type { Backend } from './host.ts';

export interface NoteFilter {
  /** By default `default`. */
  principal?: string | undefined;
  agent?: string | undefined;
  /** Only the notes that this run left. */
  run?: string | undefined;
  /** Scripted runs have a memory of their own. */
  scripted?: boolean | undefined;
}

export interface Note {
  principal: string;
  agent: string;
  run: string;
  step: string;
  at: string;
  text: string;
}

/** A workflow's notes, oldest first. */
export async function readMemory({ store }: Backend, workflow: string, filter: NoteFilter): Promise<Note[]> {
  const found = store.db.selectFrom('memories').where((eb) => eb.and(toMatch(workflow, filter)));
  return toNotes(await found.selectAll().execute());
}

/** Deletes the notes that `readMemory` would give, and resolves to them. */
export async function forgetMemory({ store }: Backend, workflow: string, filter: NoteFilter): Promise<Note[]> {
  const rows = await store.writeAlone((tx) =>
    tx
      .deleteFrom('memories')
      .where((eb) => eb.and(toMatch(workflow, filter)))
      .returningAll()
      .execute(),
  );
  return toNotes(rows);
}

function toMatch(
  workflow: string,
  { principal = 'default', agent, run, scripted = false }: NoteFilter,
): FilterObject<Tables, 'memories'> {
  return { workflow, payer: payerOf(principal, scripted), agent, run_id: run };
}

function toNotes(rows: Tables['memories'][]): Note[] {
  return rows
    .sort((a, b) => a.at - b.at)
    .map((row) => ({
      principal: principalOf(row.payer),
      agent: row.agent,
      run: row.run_id,
      step: row.step_id,
      at: toTime(row.at),
      text: row.text,
    }));
}
