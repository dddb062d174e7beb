import pMap from 'p-map';
import type { Shift } from '../worker/worker.ts';
import type { Backend, Host } from './host.ts';
import { pauseRun } from './stop-run.ts';
import { type RunSummary, summarizeRun } from './view-run.ts';
import { workOnRun } from './work-on-run.ts';

/** Works on the runs in order, with `concurrency` steps at once over all of them. */
export async function workOnRuns(
  host: Host,
  backend: Backend,
  ids: string[],
  { concurrency, ...shift }: Pick<Shift, 'drain' | 'halt'> & { concurrency: number },
  onStop: (summary: RunSummary) => void,
): Promise<RunSummary[]> {
  const slots = { free: concurrency };
  const failures: unknown[] = [];
  const work = async (id: string): Promise<void> => {
    if (failures.length > 0) return;
    const { status, unattended } = await summarizeRun(backend, id);
    if (status !== 'running' && status !== 'queued') return;
    // Otherwise the next `serve` would take up what its owner has stopped.
    if (shift.drain.aborted) return unattended && pauseRun(host, backend, id);
    await workOnRun(host, backend, id, { ...shift, slots, owner: host.user });
    onStop(await summarizeRun(backend, id));
  };
  // Those under way finish even if one breaks off, so that no call is left unsettled.
  await pMap(ids, (id) => work(id).catch((error) => void failures.push(error)), { concurrency });
  if (failures.length > 0) throw failures[0];
  return pMap(ids, (id) => summarizeRun(backend, id), { concurrency: 1 });
}
