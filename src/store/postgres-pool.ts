import type { PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { messageOf, StoreError } from '../core/errors.ts';
import type { Wire } from './store.ts';

/** The server ends a transaction that is left open this long, or one frozen worker would hold up all the others. */
const IDLE_IN_TRANSACTION_MS = 5000;
/** Each connection holds on to the plans of this many statements, for as long as it lasts. */
const MOST_NAMED = 400;
const LONGEST_NAMED = 4000;

export interface PostgresAddress {
  connectionString: string;
  /** Gatework's tables are in this schema, and pg-boss's in the same name with `_queue`. */
  schema: string;
  /** For messages. It has no password in it. */
  name: string;
}

/** Tries again while the database is away. */
type Persist = <T>(send: () => Promise<T>) => Promise<T>;

/** Nothing is sent on it after a statement has failed, and it is thrown away, which also undoes its transaction. */
export interface Connection extends Wire {
  release(): void;
}

/** Connections as writes take them, and as Kysely does. */
export class PostgresPool {
  readonly #address: PostgresAddress;
  readonly #persist: Persist;
  readonly #pool: pg.Pool;
  readonly #names = new Map<string, string>();
  readonly #prepared = new WeakSet<pg.PoolClient>();

  constructor(address: PostgresAddress, persist: Persist) {
    this.#address = address;
    this.#persist = persist;
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.#pool = new pg.Pool({
      connectionString: address.connectionString,
      application_name: 'gatework',
      connectionTimeoutMillis: 10_000,
      query_timeout: 120_000,
      keepAlive: true,
      pipeline: true,
      types,
    });
    // A connection that breaks while idle is reported by its next query.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  end(): Promise<void> {
    return this.#pool.end();
  }

  async open(): Promise<Connection> {
    let client: pg.PoolClient | undefined;
    let failure: Error | undefined;
    /** The first failure is the cause. Those of the statements behind it follow from it. */
    const fail = (cause: unknown): never => {
      client?.release(true);
      client = undefined;
      failure ??= new StoreError(`Cannot use ${this.#address.name}: ${messageOf(cause)}.`, { cause });
      throw failure;
    };
    client = await this.#pool.connect().catch(fail);
    if (!this.#prepared.has(client)) await this.#prepare(client).catch(fail);
    const ask = (text: string, values: unknown[] = []): Promise<pg.QueryResult> => {
      if (!client) return Promise.reject(failure ?? new Error('The write has ended.'));
      return this.#send(client, text, values).then((result) => {
        // After a statement that failed, a commit is answered as if all were well.
        if (failure) throw failure;
        // Several statements in one text answer one by one.
        return Array.isArray(result)
          ? ((result.find(({ command }) => command === 'SELECT') ?? result[0]) as pg.QueryResult)
          : result;
      }, fail);
    };
    return {
      dialect: 'postgres',
      ask,
      send: (text, values) => void ask(text, values).catch(() => {}),
      release() {
        client?.release();
        client = undefined;
      },
    };
  }

  async connect(): Promise<PostgresPoolClient> {
    let connection: Connection | undefined;
    const query = (text: string, values: unknown[]): Promise<unknown> =>
      connection?.ask(text, values) ??
      // The first statement is a read or a begin, so it is safe to send again.
      this.#persist(async () => {
        connection = await this.open();
        return connection.ask(text, values);
      });
    return { query: query as PostgresPoolClient['query'], release: () => connection?.release() };
  }

  #send(client: pg.PoolClient, text: string, values: unknown[]): Promise<pg.QueryResult | pg.QueryResult[]> {
    // Statements that are sent in one go leave in one packet.
    const { stream } = (client as pg.PoolClient & pg.Client).connection;
    if (stream.writableCorked === 0) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return client.query({
      text,
      name: values.length > 0 ? this.#name(text) : undefined,
      // Postgres cannot hold a NUL in text.
      values: values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value)),
    });
  }

  /** The server keeps the plan of a named statement, and planning costs it more than running does. */
  #name(text: string): string | undefined {
    const names = this.#names;
    if (!names.has(text) && names.size < MOST_NAMED && text.length < LONGEST_NAMED)
      names.set(text, `gatework_${names.size}`);
    return names.get(text);
  }

  /** A plan that was made while a table was small is kept as the table grows, so it must not read all of it. */
  async #prepare(client: pg.PoolClient): Promise<void> {
    await client.query(
      `set search_path = "${this.#address.schema}"; set idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS};
       set enable_seqscan = off; set jit = off`,
    );
    this.#prepared.add(client);
  }
}
