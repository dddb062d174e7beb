import { realpathSync } from 'node:fs';
import { dirname, parse, relative, resolve } from 'node:path';
import type { WorkflowCode } from '../core/code.ts';
import { type Problem, UsageError } from '../core/errors.ts';
import { isObject, type JsonObject, toText, valueAt } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { DEFAULT_CAP_NANOS, type Nanos } from '../core/money.ts';
import type { Principal } from '../core/principal.ts';
import { type Step, taskOf, type Workflow } from '../core/workflow.ts';
import { DEFAULT_AGENT, type LoadedAgent, loadAgent } from './agents.ts';
import { DEFAULT_GATES, loadGates } from './gates.ts';
import { inlineNested } from './inline.ts';
import { declareInputs, resolveInputs, resolvePath } from './inputs.ts';
import type { Loading } from './loading.ts';
import { loadServers } from './mcp.ts';
import { listOriginal, loadWorkspace, type Original } from './original.ts';
import { parseLeniently } from './parse.ts';
import { addPlanners } from './plan.ts';
import { checkAgainstPrincipal } from './principals.ts';
import { checkReferences } from './references.ts';
import { unrollRepeats } from './repeat.ts';
import { KEY_HINTS, workflowSchema } from './schema.ts';
import { findPrincipal, readSettings } from './settings.ts';
import { snapshotWorkflowFiles } from './snapshot.ts';
import { Source } from './source.ts';
import { loadStep } from './steps.ts';

const DEFAULT_CONCURRENCY = 8;

export interface LoadOptions {
  cwd: string;
  /** Left out when only the file is to be checked. */
  inputs?: JsonObject | undefined;
  /** Gatework's own folders, which no snapshot takes. */
  ownFolders: string[];
  /** Who it is to run as: a name in the settings, or a principal that a program has made. */
  principal?: string | Principal | undefined;
  /** The real paths of the workflows that this one is nested in. */
  outer?: string[];
  /** The nested workflows so far, by their paths. Files that each name the next one twice would otherwise take for ever. */
  loaded?: Map<string, Promise<LoadedWorkflow>>;
  /** The file's text, if it has been read already. */
  text?: string;
}

/** A workflow that a program defines. Its paths are relative to the current folder. */
export interface InlineWorkflow {
  data: { name: string };
  code: WorkflowCode;
}

export interface LoadedWorkflow {
  workflow: Workflow;
  principal: Principal;
  inputs: JsonObject;
  snapshot: Loading['snapshot'];
  named: Loading['named'];
  original?: Original | undefined;
  /** Its `budget`, if it has one. */
  statedCapNanos?: Nanos | undefined;
  warnings: Problem[];
}

