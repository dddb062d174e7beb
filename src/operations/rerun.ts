import { resolve } from 'node:path';
import { ConflictError, type Problem, UsageError } from '../core/errors.ts';
import { Graph } from '../core/graph.ts';
import type { JsonObject } from '../core/json.ts';
import type { Nanos } from '../core/money.ts';
import { nameOf } from '../core/run.ts';
import type { Workflow } from '../core/workflow.ts';
import { type Definition, readDefinition, saveDefinition } from '../store/definitions.ts';
import { appendEvents } from '../store/events.ts';
import type { RunStore } from '../store/store.ts';
import { reopenSteps } from '../worker/reopen.ts';
import { wakeRun } from '../worker/run-status.ts';
import { createSteps } from '../worker/transitions.ts';
import { undoSteps } from '../worker/undo.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import { carryPlans, findStartOf } from '../workflow/plans/revise.ts';
import { readSettings } from '../workflow/settings.ts';
import { setRunCap } from './caps.ts';
import { type Change, changeRun } from './change-run.ts';
import { listChangedSteps } from './changed-steps.ts';
import type { Backend, Host } from './host.ts';
import { findLacks, requireMeans } from './lacks.ts';
import { requireRun, requireStep } from './lookup.ts';
import { storeSnapshot } from './start-run.ts';
import { validateWorkflow } from './validate.ts';

export interface RerunRequest {
  id: string;
  /** Steps or instances to run again whether or not they have changed. */
  from?: string[] | undefined;
  /** Read the workflow again: from where it was, or from this file. */
  reload?: boolean | string | InlineWorkflow | undefined;
  /** Inputs to change. They imply `reload`. */
  inputs?: JsonObject | undefined;
  capNanos?: Nanos | undefined;
  isDryRun?: boolean | undefined;
  isForOthers?: boolean | undefined;
}

export interface RerunPlan {
  /** Each step that starts from nothing, and why. */
  steps: Record<string, 'named' | 'changed' | 'new' | 'follows'>;
  /** Those of them that have `once`. */
  once: string[];
  removed: string[];
  warnings: Problem[];
}

/** Has the named and the changed steps run again, with all that follows them. Every other passed step stands. */
export async function rerun(host: Host, backend: Backend, request: RerunRequest): Promise<RerunPlan> {
  const { id, capNanos } = request;
  const store = backend.store.forRun(id);
  const { revision } = await requireRun(store.db, id);
  const before = await readDefinition(store.db, id);
  const from = (request.from ?? []).map((name) => findStartOf(before.workflow.steps, name));
  const isReload = Boolean(request.reload || request.inputs);
  if (!isReload && from.length === 0)
    throw new UsageError(
      'Say what to run again: name a step to start from, reload the workflow, or both.',
      'Use --from STEP or --reload.',
    );
  const { after, changed, warnings } = isReload
    ? await reload(host, store, before, request)
    : { after: before, changed: [], warnings: [] };
  const graph = new Graph(after.workflow.steps);
  for (const step of from.filter((name) => !graph.isOrdered(name))) {
    await requireStep(store.db, id, step);
    if (!graph.isOrdered(nameOf(step))) throw new UsageError(`The workflow no longer has a step named ${step}.`);
  }

  const known = new Set(before.workflow.steps.map(({ name }) => name));
  const steps: RerunPlan['steps'] = {};
  const redone = new Set<string>();
  for (const { name, needs } of graph.ordered) {
    const named = from.filter((step) => nameOf(step) === name);
    if (changed.includes(name)) steps[name] = known.has(name) ? 'changed' : 'new';
    else if (needs.some(({ step }) => redone.has(step))) steps[name] = 'follows';
    else if (named.length > 0) for (const step of named) steps[step] = 'named';
    else continue;
    redone.add(name);
  }
  const once = Object.keys(steps).filter((step) => graph.step(nameOf(step)).once);
  const plan = { steps, once, removed: [...known].filter((name) => !graph.isOrdered(name)), warnings };
  if (request.isDryRun) return plan;

  await changeRun(backend, id, async (stored) => {
    const change = { ...stored, graph };
    const { tx, queue, run } = change;
    if (run.revision !== revision || (await queue.inspect(tx, id)).held.length > 0)
      throw new ConflictError(
        `A worker is on the run ${id}. Let it finish, or pause the run first.`,
        `gatework pause ${id}`,
      );
    await appendEvents(tx, id, [{ type: 'run.revised', by: host.user, steps: Object.keys(steps), reloaded: isReload }]);
    await saveDefinition(tx, id, after);
    createSteps(
      change,
      after.workflow.steps.filter(({ name }) => !known.has(name)),
    );
    await adoptStepCaps(change, before.workflow, after.workflow);
    const newCapNanos =
      capNanos ?? (after.workflow.capNanos === before.workflow.capNanos ? undefined : after.workflow.capNanos);
    if (newCapNanos !== undefined) await setRunCap(tx, id, newCapNanos);
    await wakeRun(tx, id, [run.status]);
    await undoSteps(change, { redone: [...changed, ...from] });
    await reopenSteps(change, undefined);
    if (!request.isForOthers) await requireMeans(host, tx, id, after);
  });
  return plan;
}

