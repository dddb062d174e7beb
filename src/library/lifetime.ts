import { rm } from 'node:fs/promises';
import { UsageError } from '../core/errors.ts';
import type { Backend } from '../operations/host.ts';

const CLOSED = 'This Gatework has been closed.';

/** The work that an instance has under way, and the store, which stays open until that has ended. */
export class Lifetime {
  readonly #backend: Backend;
  readonly #scratch: string | undefined;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;
  #isShut = false;

  /** `scratch` is a folder to remove at the end. */
  constructor(backend: Backend, scratch: string | undefined) {
    this.#backend = backend;
    this.#scratch = scratch;
  }

  get backend(): Backend {
    if (this.#isShut) throw new UsageError(CLOSED);
    return this.#backend;
  }

  /** Aborts as closing begins. */
  get halt(): AbortSignal {
    return this.#closing.signal;
  }

  /** Work drains at its caller's signal, and also as it is halted. */
  drainAt(signal: AbortSignal | undefined): AbortSignal {
    return signal ? AbortSignal.any([this.halt, signal]) : this.halt;
  }

  /** No work may begin once closing has, though what is under way may still use the store. */
  requireOpen(): void {
    if (this.#closed) throw new UsageError(CLOSED);
  }

  /** Closing waits for this work. */
  track<T>(work: Promise<T>): Promise<T> {
    this.#working.add(work);
    return work.finally(() => this.#working.delete(work));
  }

  close(): Promise<void> {
    this.#closing.abort(new Error('Gatework was closed.'));
    this.#closed ??= Promise.allSettled(this.#working)
      .then(() => {
        this.#isShut = true;
        return this.#backend.close();
      })
      .then(() => (this.#scratch ? rm(this.#scratch, { recursive: true, force: true }) : undefined));
    return this.#closed;
  }
}
