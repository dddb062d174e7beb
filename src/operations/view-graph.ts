import { toUsd } from '../core/money.ts';
import type { StepStatus } from '../core/run.ts';
import { toTime } from '../core/text.ts';
import type { Step } from '../core/workflow.ts';
import type { Backend } from './host.ts';
import { requireRun } from './lookup.ts';
import { type Entry, readOutline } from './outline.ts';
import { type RunSummary, summarize } from './view-run.ts';

export interface GraphNode {
  id: string;
  kind: Step['kind'];
  status: StepStatus;
  /** An instance has none of its own. */
  needs: string[];
  /** For an instance: its `each` step. */
  of?: string | undefined;
  costUsd: number;
  startedAt?: string | undefined;
  endedAt?: string | undefined;
}

export interface RunGraph extends RunSummary {
  lastEvent: number;
  nodes: GraphNode[];
  /** The steps that the run's length hangs on, earliest first. */
  criticalPath: string[];
}

/** Every step in brief. */
export function viewGraph({ store, queue }: Backend, id: string): Promise<RunGraph> {
  return store.read(async (db) => {
    const run = await requireRun(db, id);
    const { entries } = await readOutline(db, run);
    const nodes = entries.map(
      ({ id, step, status, spentNanos, startedAt, endedAt }): GraphNode => ({
        id,
        kind: step.kind,
        status,
        needs: id === step.name ? step.needs.map((need) => need.step) : [],
        of: id === step.name ? undefined : step.name,
        costUsd: toUsd(spentNanos),
        startedAt: toTime(startedAt),
        endedAt: toTime(endedAt),
      }),
    );
    const summary = await summarize(db, queue, run);
    return { ...summary, lastEvent: run.last_event, nodes, criticalPath: findCriticalPath(entries) };
  });
}

/** Back from the step that ended last, each time to the need that held it up longest. */
function findCriticalPath(entries: Entry[]): string[] {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const needed = new Set(
    entries.flatMap(({ id, step }) => (id === step.name ? step.needs.map((need) => need.step) : [])),
  );
  // Steps can end in the same millisecond, and of those one that nothing needs is the later.
  const endOf = ({ id, endedAt }: Entry): number =>
    (endedAt ?? Number.MAX_SAFE_INTEGER / 4) + (needed.has(id) ? 0 : 0.5);
  const findLast = (ids: string[]): Entry | undefined =>
    ids
      .flatMap((id) => byId.get(id) ?? [])
      .filter(({ startedAt }) => startedAt !== null)
      .reduce<Entry | undefined>((last, entry) => (last && endOf(last) > endOf(entry) ? last : entry), undefined);
  const path: string[] = [];
  let entry = findLast(entries.filter(({ id, step }) => id === step.name).map(({ id }) => id));
  for (; entry; entry = findLast(entry.step.needs.map((need) => need.step))) {
    const instance = findLast(entry.instances ?? []);
    path.push(...(instance ? [entry.id, instance.id] : [entry.id]));
  }
  return path.reverse();
}
