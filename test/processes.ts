import { readdirSync, readFileSync } from 'node:fs';

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // A zombie that nobody has reaped yet still takes signals.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The live processes whose command line or environment has this text in it. Those in a sandbox have other ids inside it. */
export function findProcesses(text) {
  const has = (pid) =>
    ['cmdline', 'environ'].some((file) => readFileSync(`/proc/${pid}/${file}`, 'latin1').includes(text));
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && has(pid);
    } catch {
      return false;
    }
  });
}
