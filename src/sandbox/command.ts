import type { Readable } from 'node:stream';
import { AttemptError, messageOf } from '../core/errors.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import { maskSecrets, redact } from '../core/secret.ts';
import type { Bounds } from './enclosure.ts';
import type { Environment } from './process.ts';
import { startProcess } from './start.ts';

const STDERR_TAIL_BYTES = 64 * 1024;
/** How long what a command left running, such as the `tee` in `exec > >(tee log)`, may take to finish its output. */
const LINGER_MS = 3000;
const LINGER_TICKS = 30;

/**
 * Node gives children sockets, on which `/dev/stdin` and `> /dev/stderr` fail, so each stream goes through
 * a real pipe. The exit code comes back on descriptor 3.
 */
const PIPED = `pass() { command -p cat; }
pass | { { "$@" 3<&- 4>&-; echo $? >&3; } 2>&1 >&4 | pass >&2; } 4>&1 | pass`;

export interface CommandOptions {
  cwd: string;
  env: Environment;
  stdin: string;
  signal: AbortSignal;
  bounds?: Bounds | undefined;
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  /** Only the end of it, if it was long. */
  stderr: string;
}

/** Runs a shell command as `bash -e` does. */
export function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  return runProgram(['bash', '--noprofile', '--norc', '-e', '-c', command], options);
}

/** Nothing that the program started survives the call, and what it printed has no secret in it. */
export async function runProgram(
  argv: string[],
  { cwd, env, stdin, signal, bounds }: CommandOptions,
): Promise<CommandResult> {
  signal.throwIfAborted();
  const { child, stop } = startProcess(argv, cwd, env, bounds, PIPED);
  const stdout: Buffer[] = [];
  let stdoutBytes = 0;
  let stderr: Buffer = Buffer.alloc(0);
  let exitCode: number | undefined;
  let lingering: NodeJS.Timeout | undefined;
  const finished = new AbortController();
  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });
      child.on('error', (cause) => {
        reject(new AttemptError('transient', `The command could not start: ${messageOf(cause)}.`, { cause }));
      });
      if (child.pid === undefined) return;
      const resolveIfDrained = (): void => {
        if (exitCode !== undefined && child.stdout.readableEnded && child.stderr.readableEnded) resolve();
      };
      const report = child.stdio[3] as Readable;
      // Counted in ticks, between which output is read, so that a busy worker cannot cut it short.
      let ticks = 0;
      const linger = (): void => {
        lingering ??= setInterval(() => ++ticks === LINGER_TICKS && resolve(), LINGER_MS / LINGER_TICKS);
      };
      report.once('data', (code) => {
        exitCode = Number.parseInt(String(code), 10);
        linger();
        resolveIfDrained();
      });
      child.on('exit', linger);
      child.stdout.on('end', resolveIfDrained).on('data', (chunk: Buffer) => {
        stdout.push(chunk);
        stdoutBytes += chunk.length;
        if (stdoutBytes <= LIMITS.outputBytes) return;
        const limit = formatBytes(LIMITS.outputBytes);
        reject(new AttemptError('permanent', `The command printed more than ${limit}. Write that to a file instead.`));
      });
      child.stderr.on('end', resolveIfDrained).on('data', (chunk: Buffer) => {
        stderr = maskSecrets(Buffer.concat([stderr, chunk])).subarray(-STDERR_TAIL_BYTES);
      });
      child.stdin.end(stdin);
    });
  } finally {
    finished.abort();
    await stop();
    clearInterval(lingering);
  }
  // No code came back only if the whole group was killed, which a shell reports as 137.
  return { exitCode: exitCode ?? 137, stdout: redact(Buffer.concat(stdout).toString()), stderr: stderr.toString() };
}
