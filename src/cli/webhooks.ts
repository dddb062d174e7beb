import { findBackend } from '../operations/host.ts';
import { listDeliveries } from '../operations/updates/webhooks.ts';
import { readHost } from './read-host.ts';
import { alignColumns } from './table.ts';
import { formatTime, oneLine, printJson } from './terminal.ts';

export async function webhooks({ json, limit }: { json?: boolean; limit: number }): Promise<void> {
  const backend = await findBackend(readHost());
  const views = backend ? await listDeliveries(backend.store, limit).finally(() => backend.close()) : [];
  if (json) return printJson(views);
  const rows = views.map(({ at, webhook, type, run, status, retryAt, error }) => [
    formatTime(at),
    webhook,
    type,
    run ?? '',
    retryAt ? `due ${formatTime(retryAt)}` : status,
    oneLine(error ?? ''),
  ]);
  process.stdout.write(`${alignColumns(rows).join('\n') || 'No webhook has had anything to tell.'}\n`);
}
