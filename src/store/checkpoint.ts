import type { CheckpointParts } from '../core/checkpoint.ts';
import type { Evidence } from '../core/evidence.ts';
import { type Message, nameOf, type StepKey } from '../core/run.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { readOwnEvidence, saveEvidence } from './evidence.ts';
import type { Journal } from './journal.ts';
import { prepare, prepareInsert } from './prepared.ts';
import { projectKeyOf } from './sessions.ts';
import { inBatches, type Work } from './store.ts';
import type { Db } from './tables.ts';

type Key = keyof CheckpointParts;

/** What a step has done that must not be done or paid for again. An attempt reads it once, and adds to it. */
export class Checkpoint {
  /** What the step has come by. Whatever is pushed here is stored with the next `save`. */
  readonly evidence: Evidence[];
  readonly #step: StepKey;
  readonly #journal: Journal;
  readonly #parts: Map<string, unknown>;
  readonly #begun = new Map<string, string[]>();
  #storedEvidence: number;

  constructor(step: StepKey, journal: Journal, parts = new Map<string, unknown>(), evidence: Evidence[] = []) {
    this.#step = step;
    this.#journal = journal;
    this.#parts = parts;
    this.evidence = evidence;
    this.#storedEvidence = evidence.length;
  }

  static async load(db: Db, step: StepKey, journal: Journal): Promise<Checkpoint> {
    return new Checkpoint(step, journal, await readParts(db, step), await readOwnEvidence(db, step));
  }

  get isEmpty(): boolean {
    return this.#parts.size === 0;
  }

  get<K extends Key>(key: K): CheckpointParts[K] | undefined {
    return this.#parts.get(key) as CheckpointParts[K] | undefined;
  }

  /** Stores the parts, the new evidence and `alongside` together, without waiting. */
  save(parts: Partial<CheckpointParts>, alongside?: Work<unknown>): void {
    if (!alongside && Object.keys(parts).length === 0 && this.evidence.length === this.#storedEvidence) return;
    const put = this.prepare(parts);
    const stored = this.#storedEvidence;
    const evidence = this.evidence.slice(stored);
    this.#storedEvidence = this.evidence.length;
    this.#journal.write(async (tx) => {
      await put(tx);
      await saveEvidence(tx, this.#step, evidence, stored);
      await alongside?.(tx);
    });
  }

  /** The step's `begun`, now that this is one conversation's share of it. Delegates work side by side. */
  joinBegun(thread: string, begun: string[]): string[] {
    return [...this.#begun.set(thread, begun).values()].flat();
  }

  /** Resolves when all that was saved is on disk. */
  flush(): Promise<void> {
    return this.#journal.flush();
  }

  /** The write that stores these parts, for a transaction that the caller has fenced. */
  prepare(parts: Partial<CheckpointParts>): Work<void> {
    for (const [key, value] of Object.entries(parts)) this.#parts.set(key, value);
    return (tx) => putParts(tx, this.#step, parts);
  }
}

const upsertParts = prepareInsert(
  'checkpoints',
  ['run_id', 'step_id', 'key', 'value_json'],
  '(run_id, step_id, key) do update set value_json = excluded.value_json',
);

export async function putParts(tx: Db, { runId, stepId }: StepKey, parts: Partial<CheckpointParts>): Promise<void> {
  const rows = Object.entries(parts).map(([key, value]) => ({
    run_id: runId,
    step_id: stepId,
    key,
    value_json: stringifyRedacted(value),
  }));
  upsertParts(tx, rows);
}

export async function readParts(db: Db, { runId, stepId }: StepKey): Promise<Map<string, unknown>> {
  const query = db.selectFrom('checkpoints').select(['key', 'value_json']);
  const rows = await query.where('run_id', '=', runId).where('step_id', '=', stepId).execute();
  return new Map(rows.map(({ key, value_json }) => [key, JSON.parse(value_json)]));
}

const deleteWorkingParts = prepare((db, { runId, stepId }: StepKey) =>
  db
    .deleteFrom('checkpoints')
    .where('run_id', '=', runId)
    .where('step_id', '=', stepId)
    .where('key', 'not in', ['thread agent', 'progress', 'recalled', 'notes']),
);

/** Keeps only the agent's conversation, which a person or a later step may take further. */
export function trimCheckpoint(tx: Db, step: StepKey): void {
  deleteWorkingParts.send(tx, step);
}

/** The steps will start from the top. What people have said to them still holds. */
export async function dropCheckpoints(tx: Db, runId: string, stepIds: string[]): Promise<void> {
  for (const batch of inBatches(stepIds)) {
    for (const table of ['checkpoints', 'evidence'] as const)
      await tx.deleteFrom(table).where('run_id', '=', runId).where('step_id', 'in', batch).execute();
    const projects = batch.map((stepId) => projectKeyOf({ runId, stepId }));
    await tx.deleteFrom('session_entries').where('project_key', 'in', projects).execute();
  }
}

const selectMessages = prepare((db, { runId, stepId, name, afterSeq }: StepKey & { name: string; afterSeq: number }) =>
  db
    .selectFrom('messages')
    .select(['seq', 'kind', 'author', 'text'])
    .where('run_id', '=', runId)
    .where('step_id', 'in', [stepId, name])
    .where('seq', '>', afterSeq)
    .orderBy('seq'),
);

/** An instance also gets what was said to its step as a whole. */
export function readMessages(db: Db, { runId, stepId }: StepKey, afterSeq: number): Promise<Message[]> {
  return selectMessages.all(db, { runId, stepId, name: nameOf(stepId), afterSeq });
}
