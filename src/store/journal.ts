import { FencedError, StoreError } from '../core/errors.ts';
import type { EventBody, Excerpt } from '../core/events.ts';
import type { Lease } from '../core/run.ts';
import { redact, stringifyRedacted } from '../core/secret.ts';
import { clip } from '../core/text.ts';
import { hashOf, putBlob } from './blobs.ts';
import { appendUnderLease, foreseeAppend } from './events.ts';
import { confirmLease } from './fence.ts';
import type { RunStore, Work } from './store.ts';

const EXCERPT_LENGTH = 2000;

/** An attempt's pen. All that it writes is fenced, and keeps its order. */
export class Journal {
  /** The id of the delegation that its events are part of. */
  delegation: string | undefined;
  readonly #store: RunStore;
  readonly #lease: Lease;
  readonly #onFailure: (error: unknown) => void;
  #state: { written: Promise<void>; checkedAt: number; writes: number; failedAt: number };

  /** `onFailure` hears of every write that failed, and must stop the attempt. */
  constructor(store: RunStore, lease: Lease, claimedAt: number, onFailure: (error: unknown) => void) {
    this.#store = store;
    this.#lease = lease;
    this.#state = { written: Promise.resolve(), checkedAt: claimedAt, writes: 0, failedAt: Number.POSITIVE_INFINITY };
    this.#onFailure = onFailure;
  }

  /** The same pen, whose events name this delegation. */
  within(delegation: string): Journal {
    const journal = new Journal(this.#store, this.#lease, this.#state.checkedAt, this.#onFailure);
    journal.#state = this.#state;
    journal.delegation = delegation;
    return journal;
  }

  /** Resolves once the event is on disk. For what must be on the record before it is done. */
  async record(event: EventBody): Promise<void> {
    this.note(event);
    await this.clear();
  }

  /** Does not wait. The event is on disk before whatever is recorded next. */
  note(event: EventBody): void {
    const tagged = { ...event, delegation: this.delegation };
    this.write(async () => {}, [tagged]);
  }

  /** Does not wait. It is a routine write, so `work` must leave the step running. */
  write(work: Work<unknown>, events: EventBody[] = []): void {
    this.#await(
      this.writeNext(async (tx) => {
        await appendUnderLease(tx, this.#lease, events);
        this.#state.checkedAt = Date.now();
        await work(tx);
      }),
    );
  }

  /** Takes a write that has just been asked for as one of its own, so that the attempt need not wait for it. */
  adopt(write: Promise<unknown>): void {
    const number = this.#state.writes++;
    this.#await(write.catch((error) => this.#fail(number, error)));
  }

  /** A routine write. After one has failed none is made, so what is stored never has a gap. */
  writeNext<T>(work: Work<T>): Promise<T> {
    const state = this.#state;
    const number = state.writes++;
    const fail = (error: unknown): never => this.#fail(number, error);
    return this.#store
      .write(
        async (tx) => {
          if (number > state.failedAt) throw new FencedError('An earlier write of this attempt failed.');
          // A transaction that the database has failed may be tried again.
          return work(tx).catch((error) => (error instanceof StoreError ? Promise.reject(error) : fail(error)));
        },
        (tx) => foreseeAppend(tx, this.#lease),
      )
      .catch(fail);
  }

  /** Resolves once all that was noted is on disk, and throws if any of it could not be written. */
  async flush(): Promise<void> {
    await this.#state.written;
  }

  /** Resolves when the attempt may act on the world: all is on disk, and the step is still its own. */
  async clear(): Promise<void> {
    await this.flush();
    await confirmLease(this.#store, this.#lease, this.#state.checkedAt);
  }

  /** Keeps a long text whole in the store, and the log short. */
  excerpt(whole: string): Excerpt {
    const text = redact(whole);
    return text.length <= EXCERPT_LENGTH ? { text } : { text: clip(text, EXCERPT_LENGTH), blob: this.#put(text) };
  }

  /** Stores the value as JSON, and returns its hash. */
  keep(value: object): string {
    return this.#put(stringifyRedacted(value));
  }

  #await(write: Promise<unknown>): void {
    this.#state.written = Promise.all([this.#state.written, write]).then(() => {});
    this.#state.written.catch(this.#onFailure);
  }

  #fail(number: number, error: unknown): never {
    this.#state.failedAt = Math.min(this.#state.failedAt, number);
    throw error;
  }

  #put(text: string): string {
    const hash = hashOf(text);
    this.write((tx) => putBlob(tx, this.#lease.runId, text, hash));
    return hash;
  }
}
