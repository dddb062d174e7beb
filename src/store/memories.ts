import type { CheckpointParts } from '../core/checkpoint.ts';
import type { Changes } from '../core/files.ts';
import { agentAfter, NOTE_FILE, type Step } from '../core/workflow.ts';
import { readBlob } from './blobs.ts';
import { readParts } from './checkpoint.ts';
import { type Db, readTried, type StepRow } from './tables.ts';

const MOST_NOTES = 200;

/** Newest first. */
export async function readNotes(db: Db, runId: string, agent: string): Promise<string[]> {
  const notes = await db
    .selectFrom('runs')
    .innerJoin('memories', (join) =>
      join.onRef('memories.payer', '=', 'runs.payer').onRef('memories.workflow', '=', 'runs.workflow_name'),
    )
    .select('text')
    .where('runs.id', '=', runId)
    .where('agent', '=', agent)
    .orderBy('at', 'desc')
    .limit(MOST_NOTES)
    .execute();
  return notes.map(({ text }) => text);
}

/** For the transaction in which a step passes. Keeps the notes of its agent and its delegates, and returns its other changes. */
export async function keepNotes(tx: Db, step: Step, row: StepRow, changes: Changes): Promise<Changes> {
  if (step.kind !== 'prompt' || !step.remembering) return changes;
  const { run_id, id: step_id } = row;
  const parts = step.delegation && (await readParts(tx, { runId: run_id, stepId: step_id }));
  const notes = Object.values((parts?.get('notes') ?? {}) as CheckpointParts['notes']);
  const own = { agent: agentAfter(step, readTried(row).length) ?? '', note: new Map(changes).get(NOTE_FILE) };
  const remembers = step.remembering.includes(own.agent);
  const run = tx.selectFrom('runs').select(['payer', 'workflow_name as workflow']).where('id', '=', run_id);
  for (const { agent, note } of remembers ? [...notes, own] : notes) {
    const bytes = note?.kind === 'file' ? await readBlob(tx, note.hash) : '';
    const text = String(bytes).replaceAll('\0', '').trim();
    if (!text) continue;
    const values = { ...(await run.executeTakeFirstOrThrow()), run_id, step_id, agent, at: Date.now(), text };
    await tx.insertInto('memories').values(values).execute();
  }
  return remembers ? changes.filter(([path]) => path !== NOTE_FILE) : changes;
}

/** Of steps that no longer stand as passed. An earlier run may have had this id before it was pruned. */
export async function withdrawNotes(tx: Db, runId: string, stepIds: string[]): Promise<void> {
  const startedAt = tx.selectFrom('runs').select('started_at').where('id', '=', runId);
  await tx
    .deleteFrom('memories')
    .where('run_id', '=', runId)
    .where('step_id', 'in', stepIds)
    .where('at', '>=', startedAt)
    .execute();
}
