import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from './errors.ts';

/** Where a process id means the same process. Machines and containers can share a host name, so Linux says more. */
const PLACE =
  process.platform === 'linux'
    ? `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${readlinkSync('/proc/self/ns/pid')}`
    : process.platform;

/** Names this process to others, on any machine. */
export const PROCESS_ID = `${process.pid} ${hostname()} ${PLACE}`;

/** A process that is gone from this machine is known dead at once, without waiting for its claims to lapse. */
export function isKnownDead(processId: string): boolean {
  const [pid, host, place] = processId.split(' ');
  if (host !== hostname() || place !== PLACE) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}
