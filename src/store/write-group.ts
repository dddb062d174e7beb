import { setImmediate as nextTurn } from 'node:timers/promises';
import { Batch } from './batch.ts';
import type { Foresee, Wire, Work, Write } from './store.ts';
import type { Db } from './tables.ts';

export type Settled = PromiseSettledResult<unknown>;

/** Commits the writes in one transaction, and says how each ended. If it throws, none of them took effect. */
export type Commit = (writes: Write[]) => Promise<Settled[]>;

interface Queued extends Write {
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
}

/** Writes asked for in one turn of the event loop share a transaction, and so share its fsync. */
export class WriteGroup {
  readonly #commit: Commit;
  #queued: Queued[] = [];
  #flushed: Promise<void> = Promise.resolve();

  constructor(commit: Commit) {
    this.#commit = commit;
  }

  /** Resolves when all that has been asked for so far has ended. */
  get flushed(): Promise<void> {
    return this.#flushed;
  }

  write<T>(work: Work<T>, foresee?: Foresee): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.#queued.push({ work, foresee, resolve: resolve as Queued['resolve'], reject }) === 1) {
        this.#flushed = this.#flushed.then(() => nextTurn()).then(() => this.#flush());
      }
    });
  }

  async #flush(): Promise<void> {
    const writes = this.#queued;
    this.#queued = [];
    try {
      for (const [at, result] of (await this.#commit(writes)).entries()) {
        if (result.status === 'fulfilled') writes[at]?.resolve(result.value);
        else writes[at]?.reject(result.reason);
      }
    } catch (error) {
      for (const { reject } of writes) reject(error);
    }
  }
}

/** Each leaves an empty transaction with the savepoint `write`. Under a savepoint SQLite copies each page that changes, so it starts with none. */
const UNDO_ALL = { sqlite: ['rollback', 'begin immediate', 'savepoint write'], postgres: ['rollback to write'] };

/**
 * Runs the writes in a transaction that has just begun. One that throws undoes only itself, and a database's own error
 * ends them all. Few do throw, so each gets a savepoint of its own only once one has.
 */
export async function applyEach(
  tx: Db,
  wire: Wire,
  writes: Write[],
  isDatabaseError: (error: unknown) => boolean,
): Promise<Settled[]> {
  const results: Settled[] = [];
  /** Returns whether they all took effect. If not, none did. */
  const apply = async (some: Write[], first: number, undo: string[]): Promise<boolean> => {
    const batch = new Batch(tx, wire);
    for (let at = 0; at < some.length; at++) {
      try {
        results[first + at] = { status: 'fulfilled', value: await batch.apply(some, at) };
      } catch (reason) {
        if (isDatabaseError(reason)) throw reason;
        results[first + at] = { status: 'rejected', reason };
        for (const statement of undo) await wire.ask(statement);
        return false;
      }
    }
    batch.flush();
    return true;
  };
  if (await apply(writes, 0, UNDO_ALL[wire.dialect])) return results;
  for (const [at, write] of writes.entries()) {
    if (results[at]?.status === 'rejected' || !(await apply([write], at, ['rollback to write']))) continue;
    wire.send('release write');
    wire.send('savepoint write');
  }
  return results;
}
