import { ConflictError, messageOf, UsageError } from '../core/errors.ts';
import type { RunStatus } from '../core/run.ts';
import { count, toTime } from '../core/text.ts';
import type { Db, TickRow } from '../store/tables.ts';
import { listTicks } from '../workflow/cron.ts';
import type { Schedule } from '../workflow/serving.ts';
import { readSettings, type Settings } from '../workflow/settings.ts';
import type { Backend, Host } from './host.ts';
import { ruleOf } from './roster.ts';
import { type PreparedRun, prepareRun, startRun } from './start-run.ts';
import { cancelRun } from './stop-run.ts';
import { queueFailedTick } from './updates/webhooks.ts';

/** A tick that no worker has seen to within this time has been missed. */
const LATE_MS = 60_000;
/** So that a long absence costs no long search: it is taken in stages. */
const MOST_TICKS = 1000;
const SHOWN_TICKS = 10;

export interface TickView {
  dueAt: string;
  outcome: Exclude<TickRow['outcome'], 'registered'>;
  run?: string | undefined;
  status?: RunStatus | undefined;
  reason?: string | undefined;
}

export interface ScheduleView extends Pick<Schedule, 'name' | 'cron' | 'timezone' | 'workflow' | 'overlap' | 'missed'> {
  principal: string;
  nextAt?: string | undefined;
  /** Why it could not start a run on this machine now. */
  problem?: string | undefined;
  /** The latest, newest first. */
  ticks: TickView[];
}

type Outcome = Pick<TickRow, 'outcome'> & Partial<Pick<TickRow, 'run_id' | 'reason'>>;

/** Another worker has seen to the tick. */
class Beaten extends Error {}

function readLastDue(db: Db, name: string): Promise<{ due_at: number } | undefined> {
  const ticks = db.selectFrom('ticks').select('due_at').where('schedule', '=', name);
  return ticks.orderBy('due_at', 'desc').limit(1).executeTakeFirst();
}

/** Of all the workers that try, one records the tick. The others' transactions are undone. */
async function recordTick(tx: Db, schedule: Schedule, dueAt: number, outcome: Outcome): Promise<void> {
  const recorded = await tx
    .insertInto('ticks')
    .values({ schedule: schedule.name, due_at: dueAt, rule: ruleOf(schedule), ...outcome })
    .onConflict((conflict) => conflict.doNothing())
    .returning('due_at')
    .executeTakeFirst();
  if (!recorded) throw new Beaten();
}

/** Sees to the schedule's next due tick, if it has one. Returns what became of it, or `undefined` if nothing did here. */
export async function advanceSchedule(
  host: Host,
  backend: Backend,
  settings: Settings,
  schedule: Schedule,
  now: number,
): Promise<TickView | undefined> {
  const { store } = backend;
  const ticks = store.db.selectFrom('ticks').where('schedule', '=', schedule.name);
  const last = await readLastDue(store.db, schedule.name);
  /** Workers may disagree on which tick is next, by a clock or a rule, so each says what it went by. */
  const record = async (tx: Db, dueAt: number, outcome: Outcome): Promise<void> => {
    if ((await readLastDue(tx, schedule.name))?.due_at !== last?.due_at) throw new Beaten();
    await recordTick(tx, schedule, dueAt, outcome);
  };
  const settle = async (dueAt: number, outcome: TickView['outcome'], reason: string): Promise<TickView> => {
    await store.writeAlone(async (tx) => {
      await record(tx, dueAt, { outcome, reason });
      if (outcome === 'failed') await queueFailedTick(tx, settings, schedule, dueAt, reason);
    });
    return { dueAt: toTime(dueAt), outcome, reason };
  };
  try {
    if (!last || !(await ticks.select('rule').where('rule', '=', ruleOf(schedule)).limit(1).executeTakeFirst())) {
      await store.writeAlone((tx) => record(tx, now, { outcome: 'registered' }));
      return undefined;
    }
    const due: number[] = [];
    for (const at of listTicks(schedule, last.due_at)) if (at > now || due.push(at) === MOST_TICKS) break;
    const [dueAt] = due;
    if (dueAt === undefined) return undefined;

    const previous = await ticks
      .innerJoin('runs', 'runs.id', 'run_id')
      .select(['runs.id', 'ended_at'])
      // Another worker may have just started this very tick.
      .where('due_at', '<=', last.due_at)
      .orderBy('due_at', 'desc')
      .limit(1)
      .executeTakeFirst();
    const busy = previous?.ended_at === null ? previous.id : undefined;
    if (busy && schedule.overlap === 'queue') return undefined;
    const missed = listMissed(schedule, due, previous?.ended_at ?? 0, now);
    if (missed.length > 0) {
      const reason = `${count(missed.length, 'tick')} from ${toTime(dueAt)} passed while no worker was there${schedule.overlap === 'queue' ? ', or the last run was going' : ''}.`;
      return await settle(missed.at(-1) ?? dueAt, 'missed', reason);
    }
    if (busy && schedule.overlap === 'skip') return await settle(dueAt, 'skipped', `The run ${busy} was still going.`);

    const by = `the schedule ${schedule.name}`;
    const id = `${schedule.name}-${toTime(dueAt).replace(/[-:]|\.\d+/g, '')}`;
    try {
      const prepared = await prepareTick(host, settings, schedule, id);
      if (busy && schedule.overlap === 'replace') await cancelIfGoing({ ...host, user: by }, backend, busy);
      await startRun(host, backend, prepared, {
        by,
        alongside: (tx) => record(tx, dueAt, { outcome: 'started', run_id: id }),
      });
    } catch (error) {
      if (error instanceof UsageError) return await settle(dueAt, 'failed', messageOf(error));
      throw error;
    }
    return { dueAt: toTime(dueAt), outcome: 'started', run: id };
  } catch (error) {
    if (error instanceof Beaten) return undefined;
    throw error;
  }
}

