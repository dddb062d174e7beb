import { writtenPaths } from '../core/files.ts';
import type { StepStatus, Verdict } from '../core/run.ts';
import { selectResults } from '../store/results.ts';
import type { Db } from '../store/tables.ts';
import type { Backend } from './host.ts';
import type { Entry } from './outline.ts';
import { type RunView, readView } from './view-run.ts';

/** Past this many, an `each` step's instances are listed only when they need a look. */
export const MOST_INSTANCES = 20;
const UNEVENTFUL: StepStatus[] = ['passed', 'pending', 'cancelled'];

/** A run as a terminal shows it, which is quick to read however many instances it has. */
export interface Digest extends RunView {
  /** Of all steps and instances, listed or not, in the file's order. */
  verdicts: { all: Verdict[]; ofPassed: Verdict[] };
  /** Whether any that passed wrote a file. */
  hasFiles: boolean;
}

export function digestRun({ store, queue }: Backend, id: string): Promise<Digest> {
  return store.read(async (db) => {
    const view = await readView(db, queue, id, leaveOutCrowds);
    const rank = new Map(Object.keys(view.steps).map((name, at) => [name, at]));
    const kinds = (await readResultKinds(db, id)).sort((a, b) => (rank.get(a.name) ?? 0) - (rank.get(b.name) ?? 0));
    const passed = kinds.filter(({ status }) => status === 'passed');
    return {
      ...view,
      verdicts: {
        all: kinds.flatMap(({ verdicts }) => verdicts),
        ofPassed: passed.flatMap(({ verdicts }) => verdicts),
      },
      hasFiles: passed.some(({ changes }) => writtenPaths(JSON.parse(changes ?? '[]')).length > 0),
    };
  });
}

function leaveOutCrowds(entries: Entry[]): Entry[] {
  let isCrowded = false;
  return entries.filter(({ id, step, status, hasReason, instances = [] }) => {
    if (id === step.name) isCrowded = instances.length > MOST_INSTANCES;
    return id === step.name || !isCrowded || hasReason || !UNEVENTFUL.includes(status);
  });
}

/** Instances that ended alike are read as one row. `verdicts` has those of them all. */
async function readResultKinds(
  db: Db,
  runId: string,
): Promise<{ name: string; status: StepStatus; verdicts: Verdict[]; changes: string | null }[]> {
  const columns = ['name', 'status', 'verdicts_json', 'changes_json'] as const;
  const rows = await selectResults(db, runId)
    .select(({ fn }) => [...columns, fn.countAll<number>().as('steps')])
    .groupBy(columns)
    .orderBy(({ fn }) => fn.min('item_index'))
    .execute();
  return rows.map(({ name, status, verdicts_json, changes_json, steps }) => ({
    name,
    status,
    verdicts: Array<Verdict[]>(steps).fill(JSON.parse(verdicts_json)).flat(),
    changes: changes_json,
  }));
}
