import { setTimeout as sleep } from 'node:timers/promises';
import {
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresDialect,
  type PostgresPoolClient,
  replaceWithNoncontingentExpression,
  sql,
} from 'kysely';
import pg from 'pg';
import { codeOf, StoreError, UsageError } from '../core/errors.ts';
import { OWN_PORTS } from '../core/network.ts';
import { MIGRATIONS, requireKnownVersion } from './migrations.ts';
import { type PostgresAddress, PostgresPool } from './postgres-pool.ts';
import type { Foresee, RunStore, Store, Work, Write } from './store.ts';
import type { Db, Tables } from './tables.ts';
import { applyEach, type Settled, WriteGroup } from './write-group.ts';

/** How long work waits for a database that has gone away, such as one that is restarting. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 200;
/** A broken connection, a server that is stopping, starting or full, a deadlock, and a transaction left idle. */
const PASSING_FAULTS = /^(08|57P|53300|40|25P03)/;

interface Transaction {
  id: string;
  /** By the server's clock. */
  began: string;
}

export function parseAddress(url: string): PostgresAddress {
  const parsed = URL.parse(url);
  if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol)) {
    throw new UsageError(
      'GATEWORK_DATABASE_URL is not a URL such as postgres://user:password@host/database. Percent-encode any / ? # in the password.',
    );
  }
  const schema = parsed.searchParams.get('schema') ?? 'gatework';
  if (!/^[a-z_][a-z\d_]{0,39}$/.test(schema))
    throw new UsageError('The schema in GATEWORK_DATABASE_URL must be up to 40 small letters, digits and _.');
  return { connectionString: url, schema, name: `Postgres at ${parsed.host}${parsed.pathname}` };
}

/** Connects, creating and migrating the schema as needed. */
export async function openPostgres(address: PostgresAddress): Promise<Store> {
  OWN_PORTS.add(Number(new URL(address.connectionString).port || 5432));
  const store = new PostgresStore(address);
  try {
    await store.migrate();
    return store;
  } catch (error) {
    await store.close();
    throw error instanceof StoreError ? new UsageError(error.message) : error;
  }
}

function buildOn(pool: Pick<PostgresPool, 'connect' | 'end'>): Db {
  // SQLite takes `in ()`, and Postgres does not.
  const plugins = [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })];
  // Kysely reads `options` only to open a control connection that cancels a query, which the store never requests.
  const dialect = new PostgresDialect({ pool: { connect: () => pool.connect(), end: () => pool.end(), options: {} } });
  return new Kysely<Tables>({ dialect, plugins });
}

/** Each run has its own lock and its own group of writes, so runs do not wait for each other. */
class PostgresStore implements Store {
  readonly dialect = 'postgres';
  readonly db: Db;
  readonly #address: PostgresAddress;
  readonly #pool: PostgresPool;
  readonly #groups = new Map<string | undefined, WriteGroup>();
  /** A database that cannot be reached at the start is reported at once. */
  #patienceMs = 0;

