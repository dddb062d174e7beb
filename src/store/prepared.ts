import {
  type Compilable,
  type CompiledQuery,
  type InferResult,
  type Insertable,
  type KyselyPlugin,
  OperationNodeTransformer,
  type RawBuilder,
  sql,
  ValueNode,
} from 'kysely';
import { Batch } from './batch.ts';
import { inBatches } from './store.ts';
import type { Db, Tables } from './tables.ts';

/** Stands for a value while a query is built. */
class Slot {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

const slots = new Proxy({}, { get: (_, name) => new Slot(String(name)) });

/** Writes the values that never change into the SQL, where the planner can use them. */
class Inliner extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return node.value instanceof Slot ? node : ValueNode.createImmediate(node.value);
  }
}

const inlining: KyselyPlugin = {
  transformQuery: ({ node }) => new Inliner().transformNode(node),
  transformResult: async ({ result }) => result,
};

export interface Prepared<V, Row> {
  all(db: Db, values: V): Promise<Row[]>;
  first(db: Db, values: V): Promise<Row | undefined>;
  /** Only within a write. Returns how many rows it changed. */
  run(tx: Db, values: V): Promise<number>;
  /** Only within a write, which fails if this does. */
  send(tx: Db, values: V): void;
  /** As `all`, but routine writes that follow each other share one answer. Its values must be texts or numbers. */
  recall(db: Db, values: V): Promise<Row[]>;
  /** For a routine write that makes that answer untrue. */
  forget(tx: Db, values: V): void;
}

/**
 * For the queries that every step makes, since building one costs several times what running it does.
 * `build` gets stand-ins for the values, so it must not look at them.
 */
export function prepare<V extends object, Q extends Compilable>(
  build: (db: Db, values: V) => Q,
): Prepared<V, InferResult<Q>[number]> {
  type Row = InferResult<Q>[number];
  const compiled = new Map<unknown, CompiledQuery>();
  const compile = (db: Db): CompiledQuery => {
    const dialect = db.getExecutor().adapter.constructor;
    if (!compiled.has(dialect)) compiled.set(dialect, build(db.withPlugin(inlining), slots as V).compile());
    return compiled.get(dialect) as CompiledQuery;
  };
  const fill = ({ parameters }: CompiledQuery, values: V): unknown[] =>
    parameters.map((value) => (value instanceof Slot ? (values[value.name as keyof V] ?? null) : value));
  const execute = (db: Db, values: V): Promise<{ rows: unknown[]; rowCount?: number | null }> => {
    const query = compile(db);
    const parameters = fill(query, values);
    return Batch.find(db)?.wire.ask(query.sql, parameters) ?? db.executeQuery({ ...query, parameters });
  };
  const all = (db: Db, values: V): Promise<Row[]> => execute(db, values).then(({ rows }) => rows as Row[]);
  const keyOf = (db: Db, values: V): string => fill(compile(db), values).join('\0');
  return {
    all,
    first: (db, values) => execute(db, values).then(({ rows }) => rows[0] as Row | undefined),
    run: (tx, values) => execute(tx, values).then(({ rowCount }) => rowCount ?? 0),
    send(tx, values) {
      const query = compile(tx);
      Batch.of(tx).wire.send(query.sql, fill(query, values));
    },
    recall(db, values) {
      const known = Batch.find(db)?.known;
      if (!known) return all(db, values);
      const answers = known.get(build) ?? new Map<string, Promise<unknown>>();
      const key = keyOf(db, values);
      if (!answers.has(key)) {
        known.set(build, answers.set(key, all(db, values)));
        // What was only foreseen may never be awaited. Its failure fails the transaction all the same.
        answers.get(key)?.catch(() => {});
      }
      return answers.get(key) as Promise<Row[]>;
    },
    forget: (tx, values) => Batch.of(tx).known?.get(build)?.delete(keyOf(tx, values)),
  };
}

/** A value as the limit of a prepared query. SQLite plans a statement again for each bare parameter that it gets as one. */
export function toLimit(rows: number): RawBuilder<number> {
  return sql<number>`${rows} + 0`;
}

/** As `prepare`, for sending an insert of any number of rows. `onConflict` is the SQL that follows those words. */
export function prepareInsert<T extends keyof Tables, C extends keyof Insertable<Tables[T]> & string>(
  table: T,
  columns: C[],
  onConflict?: string,
): (tx: Db, rows: Pick<Insertable<Tables[T]>, C>[]) => void {
  const write = (tuples: string[]): string =>
    `insert into ${table} ("${columns.join('", "')}") values (${tuples.join('), (')})${onConflict ? ` on conflict ${onConflict}` : ''}`;
  const number = (row: number): string => columns.map((_, at) => `$${row * columns.length + at + 1}`).join();
  const single = { sqlite: write([columns.map(() => '?').join()]), postgres: write([number(0)]) };
  return (tx, rows) => {
    const { wire } = Batch.of(tx);
    const valuesOf = (row: (typeof rows)[0]): unknown[] => columns.map((column) => row[column] ?? null);
    // SQLite has no round trips to save, and would compile a statement for each number of rows.
    if (wire.dialect === 'sqlite' || rows.length === 1)
      for (const row of rows) wire.send(single[wire.dialect], valuesOf(row));
    else
      for (const batch of inBatches(rows)) wire.send(write(batch.map((_, at) => number(at))), batch.flatMap(valuesOf));
  };
}
