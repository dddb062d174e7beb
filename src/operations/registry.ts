import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ConflictError, NotFoundError, PolicyError, UsageError } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { formatNanos, type Nanos, toUsd } from '../core/money.ts';
import type { Caller } from '../core/scopes.ts';
import type { Input, Workflow } from '../core/workflow.ts';
import { followLinks, isWithin } from '../sandbox/paths.ts';
import { readDefinition } from '../store/definitions.ts';
import type { Db } from '../store/tables.ts';
import { resolvePath } from '../workflow/inputs.ts';
import { findRegistrations, type Registration } from '../workflow/serving.ts';
import { readSettings, SETTINGS_FILE } from '../workflow/settings.ts';
import { suggest } from '../workflow/suggest.ts';
import type { Backend, Host } from './host.ts';
import { hasRun } from './lookup.ts';
import { chooseRunId, type PreparedRun, prepareRun } from './start-run.ts';
import { validateWorkflow } from './validate.ts';

const DEMO_DIR = fileURLToPath(new URL('../../examples/demo', import.meta.url));

export const DEMO = { file: join(DEMO_DIR, 'workflow.yaml'), script: join(DEMO_DIR, 'script.yaml') };

export interface WorkflowView {
  name: string;
  description?: string | undefined;
  scripted: boolean;
  budgetUsd?: number | undefined;
  inputs: (Input & { required: boolean })[];
  /** The folders that its path inputs may lead into. */
  paths: string[];
  /** Why it cannot be started now. */
  problem?: string | undefined;
}

export interface CallerRequest {
  workflow: string;
  inputs: JsonObject;
  id?: string | undefined;
  capNanos?: Nanos | undefined;
}

/** Until the operator registers any, there is the demo, which costs nothing. */
async function listRegistered(host: Host, principal: string): Promise<Map<string, Registration>> {
  const { workflows = new Map<string, Registration>([['demo', DEMO]]) } = await readSettings(host.cwd);
  return new Map([...workflows].filter(([, { principals }]) => principals?.includes(principal) ?? true));
}

/** A path as a caller would give it, which tells nothing of the server's other folders. */
function showDefault({ cwd }: Host, { type, default: fallback }: Input): Json | undefined {
  if (type !== 'path' || typeof fallback !== 'string') return fallback;
  return isWithin(cwd, fallback) ? `./${relative(cwd, fallback)}` : undefined;
}

export async function listWorkflows(host: Host, principal: string): Promise<WorkflowView[]> {
  const view = async ([name, { file, script, paths = [] }]: [string, Registration]): Promise<WorkflowView> => {
    const known = { name, scripted: script !== undefined, paths };
    try {
      const { workflow } = await validateWorkflow(host, file, undefined, principal);
      const inputs = workflow.inputs.map((input) => ({
        ...input,
        default: showDefault(host, input),
        required: input.default === undefined,
      }));
      return { ...known, description: workflow.description, budgetUsd: toUsd(workflow.capNanos), inputs };
    } catch (error) {
      if (error instanceof UsageError) return { ...known, inputs: [], problem: error.message };
      throw error;
    }
  };
  return Promise.all([...(await listRegistered(host, principal))].map(view));
}

/** A caller chooses only among what the operator has registered. */
export async function prepareForCaller(
  host: Host,
  { store }: Backend,
  caller: Caller,
  request: CallerRequest,
): Promise<PreparedRun> {
  const { principal } = caller;
  const registered = await listRegistered(host, principal);
  const entry = registered.get(request.workflow);
  if (!entry) {
    const hint = suggest(request.workflow, [...registered.keys()], `They are registered in ${SETTINGS_FILE}.`);
    throw new NotFoundError(`There is no workflow named ${request.workflow}. ${hint}`);
  }
  if (request.id !== undefined) await requireFreeId(host, store.db, chooseRunId('', request.id));
  const { workflow } = await validateWorkflow(host, entry.file, undefined, principal);
  if ((request.capNanos ?? 0) > workflow.capNanos && !caller.scopes.includes('approve'))
    throw new PolicyError(`A budget above the workflow's ${formatNanos(workflow.capNanos)} needs the approve scope.`);
  return prepareRun(host, {
    ...request,
    file: entry.file,
    script: entry.script,
    inputs: await confinePaths(host, workflow, request.inputs, entry.paths ?? []),
    principal,
    isForOthers: host.databaseUrl !== undefined,
  });
}

/** A run that was started at the command line has no entry, and may be carried on with as it is. */
export async function requireStillOffered(
  host: Host,
  { store }: Backend,
  id: string,
  isReload: boolean,
): Promise<void> {
  const { origin, principal } = await readDefinition(store.db, id);
  const entries = [...findRegistrations(await readSettings(host.cwd), origin).values()];
  if (entries.some(({ principals }) => principals?.includes(principal.id) ?? true)) return;
  if (entries.length > 0 || isReload)
    throw new PolicyError(`The run's workflow is not registered for ${principal.id}.`);
}

/** A caller must not take the name of a schedule's next run, or publish over the files of one that was pruned. */
async function requireFreeId({ artifactsRoot }: Host, db: Db, id: string): Promise<void> {
  const isInUse = /-\d{8}T\d{6}Z$/.test(id) || existsSync(join(artifactsRoot, id));
  if (isInUse && !(await hasRun(db, id))) throw new ConflictError(`The id ${id} is not free. Choose another.`);
}

/** Each path as it really leads, so that changing a link later changes nothing. A refusal does not say what exists. */
async function confinePaths(host: Host, workflow: Workflow, given: JsonObject, allowed: string[]): Promise<JsonObject> {
  const roots = await Promise.all(allowed.map((folder) => followLinks(resolvePath(folder, host.cwd))));
  const own = await Promise.all([host.home, host.artifactsRoot].map(followLinks));
  const inputs = { ...given };
  for (const { name, default: fallback } of workflow.inputs.filter(({ type }) => type === 'path')) {
    const value = given[name];
    if (typeof value !== 'string' || resolvePath(value, host.cwd) === fallback) continue;
    const path = await followLinks(resolvePath(value, host.cwd)).catch(() => undefined);
    // Gatework's folders hold other principals' runs, so they are offered only by naming a part of them.
    const admits = (root: string): boolean =>
      path !== undefined &&
      isWithin(root, path) &&
      own.every((folder) => isWithin(folder, root) || !(isWithin(folder, path) || isWithin(path, folder)));
    if (!path || !roots.some(admits)) {
      const limit =
        allowed.length > 0
          ? `must lead into ${allowed.join(' or ')}`
          : 'cannot be given, since the workflow is registered with no paths';
      throw new PolicyError(`The input ${name} ${limit}.`);
    }
    inputs[name] = path;
  }
  return inputs;
}