  constructor(address: PostgresAddress) {
    this.#address = address;
    this.#pool = new PostgresPool(address, (send) => this.#persist(send));
    this.db = buildOn(this.#pool);
  }

  async migrate(): Promise<void> {
    if ((await this.#readVersion(this.db)) < MIGRATIONS.length) {
      await this.writeAlone(async (tx) => {
        const version = await this.#readVersion(tx);
        const { schema } = this.#address;
        // Asked first, since "if not exists" needs the right to create schemas even when this one is there.
        const { rows } = await sql`select 1 from pg_namespace where nspname = ${schema}`.execute(tx);
        if (rows.length === 0) await tx.schema.createSchema(schema).execute();
        if (version === 0) await sql`create table store_version as select 0 as version`.execute(tx);
        for (const migrate of MIGRATIONS.slice(version)) await migrate(tx, 'postgres');
        await sql`update store_version set version = ${MIGRATIONS.length}`.execute(tx);
      });
    }
    this.#patienceMs = PATIENCE_MS;
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.#persist(() => this.db.transaction().setIsolationLevel('repeatable read').execute(work));
  }

  forRun(runId: string): RunStore {
    return { runId, db: this.db, write: (work, foresee) => this.#write(runId, work, foresee) };
  }

  writeAlone<T>(work: Work<T>): Promise<T> {
    return this.#write(undefined, work);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#groups.values()].map((group) => group.flushed));
    await this.#pool.end();
  }

  async #readVersion(db: Db): Promise<number> {
    const { schema, name } = this.#address;
    const found =
      await sql`select 1 from pg_tables where schemaname = ${schema} and tablename = 'store_version'`.execute(db);
    if (found.rows.length === 0) return 0;
    const version =
      (await sql<{ version: number }>`select version from store_version`.execute(db)).rows[0]?.version ?? 0;
    requireKnownVersion(version, name);
    return version;
  }

  #write<T>(runId: string | undefined, work: Work<T>, foresee?: Foresee): Promise<T> {
    const group = this.#groups.get(runId) ?? new WriteGroup((writes) => this.#commit(runId, writes));
    this.#groups.set(runId, group);
    const written = group.write(work, foresee);
    const { flushed } = group;
    void flushed.then(
      () => group.flushed === flushed && this.#groups.get(runId) === group && this.#groups.delete(runId),
    );
    return written;
  }

  #commit(runId: string | undefined, writes: Write[]): Promise<Settled[]> {
    const { schema } = this.#address;
    const all = `hashtext('${schema}'), 0`;
    const lock =
      runId === undefined
        ? `pg_advisory_xact_lock(${all})`
        : `pg_advisory_xact_lock_shared(${all}), pg_advisory_xact_lock(hashtextextended(${pg.escapeLiteral(`${schema} ${runId}`.replaceAll('\0', ''))}, 0))`;
    const opening = `begin isolation level read committed; select ${lock}, pg_current_xact_id()::text as id, now()::text as began; savepoint write`;
    let doubtful: { transaction: Transaction; results: Settled[] } | undefined;
    return this.#persist(async () => {
      // A connection that broke during the commit leaves its outcome unknown, so the server is asked.
      if (doubtful && (await this.#hasCommitted(doubtful.transaction))) return doubtful.results;
      doubtful = undefined;
      const connection = await this.#pool.open();
      const client = { query: connection.ask as PostgresPoolClient['query'], release() {} };
      const tx = buildOn({ connect: async () => client, async end() {} });
      try {
        // The server takes the lock before it runs what follows, so that need not wait for the answer.
        const [{ rows }, results] = await Promise.all([
          connection.ask(opening),
          applyEach(tx, connection, writes, (error) => error instanceof StoreError),
        ]);
        doubtful = { transaction: rows[0] as Transaction, results };
        await connection.ask('commit');
        return results;
      } catch (error) {
        await connection.ask('rollback').catch(() => {});
        throw error;
      } finally {
        connection.release();
      }
    });
  }

  async #hasCommitted(transaction: Transaction): Promise<boolean> {
    const { id } = transaction;
    for (; ; await sleep(RETRY_MS)) {
      if (await this.#wasForgotten(transaction)) return false;
      const { rows } = await sql<{ status: string }>`select pg_xact_status(${id}::xid8) as status`.execute(this.db);
      if (rows[0]?.status !== 'in progress') return rows[0]?.status === 'committed';
    }
  }

  /**
   * A server that crashes before any of a transaction is on disk gives its id out again, so the id's status is another's.
   * Recovery resets the statistics, and ends in a checkpoint that has the first id which it had not heard of.
   */
  async #wasForgotten({ id, began }: Transaction): Promise<boolean> {
    const crashes = await sql`select 1 from pg_stat_bgwriter where stats_reset > ${began}::timestamptz`.execute(
      this.db,
    );
    if (crashes.rows.length === 0) return false;
    const { rows } = await sql`
      select 1 from pg_control_checkpoint() where checkpoint_time >= date_trunc('second', ${began}::timestamptz)
        and (split_part(next_xid, ':', 1)::bigint << 32) + split_part(next_xid, ':', 2)::bigint <= ${id}::bigint`.execute(
      this.db,
    );
    return rows.length > 0;
  }

  async #persist<T>(work: () => Promise<T>): Promise<T> {
    for (const giveUpAt = Date.now() + this.#patienceMs; ; await sleep(RETRY_MS)) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof StoreError) || Date.now() >= giveUpAt) throw error;
        if (error.cause instanceof pg.DatabaseError && !PASSING_FAULTS.test(codeOf(error.cause) ?? '')) throw error;
      }
    }
  }
}
