import type { ColumnDefinitionBuilder, CreateTableBuilder } from 'kysely';
import { sql } from 'kysely';
import { UsageError } from '../core/errors.ts';
import { chainEvent } from './events.ts';
import { inBatches, type Store } from './store.ts';
import type { Db } from './tables.ts';

type Dialect = Store['dialect'];

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const counter = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo(0);

function createRunTable(db: Db, name: string): CreateTableBuilder<string, 'run_id'> {
  return db.schema
    .createTable(name)
    .addColumn('run_id', 'text', (column) => column.notNull().references('runs.id').onDelete('cascade'));
}

async function createFirstTables(db: Db, dialect: Dialect): Promise<void> {
  const statements = [
    db.schema
      .createTable('runs')
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('workflow_name', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('reason', 'text')
      .addColumn('scripted', 'integer', required)
      .addColumn('cap_nanos', 'bigint', required)
      .addColumn('spent_nanos', 'bigint', counter)
      .addColumn('last_event', 'integer', counter)
      .addColumn('started_at', 'bigint', required)
      .addColumn('ended_at', 'bigint'),
    db.schema.createIndex('runs_by_start').on('runs').column('started_at'),
    createRunTable(db, 'definitions')
      .addColumn('workflow_json', 'text', required)
      .addColumn('inputs_json', 'text', required)
      .addColumn('snapshot_json', 'text', required)
      .addColumn('script_json', 'text')
      .addColumn('artifacts_dir', 'text', required)
      .addPrimaryKeyConstraint('definitions_key', ['run_id']),
    createRunTable(db, 'steps')
      .addColumn('id', 'text', required)
      .addColumn('name', 'text', required)
      .addColumn('item_index', 'integer')
      .addColumn('item_json', 'text')
      .addColumn('status', 'text', required)
      .addColumn('reason', 'text')
      .addColumn('unmet', 'integer', required)
      .addColumn('epoch', 'integer', counter)
      .addColumn('failures', 'integer', counter)
      .addColumn('over_cap', 'text')
      .addColumn('cap_nanos', 'bigint')
      .addColumn('spent_nanos', 'bigint', counter)
      .addColumn('started_at', 'bigint')
      .addColumn('ended_at', 'bigint')
      .addPrimaryKeyConstraint('steps_key', ['run_id', 'id']),
    db.schema.createIndex('steps_by_name').on('steps').columns(['run_id', 'name', 'item_index']),
    createRunTable(db, 'results')
      .addColumn('step_id', 'text', required)
      .addColumn('publish_seq', 'integer')
      .addColumn('repairs', 'integer', required)
      .addColumn('review_dir', 'text')
      .addColumn('verdicts_json', 'text', required)
      .addColumn('changes_json', 'text')
      .addColumn('output_json', 'text')
      .addPrimaryKeyConstraint('results_key', ['run_id', 'step_id']),
    db.schema
      .createIndex('results_to_publish')
      .on('results')
      .columns(['run_id', 'publish_seq'])
      .where(sql.ref('publish_seq'), 'is not', null),
    createRunTable(db, 'events')
      .addColumn('seq', 'integer', required)
      .addColumn('at', 'bigint', required)
      .addColumn('step_id', 'text')
      .addColumn('type', 'text', required)
      .addColumn('body_json', 'text', required)
      .addPrimaryKeyConstraint('events_key', ['run_id', 'seq']),
    createRunTable(db, 'calls')
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('step_id', 'text', required)
      .addColumn('epoch', 'integer', required)
      .addColumn('role', 'text', required)
      .addColumn('model', 'text', required)
      .addColumn('state', 'text', required)
      .addColumn('hold_nanos', 'bigint', required)
      .addColumn('cost_nanos', 'bigint', required)
      .addColumn('usage_json', 'text')
      .addColumn('held_at', 'bigint', required),
    db.schema.createIndex('calls_by_state').on('calls').columns(['run_id', 'state']),
    createRunTable(db, 'evidence')
      .addColumn('step_id', 'text', required)
      .addColumn('position', 'integer', required)
      .addColumn('kind', 'text', required)
      .addColumn('tier', 'text', required)
      .addColumn('origin_json', 'text', required)
      .addColumn('made_by', 'text')
      .addColumn('may_repeat', 'text')
      .addColumn('hash', 'text', required)
      .addPrimaryKeyConstraint('evidence_key', ['run_id', 'step_id', 'position']),
    db.schema
      .createTable('blobs')
      .addColumn('hash', 'text', required)
      .addColumn('part', 'integer', required)
      .addColumn('data', dialect === 'sqlite' ? 'blob' : 'bytea', required)
      .addPrimaryKeyConstraint('blobs_key', ['hash', 'part']),
  ];
  // On Postgres, pg-boss has the jobs.
  const jobs = [
    createRunTable(db, 'jobs')
      .addColumn('id', 'integer', (column) => column.primaryKey().autoIncrement())
      .addColumn('step_id', 'text', required)
      .addColumn('due_at', 'bigint', required)
      .addColumn('owner', 'text')
      .addColumn('lease_until', 'bigint'),
    db.schema.createIndex('jobs_by_owner').on('jobs').columns(['run_id', 'owner', 'due_at']),
  ];
  for (const statement of dialect === 'sqlite' ? [...statements, ...jobs] : statements) await statement.execute();
}

async function addCheckpoints(db: Db, dialect: Dialect): Promise<void> {
  const statements = [
    db.schema.alterTable('runs').addColumn('revision', 'integer', counter),
    db.schema.createIndex('runs_by_status').on('runs').column('status'),
    db.schema.alterTable('definitions').addColumn('origin_json', 'text'),
    db.schema.alterTable('steps').addColumn('revision', 'integer', counter),
    db.schema.alterTable('steps').addColumn('worker', 'text'),
    db.schema.alterTable('steps').addColumn('limited_until', 'bigint'),
    db.schema.alterTable('steps').addColumn('decision_json', 'text'),
    db.schema.alterTable('results').addColumn('subject', 'text'),
    createRunTable(db, 'checkpoints')
      .addColumn('step_id', 'text', required)
      .addColumn('key', 'text', required)
      .addColumn('value_json', 'text', required)
      .addPrimaryKeyConstraint('checkpoints_key', ['run_id', 'step_id', 'key']),
    createRunTable(db, 'messages')
      .addColumn('step_id', 'text', required)
      .addColumn('seq', 'integer', required)
      .addColumn('kind', 'text', required)
      .addColumn('author', 'text', required)
      .addColumn('text', 'text', required)
      .addPrimaryKeyConstraint('messages_key', ['run_id', 'step_id', 'seq']),
    createRunTable(db, 'withdrawals')
      .addColumn('seq', 'integer', required)
      .addColumn('writers_json', 'text', required)
      .addPrimaryKeyConstraint('withdrawals_key', ['run_id', 'seq']),
    db.schema
      .createTable('session_entries')
      .addColumn('project_key', 'text', required)
      .addColumn('session_id', 'text', required)
      .addColumn('subpath', 'text', required)
      .addColumn('position', 'integer', required)
      .addColumn('uuid', 'text')
      .addColumn('at', 'bigint', required)
      .addColumn('entry_json', 'text', required)
      .addPrimaryKeyConstraint('session_entries_key', ['project_key', 'session_id', 'subpath', 'position'])
      .addUniqueConstraint('session_entries_uuid', ['project_key', 'session_id', 'subpath', 'uuid']),
    db.schema
      .createTable('rate_limits')
      .addColumn('key', 'text', required)
      .addColumn('model', 'text', required)
      .addColumn('next_at', 'bigint', required)
      .addColumn('gap_ms', 'integer', required)
      .addPrimaryKeyConstraint('rate_limits_key', ['key', 'model']),
    db.schema
      .createTable('blob_uses')
      .addColumn('run_id', 'text', required)
      .addColumn('hash', 'text', required)
      .addPrimaryKeyConstraint('blob_uses_key', ['run_id', 'hash']),
    db.schema.createIndex('blob_uses_by_hash').on('blob_uses').column('hash'),
  ];
  for (const statement of statements) await statement.execute();
  if (dialect === 'postgres') await db.schema.alterTable('runs').addColumn('queue_number', 'serial').execute();

  for (const { id } of await db.selectFrom('runs').select('id').execute()) {
    const { rows } = await sql<{ text: string | null }>`
      select snapshot_json as text from definitions where run_id = ${id}
      union all select changes_json from results where run_id = ${id}
      union all select hash from evidence where run_id = ${id}
      union all select body_json from events where run_id = ${id} and body_json like '%"blob"%'`.execute(db);
    const hashes = new Set(rows.flatMap(({ text }) => text?.match(/\b[0-9a-f]{64}\b/g) ?? []));
    for (const batch of inBatches([...hashes].map((hash) => ({ run_id: id, hash }))))
      await db.insertInto('blob_uses').values(batch).execute();
  }
}

async function addPrincipals(db: Db): Promise<void> {
  const statements = [
    db.schema.alterTable('steps').addColumn('takeovers', 'integer', counter),
    db.schema.alterTable('steps').addColumn('tried_json', 'text'),
    db.schema.alterTable('runs').addColumn('payer', 'text', (column) => column.notNull().defaultTo('default')),
    db.schema.alterTable('definitions').addColumn('principal_json', 'text'),
    db.schema.alterTable('calls').addColumn('subagent', 'text'),
    db.schema.alterTable('events').addColumn('hash', 'text', (column) => column.notNull().defaultTo('')),
    db.schema.createIndex('calls_held').on('calls').column('run_id').where(sql.ref('state'), '=', 'held'),
    db.schema
      .createTable('payers')
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('caps_json', 'text', required),
    db.schema
      .createTable('spending')
      .addColumn('payer', 'text', required)
      .addColumn('day', 'integer', required)
      .addColumn('run_id', 'text', required)
      .addColumn('nanos', 'bigint', required)
      .addPrimaryKeyConstraint('spending_key', ['payer', 'day', 'run_id']),
    db.schema
      .createTable('memories')
      .addColumn('run_id', 'text', required)
      .addColumn('step_id', 'text', required)
      .addColumn('payer', 'text', required)
      .addColumn('workflow', 'text', required)
      .addColumn('agent', 'text', required)
      .addColumn('at', 'bigint', required)
      .addColumn('text', 'text', required),
    db.schema.createIndex('memories_owner').on('memories').columns(['payer', 'workflow', 'agent', 'at']),
  ];
  for (const statement of statements) await statement.execute();
  await sql`update runs set payer = 'default (scripted)' where scripted = 1`.execute(db);
  await sql`insert into spending select payer, held_at / 86400000, run_id, sum(cost_nanos)
    from calls join runs on runs.id = run_id group by 1, 2, 3`.execute(db);

  for (const { id } of await db.selectFrom('runs').select('id').execute()) {
    let previous = '';
    const events = await db.selectFrom('events').selectAll().where('run_id', '=', id).orderBy('seq').execute();
    for (const event of events) {
      event.hash = chainEvent(previous, event);
      previous = event.hash;
    }
    for (const batch of inBatches(events)) {
      await db
        .insertInto('events')
        .values(batch)
        .onConflict((conflict) =>
          conflict.columns(['run_id', 'seq']).doUpdateSet((eb) => ({ hash: eb.ref('excluded.hash') })),
        )
        .execute();
    }
  }
}

async function addServing(db: Db): Promise<void> {
  const statements = [
    // While it began with run_id, Postgres could take it to find a step by its id, and read all of the run's.
    db.schema.dropIndex('steps_by_name'),
    db.schema.createIndex('steps_by_name').on('steps').columns(['name', 'run_id', 'item_index']),
    db.schema.createIndex('steps_waiting').on('steps').column('run_id').where(sql.ref('status'), '=', 'waiting'),
    db.schema
      .createTable('tokens')
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('hash', 'text', (column) => column.notNull().unique())
      .addColumn('name', 'text', required)
      .addColumn('principal', 'text', required)
      .addColumn('scopes_json', 'text', required)
      .addColumn('sees_all', 'integer', required)
      .addColumn('parent_id', 'text')
      .addColumn('created_at', 'bigint', required)
      .addColumn('expires_at', 'bigint')
      .addColumn('revoked_at', 'bigint'),
    db.schema
      .createTable('ticks')
      .addColumn('schedule', 'text', required)
      .addColumn('due_at', 'bigint', required)
      .addColumn('rule', 'text', required)
      .addColumn('outcome', 'text', required)
      .addColumn('run_id', 'text')
      .addColumn('reason', 'text')
      .addPrimaryKeyConstraint('ticks_key', ['schedule', 'due_at']),
    db.schema
      .createTable('listeners')
      .addColumn('name', 'text', (column) => column.notNull().primaryKey())
      .addColumn('since', 'bigint', required),
    createRunTable(db, 'cursors')
      .addColumn('listener', 'text', required)
      .addColumn('seq', 'integer', required)
      .addPrimaryKeyConstraint('cursors_key', ['run_id', 'listener']),
    db.schema
      .createTable('deliveries')
      .addColumn('run_id', 'text', (column) => column.references('runs.id').onDelete('cascade'))
      .addColumn('principal', 'text', required)
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('webhook', 'text', required)
      .addColumn('type', 'text', required)
      .addColumn('at', 'bigint', required)
      .addColumn('body_json', 'text', required)
      .addColumn('attempts', 'integer', counter)
      .addColumn('due_at', 'bigint')
      .addColumn('error', 'text'),
    db.schema.createIndex('deliveries_by_run').on('deliveries').column('run_id'),
    db.schema.createIndex('deliveries_due').on('deliveries').column('due_at').where(sql.ref('due_at'), 'is not', null),
  ];
  for (const statement of statements) await statement.execute();
  await refineSpending(db);
}

/** Sums by role and model too, so that a view of spend need not read every call. */
async function refineSpending(db: Db): Promise<void> {
  await db.schema.alterTable('spending').renameTo('coarse_spending').execute();
  await db.schema
    .createTable('spending')
    .addColumn('payer', 'text', required)
    .addColumn('day', 'integer', required)
    .addColumn('run_id', 'text', required)
    .addColumn('role', 'text', required)
    .addColumn('model', 'text', required)
    .addColumn('nanos', 'bigint', required)
    .addColumn('estimated', 'bigint', required)
    .addColumn('calls', 'integer', required)
    .addPrimaryKeyConstraint('spending_parts', ['payer', 'day', 'run_id', 'role', 'model'])
    .execute();
  await sql`insert into spending select payer, held_at / 86400000, run_id, role, model, sum(cost_nanos),
      sum(case when state = 'estimated' then cost_nanos else 0 end), count(*)
    from calls join runs on runs.id = run_id where state in ('exact', 'estimated') group by 1, 2, 3, 4, 5`.execute(db);
  await sql`insert into spending select payer, day, run_id || ' pruned', '', '', nanos, 0, 0 from (
      select payer, day, run_id, nanos - (select coalesce(sum(nanos), 0) from spending as fine
        where fine.payer = coarse.payer and fine.day = coarse.day and fine.run_id = coarse.run_id) as nanos
      from coarse_spending as coarse) as rest where nanos <> 0`.execute(db);
  await db.schema.dropTable('coarse_spending').execute();
}

/** Entry n takes a database from version n to n + 1. What a released entry does never changes. */
export const MIGRATIONS: ((db: Db, dialect: Dialect) => Promise<void>)[] = [
  createFirstTables,
  addCheckpoints,
  addPrincipals,
  addServing,
];

export function requireKnownVersion(version: number, name: string): void {
  if (version > MIGRATIONS.length)
    throw new UsageError(`${name} was written by a newer Gatework. Upgrade Gatework to open it.`);
}