/** Reads and checks a workflow file and its inputs. Throws one `UsageError` that holds every problem found. */
export async function loadWorkflow(given: string | InlineWorkflow, options: LoadOptions): Promise<LoadedWorkflow> {
  const { cwd, ownFolders, loaded = new Map<string, Promise<LoadedWorkflow>>() } = options;
  const settings = await readSettings(cwd);
  const principal = findPrincipal(settings, options.principal);
  const isFile = typeof given === 'string';
  const file = isFile ? given : `workflow ${given.data.name}`;
  const text = isFile ? options.text : JSON.stringify(given.data, undefined, 2);
  const source = text === undefined ? await Source.read(file, cwd) : new Source(file, text);
  const raw = source.readValue() ?? {};
  const folder = isFile ? dirname(resolve(cwd, file)) : cwd;
  const named = new Set([resolve(cwd, file)]);
  const loading: Loading = {
    source,
    raw,
    folder,
    settings,
    snapshot: new Map(),
    named,
    code: isFile ? undefined : given.code,
    nested: new Map(),
    async loadOther(other, otherText) {
      const path = resolvePath(other, folder);
      const outer = [...(options.outer ?? []), ...(isFile ? [realpathSync(resolve(cwd, file))] : [])];
      if (outer.includes(realpathSync(path))) throw new UsageError(`${other} would contain itself.`);
      if (outer.length > LIMITS.workflowDepth)
        throw new UsageError(`Workflows can be nested at most ${LIMITS.workflowDepth} deep.`);
      const nested =
        loaded.get(path) ??
        loadWorkflow(relative(cwd, path), { cwd, ownFolders, principal, outer, loaded, text: otherText });
      loaded.set(path, nested);
      return nested;
    },
  };
  checkStepCount(loading);
  const entry = parseLeniently(source, workflowSchema, raw, KEY_HINTS) ?? {};

  const agents = new Map<string, LoadedAgent>();
  for (const [name, agent] of Object.entries({ [DEFAULT_AGENT]: {}, ...entry.agents })) {
    agents.set(name, await loadAgent(loading, name, agent));
  }
  const gates = await loadGates(loading, entry.gates, DEFAULT_GATES, ['gates']);
  const steps: Step[] = [];
  for (const [name, step] of Object.entries(entry.steps ?? {}))
    steps.push(await loadStep(loading, name, step, agents, gates));
  // An input whose declaration is faulty is still known by name, so its uses are not reported as well.
  const declared = Object.keys(isObject(raw) && isObject(raw.inputs) ? raw.inputs : {}).map((name) => [name, {}]);
  const workflow: Workflow = {
    name: entry.name ?? parse(file).name,
    description: entry.description,
    inputs: declareInputs(source, { ...Object.fromEntries(declared), ...entry.inputs }, folder),
    capNanos: entry.budget ?? DEFAULT_CAP_NANOS,
    concurrency: entry.concurrency ?? DEFAULT_CONCURRENCY,
    agents: [...agents.values()].map(({ agent }) => agent),
    steps,
    mcp: entry.mcp && loadServers(loading, entry.mcp),
    judgeModel: settings.judgeModel,
    prices: settings.prices,
  };
  checkReferences(loading, workflow);
  checkAgainstPrincipal(loading, workflow, principal);
  const inputs = options.inputs ? resolveInputs(source, workflow.inputs, options.inputs, cwd) : {};
  workflow.workspace = loadWorkspace(loading, entry.workspace, workflow, options.inputs && inputs);
  const from = options.inputs && workflow.workspace?.from;
  const original = from ? await listOriginal(loading, from, ownFolders) : undefined;
  const leaveOut = ownFolders.map((own) => relative(folder, own)).filter((path) => path && !path.startsWith('..'));
  await snapshotWorkflowFiles(loading, entry.files, listTexts(workflow), leaveOut);
  source.throwIfProblems();
  const whole = inlineNested(loading, {
    ...workflow,
    steps: unrollRepeats(loading, addPlanners(workflow), entry.steps ?? {}),
  });
  source.throwIfProblems();
  return {
    workflow: whole,
    principal,
    inputs,
    snapshot: loading.snapshot,
    named: loading.named,
    original,
    statedCapNanos: entry.budget,
    warnings: source.warnings,
  };
}

function checkStepCount({ source, raw }: Loading): void {
  const steps = valueAt(raw, ['steps']);
  const count = isObject(steps) ? Object.keys(steps).length : 0;
  if (count > LIMITS.steps) {
    const limit = LIMITS.steps.toLocaleString('en-US');
    source.report(['steps'], `A workflow can have at most ${limit} steps.`, 'Use each for steps that are alike.');
    source.throwIfProblems();
  }
  if (isObject(raw) && (steps === undefined || (isObject(steps) && count === 0))) {
    source.report(['steps'], 'The workflow has no steps.', 'Add one, such as steps: { hello: { run: echo hello } }.');
  }
}

function listTexts({ steps, agents }: Workflow): string[] {
  return [
    ...steps.flatMap((step) => [taskOf(step), ...step.gates.checks.map(toText)]),
    ...agents.map((agent) => agent.prompt),
  ];
}
