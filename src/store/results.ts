import type { SelectQueryBuilder } from 'kysely';
import type { Changes, Writer } from '../core/files.ts';
import type { Json } from '../core/json.ts';
import { type Claim, listDerivingClaims, type StepKey, type Verdict } from '../core/run.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { hashOf } from './blobs.ts';
import { prepare, prepareInsert } from './prepared.ts';
import type { Db, Tables } from './tables.ts';

/** What an attempt made, and what the gates said of it. */
export interface Result {
  output: Json | undefined;
  changes: Changes;
  verdicts: Verdict[];
  repairs: number;
  reviewDir?: string | undefined;
  /** Set when what is to be decided on is not the step's own output and files. */
  subject?: string | undefined;
}

const COLUMNS = [
  'output_json',
  'changes_json',
  'verdicts_json',
  'repairs',
  'subject',
  'review_dir',
  'publish_seq',
] as const;
const upsertResults = prepareInsert(
  'results',
  ['run_id', 'step_id', ...COLUMNS],
  `(run_id, step_id) do update set ${COLUMNS.map((column) => `${column} = excluded.${column}`).join()}`,
);

type Named = { runId: string; name: string };

const selectOutputs = prepare((db, { runId, name }: Named) => selectPassed(db, runId, name).select('output_json'));
const selectVerdicts = prepare((db, { runId, name }: Named) => selectPassed(db, runId, name).select('verdicts_json'));
const selectWriters = (
  db: Db,
  { runId, name }: Partial<Named> & Pick<Named, 'runId'>,
): SelectQueryBuilder<Tables, 'steps' | 'results', { id: string; name: string; changes_json: string | null }> =>
  selectPassed(db, runId, name)
    .select(['steps.id', 'steps.name', 'changes_json'])
    .where('changes_json', 'is not', null);
const selectNamedWriters = prepare(selectWriters);

/** `publishSeq` is given for a result that passed. */
export function saveResult(tx: Db, step: StepKey, result: Result, publishSeq?: number): void {
  const hasChanges = result.changes.length > 0;
  const columns = {
    output_json: result.output === undefined ? null : stringifyRedacted(result.output),
    changes_json: hasChanges ? stringifyRedacted(result.changes) : null,
    verdicts_json: stringifyRedacted(result.verdicts),
    repairs: result.repairs,
    subject: result.subject ?? null,
    review_dir: result.reviewDir ?? null,
    publish_seq: hasChanges ? (publishSeq ?? null) : null,
  };
  upsertResults(tx, [{ run_id: step.runId, step_id: step.stepId, ...columns }]);
}

/** The run's steps that have a result, whether or not it passed. */
export function selectResults(db: Db, runId: string): SelectQueryBuilder<Tables, 'steps' | 'results', object> {
  // SQLite takes the tables of a cross join in the order given. Left to itself, it may read all of the run's rows.
  return db
    .selectFrom('steps')
    .crossJoin('results')
    .whereRef('results.run_id', '=', 'steps.run_id')
    .whereRef('results.step_id', '=', 'steps.id')
    .where('steps.run_id', '=', runId);
}

/** Every reader of one step's work by another starts here, so only what passed is ever seen. */
export function selectPassed(
  db: Db,
  runId: string,
  name?: string,
): SelectQueryBuilder<Tables, 'steps' | 'results', object> {
  const passed = selectResults(db, runId).where('steps.status', '=', 'passed').orderBy('steps.item_index');
  return name === undefined ? passed : passed.where('steps.name', '=', name);
}

/** The step's output, or its instances' outputs in order. */
export async function readOutputs(db: Db, runId: string, name: string): Promise<Json[]> {
  const rows = await selectOutputs.all(db, { runId, name });
  return rows.map((row) => JSON.parse(row.output_json ?? 'null'));
}

/** The claims of the step, or of its instances, that worked figures out. */
export async function readDerivingClaims(db: Db, runId: string, name: string): Promise<Claim[]> {
  const rows = await selectVerdicts.all(db, { runId, name });
  return rows.flatMap(({ verdicts_json }) => listDerivingClaims(JSON.parse(verdicts_json)));
}

/** The passed steps that changed files: one step and its instances, or all of the run's. */
export async function readWriters(db: Db, runId: string, name?: string): Promise<Writer[]> {
  const rows = await (name === undefined
    ? selectWriters(db, { runId }).execute()
    : selectNamedWriters.all(db, { runId, name }));
  return rows.map((row) => ({ id: row.id, name: row.name, changes: JSON.parse(row.changes_json ?? '[]') }));
}

export async function readResult(db: Db, { runId, stepId }: StepKey): Promise<Result | undefined> {
  const query = db.selectFrom('results').selectAll().where('run_id', '=', runId).where('step_id', '=', stepId);
  const row = await query.executeTakeFirst();
  return (
    row && {
      output: row.output_json === null ? undefined : JSON.parse(row.output_json),
      changes: JSON.parse(row.changes_json ?? '[]'),
      verdicts: JSON.parse(row.verdicts_json),
      repairs: row.repairs,
      subject: row.subject ?? undefined,
      reviewDir: row.review_dir ?? undefined,
    }
  );
}

/** What a verdict or an approval is of. */
export function subjectOf({ output, changes, subject }: Pick<Result, 'output' | 'changes' | 'subject'>): string {
  return subject ?? hashOf(JSON.stringify([output, changes]));
}
