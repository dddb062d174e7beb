import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { listDescendants, listTree, readCpuMs, watchMemory } from './tree.mjs';

const TIMEOUT_MS = 300_000;

const TELEMETRY_OFF = {
  DO_NOT_TRACK: '1',
  LANGSMITH_TRACING: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  TEMPORAL_VERSION_CHECK_DISABLED: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
};

export const locate = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A side inherits nothing but the path, so no real key or address can reach it. */
export function buildEnv(home, more = {}) {
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  return { PATH, HOME: home, NODE_ENV: 'production', ANTHROPIC_API_KEY: 'scripted-key', ...TELEMETRY_OFF, ...more };
}

export async function findFreePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Runs a command to its end. `servers` are the processes that work for it, whose CPU is added to its own. */
export async function measureCommand(command, { cwd, env, servers = [] }) {
  const readServersMs = () => readCpuMs(servers.flatMap(listTree));
  const serversBeforeMs = readServersMs();
  const reaper = spawn('python3', ['-I', locate('harness/reap.py'), ...command], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  await once(reaper, 'spawn');
  const stopWatching = watchMemory(() => listDescendants(reaper.pid));
  const timer = setTimeout(() => {
    for (const pid of listDescendants(reaper.pid)) process.kill(pid, 'SIGKILL');
  }, TIMEOUT_MS);
  const [stdout, stderr, report] = await Promise.all(reaper.stdio.slice(1).map(text));
  clearTimeout(timer);
  const sampledMb = stopWatching();
  const { code, startedAt, wallMs, cpuMs, largestMb } = JSON.parse(report || '{}');
  if (code !== 0) throw new Error(`${command.join(' ')} exited with ${code}:\n${(stdout + stderr).slice(-3000)}`);
  return {
    stdout,
    startedAt,
    wallMs,
    cpuMs: cpuMs + readServersMs() - serversBeforeMs,
    peakMb: Math.max(sampledMb, largestMb),
  };
}

/** Starts a server, and waits until it prints something that matches `ready`. */
export async function startServer([program, ...args], ready, options) {
  const child = spawn(program, args, options);
  let printed = '';
  const match = await new Promise((resolve, reject) => {
    const hear = (chunk) => {
      printed = (printed + chunk).slice(-3000);
      if (ready.test(printed)) resolve(ready.exec(printed));
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', hear);
    child.on('error', reject).on('exit', (code) => reject(new Error(`${program} exited with ${code}:\n${printed}`)));
  });
  const stop = async () => child.exitCode === null && child.kill() && once(child, 'exit');
  return { pid: child.pid, match, stop };
}
