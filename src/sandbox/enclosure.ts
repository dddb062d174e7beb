import { mkdtempSync, realpathSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../core/errors.ts';
import { type Environment, quoteWord } from './process.ts';
import type { View } from './profile.ts';
import type { Outlet } from './proxy.ts';

/** The gateway's name behind the proxy. Nothing else can resolve it. */
export const GATEWAY_HOST = 'gatework.invalid';

/** Runs `$2` through the launcher `$1`, once that has been written. */
const AWAIT_LAUNCHER = 'until [ -e "$1" ]; do command -p sleep 0.005; done; exec /bin/sh "$1" "$2"';

/** The path of a socket in it must fit in 104 bytes. */
const LONGEST_TMPDIR = 80;

/** What a process may connect to. */
export interface Reach {
  domains: string[];
  gatewayPort?: number | undefined;
  /** While this is true, nothing at all. */
  isShut?: (() => boolean) | undefined;
  /** While this is true, any public site too. */
  isFetching?: (() => boolean) | undefined;
  onRefusal(address: string): void;
}

/** What a process may see of the disk, besides the system's own programs. All paths are real ones. */
export interface Walls {
  writable: string[];
  readable: string[];
  /** Out of sight even inside a readable folder. */
  hidden: string[];
  /** A writable folder to be its home. */
  home: string;
  /** Whether the `.env` files in `writable` are hidden too, as those in `readable` always are. */
  hidesOwnEnvFiles: boolean;
}

/** Without walls, only a program that heeds the proxy variables is held to its reach. */
export interface Bounds {
  reach: Reach;
  walls: Walls | undefined;
}

export interface Enclosure {
  /** What to start in place of the program. If it cannot be enclosed, this says why and exits with 126. */
  argv: string[];
  folder: string;
  isCurrent(): Promise<boolean>;
  close(): Promise<void>;
}

/** It returns at once, as the Agent SDK needs. The process waits until its proxy and its sandbox are ready. */
export function enclose(argv: string[], env: Environment, { reach, walls }: Bounds): Enclosure {
  const folder = realpathSync(
    mkdtempSync(join(Buffer.byteLength(realpathSync(tmpdir())) > LONGEST_TMPDIR ? '/tmp' : tmpdir(), 'gatework-')),
  );
  const launcher = join(folder, 'launch');
  let proxy: Outlet | undefined;
  let isCurrent = async (): Promise<boolean> => !walls;
  const buildLauncher = async (): Promise<string> => {
    const socket = walls && process.platform === 'linux' ? join(folder, 'proxy') : undefined;
    proxy = await (await import('./proxy.ts')).startProxy(reach, env, socket);
    if (walls) {
      const { buildConfinedLauncher, surveyView } = await import('./profile.ts');
      const survey = (): Promise<View> => surveyView(walls, argv[0] ?? '');
      const view = await survey();
      const script = await buildConfinedLauncher(walls, view, reach.domains, proxy, socket);
      isCurrent = async () => isDeepStrictEqual(await survey(), view);
      return script;
    }
    const url = `http://gatework:${proxy.token}@127.0.0.1:${proxy.port}`;
    return `export HTTP_PROXY=${url} HTTPS_PROXY=${url} http_proxy=${url} https_proxy=${url} NO_PROXY= no_proxy=\neval "exec $1"`;
  };
  const ready = buildLauncher()
    .catch((error) => `echo ${quoteWord(`The sandbox could not start: ${messageOf(error)}`)} >&2; exit 126`)
    .then((script) => writeFile(`${launcher}.part`, script))
    .then(() => rename(`${launcher}.part`, launcher))
    // With no launcher the process never starts, and its step times out.
    .catch(() => {});
  return {
    argv: ['/bin/sh', '-c', AWAIT_LAUNCHER, 'gatework', launcher, argv.map(quoteWord).join(' ')],
    folder,
    isCurrent: () => ready.then(() => isCurrent()).catch(() => false),
    async close() {
      await ready;
      await proxy?.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