function prepareTick(host: Host, { workflows }: Settings, schedule: Schedule, id?: string): Promise<PreparedRun> {
  const { workflow, inputs, as: principal, budget: capNanos } = schedule;
  const { file, script } = workflows?.get(workflow) ?? { file: workflow, script: undefined };
  return prepareRun(host, {
    id,
    file,
    script,
    inputs,
    principal,
    capNanos,
    isForOthers: host.databaseUrl !== undefined,
  });
}

/** The earliest of the due ticks, which are not to be run. */
function listMissed({ missed, overlap }: Schedule, due: number[], freedAt: number, now: number): number[] {
  if (missed === 'all') return [];
  // A queued tick is not late for having waited. Of several that waited, the latest stands for all.
  const isQueue = overlap === 'queue';
  const isLate = (at: number): boolean => now - Math.max(at, isQueue ? freedAt : 0) > LATE_MS;
  const isKept = (at: number): boolean =>
    at === due.at(-1) && due.length < MOST_TICKS && (missed === 'latest' || !isLate(at));
  return due.filter((at) => !isKept(at) && (isLate(at) || (isQueue && at < freedAt)));
}

function cancelIfGoing(host: Host, backend: Backend, id: string): Promise<void> {
  return cancelRun(host, backend, id).catch((error) => {
    if (!(error instanceof ConflictError)) throw error;
  });
}

export async function listSchedules(
  host: Host,
  backend: Backend | undefined,
  principal?: string,
): Promise<ScheduleView[]> {
  const settings = await readSettings(host.cwd);
  const view = async (schedule: Schedule): Promise<ScheduleView> => {
    const { name, cron, timezone, workflow, overlap, missed } = schedule;
    const rows = await backend?.store.db
      .selectFrom('ticks')
      .leftJoin('runs', 'runs.id', 'run_id')
      .select(['due_at', 'outcome', 'run_id', 'ticks.reason', 'status'])
      .where('schedule', '=', name)
      .where('outcome', '!=', 'registered')
      .$narrowType<{ outcome: TickView['outcome'] }>()
      .orderBy('due_at', 'desc')
      .limit(SHOWN_TICKS)
      .execute();
    const ticks = (rows ?? []).map((row) => ({
      dueAt: toTime(row.due_at),
      outcome: row.outcome,
      run: row.run_id ?? undefined,
      status: row.status ?? undefined,
      reason: row.reason ?? undefined,
    }));
    const problem = await prepareTick(host, settings, schedule).then(() => undefined, messageOf);
    const nextAt = toTime(listTicks(schedule, Date.now()).next().value ?? null);
    return { name, cron, timezone, workflow, overlap, missed, principal: schedule.as, nextAt, problem, ticks };
  };
  return Promise.all(settings.schedules.filter(({ as }) => as === (principal ?? as)).map(view));
}
