import { cancelRun, pauseRun } from '../operations/stop-run.ts';
import { summarizeRun } from '../operations/view-run.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { printJson } from './terminal.ts';

interface Options {
  json?: boolean;
}

export function pause(id: string, { json }: Options): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    await pauseRun(host, backend, id);
    const summary = await summarizeRun(backend, id);
    const state = summary.endedAt ? 'is paused' : 'stops once what is in flight has finished';
    if (json) printJson(summary);
    else process.stdout.write(`The run ${id} ${state}. To carry on: gatework resume ${id}\n`);
  });
}

export function cancel(id: string, { json }: Options): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    await cancelRun(host, backend, id);
    await (await import('../operations/work-on-run.ts')).tidyUp(host, backend, id);
    if (json) printJson(await summarizeRun(backend, id));
    else process.stdout.write(`The run ${id} is cancelled. What had passed is kept.\n`);
  });
}
