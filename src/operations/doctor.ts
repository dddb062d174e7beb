import { access, constants, mkdtemp, realpath, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf, messageOf } from '../core/errors.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { findSandboxFault } from '../sandbox/availability.ts';
import { runCommand } from '../sandbox/command.ts';
import { pickInherited } from '../sandbox/process.ts';
import { readSettings, SETTINGS_FILE } from '../workflow/settings.ts';
import { findSecrets, requireUpstream } from './credentials.ts';
import { findBackend, type Host } from './host.ts';

const PATIENCE_MS = 20_000;

export interface Diagnosis {
  name: string;
  isSound: boolean;
  /** What was found, or what is wrong and how to put it right. */
  detail: string;
}

/** Tries each thing that a run depends on. It makes no model call. */
export async function diagnose(host: Host): Promise<Diagnosis[]> {
  const settings = readSettings(host.cwd);
  const defined = (await settings.catch(() => undefined))?.principals;
  const principals = defined?.size ? [...defined.values()] : [DEFAULT_PRINCIPAL];
  const trials: [string, () => Promise<string>][] = [
    ['Settings', () => settings.then(() => `${SETTINGS_FILE} is valid, or there is none`)],
    ['Home', () => requireWritable(host.home).then(() => host.home)],
    [
      'Database',
      () =>
        findBackend(host)
          .then((backend) => backend?.close())
          .then(() => (host.databaseUrl ? 'Postgres' : 'SQLite')),
    ],
    ['Claude Code', async () => findClaudeCode()],
    ['Commands', () => tryCommand(host, false).then(() => 'bash')],
    ['Sandbox', () => trySandbox(host)],
    ...principals.map((principal): [string, () => Promise<string>] => [
      `Principal ${principal.id}`,
      async () => {
        const { apiKey, authToken } = requireUpstream(host, principal);
        const names = Object.keys(principal.secrets ?? {});
        const found = findSecrets(host, principal, names);
        const missing = names.filter((name) => !found.has(name)).map((name) => principal.secrets?.[name]);
        if (missing.length > 0) throw new Error(`These secrets are not set, or are too short: ${missing.join(', ')}`);
        return `${(apiKey ?? authToken)?.name} is set, and has not been tried`;
      },
    ]),
  ];
  return Promise.all(
    trials.map(([name, trial]) =>
      trial().then(
        (detail) => ({ name, isSound: true, detail }),
        (error) => ({ name, isSound: false, detail: messageOf(error) }),
      ),
    ),
  );
}

function requireWritable(folder: string): Promise<void> {
  return access(folder, constants.W_OK).catch((error) => {
    if (codeOf(error) === 'ENOENT') return requireWritable(dirname(folder));
    throw new Error(`${folder} cannot be written. Set GATEWORK_HOME to a folder that can.`);
  });
}

function findClaudeCode(): string {
  const fromSdk = createRequire(createRequire(import.meta.url).resolve('@anthropic-ai/claude-agent-sdk'));
  const name = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
  for (const variant of [name, `${name}-musl`]) {
    try {
      return `Agent SDK ${fromSdk(`${variant}/package.json`).version}`;
    } catch {}
  }
  throw new Error(`${name} is not installed. Install Gatework again, without --omit=optional.`);
}

async function trySandbox(host: Host): Promise<string> {
  const found = findSandboxFault(host.env.PATH);
  if (found) throw new Error(`Agents with Bash cannot run, since ${found.fault}.\n${found.remedy}`);
  await tryCommand(host, true);
  return process.platform === 'linux' ? 'bubblewrap' : 'Seatbelt, with which Gatework is untested';
}

async function tryCommand(host: Host, isConfined: boolean): Promise<void> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), 'gatework-')));
  const walls = { writable: [cwd], readable: [], hidden: [], home: cwd, hidesOwnEnvFiles: false };
  const bounds = isConfined ? { walls, reach: { domains: [], onRefusal() {} } } : undefined;
  const options = { cwd, env: pickInherited(host.env), stdin: '', signal: AbortSignal.timeout(PATIENCE_MS), bounds };
  const { exitCode, stderr } = await runCommand('true', options).finally(() => rm(cwd, { recursive: true }));
  if (exitCode !== 0) throw new Error(stderr.trim() || `A command exited with ${exitCode}.`);
}
