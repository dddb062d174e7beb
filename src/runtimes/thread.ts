import { randomUUID } from 'node:crypto';
import type { SessionKey, SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { type CheckpointParts, partOf, type ThreadState } from '../core/checkpoint.ts';
import { mapTexts } from '../core/json.ts';
import type { StepKey } from '../core/run.ts';
import { hashOf } from '../store/blobs.ts';
import { type Checkpoint, readParts } from '../store/checkpoint.ts';
import { appendEntries, deleteEntries, loadEntries, projectKeyOf } from '../store/sessions.ts';
import type { Work } from '../store/store.ts';
import type { Db } from '../store/tables.ts';

/** The conversation of the step's own agent. */
export const MAIN_THREAD = 'agent';

/** How far a step's conversation had got when it was last stored. */
export async function readThreadState(db: Db, step: StepKey, name = MAIN_THREAD): Promise<ThreadState | undefined> {
  return (await readParts(db, step)).get(`thread ${name}`) as ThreadState | undefined;
}

/** One conversation as it is stored: its transcript, and how far it has got. It outlives the attempt. */
export class Thread {
  readonly name: string;
  readonly checkpoint: Checkpoint;
  readonly #db: Db;
  readonly #step: StepKey;
  #state: ThreadState;
  /** Whose transcript it starts with. */
  #source: StepKey | undefined;

  /** `sessionId` is for a thread that has not begun. */
  constructor(db: Db, step: StepKey, checkpoint: Checkpoint, name: string, sessionId: string = randomUUID()) {
    this.name = name;
    this.checkpoint = checkpoint;
    this.#db = db;
    this.#step = step;
    const stored = checkpoint.get(`thread ${name}`);
    this.#source = stored && step;
    this.#state = stored ?? {
      sessionId,
      replies: [],
      paid: [],
      turns: 0,
      spilled: [],
      folders: [],
      heard: 0,
    };
  }

  get state(): Readonly<ThreadState> {
    return this.#state;
  }

  get hasBegun(): boolean {
    return this.checkpoint.get(`thread ${this.name}`) !== undefined;
  }

  /** The id of the message that is being answered. It is the same in every attempt. */
  get promptId(): ReturnType<typeof randomUUID> {
    const hex = hashOf(JSON.stringify([this.#step.stepId, this.#state.sessionId, this.#state.replies.length]));
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
  }

  /** Makes a thread that has not begun start from a copy of another step's conversation, if that step had one. */
  async follow(source: StepKey): Promise<void> {
    const state = await readThreadState(this.#db, source);
    if (!state) return;
    this.#source = source;
    this.#state = { ...this.#state, sessionId: state.sessionId, folders: state.folders, spilled: state.spilled };
  }

  /** The transcript so far, as `trim` leaves it. That is stored as this thread's own. */
  async open(
    trim: (entries: SessionStoreEntry[]) => SessionStoreEntry[] = (entries) => entries,
  ): Promise<SessionStoreEntry[]> {
    const source = this.#source;
    this.#source = this.#step;
    if (!source) return [];
    await this.checkpoint.flush();
    const stored = await loadEntries(this.#db, this.#keyOf(source));
    const entries = trim(stored);
    if (source === this.#step && entries.length === stored.length) return entries;
    const key = this.#keyOf(this.#step);
    const append = this.prepare({}, entries);
    this.checkpoint.save({}, (tx) => deleteEntries(tx, key).then(() => append(tx)));
    return entries;
  }

  /** Stores the change and the entries together, without waiting. */
  save(change: Partial<ThreadState>, entries: SessionStoreEntry[] = [], more: Partial<CheckpointParts> = {}): void {
    const begun = more.begun && { begun: this.checkpoint.joinBegun(this.name, more.begun) };
    this.checkpoint.save({ ...more, ...begun }, this.prepare(change, entries));
  }

  /** Notes that the conversation now goes on in this folder. */
  moveTo(folder: string): void {
    this.save({ folders: [...this.#state.folders.filter((known) => known !== folder), folder] });
  }

  /** For a step with `once`: resolves when it is on disk that these calls are about to be made. */
  markBegun(begun: string[]): Promise<void> {
    this.checkpoint.save({ begun: this.checkpoint.joinBegun(this.name, begun) });
    return this.checkpoint.flush();
  }

  /** Adds entries that change nothing else. */
  append(entries: SessionStoreEntry[], subpath?: string): void {
    const key = { ...this.#keyOf(this.#step), subpath };
    this.checkpoint.save({}, (tx) => appendEntries(tx, key, entries));
  }

  /** The write that `save` makes, for a transaction that the caller has fenced. */
  prepare(change: Partial<ThreadState>, entries: SessionStoreEntry[] = []): Work<void> {
    this.#state = { ...this.#state, ...change };
    const put = this.checkpoint.prepare(partOf(`thread ${this.name}`, this.#state));
    const key = this.#keyOf(this.#step);
    return async (tx) => {
      await put(tx);
      if (entries.length > 0) await appendEntries(tx, key, entries);
    };
  }

  /** Points paths in the conversation's earlier folders at the current one. */
  relocate<T>(value: T): T {
    const { folders } = this.#state;
    if (folders.length < 2) return value;
    const move = (text: string): string =>
      folders.slice(0, -1).reduce((moved, folder) => moved.split(`${folder}/`).join(`${folders.at(-1)}/`), text);
    return mapTexts(value, move);
  }

  #keyOf(step: StepKey): SessionKey {
    return { projectKey: projectKeyOf(step), sessionId: this.#state.sessionId };
  }
}
