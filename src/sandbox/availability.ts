import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const INSTALL = 'sudo apt-get install bubblewrap socat (or dnf install, or pacman -S)';
const RECHECK_MS = 10_000;

export interface SandboxFault {
  fault: string;
  remedy: string;
}

const known = new Map<string, { found: SandboxFault | undefined; at: number }>();

/** Why nothing can be confined on this machine, with programs found on `path`. `undefined` when it can. */
export function findSandboxFault(path = ''): SandboxFault | undefined {
  const last = known.get(path);
  if (last && (!last.found || Date.now() - last.at < RECHECK_MS)) return last.found;
  const found = probe(path);
  known.set(path, { found, at: Date.now() });
  return found;
}

function probe(PATH: string): SandboxFault | undefined {
  if (process.platform === 'darwin' && existsSync('/usr/bin/sandbox-exec')) return undefined;
  if (process.platform !== 'linux')
    return { fault: `there is none for ${process.platform}`, remedy: 'Use Linux or macOS.' };
  const options = { env: { PATH }, encoding: 'utf8', timeout: 10_000 } as const;
  const namespaces = ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc'];
  const { error, status, stderr } = spawnSync('bwrap', [...namespaces, '/bin/sh', '-c', ':'], options);
  if (error) return { fault: 'bubblewrap is not installed', remedy: INSTALL };
  if (spawnSync('socat', ['-V'], options).error) return { fault: 'socat is not installed', remedy: INSTALL };
  if (status === 0) return undefined;
  return {
    fault: `bubblewrap cannot start (${stderr.trim()})`,
    remedy:
      'Allow user namespaces: on Ubuntu, sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. A container must allow them too.',
  };
}
