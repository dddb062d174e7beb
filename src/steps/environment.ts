import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AttemptError } from '../core/errors.ts';
import type { CommandOptions } from '../sandbox/command.ts';
import type { Reach } from '../sandbox/enclosure.ts';
import { applyChanges } from '../sandbox/folder.ts';
import type { Environment } from '../sandbox/process.ts';
import { WORKFLOW_PART } from '../workflow/snapshot.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt, Site } from './attempt.ts';

const MOST_REFUSALS = 100;

/** A new copy of one part of the run's snapshot. Each user gets its own, so none can change another's scripts. */
export async function copySnapshot({ run, workspace }: Site, name: string, part: string): Promise<string> {
  const folder = await workspace.openScratch(name);
  const files = run.snapshot.filter(([path]) => path.startsWith(`${part}/`));
  await applyChanges(run.store, folder, [[`${part}/`, { kind: 'folder' }], ...files]);
  return join(folder, part);
}

export function idempotencyKeyOf({ run, lease, revision }: Site): string {
  return `${run.id}/${lease.stepId}${revision > 0 ? `/${revision}` : ''}`;
}

export function revealSecrets({ run }: Site, names: string[] = []): Environment {
  return Object.fromEntries(
    names.map((name) => {
      const secret = run.secrets.get(name);
      if (!secret) throw new AttemptError('permanent', `This worker does not have the secret ${name}.`);
      return [name, secret.reveal()];
    }),
  );
}

/** The whole environment of a process that works for this attempt. The values of `env` are templates. */
export function buildEnvironment(
  attempt: Site,
  { env, secrets }: { env: Environment; secrets?: string[] | undefined },
): Environment {
  const { run, lease, scope, workspace } = attempt;
  return {
    ...run.env,
    // The workspace may lie inside the user's own repository, which git must not find from there.
    GIT_CEILING_DIRECTORIES: dirname(workspace.path),
    ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, render(value, scope)])),
    ...revealSecrets(attempt, secrets),
    GATEWORK_RUN_ID: run.id,
    GATEWORK_STEP_ID: lease.stepId,
    GATEWORK_IDEMPOTENCY_KEY: idempotencyKeyOf(attempt),
    GATEWORK_WORKSPACE: workspace.path,
  };
}

/** The real paths of the run's path inputs and of these mounts. One that is not on this machine is for other steps. */
export function listReadable({ run }: Site, mounts: string[]): string[] {
  const inputs = run.workflow.inputs.flatMap(({ name, type }) =>
    type === 'path' && run.inputs[name] ? String(run.inputs[name]) : [],
  );
  return [...inputs, ...mounts].filter((path) => existsSync(path)).map((path) => realpathSync(path));
}

/** Each address that is refused goes on the record once. */
export function buildReach({ journal }: Attempt, domains: string[]): Reach {
  const refused = new Set<string>();
  return {
    domains,
    onRefusal(address) {
      if (refused.has(address) || refused.size >= MOST_REFUSALS) return;
      refused.add(address);
      journal.note({ type: 'policy.violation', tool: 'network', reason: `${address} was not granted.` });
    },
  };
}

/** Where and how the step's own command runs, or its checks. `user` names the folders that it gets to itself. */
export async function prepareCommands(
  attempt: Attempt,
  user: string,
): Promise<Omit<CommandOptions, 'stdin' | 'signal'>> {
  const { run, step, workspace } = attempt;
  const cwd = await workspace.open();
  const scripts = await copySnapshot(attempt, `${user}-files`, step.within?.part ?? WORKFLOW_PART);
  const env = { ...buildEnvironment(attempt, step), GATEWORK_WORKFLOW_DIR: scripts };
  const { confinement } = step;
  // A delegate's files are in the workspace too.
  const writers =
    step.kind === 'prompt' ? [step.agent, ...(step.delegation?.agents.map(({ name }) => name) ?? [])] : [];
  const isHeld = writers.some((name) => confinement?.agents.includes(name));
  const agent = isHeld ? run.workflow.agents.find(({ name }) => name === writers[0]) : undefined;
  if (!confinement || !(agent || confinement.commands)) return { cwd, env };
  const { network = [], mounts } = agent ?? confinement;
  const home = await workspace.openScratch(`${user}-home`);
  const walls = {
    writable: [cwd, scripts, home],
    readable: listReadable(attempt, mounts),
    hidden: run.privateFolders,
    home,
    // A check runs what the agent wrote.
    hidesOwnEnvFiles: Boolean(agent),
  };
  return { cwd, env, bounds: { reach: buildReach(attempt, network), walls } };
}
