import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { AttemptError } from '../core/errors.ts';

export type Environment = Record<string, string>;

const INHERITED = /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR)$/;
/** Linux starts no program whose environment has a longer entry. */
const MAX_VARIABLE_BYTES = 128 * 1024 - 1;
const WATCHDOG_PATIENCE_MS = 2000;

/**
 * Descriptor 3 is a line to the worker. When it closes, on purpose or by kill -9, this kills the child's process group.
 * Programs such as `timeout` start groups of their own, so where /proc lists them, all of the session's go too.
 * So does every process with `GATEWORK_MARK` in its environment, which `setsid` does not shake off.
 */
const WATCHDOG = String.raw`( (trap '' TERM; read -r _ <&3
for group in $(command -p cat /proc/[0-9]*/stat | command -p sed -n "s/^.*) . [0-9]* \([0-9]*\) $$ .*/\1/p"); do
  [ "$group" = $$ ] || kill -KILL "-$group"
done
kill -KILL $$
for pid in $(command -p grep -lF "$GATEWORK_MARK" /proc/[0-9]*/environ | command -p cut -d/ -f3); do
  [ "$pid" = $$ ] || kill -KILL "-$pid" "$pid"
done
[ -z "$litter" ] || command -p rm -rf "$litter"
kill -KILL 0) </dev/null >/dev/null 2>&1 & )`;

/** The part of the worker's own environment that a child may see. */
export function pickInherited(environment: Record<string, string | undefined>): Environment {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) => (value && INHERITED.test(name) ? [[name, value]] : [])),
  );
}

/**
 * Starts `script` under `sh`, with `args` as its `"$@"`, in a session that cannot outlive this process.
 * Nor can any process that has `mark` in its environment, as all that the script starts do. Nor can the folder `litter`.
 */
export function spawnGroup(
  script: string,
  args: string[],
  cwd: string,
  env: Environment,
  { mark = randomUUID(), litter }: { mark?: string; litter?: string | undefined } = {},
): ChildProcessWithoutNullStreams {
  for (const [name, value] of Object.entries(env)) {
    if (value.includes('\0') || Buffer.byteLength(`${name}=${value}`) > MAX_VARIABLE_BYTES) {
      const fault = value.includes('\0') ? 'holds a NUL character' : 'is longer than 128 KiB';
      throw new AttemptError('permanent', `The variable ${name} ${fault}. Pass it in a file instead.`);
    }
  }
  // Exported after the watchdog has started, so that it does not find itself.
  const marking = [`GATEWORK_MARK=${mark} litter=${quoteWord(litter ?? '')}`, WATCHDOG, 'export GATEWORK_MARK'];
  const child = spawn('/bin/sh', ['-c', [...marking, script].join('\n'), 'gatework', ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  // A child may exit without reading its input.
  for (const stream of [child.stdin, child.stdio?.[3]]) stream?.on('error', () => {});
  return child as ChildProcessWithoutNullStreams;
}

/** Kills the child and all that it started in its session, and resolves when they are gone. */
export async function killGroup(child: ChildProcessWithoutNullStreams): Promise<void> {
  if (child.pid === undefined) return;
  const isRunning = child.exitCode === null && child.signalCode === null;
  const exited = isRunning ? new Promise((resolve) => child.once('exit', resolve)) : undefined;
  child.kill('SIGKILL');
  // The line closes for good when the watchdog has done its work, or if it is gone already.
  const line = child.stdio[3] as Duplex;
  await finished(line.resume().end(), { signal: AbortSignal.timeout(WATCHDOG_PATIENCE_MS) }).catch(() => {});
  signalGroup(child.pid);
  await exited;
  for (const stream of child.stdio) stream?.destroy();
}

/** For a child that is idle and has nothing running. It runs no further instruction, so there is no need to search or wait. */
export function killIdle(child: ChildProcessWithoutNullStreams): void {
  if (child.pid !== undefined) signalGroup(child.pid);
  for (const stream of child.stdio) stream?.destroy();
}

function signalGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is gone, as it should be.
  }
}

/** The text as one word of a shell command. */
export function quoteWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
