import { formatNanos, formatUsd, sumNanos, toUsd } from '../core/money.ts';
import type { RunStatus } from '../core/run.ts';
import { count } from '../core/text.ts';
import { type Batch, findStarted, startBatch } from '../operations/batch.ts';
import { type Backend, createBackend, type Host } from '../operations/host.ts';
import { type RunSummary, summarizeRun } from '../operations/view-run.ts';
import { workOnRuns } from '../operations/work-on-runs.ts';
import { type AttendOptions, EXIT_CODES, STOPPING, startWorker } from './attend.ts';
import { catchSignals } from './signals.ts';
import { alignColumns } from './table.ts';
import { markOf, paint, paintStatus, printJson } from './terminal.ts';

const DEFAULT_CONCURRENCY = 8;

/** The first that any run has decides the exit code, in the order in which a run's own status is decided. */
const GRAVEST_FIRST: RunStatus[] = [
  'cancelled',
  'paused',
  'running',
  'queued',
  'over_budget',
  'waiting',
  'failed',
  'passed',
];

export interface BatchOptions extends AttendOptions {
  concurrency?: number;
}

export function describeCaps(rows: Batch['rows']): string {
  const caps = rows.map(({ run }) => run.capNanos);
  return `${count(rows.length, 'run')}, each with a cap of ${formatNanos(caps[0] ?? 0)}: at most ${formatNanos(sumNanos(caps))} in all.`;
}

export async function runBatch(host: Host, batch: Batch, options: BatchOptions): Promise<void> {
  const say = (line: string): void => void (options.json ? process.stderr : process.stdout).write(`${line}\n`);
  const backend = await createBackend(host);
  try {
    const started = await findStarted(backend, batch);
    const fresh = batch.rows.filter(({ run }) => !started.has(run.id));
    if (started.size > 0) say(`Started before, and not again: ${count(started.size, 'run')}.`);
    if (fresh.length > 0) say(`Starting ${describeCaps(fresh)}`);
    say(`The same command with --id ${batch.id} carries on, and starts no row twice.\n`);
    await startBatch(host, backend, batch);
    const ids = batch.rows.map(({ run }) => run.id);
    const { summaries, pid } = options.detach
      ? await detach(host, backend, ids, options)
      : { summaries: await attendMany(host, backend, ids, options, say), pid: undefined };
    const runs = summaries.map((summary, at) => ({
      line: batch.rows[at]?.line,
      isNew: !started.has(summary.id),
      ...summary,
    }));
    const counts = Object.fromEntries(
      GRAVEST_FIRST.map((status) => [status, runs.filter((run) => run.status === status).length] as const).filter(
        ([, amount]) => amount > 0,
      ),
    );
    const sum = (key: 'costUsd' | 'budgetUsd'): number =>
      toUsd(sumNanos(runs.map((run) => Math.round(run[key] * 1e9))));
    const totals = { costUsd: sum('costUsd'), budgetUsd: sum('budgetUsd') };
    if (!options.detach) process.exitCode = EXIT_CODES[Object.keys(counts)[0] as RunStatus];
    if (options.json) return printJson({ id: batch.id, counts, ...totals, pid, runs });

    const table = runs.map(({ line, id, status, costUsd }) => [
      String(line),
      id,
      paintStatus(status),
      formatUsd(costUsd),
    ]);
    say(
      alignColumns([['LINE', 'RUN', 'STATUS', 'COST'].map((name) => paint('dim', name)), ...table], [0, 3]).join('\n'),
    );
    const tally = Object.entries(counts).map(([status, amount]) => `${amount} ${status}`);
    const spent = runs[0]?.scripted ? 'would have been spent' : 'spent';
    say(`\n${tally.join(', ')}. ${formatUsd(totals.costUsd)} ${spent}, of ${formatUsd(totals.budgetUsd)}.`);
    const unfinished = runs.find(({ status }) => status !== 'passed');
    if (options.detach && runs.some(({ endedAt }) => !endedAt))
      say(
        `${pid ? `They go on in the background, as process ${pid}` : 'They are queued for the workers that run gatework serve'}. To look: gatework ls`,
      );
    else if (unfinished) say(`To see why one has not passed: gatework status ${unfinished.id}`);
  } finally {
    await backend.close();
  }
}

export async function attendMany(
  host: Host,
  backend: Backend,
  ids: string[],
  { concurrency = DEFAULT_CONCURRENCY }: BatchOptions,
  say: (line: string) => void,
): Promise<RunSummary[]> {
  const { drain, halt, release } = catchSignals(() => say(STOPPING));
  let stopped = 0;
  const summaries = await workOnRuns(host, backend, ids, { drain, halt, concurrency }, ({ id, status }) => {
    stopped++;
    say(`${markOf(status)} ${id} ${paintStatus(status)}`);
  }).finally(release);
  if (stopped > 0) say('');
  return summaries;
}

/** One process works on them all, so that the bound on steps at once holds there too. */
async function detach(
  host: Host,
  backend: Backend,
  ids: string[],
  { concurrency = DEFAULT_CONCURRENCY }: BatchOptions,
): Promise<{ summaries: RunSummary[]; pid: number | undefined }> {
  const summaries: RunSummary[] = [];
  for (const id of ids) summaries.push({ ...(await summarizeRun(backend, id)), unattended: undefined });
  const [first, ...others] = summaries.filter(({ endedAt }) => !endedAt);
  const more = [...others.map(({ id }) => id), '--concurrency', String(concurrency)];
  return { summaries, pid: first && (await startWorker(host, first, more)) };
}
