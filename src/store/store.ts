import type { Db } from './tables.ts';

export type Work<T> = (tx: Db) => Promise<T>;

/** Starts the reads that a write is going to recall. */
export type Foresee = (tx: Db) => void;

export interface Write {
  work: Work<unknown>;
  foresee: Foresee | undefined;
}

/** A write's connection, for statements that are already SQL. They run in the order in which they are given. */
export interface Wire {
  readonly dialect: Store['dialect'];
  ask(sql: string, values?: unknown[]): Promise<{ rows: unknown[]; rowCount: number | null }>;
  /** Does not wait. If the statement fails, so does the transaction. */
  send(sql: string, values?: unknown[]): void;
}

export interface Store {
  readonly dialect: 'sqlite' | 'postgres';
  /** Sees committed data only. Never use it inside a write, which may hold the only connection. */
  readonly db: Db;
  /** Every query in `work` sees the same instant. */
  read<T>(work: Work<T>): Promise<T>;
  forRun(runId: string): RunStore;
  /** A write that no other write, for any run, overlaps. */
  writeAlone<T>(work: Work<T>): Promise<T>;
  close(): Promise<void>;
}

/** The store as one run uses it. No two writes for a run overlap, in any process. */
export interface RunStore {
  readonly runId: string;
  readonly db: Db;
  /**
   * Runs `work` atomically, after every write asked for before it, and resolves once that is on disk.
   * If `work` throws, its changes are undone and the error comes back. It must await only `tx`,
   * and is sure to have the run's lock only once a statement has answered.
   * It is run again when another write in its transaction throws, so nothing that it read may outlive it but its result.
   * With `foresee` it is routine: it shares what it recalls with its neighbours, and so must forget whatever of that it changes.
   */
  write<T>(work: Work<T>, foresee?: Foresee): Promise<T>;
}

/** Splits rows so that one statement stays under the database's limit on parameters. */
export function* inBatches<T>(rows: T[]): Generator<T[]> {
  const size = 500;
  for (let start = 0; start < rows.length; start += size) yield rows.slice(start, start + size);
}
