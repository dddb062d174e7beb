import { UsageError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import { findBackend } from '../operations/host.ts';
import { findRetentionMs, type Pruning, prune as pruneRuns } from '../operations/prune.ts';
import { readHost } from './read-host.ts';
import { alignColumns } from './table.ts';
import { formatTime, paintStatus, printJson } from './terminal.ts';

interface Options {
  json?: boolean;
}

export async function prune(ids: string[], options: Options & { olderThan?: string; dryRun?: boolean }): Promise<void> {
  const { json, olderThan, dryRun: isDryRun = false } = options;
  const host = readHost();
  const olderThanMs = await findRetentionMs(host, olderThan);
  if (ids.length > 0 && options.olderThan) throw new UsageError('Name runs or give --older-than, not both.');
  const backend = await findBackend(host);
  if (!backend && ids[0])
    throw new UsageError(`There is no run named ${ids[0]}: nothing has been run in ${host.home}.`);
  const pruning: Pruning = backend
    ? await pruneRuns(host, backend, { ids, olderThanMs, isDryRun }).finally(() => backend.close())
    : { removed: [], spared: [], freedBytes: 0 };
  if (json) return printJson({ ...pruning, dryRun: isDryRun });

  const { removed, spared, freedBytes } = pruning;
  const size = `${(freedBytes / 2 ** 20).toFixed(1)} MiB of stored files`;
  const lines = [
    ...alignColumns(
      removed.map(({ id, status, endedAt }) => [id, paintStatus(status), formatTime(endedAt)]),
      [],
    ),
    ...spared.map((id) => `${id} is kept, since its artifacts are in the store alone. First: gatework artifacts ${id}`),
    removed.length === 0
      ? 'No finished run is old enough to remove.'
      : `${isDryRun ? 'This would remove' : 'Removed'} ${count(removed.length, 'run')} and ${isDryRun ? 'at least ' : ''}${size}. Published artifacts stay.`,
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}
