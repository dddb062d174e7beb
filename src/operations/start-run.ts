import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { payerOf, saveCaps } from '../budget/payer.ts';
import { ConflictError, UsageError } from '../core/errors.ts';
import type { Changes } from '../core/files.ts';
import { Graph } from '../core/graph.ts';
import type { JsonObject } from '../core/json.ts';
import type { Nanos } from '../core/money.ts';
import { DEFAULT_PRINCIPAL, type Principal } from '../core/principal.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { capturePaths, storeFile } from '../sandbox/capture.ts';
import { type Definition, type Origin, readDefinition, saveDefinition } from '../store/definitions.ts';
import { appendEvents } from '../store/events.ts';
import type { RunStore, Work } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import type { Script } from '../testing/script.ts';
import { wakeRun } from '../worker/run-status.ts';
import { createSteps, startOrSkip } from '../worker/transitions.ts';
import type { InlineWorkflow, LoadedWorkflow } from '../workflow/load.ts';
import { ORIGINAL_PART } from '../workflow/original.ts';
import type { Backend, Host } from './host.ts';
import { findLacks, requireMeansFor } from './lacks.ts';
import { validateWorkflow } from './validate.ts';

const RUN_ID = /^[A-Za-z0-9][\w.-]{0,99}$/;

export interface RunRequest {
  file: string | InlineWorkflow;
  inputs: JsonObject;
  principal?: string | Principal | undefined;
  id?: string | undefined;
  capNanos?: Nanos | undefined;
  /** A script, or the path of one. */
  script?: string | object | undefined;
  /** Other machines will do the work, so this one needs no key. */
  isForOthers?: boolean | undefined;
}

export interface PreparedRun extends LoadedWorkflow {
  id: string;
  capNanos: Nanos;
  script: Script | undefined;
  origin: Origin;
}

/** Checks all that can be checked beforehand, and changes nothing. */
export async function prepareRun(host: Host, request: RunRequest): Promise<PreparedRun> {
  const loaded = await validateWorkflow(host, request.file, request.inputs, request.principal);
  const steps = loaded.workflow.steps.map(({ name }) => name);
  const script =
    request.script === undefined
      ? undefined
      : await (await import('../testing/script.ts')).loadScript(request.script, host.cwd, steps);
  return prepareLoaded(host, request, loaded, script);
}

/** The rest of `prepareRun`, once the files are read. */
export function prepareLoaded(
  host: Host,
  request: RunRequest,
  loaded: LoadedWorkflow,
  script: Script | undefined,
): PreparedRun {
  const { workflow } = loaded;
  const id = chooseRunId(workflow.name, request.id);
  // Looking for the secrets also has them redacted from the snapshot.
  if (request.isForOthers) findLacks(host, { ...loaded, script }, workflow.steps);
  else requireMeansFor(host, { ...loaded, script }, workflow.steps);
  const stored = [workflow, loaded.inputs, script];
  const [held] = /(?<=\[redacted )[^\]]+/.exec(stringifyRedacted(stored)) ?? [];
  if (held && stringifyRedacted(stored) !== JSON.stringify(stored))
    throw new UsageError(
      `The workflow, its inputs or its script hold the value of ${held}, and would be stored. Pass it under secrets alone.`,
    );
  const scriptFile = typeof request.script === 'string' ? request.script : undefined;
  const origin = {
    host: hostname(),
    cwd: host.cwd,
    file: typeof request.file === 'string' ? request.file : '',
    scriptFile,
    inputs: request.inputs,
  };
  return { ...loaded, id, script, origin, capNanos: request.capNanos ?? workflow.capNanos };
}

export function chooseRunId(name: string, given: string | undefined): string {
  if (given !== undefined && !RUN_ID.test(given)) {
    throw new UsageError(
      `${JSON.stringify(given)} cannot be a run id. Start with a letter or digit, then use up to 99 letters, digits, dots, - and _.`,
    );
  }
  return given ?? `${toSlug(name, 40) || 'run'}-${randomBytes(4).toString('hex')}`;
}

