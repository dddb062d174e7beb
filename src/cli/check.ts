import { pMapIterable } from 'p-map';
import { UsageError } from '../core/errors.ts';
import { DEFAULT_CAP_NANOS, formatNanos, type Nanos, toUsd } from '../core/money.ts';
import { checkCase } from '../operations/check.ts';
import { readBatch, readCase } from '../operations/check-cases.ts';
import type { CheckResult, CheckStatus } from '../operations/check-result.ts';
import { findUpstream } from '../operations/credentials.ts';
import { formatBatchLine, formatCheckResult, getExitCode } from './check-output.ts';
import { readHost } from './read-host.ts';
import { printJson } from './terminal.ts';

const CASES_AT_ONCE = 8;

interface Options {
  source?: string[];
  batch?: string;
  offline?: boolean;
  budget?: Nanos;
  json?: boolean;
}

export async function check(
  file: string | undefined,
  { source = [], batch, offline, budget, json }: Options,
): Promise<void> {
  const host = readHost();
  if (batch !== undefined && (file !== undefined || source.length > 0))
    throw new UsageError('With --batch, the texts and their sources are in that file. Give no others.');
  if (batch === undefined && file === undefined)
    throw new UsageError('Name the file first: gatework check FILE --source SOURCE…');
  const cases = batch === undefined ? [await readCase(file ?? '', source, host.cwd)] : await readBatch(batch, host.cwd);

  const hasKey = findUpstream(host) !== undefined;
  if (!offline && !hasKey)
    process.stderr.write(
      'No API key is set, so only figures, dates, quotations and URLs are checked, as with --offline.\n',
    );
  const judges =
    offline || !hasKey
      ? undefined
      : await (await import('../operations/check-judges.ts')).openJudges(host, budget ?? DEFAULT_CAP_NANOS);
  const underway = new Set<Promise<CheckResult>>();
  const start = (one: (typeof cases)[number]): Promise<CheckResult> => {
    const checking = checkCase(one, judges);
    if (judges) underway.add(checking);
    return checking;
  };
  const statuses = new Set<CheckStatus>();
  try {
    for await (const result of pMapIterable(cases, start, { concurrency: CASES_AT_ONCE })) {
      process.exitCode = getExitCode(statuses.add(result.status));
      if (batch !== undefined) process.stdout.write(formatBatchLine(result));
      else if (json) printJson({ ...result, costUsd: toUsd((await judges?.readSpentNanos()) ?? 0) });
      else process.stdout.write(formatCheckResult(result));
    }
  } finally {
    await Promise.allSettled(underway);
    if (judges) process.stderr.write(`Spent ${formatNanos(await judges.readSpentNanos())} on judges.\n`);
    await judges?.close();
  }
}
