import { setTimeout as sleep } from 'node:timers/promises';
import { Bell } from '../core/bell.ts';
import type { Shift } from '../worker/worker.ts';
import { readSettings, type Settings } from '../workflow/settings.ts';
import type { Backend, Host } from './host.ts';
import { prune } from './prune.ts';
import { updateRoster } from './roster.ts';
import type { TickView } from './schedules.ts';
import { withUpdates } from './updates/courier.ts';
import { workOnRun } from './work-on-run.ts';

export const DEFAULT_CONCURRENCY = 16;
const POLL_MS = 500;
/** A run that this worker broke off is left alone for this long, so that a lasting fault is no busy loop. */
const REST_MS = 5000;
const PRUNE_MS = 60 * 60_000;

export interface ServeOptions extends Pick<Shift, 'drain' | 'halt'> {
  /** The most steps at once, over all runs. */
  concurrency: number;
  /** Finished runs that are older than this are pruned. */
  retentionMs: number | undefined;
  /** Rung when a run may have work, so that it is taken up at once. */
  bell?: Bell;
  onPrune?(runId: string): void;
  onTick?(schedule: string, tick: TickView): void;
  /** Wraps each spell of work on a run. `work` resolves to whether the run is only left for now, with nothing due. */
  attend(runId: string, work: () => Promise<boolean>): Promise<void>;
  /** Hears of what stopped the work, on one run or on all. It is tried again. */
  onError(error: unknown, runId?: string): void;
}

/** Works on every run that is running, oldest first, until `drain` aborts. What is unfinished is left to other workers. */
export async function serveRuns(host: Host, backend: Backend, options: ServeOptions): Promise<void> {
  const chores = [keepWorking, keepSchedules, keepPruning];
  await withUpdates(host, backend, () => Promise.all(chores.map((keep) => keep(host, backend, options))));
}

function restFor(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

async function keepPruning(
  host: Host,
  backend: Backend,
  { drain, retentionMs, onPrune, onError }: ServeOptions,
): Promise<void> {
  for (; retentionMs !== undefined && !drain.aborted; await restFor(PRUNE_MS, drain)) {
    const pruning = await prune(host, backend, { ids: [], olderThanMs: retentionMs, isDryRun: false }).catch(onError);
    for (const { id } of pruning?.removed ?? []) onPrune?.(id);
  }
}

/** While the settings cannot be read, the last that could stand. The courier tells of that. */
async function keepSchedules(
  host: Host,
  backend: Backend,
  { drain, bell, onTick, onError }: ServeOptions,
): Promise<void> {
  for (let settings: Settings | undefined; !drain.aborted; await restFor(1000 - (Date.now() % 1000), drain)) {
    settings = await readSettings(host.cwd).catch(() => settings);
    try {
      if (settings) await updateRoster(backend.store, host.cwd, settings);
      for (const schedule of settings?.schedules ?? []) {
        const { advanceSchedule } = await import('./schedules.ts');
        while (settings && !drain.aborted) {
          const tick = await advanceSchedule(host, backend, settings, schedule, Date.now());
          if (!tick) break;
          onTick?.(schedule.name, tick);
          bell?.ring();
        }
      }
    } catch (error) {
      onError(error);
      await restFor(REST_MS, drain);
    }
  }
}

async function keepWorking(host: Host, backend: Backend, options: ServeOptions): Promise<void> {
  const { drain, halt, concurrency, bell = new Bell(), attend, onError } = options;
  const slots = { free: concurrency };
  const working = new Map<string, Promise<unknown>>();
  const rest = (ms: number): Promise<void> => restFor(ms, drain);
  /** Runs that cost nothing until then, unless something is added to their log. */
  const resting = new Map<string, { untilAt: number; lastEvent: number }>();
  const work = async (id: string, lastEvent: number): Promise<void> => {
    resting.delete(id);
    const onRest = (untilAt: number): void => void resting.set(id, { untilAt, lastEvent });
    await attend(id, () =>
      workOnRun(host, backend, id, { drain, halt, slots, onRest }).then(() => resting.has(id)),
    ).catch((error) => {
      onError(error, id);
      return rest(REST_MS);
    });
    working.delete(id);
  };
  for (let rings = 0; !drain.aborted; await bell.wait(rings, POLL_MS, drain)) {
    rings = bell.rings;
    const query = backend.store.db
      .selectFrom('runs')
      .select(['id', 'last_event'])
      .where('status', '=', 'running')
      .orderBy('started_at');
    const runs = await query.execute().catch((error) => {
      onError(error);
      return rest(REST_MS).then(() => []);
    });
    const running = new Set(runs.map(({ id }) => id));
    for (const id of resting.keys()) if (!running.has(id)) resting.delete(id);
    const due = runs.filter(({ id, last_event }) => {
      const rest = resting.get(id);
      return !working.has(id) && !(rest?.lastEvent === last_event && rest.untilAt > Date.now());
    });
    for (const { id, last_event } of due.slice(0, Math.max(0, slots.free))) working.set(id, work(id, last_event));
  }
  await Promise.all(working.values());
}