/** As much of a name as can go in an id, which may be nothing. */
export function toSlug(name: string, length: number): string {
  const words = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g);
  return (words ?? []).join('-').slice(0, length).replace(/-$/, '');
}

/** A worker that knows of no principals, or a program that names no budget, must not lift the caps that another has set. */
export async function adoptCaps(tx: Db, principal: Principal, isScripted: boolean): Promise<void> {
  const isSilent = principal.keepsCaps && Object.values(principal.caps).every((cap) => cap === undefined);
  if (principal !== DEFAULT_PRINCIPAL && !isSilent)
    await saveCaps(tx, payerOf(principal.id, isScripted), principal.caps);
}

export async function storeSnapshot(store: RunStore, { snapshot, original }: LoadedWorkflow): Promise<Changes> {
  const stored: Changes = await pMap(snapshot, async ([place, path]) => [place, await storeFile(store, path)], {
    concurrency: 64,
  });
  const files = original ? (await capturePaths(store, original.root, original.paths)).files : [];
  return [...stored, ...[...files].map(([path, entry]): Changes[0] => [`${ORIGINAL_PART}/${path}`, entry])];
}

export interface StartOptions {
  /** Who asked for the run, when that is not whoever is at this machine. Asking again then changes nothing. */
  by?: string | undefined;
  /** Commits with the run. If it throws, there is no run. */
  alongside?: Work<unknown> | undefined;
}

/** Stores the run and queues its first steps. If the id is taken by the same work, that run stands instead, unpaused. */
export async function startRun(
  host: Host,
  backend: Backend,
  prepared: PreparedRun,
  { by, alongside }: StartOptions = {},
): Promise<{ isNew: boolean }> {
  const { id, workflow, principal, inputs, script, capNanos, origin } = prepared;
  const { queue } = backend;
  const store = backend.store.forRun(id);
  const [snapshot] = await Promise.all([storeSnapshot(store, prepared), queue.start()]);
  const definition: Definition = {
    workflow,
    principal,
    inputs,
    snapshot,
    script,
    origin,
    artifactsDir: join(host.artifactsRoot, id),
  };
  return store.write(async (tx) => {
    await alongside?.(tx);
    await adoptCaps(tx, principal, Boolean(script));
    const created = await tx
      .insertInto('runs')
      .values({
        id,
        workflow_name: workflow.name,
        status: 'running',
        scripted: script ? 1 : 0,
        payer: payerOf(principal.id, Boolean(script)),
        cap_nanos: capNanos,
        started_at: Date.now(),
      })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    if (!created) {
      await requireSameWork(tx, id, definition);
      if (!by) await wakeRun(tx, id, ['paused']);
      return { isNew: false };
    }
    await saveDefinition(tx, id, definition);
    await appendEvents(tx, id, [
      {
        type: 'run.started',
        workflow: workflow.name,
        principal: principal.id,
        by,
        capNanos,
        scripted: script !== undefined,
      },
    ]);
    const transition = { tx, queue, runId: id, graph: new Graph(workflow.steps) };
    createSteps(transition, workflow.steps);
    await startOrSkip(
      transition,
      workflow.steps.filter(({ needs }) => needs.length === 0).map(({ name }) => name),
    );
    return { isNew: true };
  });
}

export async function requireSameWork(
  db: Db,
  id: string,
  wanted: Pick<Definition, 'principal' | 'workflow' | 'inputs' | 'script'>,
): Promise<void> {
  const stored = await readDefinition(db, id);
  const refuse = (difference: string): never => {
    throw new ConflictError(`The run ${id} already exists, ${difference}. Choose another id.`);
  };
  // First, since nothing else about another's run may be told.
  if (stored.principal.id !== wanted.principal.id) refuse('as another principal');
  if (stored.workflow.name !== wanted.workflow.name) refuse(`for the workflow ${stored.workflow.name}`);
  if (!isDeepStrictEqual(stored.inputs, JSON.parse(JSON.stringify(wanted.inputs)))) refuse('with other inputs');
  if (!stored.script !== !wanted.script) refuse(`with a ${stored.script ? 'scripted' : 'real'} model`);
}
