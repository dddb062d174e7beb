import type { Wire, Write } from './store.ts';
import type { Db } from './tables.ts';

const batches = new WeakMap<Db, Batch>();

/** What the writes that share a transaction have found out, and what they have left to be written together. */
export class Batch {
  readonly wire: Wire;
  /** What routine writes have read, by statement and values. There is none during any other write. */
  known: Map<object, Map<string, Promise<unknown>>> | undefined;
  /** Each is called, and dropped, by the next `flush`. */
  readonly deferred: (() => void)[] = [];
  readonly #tx: Db;

  /** It takes the place of any earlier batch of the transaction. */
  constructor(tx: Db, wire: Wire) {
    this.#tx = tx;
    this.wire = wire;
    batches.set(tx, this);
  }

  static find(db: Db): Batch | undefined {
    return batches.get(db);
  }

  static of(tx: Db): Batch {
    const batch = batches.get(tx);
    if (!batch) throw new Error('This can be done only within a write.');
    return batch;
  }

  /** The first of a row of routine writes asks for what all of them will read, so that it takes one round trip. */
  apply(writes: Write[], at: number): Promise<unknown> {
    const { work, foresee } = writes[at] as Write;
    if (!foresee) this.known = undefined;
    else if (!this.known) {
      this.known = new Map();
      for (let next = at; writes[next]?.foresee; next++) writes[next]?.foresee?.(this.#tx);
    }
    return work(this.#tx);
  }

  /** Sends what was deferred, such as the events. A write that reads the log, or removes a run, calls this first. */
  flush(): void {
    this.known?.clear();
    for (const write of this.deferred.splice(0)) write();
  }
}
