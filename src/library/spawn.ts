import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writtenPaths } from '../core/files.ts';
import { WRITING_TOOLS } from '../core/principal.ts';
import { readWork } from '../gates/documents.ts';
import { type CommandResult, runProgram } from '../sandbox/command.ts';
import { buildEnvironment, buildReach } from '../steps/environment.ts';
import { decideIfConfined, type ProgramGrants, resolveMounts } from './program-grants.ts';
import type { Session } from './session.ts';

const SCRIPT = /\.(?:py|[cm]?[jt]s|sh|rb|pl|r|php|lua|jl)$/i;

export interface SpawnOptions extends ProgramGrants {
  env?: Record<string, string>;
  stdin?: string;
  signal?: AbortSignal;
}

export interface SpawnResult extends CommandResult {
  /** What it wrote, and has published, by path under the run's artifacts. */
  files: string[];
}

export async function spawnInRun(
  session: Session,
  command: string,
  args: string[],
  options: SpawnOptions,
): Promise<SpawnResult> {
  const { attempt, host, evidence } = session;
  const { run, workspace, journal } = attempt;
  // It runs in the workspace, but a script that is not there is looked for where the program is.
  const argv = [command, ...args];
  const scripts: string[] = [];
  for (const [at, word] of argv.slice(0, 2).entries()) {
    const isScript = at === 0 ? word.includes('/') : SCRIPT.test(word);
    if (!isScript || existsSync(join(workspace.path, word)) || !existsSync(resolve(host.cwd, word))) continue;
    argv[at] = resolve(host.cwd, word);
    scripts.push(word);
  }
  const isConfined = decideIfConfined(session, options, session.hasShell || Boolean(options.network ?? options.mounts));
  const home = isConfined ? await workspace.openScratch(`spawn-${randomUUID()}`) : '';
  const readable = resolveMounts(session, { mounts: [...(options.mounts ?? []), ...scripts] });
  const walls = {
    writable: [workspace.path, home],
    readable,
    hidden: run.privateFolders,
    home,
    hidesOwnEnvFiles: session.hasShell,
  };
  const env = { ...buildEnvironment(attempt, { env: {} }), ...options.env, ...session.revealSecrets(options.secrets) };

  const isAgentWriting = (): boolean => [...session.writers].some((isWriting) => isWriting());
  const [beganAlone, evidenceBefore] = [!isAgentWriting(), evidence.length];
  const before = new Map(
    (await workspace.captureChanges()).changes.map(([path, entry]) => [path, JSON.stringify(entry)]),
  );
  await journal.record({ type: 'command.started', ...journal.excerpt(argv.join(' ')) });
  const result = await runProgram(argv, {
    cwd: workspace.path,
    env,
    stdin: options.stdin ?? '',
    signal: AbortSignal.any([attempt.signal, ...(options.signal ? [options.signal] : [])]),
    bounds: isConfined ? { walls, reach: buildReach(attempt, options.network ?? []) } : undefined,
  });
  const { exitCode, stdout, stderr } = result;
  journal.note({ type: 'command.exited', exitCode, stdout: journal.excerpt(stdout), stderr: journal.excerpt(stderr) });
  if (exitCode !== 0) return { ...result, files: [] };

  // If an agent was writing meanwhile, its files cannot be told from the command's, and all wait for the gates.
  const { changes } = await workspace.captureChanges();
  const wasAlone =
    beganAlone &&
    !isAgentWriting() &&
    !evidence.slice(evidenceBefore).some(({ origin }) => WRITING_TOOLS.includes(origin.label));
  const made = wasAlone ? changes.filter(([path, entry]) => before.get(path) !== JSON.stringify(entry)) : [];
  const { documents } = await readWork(run.store.db, '', stdout, made, new Map());
  for (const { name, text } of documents.filter((document) => document.text))
    evidence.push({ kind: 'computed', origin: { label: `${name} of ${command}`, at: new Date().toISOString() }, text });
  await session.publish(made);
  return { ...result, files: writtenPaths(made) };
}