async function reload(
  host: Host,
  store: RunStore,
  before: Definition,
  request: RerunRequest,
): Promise<{ after: Definition; changed: string[]; warnings: Problem[] }> {
  const { origin } = before;
  const stored = origin?.file && resolve(origin.cwd, origin.file);
  const file =
    typeof request.reload === 'string'
      ? resolve(host.cwd, request.reload)
      : typeof request.reload === 'object'
        ? request.reload
        : stored;
  if (!file)
    throw new UsageError(
      `The run ${request.id} does not say where its workflow is. Give the one to reload.`,
      'Use --reload FILE',
    );
  // The settings that count are those of the folder that the run was started in.
  const there = { ...host, cwd: origin && file === stored ? origin.cwd : host.cwd };
  const principal = (await readSettings(there.cwd)).principals.get(before.principal.id) ?? before.principal;
  const declared = (await validateWorkflow(there, file, undefined, principal)).workflow.inputs;
  const kept = Object.entries(before.inputs).filter(
    ([name, value]) =>
      value !== null &&
      (!origin || Object.hasOwn(origin.inputs, name)) &&
      declared.some((input) => input.name === name),
  );
  const given = Object.entries(request.inputs ?? {}).map(([name, value]) => {
    const isPath =
      typeof value === 'string' &&
      /^[^~]/.test(value) &&
      declared.some((input) => input.name === name && input.type === 'path');
    return [name, isPath ? resolve(host.cwd, value) : value];
  });
  const inputs: JsonObject = Object.fromEntries([...kept, ...given]);
  const loaded = await validateWorkflow(there, file, inputs, principal);

  let { script } = before;
  const scriptFile = origin?.scriptFile && resolve(origin.cwd, origin.scriptFile);
  if (scriptFile) {
    const { loadScript } = await import('../testing/script.ts');
    script = await loadScript(
      scriptFile,
      there.cwd,
      loaded.workflow.steps.map(({ name }) => name),
    );
    loaded.named.add(scriptFile);
  }
  // Looking for the secrets has them redacted from the snapshot.
  findLacks(host, { ...loaded, script }, loaded.workflow.steps);
  const { steps, stale } = carryPlans(before.workflow.steps, loaded.workflow.steps);
  const after: Definition = {
    ...before,
    workflow: { ...loaded.workflow, steps },
    principal,
    inputs: loaded.inputs,
    snapshot: await storeSnapshot(store, loaded),
    script,
    origin: {
      host: origin?.host ?? '',
      cwd: there.cwd,
      file: typeof file === 'string' ? file : '',
      scriptFile,
      inputs,
    },
  };
  return {
    after,
    changed: [...new Set([...stale, ...(await listChangedSteps(before, after, loaded))])],
    warnings: loaded.warnings,
  };
}

/** A cap that was raised by hand stays, unless the file now gives another. */
async function adoptStepCaps({ tx, runId }: Change, before: Workflow, after: Workflow): Promise<void> {
  const caps = new Map(before.steps.map(({ name, capNanos }) => [name, capNanos]));
  for (const { name, capNanos } of after.steps.filter((step) => step.capNanos !== caps.get(step.name)))
    await tx
      .updateTable('steps')
      .set({ cap_nanos: capNanos ?? null })
      .where('run_id', '=', runId)
      .where('name', '=', name)
      .execute();
}
