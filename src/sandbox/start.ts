import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { type Bounds, enclose } from './enclosure.ts';
import { type Environment, killGroup, killIdle, spawnGroup } from './process.ts';

export interface Started {
  child: ChildProcessWithoutNullStreams;
  stop(): Promise<void>;
  /** A quicker `stop`, for a process that is known to be idle and to have nothing running. */
  stopAlone(): Promise<void>;
  /** Whether its sandbox, if it has one, shows and hides the same files as one that was made now would. */
  isCurrent(): Promise<boolean>;
}

/** Starts a program that cannot outlive this process, inside `bounds` if there are any. `stop` ends it and all that it started. */
export function startProcess(
  argv: string[],
  cwd: string,
  env: Environment,
  bounds?: Bounds,
  script = 'exec "$@" 3<&-',
): Started {
  const enclosure = bounds && enclose(argv, env, bounds);
  try {
    const child = spawnGroup(script, enclosure?.argv ?? argv, cwd, env, { litter: enclosure?.folder });
    let stopped: Promise<void> | undefined;
    return {
      child,
      stop: () => (stopped ??= killGroup(child).then(enclosure?.close)),
      stopAlone: () => (stopped ??= Promise.resolve(killIdle(child)).then(enclosure?.close)),
      isCurrent: async () => enclosure?.isCurrent() ?? true,
    };
  } catch (error) {
    void enclosure?.close();
    throw error;
  }
}
