import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isNews } from '../core/describe-event.ts';
import type { RunStatus } from '../core/run.ts';
import { type Backend, type Host, prepareHome } from '../operations/host.ts';
import { readLog } from '../operations/read-log.ts';
import { type RunSummary, summarizeRun, viewRun } from '../operations/view-run.ts';
import { workOnRun } from '../operations/work-on-run.ts';
import { formatEvent } from './event-lines.ts';
import { printRun } from './look.ts';
import { catchSignals, INTERRUPTED } from './signals.ts';
import { printJson } from './terminal.ts';

export const EXIT_CODES: Record<RunStatus, number> = {
  passed: 0,
  failed: 1,
  cancelled: 1,
  over_budget: 3,
  waiting: 4,
  paused: INTERRUPTED,
  // This process stopped, and other workers carry on.
  running: INTERRUPTED,
  queued: INTERRUPTED,
};

export const STOPPING = 'Stopping once what is in flight has finished. Ctrl-C again cuts it short.';

export interface AttendOptions {
  json?: boolean;
  detach?: boolean;
  /** False with `--no-ask`. */
  ask?: boolean;
}

/** Whether the work will be left to other machines. */
export function isForOthers(host: Host, { detach }: AttendOptions): boolean {
  return Boolean(detach && host.databaseUrl);
}

/** Sees that a run which has work to do is worked on: here and now, or in the background. */
export async function attend(host: Host, backend: Backend, id: string, options: AttendOptions): Promise<void> {
  if (options.detach) return detach(host, backend, id, options);
  const mayAsk = options.ask !== false && !options.json && process.stdin.isTTY && process.stdout.isTTY && !host.env.CI;
  for (;;) {
    await workAndWatch(host, backend, id, options);
    const view = await printRun(backend, id, options);
    process.exitCode = EXIT_CODES[view.status];
    if (view.status !== 'waiting' || !mayAsk) return;
    if (!(await (await import('./ask.ts')).askAboutWaiting(host, backend, view))) return;
  }
}

async function workAndWatch(host: Host, backend: Backend, id: string, options: AttendOptions): Promise<void> {
  const stream = options.json ? process.stderr : process.stdout;
  const isLive = stream.isTTY && host.env.TERM !== 'dumb';
  const before = await viewRun(backend, id, (entries) => (isLive ? entries : []));
  const live = isLive ? new (await import('./live-view.ts')).LiveView(before, stream) : undefined;
  const { drain, halt, release } = catchSignals(() => (live ? live.announce(STOPPING) : stream.write(`${STOPPING}\n`)));
  const finished = new AbortController();
  const watch = async (): Promise<void> => {
    if (!live) stream.write(`Run ${id}${before.scripted ? ' (scripted model)' : ''}\n`);
    for await (const events of readLog(backend, id, { afterSeq: before.lastEvent, follow: finished.signal })) {
      if (live) live.update(events);
      else if (events.length > 0) stream.write(events.filter(isNews).map(formatEvent).join(''));
    }
  };
  const outcomes = await Promise.allSettled([
    workOnRun(host, backend, id, { drain, halt, owner: host.user }).finally(() => finished.abort()),
    watch(),
  ]);
  release();
  live?.close();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  if (!live && !options.json) stream.write('\n');
}

/** On Postgres the workers that serve it take the run. On SQLite there may be none, so one is started. Returns its id. */
export async function startWorker(
  host: Host,
  { id, endedAt }: RunSummary,
  moreArgs: string[] = [],
): Promise<number | undefined> {
  if (host.databaseUrl || endedAt) return undefined;
  await prepareHome(host);
  await mkdir(join(host.home, 'runs', id), { recursive: true });
  const log = await open(join(host.home, 'runs', id, 'worker.log'), 'a', 0o600);
  const main = fileURLToPath(new URL('./main.js', import.meta.url));
  const child = spawn(process.execPath, [main, 'work', id, ...moreArgs], {
    detached: true,
    stdio: ['ignore', log.fd, log.fd],
  });
  await once(child, 'spawn').finally(() => log.close());
  child.unref();
  return child.pid;
}

async function detach(host: Host, backend: Backend, id: string, { json }: AttendOptions): Promise<void> {
  const summary = await summarizeRun(backend, id);
  const pid = await startWorker(host, summary);
  if (json) return printJson({ ...summary, unattended: undefined, pid });
  const where = pid
    ? `goes on in the background, as process ${pid}`
    : 'is queued for the workers that run gatework serve';
  process.stdout.write(
    summary.endedAt
      ? `The run ${id} has nothing to do: its status is ${summary.status}.\n`
      : `The run ${id} ${where}.\nTo watch it: gatework logs ${id} --follow\n`,
  );
}
