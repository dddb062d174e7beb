import { sql } from 'kysely';
import { payersOf } from '../budget/payer.ts';
import { UsageError } from '../core/errors.ts';
import type { RunStatus } from '../core/run.ts';
import type { Backend } from './host.ts';
import { type RunSummary, summarize } from './view-run.ts';

export interface RunFilter {
  principal?: string | undefined;
  /** `running` takes in `queued`. */
  status?: Exclude<RunStatus, 'queued'>[] | undefined;
  workflow?: string | undefined;
  /** Part of an id or of a workflow's name, in any case. */
  search?: string | undefined;
  /** The `next` of the page before. */
  cursor?: string | undefined;
  limit: number;
}

/** Newest first. Runs that start meanwhile do not shift later pages. */
export async function listRuns(
  { store: { db }, queue }: Backend,
  { principal, status, workflow, search, cursor, limit }: RunFilter,
): Promise<{ runs: RunSummary[]; next: string | undefined }> {
  let query = db.selectFrom('runs').selectAll();
  if (principal !== undefined) query = query.where('payer', 'in', payersOf(principal));
  if (status?.length) query = query.where('status', 'in', status);
  if (workflow) query = query.where('workflow_name', '=', workflow);
  if (search) {
    const pattern = `%${search.replace(/[!%_]/g, '!$&')}%`;
    query = query.where(sql<boolean>`lower(id || ' ' || workflow_name) like lower(${pattern}) escape '!'`);
  }
  if (cursor) {
    const [, startedAt, id] = /^(\d{1,15})~(.+)$/.exec(cursor) ?? [];
    if (!id) throw new UsageError('That cursor is not the next of an earlier page.');
    query = query.where(sql<boolean>`(started_at, id) < (${Number(startedAt)}, ${id})`);
  }
  const rows = await query
    .orderBy('started_at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    runs: await Promise.all(rows.slice(0, limit).map((run) => summarize(db, queue, run))),
    next: last && `${last.started_at}~${last.id}`,
  };
}
