import type { Call } from '../api/action.ts';
import { nextOffset } from '../api/fields.ts';
import { toText } from '../core/json.ts';
import { isPartOf } from '../core/parts.ts';
import { clip } from '../core/text.ts';
import { requireRun, requireStep } from '../operations/lookup.ts';
import type { Entry } from '../operations/outline.ts';
import { readLog } from '../operations/read-log.ts';
import { listCaveats } from '../operations/report/wording.ts';
import { viewRun } from '../operations/view-run.ts';

const MOST_STEPS = 30;
/** For all the outputs in one answer. */
const MOST_CHARACTERS = 50_000;
/** A client that waits gives up on a silent server. */
const PULSE_MS = 10_000;

/** Each report counts the run's steps, so a large run gets fewer of them. */
const STEPS_PER_MS = 10;

/** `progress` must grow with each call. */
export type Report = (progress: number, message: string) => Promise<void>;

/** Short enough for a chat, and with no draft in it. */
export async function briefRun({ backend }: Call, id: string): Promise<object> {
  const { steps, lastEvent, ...run } = await viewRun(backend, id, (entries) =>
    ['waiting', 'failed', 'running']
      .flatMap((status) => entries.filter((entry) => entry.status === status))
      .slice(0, MOST_STEPS),
  );
  const briefs = Object.entries(steps).map(([step, { status, reason, agent, costUsd }]) => ({
    step,
    status,
    agent,
    costUsd,
    reason: reason && clip(reason, 1000),
  }));
  const advice =
    run.unattended &&
    'No worker is on this run, so waiting will not help. On Postgres the user must start gatework serve. Otherwise call resume_run.';
  return { ...run, attention: briefs, advice };
}

export async function waitForRun(call: Call, id: string, limitMs: number, report: Report): Promise<object> {
  const { backend, signal } = call;
  const giveUpAt = Date.now() + limitMs;
  const { last_event: afterSeq } = await requireRun(backend.store.db, id);
  let [reports, reportedAt, restMs] = [0, 0, 0];
  for await (const events of readLog(backend, id, { afterSeq, follow: true })) {
    if (signal.aborted || Date.now() >= giveUpAt) break;
    const ended = events.findLast((event) => event.type === 'step.ended');
    if (Date.now() - reportedAt < (ended ? restMs : PULSE_MS)) continue;
    const { counts } = await viewRun(backend, id, () => []);
    const standing = Object.entries(counts)
      .map(([status, steps]) => `${steps} ${status}`)
      .join(', ');
    restMs = Object.values(counts).reduce((sum, steps) => sum + steps, 0) / STEPS_PER_MS;
    await report(++reports, ended ? `${ended.step} ${ended.status}: ${standing}` : standing);
    reportedAt = Date.now();
  }
  return briefRun(call, id);
}

/** A page of results, last first. What only gathers the work of others is given as those others, which have the verdicts. */
export async function briefResults(
  { backend }: Call,
  id: string,
  only: string | undefined,
  start: number,
): Promise<object> {
  if (only !== undefined) await requireStep(backend.store.db, id, only);
  const isWanted = ({ id, step }: Entry): boolean =>
    only === undefined || id === only || step.name === only || isPartOf(id, only);
  const standing = { passed: 0, notPassed: 0 };
  const view = await viewRun(backend, id, (entries) => {
    const wanted = entries.filter(
      (entry) => isWanted(entry) && !entry.instances && !['joint', 'plan'].includes(entry.step.kind),
    );
    const passed = wanted.filter(({ status }) => status === 'passed').reverse();
    Object.assign(standing, { passed: passed.length, notPassed: wanted.length - passed.length });
    return passed.slice(start, start + MOST_STEPS);
  });
  let room = MOST_CHARACTERS;
  const results = Object.entries(view.steps).map(([step, result]) => {
    const text = toText(result.output);
    const allowed = Math.max(200, standing.passed > 1 ? Math.floor(room / 2) : room);
    room -= Math.min(text.length, allowed);
    const isClipped = text.length > allowed;
    const coverage = result.gates.find((verdict) => verdict.coverage)?.coverage;
    return {
      step,
      output: isClipped ? clip(text, allowed) : result.output,
      clipped: isClipped || undefined,
      coverage,
      caveats: listCaveats(result),
    };
  });
  return { run: id, status: view.status, ...standing, results, next: nextOffset(start, MOST_STEPS, standing.passed) };
}
