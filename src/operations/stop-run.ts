import { ConflictError } from '../core/errors.ts';
import { cancelUnfinished, endIfPaused, pauseRunning } from '../worker/run-status.ts';
import { changeRun } from './change-run.ts';
import type { Backend, Host } from './host.ts';

/** Returns at once. Calls and commands in flight finish, and nothing more starts. */
export function pauseRun(host: Host, backend: Backend, id: string): Promise<void> {
  return changeRun(backend, id, async (change) => {
    const { status } = change.run;
    if (status !== 'running' && status !== 'paused')
      throw new ConflictError(`The run ${id} is not running: its status is ${status}.`);
    await pauseRunning(change, host.user);
    await endIfPaused(change);
  });
}

/** What has passed stays. Whatever is in flight is cut. */
export function cancelRun(host: Host, backend: Backend, id: string): Promise<void> {
  return changeRun(backend, id, async (change) => {
    const { status } = change.run;
    if (status === 'passed' || status === 'failed') throw new ConflictError(`The run ${id} has already ${status}.`);
    if (status !== 'cancelled') await cancelUnfinished(change, host.user);
  });
}
