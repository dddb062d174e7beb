import type { Shift } from '../worker/worker.ts';

export const INTERRUPTED = 130;

export interface Signals extends Pick<Shift, 'drain' | 'halt'> {
  release(): void;
}

/** The first signal lets what is in flight finish, the second cuts it, and the third leaves at once. */
export function catchSignals(onDrain: () => void): Signals {
  const [drain, halt] = [new AbortController(), new AbortController()];
  const onSignal = (): void => {
    // Its children die with it, and the next worker picks the run up.
    if (halt.signal.aborted) process.exit(INTERRUPTED);
    if (!drain.signal.aborted) onDrain();
    (drain.signal.aborted ? halt : drain).abort();
  };
  // Node undoes what nohup sets up, so a run whose output is not on a terminal ignores a hang-up by itself.
  const onHangUp = process.stdout.isTTY ? onSignal : (): void => {};
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal).on('SIGHUP', onHangUp);
  return {
    drain: drain.signal,
    halt: halt.signal,
    release: () => void process.off('SIGINT', onSignal).off('SIGTERM', onSignal).off('SIGHUP', onHangUp),
  };
}
