import type { RunEvent } from '../core/events.ts';
import { digestRun } from '../operations/digest.ts';
import { type Backend, findBackend } from '../operations/host.ts';
import { listRuns } from '../operations/list-runs.ts';
import { readLog, toPublicEvent } from '../operations/read-log.ts';
import { type RunView, summarizeRun, viewRun } from '../operations/view-run.ts';
import { withBackendOf } from './backend.ts';
import { formatEvent } from './event-lines.ts';
import { readHost } from './read-host.ts';
import { formatRun, formatRuns } from './summary.ts';
import { printJson } from './terminal.ts';

interface Options {
  json?: boolean;
}

/** Returns what it printed. */
export async function printRun(backend: Backend, id: string, { json }: Options): Promise<RunView> {
  if (json) {
    const view = await viewRun(backend, id);
    printJson(view);
    return view;
  }
  const digest = await digestRun(backend, id);
  process.stdout.write(formatRun(digest));
  return digest;
}

export async function status(id: string, options: Options): Promise<void> {
  await withBackendOf(readHost(), id, (backend) => printRun(backend, id, options));
}

export async function ls({ json, limit }: Options & { limit: number }): Promise<void> {
  const backend = await findBackend(readHost());
  const runs = backend ? (await listRuns(backend, { limit }).finally(() => backend.close())).runs : [];
  if (json) printJson(runs);
  else process.stdout.write(formatRuns(runs));
}

export function logs(id: string, { json, follow = false }: Options & { follow?: boolean }): Promise<void> {
  return withBackendOf(readHost(), id, async (backend) => {
    for await (const events of readLog(backend, id, { follow })) {
      const text = events.map(json ? formatJsonLine : formatEvent).join('');
      const error = text ? await new Promise((resolve) => process.stdout.write(text, resolve)) : undefined;
      if (error) return;
    }
    if (follow && (await summarizeRun(backend, id)).unattended)
      process.stderr.write(`No worker is on this run. To carry on: gatework resume ${id}\n`);
  });
}

function formatJsonLine(event: RunEvent): string {
  return `${JSON.stringify(toPublicEvent(event))}\n`;
}
