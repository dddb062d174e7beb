import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import { basename } from 'node:path';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { formatUsd } from '../core/money.ts';
import { redact } from '../core/secret.ts';
import { openRun } from '../library/open-run.ts';
import { findUpstream, requireUpstream } from '../operations/credentials.ts';
import { createBackend, type Host } from '../operations/host.ts';
import { type Environment, killGroup, spawnGroup } from '../sandbox/process.ts';
import { findPrincipal, readSettings, type Settings } from '../workflow/settings.ts';
import { readHost } from './read-host.ts';

/** With any of these, a program would reach a model or the ledger without the gateway. */
const WITHHELD = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(USE_\w+|OAUTH_TOKEN)|GATEWORK_DATABASE_URL)$/;
const OVER_BUDGET = 3;

export async function exec(
  [command = '', ...args]: string[],
  options: { budget?: number; as?: string; id?: string },
): Promise<void> {
  if (!command) throw new UsageError('The command is empty.');
  const host = readHost();
  const settings = await readSettings(host.cwd);
  const principal = findPrincipal(settings, options.as);
  requireUpstream(host, principal);
  // Opening the run has the principal's secrets redacted too, and the program keeps those.
  const inherited = withholdKeys(host, settings);
  const backend = await createBackend(host);
  try {
    const run = await openRun(host, backend, {
      name: basename(command),
      id: options.id,
      principal: options.as,
      capNanos: options.budget,
    });
    const env = { ...inherited, ...run.env() };
    const exitCode = await runAttached(command, args, env, run.signal).catch(async (error) => {
      await run.close(error);
      throw new UsageError(
        codeOf(error) === 'ENOENT'
          ? `There is no command named ${command}.`
          : `Cannot start ${command}: ${messageOf(error)}.`,
      );
    });
    const { id, status, costUsd, budgetUsd, steps } = await run.close(
      exitCode === 0 ? undefined : `It exited with ${exitCode}.`,
    );
    const why = status === 'over_budget' ? ` ${steps.main?.reason}` : '';
    process.stderr.write(`gatework: ${id} spent ${formatUsd(costUsd)} of ${formatUsd(budgetUsd)}.${why}\n`);
    process.exitCode = status === 'over_budget' ? OVER_BUDGET : exitCode;
  } finally {
    await backend.close();
  }
}

/** The caller's environment, less every variable that holds a principal's key. */
function withholdKeys(host: Host, { principals }: Settings): Environment {
  // Finding a key has it redacted.
  for (const principal of [undefined, ...principals.values()]) findUpstream(host, principal);
  const variables = [...principals.values()].map(({ credential }) => credential?.variable);
  const kept = Object.entries(host.env).flatMap(([name, value = '']) =>
    WITHHELD.test(name) || variables.includes(name) || redact(value) !== value ? [] : [[name, value]],
  );
  const bypass = [host.env.NO_PROXY ?? host.env.no_proxy ?? [], '127.0.0.1'].flat().join(',');
  return { ...Object.fromEntries(kept), NO_PROXY: bypass, no_proxy: bypass };
}

/** The program keeps the terminal, so it cannot have a session of its own. A watchdog beside it knows it by its mark. */
async function runAttached(command: string, args: string[], env: Environment, signal: AbortSignal): Promise<number> {
  const mark = randomUUID();
  const watchdog = spawnGroup('read -r _', [], '/', {}, { mark });
  try {
    const child = spawn(command, args, { env: { ...env, GATEWORK_MARK: mark }, stdio: 'inherit' });
    signal.addEventListener('abort', () => child.kill('SIGKILL'));
    // A terminal sends Ctrl-C to the program itself.
    process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
    for (const name of ['SIGTERM', 'SIGHUP'] as const) process.on(name, () => child.kill(name));
    const [code, killer] = await once(child, 'exit');
    return code ?? 128 + constants.signals[killer as NodeJS.Signals];
  } finally {
    await killGroup(watchdog);
  }
}
