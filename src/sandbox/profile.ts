import { existsSync, lstatSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import { globby } from 'globby';
import { isLoopback } from '../core/network.ts';
import { ENV_FILE_GLOBS } from '../core/secret-files.ts';
import type { Walls } from './enclosure.ts';
import { isWithin } from './paths.ts';
import { listPrivate } from './private-files.ts';
import { quoteWord } from './process.ts';
import type { Outlet } from './proxy.ts';

const SYSTEM = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/libx32',
  '/etc',
  '/nix/store',
  '/var/cache/fontconfig',
];
/** Seatbelt cannot hide all that the system needs, so there it is people's data that is listed. */
const MACOS_DATA = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];
const RUNTIME = dirname(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json'));
const NODE = [
  process.execPath,
  ...['npm', 'npx', '../lib/node_modules'].map((name) => join(dirname(process.execPath), name)),
];
/** The library starts its bridge to the proxy beside the command, and does not wait for it. */
const AWAIT_BRIDGE = 'for _ in {1..400}; do (: </dev/tcp/127.0.0.1/3128) 2>/dev/null && break; sleep 0.005; done';

let systemSecrets: string[] | undefined;

/** The paths that a sandbox shows and hides. It holds on to the files themselves, so `identities` says which they were. */
export interface View {
  visible: string[];
  hidden: string[];
  identities: string[];
}

export async function surveyView(walls: Walls, program: string): Promise<View> {
  const granted = [...walls.writable, ...walls.readable];
  const hidden = [
    ...walls.hidden.filter((path) => !granted.includes(path)),
    ...(await listEnvFiles(walls.hidesOwnEnvFiles ? granted : walls.readable, walls.hidden)).sort(),
  ];
  const visible = [...granted, ...NODE, ...(isAbsolute(program) ? [program] : [])].filter((path) => existsSync(path));
  const identities = [...visible, ...hidden].map((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // An inode's number is soon used again.
    return `${stats?.dev} ${stats?.ino} ${stats?.birthtimeMs} ${stats?.isFile() ? stats.ctimeMs : ''}`;
  });
  return { visible, hidden, identities };
}

/** A script that runs its argument, a shell command, under the operating system's sandbox. */
export async function buildConfinedLauncher(
  { writable, home }: Walls,
  { visible, hidden }: View,
  domains: string[],
  proxy: Outlet,
  socket: string | undefined,
): Promise<string> {
  // On Linux its loopback is its own, for the servers that it starts, unless it was granted this machine's.
  const direct =
    socket && !domains.some((entry) => isLoopback(entry.replace(/:\d+$/, ''))) ? 'localhost,127.0.0.1,::1' : '';
  const inside = `export HOME=${quoteWord(home)} TMPDIR=${quoteWord(home)} NO_PROXY=${direct} no_proxy=${direct} NODE_USE_ENV_PROXY=1
command=$GATEWORK_COMMAND; unset GATEWORK_COMMAND; eval "exec $command"`;
  const common = {
    needsNetworkRestriction: true,
    writeConfig: { allowOnly: writable, denyWithinAllow: [] },
    allowGitConfig: true,
  };

  let wrapped: string;
  if (socket) {
    const { wrapCommandWithSandboxLinux } = await import(
      '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js'
    );
    systemSecrets ??= listPrivate('/etc');
    wrapped = await wrapCommandWithSandboxLinux({
      ...common,
      command: `${AWAIT_BRIDGE}\n${inside}`,
      httpSocketPath: socket,
      socksSocketPath: socket,
      // Its search is of this process's own folder, which is not writable in there anyway.
      ripgrepConfig: { command: 'true' },
      readConfig: {
        denyOnly: ['/', ...systemSecrets, ...hidden],
        allowWithinDeny: [
          ...SYSTEM.filter((path) => existsSync(path)),
          join(RUNTIME, 'vendor/seccomp'),
          socket,
          ...visible,
        ],
      },
    });
  } else {
    const { wrapCommandWithSandboxMacOS } = await import(
      '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
    );
    wrapped = wrapCommandWithSandboxMacOS({
      ...common,
      command: inside,
      httpProxyPort: proxy.port,
      proxyAuthToken: proxy.token,
      readConfig: { denyOnly: [...MACOS_DATA, ...hidden], allowWithinDeny: visible },
    });
  }
  // The command goes round the library, whose quoting would multiply its length.
  return `export GATEWORK_COMMAND="$1"\n${wrapped}`;
}

async function listEnvFiles(paths: string[], hidden: string[]): Promise<string[]> {
  const found = paths.map(async (path) => {
    const isFolder = statSync(path).isDirectory();
    const files = await globby(isFolder ? ENV_FILE_GLOBS.map((glob) => `**/${glob}`) : ENV_FILE_GLOBS, {
      cwd: isFolder ? path : dirname(path),
      absolute: true,
      dot: true,
      caseSensitiveMatch: false,
      followSymbolicLinks: false,
      suppressErrors: true,
    });
    return files.filter(
      (file) =>
        isWithin(path, file) &&
        !hidden.some((folder) => folder !== path && isWithin(path, folder) && isWithin(folder, file)),
    );
  });
  return (await Promise.all(found)).flat();
}
