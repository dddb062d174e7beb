import { hostname } from 'node:os';
import { ConflictError, NotFoundError } from '@anthropic-ai/sdk';
import type { BetaManagedAgentsMemoryStoreResourceParam } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { clip } from '../../core/text.ts';
import { hashOf } from '../../store/blobs.ts';
import { readNotes } from '../../store/memories.ts';
import type { Context } from './context.ts';
import { findMemoryStore } from './registry.ts';

/** A memory holds 100 kB, and a character here takes at most three bytes. */
const LONGEST_NOTE = 34_000;
const DESCRIPTION = 'Your notes from earlier work. They may be out of date, and are no source for a fact.';

/**
 * Makes the agent's memory store hold the notes of its steps that stand as passed, and no others.
 * It is mounted read-only: a session would write to it before any gate.
 */
export async function mountMemory(context: Context): Promise<BetaManagedAgentsMemoryStoreResourceParam> {
  const { api, agent, holder, toolbox, workspace, signal } = context;
  const { db } = workspace.store;
  const { runId } = holder.lease;
  const run = db.selectFrom('runs').select(['payer', 'workflow_name']).where('id', '=', runId);
  const { payer, workflow_name } = await run.executeTakeFirstOrThrow();
  // Another installation may have the same key, and the same names.
  const owner = [hostname(), toolbox.grants.home, payer, workflow_name, agent.name];
  const memory_store_id = await findMemoryStore(context, owner, DESCRIPTION);
  const notes = (await readNotes(db, runId, agent.name)).map((note) => clip(note, LONGEST_NOTE));
  toolbox.noteModelText('its memory', notes.join('\n\n'));

  const { memories } = api.memoryStores;
  const missing = new Map(notes.map((note) => [hashOf(note), note]));
  const stale: string[] = [];
  for await (const memory of memories.list(memory_store_id, {}, { signal }))
    if (memory.type === 'memory' && !missing.delete(memory.content_sha256)) stale.push(memory.id);
  // Another step of this agent's may be doing the same.
  const ignoreRace = (error: unknown): void => {
    if (!(error instanceof ConflictError || error instanceof NotFoundError)) throw error;
  };
  for (const id of stale) await memories.delete(id, { memory_store_id }, { signal }).catch(ignoreRace);
  for (const [hash, content] of missing)
    await memories.create(memory_store_id, { path: `/${hash.slice(0, 16)}.md`, content }, { signal }).catch(ignoreRace);
  return { type: 'memory_store', memory_store_id, access: 'read_only' };
}
