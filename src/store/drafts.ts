import type { Changes } from '../core/files.ts';
import type { Json } from '../core/json.ts';
import type { StepKey, Verdict } from '../core/run.ts';
import { readBlob } from './blobs.ts';
import type { Journal } from './journal.ts';
import type { Db } from './tables.ts';

/** One showing of an agent's work to the gates. */
export interface Draft {
  output: Json | undefined;
  changes: Changes;
  verdicts: Verdict[];
}

/** `exchange` counts the messages that the agent had been sent before the one that this answers. */
export function keepDraft(journal: Journal, exchange: number, { output, changes, verdicts }: Draft): void {
  const draft: Draft = { output, changes, verdicts: verdicts.map(({ claims, ...verdict }) => verdict) };
  journal.note({ type: 'step.drafted', exchange, blob: journal.keep(draft) });
}

/** Oldest first. */
export async function readDrafts(
  db: Db,
  { runId, stepId }: StepKey,
): Promise<(Draft & { exchange: number; at: number })[]> {
  const events = await db
    .selectFrom('events')
    .select(['at', 'body_json'])
    .where('run_id', '=', runId)
    .where('step_id', '=', stepId)
    .where('type', '=', 'step.drafted')
    .orderBy('seq')
    .execute();
  return Promise.all(
    events.map(async ({ at, body_json }) => {
      const { exchange, blob } = JSON.parse(body_json);
      return { ...JSON.parse((await readBlob(db, blob)).toString()), exchange, at };
    }),
  );
}
