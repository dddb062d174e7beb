import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import type { SqliteDatabase, SqliteStatement } from 'kysely';
import { LRUCache } from 'lru-cache';

const STATEMENT_CACHE_SIZE = 256;

/** Adapts a `node:sqlite` connection to the interface of Kysely's SQLite dialect, and caches prepared statements. */
export class SqliteConnection implements SqliteDatabase {
  readonly file: string;
  readonly #database: DatabaseSync;
  readonly #statements = new LRUCache<string, SqliteStatement>({
    max: STATEMENT_CACHE_SIZE,
    memoMethod: (sql) => adaptStatement(this.#database.prepare(sql)),
  });

  constructor(file: string, busyTimeoutMs: number) {
    this.file = file;
    // Without `readBigInts`, one stored integer above 2^53 makes every query that selects it throw.
    this.#database = new DatabaseSync(file, { timeout: busyTimeoutMs, readBigInts: true });
  }

  get inTransaction(): boolean {
    return this.#database.isOpen && this.#database.isTransaction;
  }

  prepare(sql: string): SqliteStatement {
    return this.#statements.memo(sql);
  }

  /** Executes `sql` without caching it, and discards any rows. */
  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Closes the connection. Does nothing if it is already closed. */
  close(): void {
    this.#database[Symbol.dispose]();
  }
}

function adaptStatement(statement: StatementSync): SqliteStatement {
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => statement.all(...(parameters as SQLInputValue[])).map(convertRow),
    run: (parameters) => statement.run(...(parameters as SQLInputValue[])),
    iterate: (parameters) => statement.iterate(...(parameters as SQLInputValue[])).map(convertRow),
  };
}

/** Converts `row` in place to the types that the Postgres store returns: `number` for integers, `Buffer` for blobs. */
function convertRow(row: Record<string, unknown>): Record<string, unknown> {
  for (const column in row) {
    const value = row[column];
    if (typeof value === 'bigint') row[column] = Number(value);
    else if (value instanceof Uint8Array) row[column] = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  }
  return row;
}
