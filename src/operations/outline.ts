import { LRUCache } from 'lru-cache';
import { type Nanos, sumNanos } from '../core/money.ts';
import type { StepStatus } from '../core/run.ts';
import type { Step, Workflow } from '../core/workflow.ts';
import type { Db, RunRow } from '../store/tables.ts';

export interface Entry {
  id: string;
  step: Step;
  status: StepStatus;
  hasReason: boolean;
  /** With that of its instances. */
  spentNanos: Nanos;
  startedAt: number | null;
  endedAt: number | null;
  /** For an `each` step: their ids. */
  instances?: string[];
}

/** What is quick to read of a run of any size. */
export interface Outline {
  workflow: Workflow;
  artifactsDir: string;
  /** In the file's order, each step followed by its instances. */
  entries: Entry[];
}

type Layout = Omit<Outline, 'entries'>;

/** A console asks again and again for one run, whose workflow can be megabytes and changes only with its revision. */
const layouts = new LRUCache<string, Layout>({ max: 16 });

async function readLayout(db: Db, { id, started_at, revision }: RunRow): Promise<Layout> {
  const definition = db.selectFrom('definitions').where('run_id', '=', id);
  const { artifacts_dir: artifactsDir } = await definition.select('artifacts_dir').executeTakeFirstOrThrow();
  const key = `${artifactsDir} ${started_at} ${revision}`;
  const layout = layouts.get(key) ?? {
    artifactsDir,
    workflow: JSON.parse((await definition.select('workflow_json').executeTakeFirstOrThrow()).workflow_json),
  };
  layouts.set(key, layout);
  return layout;
}

export async function readOutline(db: Db, run: RunRow): Promise<Outline> {
  const layout = await readLayout(db, run);
  const rows = await db
    .selectFrom('steps')
    .select(['id', 'name', 'status', 'reason', 'spent_nanos', 'started_at', 'ended_at'])
    .where('run_id', '=', run.id)
    .orderBy('name')
    .orderBy('item_index', (order) => order.nullsFirst())
    .execute();
  const families = new Map(layout.workflow.steps.map((step) => [step.name, { step, entries: [] as Entry[] }]));
  for (const { id, name, status, reason, spent_nanos: spentNanos, started_at: startedAt, ended_at: endedAt } of rows) {
    const family = families.get(name);
    family?.entries.push({ id, step: family.step, status, hasReason: reason !== null, spentNanos, startedAt, endedAt });
  }
  for (const { step, entries } of families.values()) if (step.each !== undefined) sumInstances(entries);
  return { ...layout, entries: [...families.values()].flatMap(({ entries }) => entries) };
}

function sumInstances([head, ...instances]: Entry[]): void {
  if (!head) return;
  const has = (status: StepStatus): boolean => instances.some((instance) => instance.status === status);
  if (head.status === 'running' && instances.length > 0 && !has('running'))
    head.status = has('waiting') ? 'waiting' : 'pending';
  head.instances = instances.map(({ id }) => id);
  head.spentNanos += sumNanos(instances.map(({ spentNanos }) => spentNanos));
}
