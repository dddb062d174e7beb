import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, SqliteDialect, type SqliteStatement } from 'kysely';
import { codeOf, messageOf, StoreError, UsageError } from '../core/errors.ts';
import { MIGRATIONS, requireKnownVersion } from './migrations.ts';
import { SqliteConnection } from './sqlite-connection.ts';
import type { RunStore, Store, Wire, Work, Write } from './store.ts';
import type { Db, Tables } from './tables.ts';
import { applyEach, type Settled, WriteGroup } from './write-group.ts';

const BUSY_TIMEOUT_MS = 30_000;
/** The page cache's limit. SQLite's default is 2,000 KiB. */
const PAGE_CACHE_KIB = 16_000;
const SQLITE_BUSY = 5;

/** Thrown for a statement of a write whose transaction SQLite has already rolled back. */
class TransactionRolledBackError extends Error {}

function isSqliteError(error: unknown): error is Error & { errcode: number } {
  return codeOf(error) === 'ERR_SQLITE_ERROR';
}

function isDatabaseError(error: unknown): boolean {
  return isSqliteError(error) || error instanceof TransactionRolledBackError;
}

/** Opens the file, creating and migrating it as needed. Any number of processes may have it open. */
export async function openSqlite(file: string): Promise<Store> {
  let sqlite: SqliteConnection | undefined;
  try {
    sqlite = new SqliteConnection(file, BUSY_TIMEOUT_MS);
    return await setUp(sqlite, file);
  } catch (error) {
    sqlite?.close();
    if (isDatabaseError(error)) throw new UsageError(`Cannot open ${file}: ${messageOf(error)}.`);
    throw error;
  }
}

async function setUp(sqlite: SqliteConnection, file: string): Promise<Store> {
  const readVersion = (): number =>
    (sqlite.prepare('pragma user_version').all([])[0] as { user_version: number }).user_version;
  requireKnownVersion(readVersion(), file);
  await switchToWal(sqlite);
  sqlite.exec(`pragma synchronous = FULL; pragma cache_size = -${PAGE_CACHE_KIB}`);
  const store = new SqliteStore(sqlite);
  if (readVersion() < MIGRATIONS.length) {
    await store.writeAlone(async (tx) => {
      // Read again under the write lock: another process may have migrated meanwhile.
      requireKnownVersion(readVersion(), file);
      for (const migrate of MIGRATIONS.slice(readVersion())) await migrate(tx, 'sqlite');
      sqlite.exec(`pragma user_version = ${MIGRATIONS.length}`);
    });
  }
  return store;
}

/** SQLite skips the busy timeout for this switch, so two first openers can collide. */
async function switchToWal(sqlite: SqliteConnection): Promise<void> {
  for (const giveUpAt = Date.now() + BUSY_TIMEOUT_MS; ; await sleep(10)) {
    try {
      sqlite.exec('pragma journal_mode = WAL');
      return;
    } catch (error) {
      if (!isSqliteError(error) || error.errcode !== SQLITE_BUSY || Date.now() > giveUpAt) throw error;
    }
  }
}

/** SQLite has one writer at a time, so all runs share one group of writes. */
class SqliteStore implements Store {
  readonly dialect = 'sqlite';
  readonly db: Db;
  readonly #sqlite: SqliteConnection;
  readonly #writes = new WriteGroup((writes) => this.#commit(writes));
  readonly #wire: Wire = {
    dialect: 'sqlite',
    send: (sql, values = []) => void this.#prepareWithinWrite(sql).run(values),
    ask: async (sql, values = []) => {
      const statement = this.#prepareWithinWrite(sql);
      if (statement.reader) return { rows: statement.all(values), rowCount: null };
      return { rows: [], rowCount: Number(statement.run(values).changes) };
    },
  };

  constructor(sqlite: SqliteConnection) {
    this.#sqlite = sqlite;
    this.db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: sqlite }) });
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.db.transaction().execute(work);
  }

  forRun(runId: string): RunStore {
    return { runId, db: this.db, write: (work, foresee) => this.#writes.write(work, foresee) };
  }

  writeAlone<T>(work: Work<T>): Promise<T> {
    return this.#writes.write(work);
  }

  async close(): Promise<void> {
    await this.#writes.flushed;
    this.#sqlite.close();
  }

  /** A full disk makes SQLite roll back by itself, and a statement that was already on its way would then commit alone. */
  #prepareWithinWrite(sql: string): SqliteStatement {
    if (this.#sqlite.inTransaction || sql === 'begin immediate') return this.#sqlite.prepare(sql);
    throw new TransactionRolledBackError('the transaction was rolled back');
  }

  #commit(writes: Write[]): Promise<Settled[]> {
    const wire = this.#wire;
    return this.db.connection().execute(async (tx) => {
      try {
        wire.send('begin immediate');
        const results = await applyEach(tx, wire, writes, isDatabaseError);
        wire.send('commit');
        return results;
      } catch (cause) {
        throw new StoreError(`Cannot write to ${this.#sqlite.file}: ${messageOf(cause)}.`, { cause });
      } finally {
        if (this.#sqlite.inTransaction) wire.send('rollback');
      }
    });
  }
}
