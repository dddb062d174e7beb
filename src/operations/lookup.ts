import { NotFoundError } from '../core/errors.ts';
import type { Db, RunRow, StepRow } from '../store/tables.ts';
import { suggest } from '../workflow/suggest.ts';

export async function hasRun(db: Db, id: string): Promise<boolean> {
  return (await db.selectFrom('runs').select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
}

export async function requireRun(db: Db, id: string): Promise<RunRow> {
  const run = await db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
  if (run) return run;
  const recent = await db.selectFrom('runs').select('id').orderBy('started_at', 'desc').limit(5).execute();
  throw new NotFoundError(
    `There is no run named ${id}. ${suggest(
      id,
      recent.map((row) => row.id),
      'Nothing has been run here.',
    )}`,
  );
}

export async function requireStep(db: Db, runId: string, step: string): Promise<StepRow> {
  const steps = db.selectFrom('steps').where('run_id', '=', runId);
  const row = await steps.selectAll().where('id', '=', step).executeTakeFirst();
  if (row) return row;
  const names = (await steps.select('name').distinct().execute()).map(({ name }) => name);
  throw new NotFoundError(`The run ${runId} has no step named ${step}. ${suggest(step, names, '')}`);
}
