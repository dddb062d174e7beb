import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;
const SAMPLE_MS = 25;

/** A process may end between being listed and being read. */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return fallback;
    throw error;
  }
}

const readProc = (path) => unlessGone(() => readFileSync(`/proc/${path}`, 'latin1'), '');
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function listDescendants(pid) {
  return unlessGone(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap((thread) => readProc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...listDescendants(child)]);
}

export const listTree = (pid) => [pid, ...listDescendants(pid)];

/** What these processes have used so far, with the children that they have reaped. */
export function readCpuMs(pids) {
  const readTicks = (pid) => readProc(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 15).map(Number);
  return sum(pids.flatMap(readTicks)) * TICK_MS;
}

/** Samples the processes' resident memory. The function that it returns stops, and gives the highest sum in MB. */
export function watchMemory(listPids) {
  const readKb = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readProc(`${pid}/status`))?.[1] ?? 0);
  let peakKb = 0;
  const timer = setInterval(() => {
    peakKb = Math.max(peakKb, sum(listPids().map(readKb)));
  }, SAMPLE_MS).unref();
  return () => {
    clearInterval(timer);
    return peakKb / 1024;
  };
}
