import { existsSync } from 'node:fs';
import { UsageError } from '../core/errors.ts';
import { READING_TOOLS } from '../core/principal.ts';
import { SHORTEST_SECRET } from '../core/secret.ts';
import { findAgentsOf, findServersOf, listSecretsOf, listTemplates, type Step } from '../core/workflow.ts';
import { findSandboxFault } from '../sandbox/availability.ts';
import type { Definition } from '../store/definitions.ts';
import type { Db } from '../store/tables.ts';
import { listNamed } from '../workflow/templates.ts';
import { findSecrets, findUpstream, requireUpstream } from './credentials.ts';
import type { Host } from './host.ts';

const NO_KEY = 'an API key';
const NO_SANDBOX = 'a sandbox';

type Needs = Pick<Definition, 'workflow' | 'principal' | 'inputs' | 'script'>;

/** For each of these steps that this machine cannot do, what it lacks. */
export function findLacks(
  host: Host,
  { workflow, principal, inputs, script }: Needs,
  steps: Step[],
): Map<string, string> {
  const absent = workflow.inputs.filter(
    ({ name, type }) =>
      type === 'path' && inputs[name] && inputs[name] !== workflow.workspace?.from && !existsSync(String(inputs[name])),
  );
  const hasModel = findUpstream(host, principal) !== undefined || Boolean(script);
  const secrets = findSecrets(
    host,
    principal,
    steps.flatMap((step) => listSecretsOf(workflow, step)),
  );
  const code = host.program?.code?.get(workflow.name);
  const lacks = new Map<string, string>();
  for (const step of steps) {
    const agents = findAgentsOf(workflow, step);
    const servers = findServersOf(workflow, step);
    // An agent that can read files may read any path input, whether or not its prompt names it.
    const readsAny = agents.some(({ tools }) => tools.some((tool) => READING_TOOLS.includes(tool)));
    const named = absent.length === 0 || readsAny ? undefined : listNamed('inputs', listTemplates(workflow, step));
    const paths = [
      ...agents.flatMap(({ mounts }) => mounts),
      ...(step.confinement?.mounts ?? []),
      ...servers.flatMap((server) => (server.kind === 'stdio' ? server.folder : [])),
    ];
    const lacksCode =
      servers.some(({ kind, name }) => kind === 'code' && !code?.tools.has(name)) ||
      step.gates.checks.some(
        (check) => typeof check !== 'string' && 'function' in check && !code?.checks.has(check.function),
      );
    const lacked = [
      ...(agents.length > 0 && !hasModel ? [NO_KEY] : []),
      ...(step.confinement && findSandboxFault(host.env.PATH) ? [NO_SANDBOX] : []),
      ...listSecretsOf(workflow, step)
        .filter((name) => !secrets.has(name))
        .map(
          (name) =>
            `the secret ${principal.secrets?.[name] ?? name} (a variable of ${SHORTEST_SECRET} characters or more)`,
        ),
      ...absent
        .filter(({ name }) => named?.includes(name) ?? true)
        .map(({ name }) => `${inputs[name]} (the input ${name})`),
      ...new Set(paths.filter((path) => !existsSync(path))),
      ...(lacksCode ? [`the functions that a program gave ${workflow.name}`] : []),
      ...(step.kind === 'program' && !host.program?.perform ? ['the program that opened the run'] : []),
    ];
    if (lacked.length > 0) lacks.set(step.name, lacked.join(' and '));
  }
  return lacks;
}

/** Throws unless this machine can do all of these steps. */
export function requireMeansFor(host: Host, needs: Needs, steps: Step[]): void {
  const [first] = findLacks(host, needs, steps);
  if (!first) return;
  const [step, lack] = first;
  if (lack.startsWith(NO_KEY)) requireUpstream(host, needs.principal);
  const sandbox = lack.startsWith(NO_SANDBOX) ? findSandboxFault(host.env.PATH) : undefined;
  if (!sandbox) throw new UsageError(`The step ${step} needs ${lack}, which this machine does not have.`);
  throw new UsageError(
    [
      `The step ${step} needs a sandbox, and ${sandbox.fault}.`,
      `  ${sandbox.remedy}`,
      '  Or let it do all that you can, with sandbox: { waive: "the reason" }',
    ].join('\n'),
  );
}

/** Throws unless this machine can do all that the run has left to do. */
export async function requireMeans(host: Host, db: Db, runId: string, definition: Definition): Promise<void> {
  const query = db.selectFrom('steps').select('name').distinct().where('run_id', '=', runId);
  const left = new Set((await query.where('status', 'in', ['pending', 'running']).execute()).map(({ name }) => name));
  requireMeansFor(
    host,
    definition,
    definition.workflow.steps.filter(({ name }) => left.has(name)),
  );
}
