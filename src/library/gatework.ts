import { resolve } from 'node:path';
import type { SessionStore } from '@anthropic-ai/claude-agent-sdk/core';
import type { Problem } from '../core/errors.ts';
import type { RunEvent } from '../core/events.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { DEFAULT_CAP_NANOS } from '../core/money.ts';
import { type Approval, approveStep } from '../operations/approve-step.ts';
import { type Audit, exportLog, verifyStore } from '../operations/audit.ts';
import type { CheckSource } from '../operations/check-cases.ts';
import type { CheckResult } from '../operations/check-result.ts';
import { copyArtifacts } from '../operations/copy-artifacts.ts';
import { type Diagnosis, diagnose } from '../operations/doctor.ts';
import { exportPlan } from '../operations/export-plan.ts';
import type { Backend, Host } from '../operations/host.ts';
import { listRuns } from '../operations/list-runs.ts';
import { requireRun } from '../operations/lookup.ts';
import { forgetMemory, type Note, readMemory } from '../operations/memory.ts';
import { findRetentionMs, type Pruning, prune } from '../operations/prune.ts';
import { readLog } from '../operations/read-log.ts';
import { readTranscript, type Transcript } from '../operations/read-transcript.ts';
import { type Rejection, rejectStep } from '../operations/reject-step.ts';
import type { ReportFormat } from '../operations/report/report.ts';
import { type RerunPlan, rerun } from '../operations/rerun.ts';
import { resumeRun } from '../operations/resume-run.ts';
import { DEFAULT_CONCURRENCY, serveRuns } from '../operations/serve.ts';
import { readSpend, type Spend, type SpendQuery } from '../operations/spend.ts';
import { prepareRun, startRun } from '../operations/start-run.ts';
import { cancelRun, pauseRun } from '../operations/stop-run.ts';
import { tellStep } from '../operations/tell-step.ts';
import { validateWorkflow } from '../operations/validate.ts';
import { type RunSummary, type RunView, viewRun } from '../operations/view-run.ts';
import { tidyUp, workOnRun } from '../operations/work-on-run.ts';
import { createSessionStore } from '../store/sessions.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import { readSettings } from '../workflow/settings.ts';
import type { DefinedWorkflow } from './define.ts';
import { type EventOf, type EventType, Feed, Listeners } from './feed.ts';
import type { Lifetime } from './lifetime.ts';
import type { OpenRun } from './open-run.ts';
import type { Acting, GateworkOptions, MemoryQuery, OptionsFor, RunResult, StartOptions, Working } from './options.ts';
import { type Dollars, type PrincipalDefinition, toNanos } from './principal.ts';
import { type Provided, Provisions } from './provisions.ts';

/** All that the command does. A run that does not pass is a result, not an error: see its `status`. */
export class Gatework {
  readonly #host: Host;
  readonly #lifetime: Lifetime;
  readonly #provisions: Provisions;
  readonly #listeners = new Listeners();

  /** Use `createGatework`. */
  constructor(host: Host, lifetime: Lifetime, options: GateworkOptions) {
    this.#lifetime = lifetime;
    this.#provisions = new Provisions(host, options);
    this.#host = this.#provisions.host;
  }

  /** Hears the events of every run while this instance works on it. Returns a function that stops that. */
  on<T extends EventType | '*'>(type: T, listener: (event: EventOf<T>) => unknown): () => void {
    return this.#listeners.add(type, listener);
  }

  async validate(
    workflow: string | InlineWorkflow,
    options: Acting & { inputs?: JsonObject } = {},
  ): Promise<{ warnings: Problem[] }> {
    const { host, principal } = this.#prepare(options.principal, workflow);
    return { warnings: (await validateWorkflow(host, workflow, options.inputs, principal)).warnings };
  }

  /** Starts a run and works on it until nothing more can run. The same `id` joins that run, or tells how it ended. */
  async run<Step extends string = string, Inputs = Record<string, Json>>(
    workflow: string | DefinedWorkflow<Step, Inputs>,
    ...[options]: OptionsFor<NoInfer<Inputs>, Working>
  ): Promise<RunResult<Step>> {
    const { host, id, afterSeq } = await this.#start(workflow, options ?? {}, false);
    return this.#work(host, id, afterSeq, options?.signal) as Promise<RunResult<Step>>;
  }

  /** Only queues the run, for `resume` or for any process that serves. Resolves to its id. */
  async start<Step extends string = string, Inputs = Record<string, Json>>(
    workflow: string | DefinedWorkflow<Step, Inputs>,
    ...[options]: OptionsFor<NoInfer<Inputs>>
  ): Promise<string> {
    return (await this.#start(workflow, options ?? {}, true)).id;
  }

  async resume(
    id: string,
    options: Working & { budget?: Dollars; step?: string; principal?: PrincipalDefinition } = {},
  ): Promise<RunView> {
    const { principal: stored, lastEvent } = await this.status(id);
    const { host, principal } = this.#prepare(options.principal ?? stored);
    await resumeRun(host, this.#backend, {
      id,
      capNanos: toNanos(options.budget),
      step: options.step,
      principal: typeof principal === 'object' ? principal : undefined,
    });
    return this.#work(host, id, lastEvent, options.signal);
  }

  /** Resolves to the steps that run again, and to the run as it then ended, unless this is a dry run. */
  async rerun(
    id: string,
    options: Working & {
      from?: string[];
      reload?: boolean | string | InlineWorkflow;
      inputs?: JsonObject;
      budget?: Dollars;
      dryRun?: boolean;
    },
  ): Promise<{ plan: RerunPlan; run: RunView }> {
    const { from, reload, inputs, dryRun: isDryRun } = options;
    const { host } = this.#prepare(undefined, typeof reload === 'object' && !isDryRun ? reload : undefined);
    const before = await this.status(id);
    const plan = await rerun(host, this.#backend, {
      id,
      from,
      reload,
      inputs,
      capNanos: toNanos(options.budget),
      isDryRun,
    });
    return { plan, run: isDryRun ? before : await this.#work(host, id, before.lastEvent, options.signal) };
  }

  /** Works on every run that has work to do, and keeps the schedules, until the signal aborts or this instance is closed. */
  async serve({ signal, concurrency = DEFAULT_CONCURRENCY }: Working & { concurrency?: number } = {}): Promise<void> {
    const { retentionMs } = await readSettings(this.#host.cwd);
    const heard = new Map<string, number>();
    const serving = serveRuns(this.#host, this.#backend, {
      drain: this.#lifetime.drainAt(signal),
      halt: this.#lifetime.halt,
      concurrency,
      retentionMs,
      onError: (error) => process.emitWarning(error as Error),
      attend: async (id, work) => {
        const feed = new Feed(
          this.#backend.store.db,
          id,
          heard.get(id) ?? (await requireRun(this.#backend.store.db, id)).last_event,
          [this.#listeners],
        );
        const isResting = await work().finally(() => feed.close());
        if (isResting) heard.set(id, feed.seq);
        else heard.delete(id);
      },
    });
    return this.#lifetime.track(serving);
  }

  /** A run whose work this program does itself, under the same caps, grants, gates and log. */
  async openRun(options: Acting & { id?: string; name?: string; budget?: Dollars } = {}): Promise<OpenRun> {
    const { host, principal } = this.#prepare(options.principal);
    const { openRun } = await import('./open-run.ts');
    const request = {
      ...options,
      principal,
      capNanos: toNanos(options.budget),
      listeners: this.#listeners,
      halt: this.#lifetime.halt,
    };
    const run = await openRun(host, this.#backend, request);
    this.#lifetime.track(run.ended).catch(() => {});
    return run;
  }

  pause(id: string): Promise<void> {
    return pauseRun(this.#host, this.#backend, id);
  }

  cancel(id: string): Promise<RunView> {
    return this.#decide(id, cancelRun(this.#host, this.#backend, id));
  }

  /** These three only record. A worker that is on the run, `serve` or `resume` carries on from there. */
  approve(
    id: string,
    step: string,
    { by, ...approval }: Omit<Approval, 'id' | 'step'> & { by?: string } = {},
  ): Promise<RunView> {
    return this.#decide(id, approveStep(this.#as(by), this.#backend, { ...approval, id, step }));
  }

  reject(
    id: string,
    step: string,
    { by, ...rejection }: Omit<Rejection, 'id' | 'step'> & { by?: string } = {},
  ): Promise<RunView> {
    return this.#decide(id, rejectStep(this.#as(by), this.#backend, { ...rejection, id, step }));
  }

  tell(id: string, step: string, message: string, { by }: { by?: string } = {}): Promise<RunView> {
    return this.#decide(id, tellStep(this.#as(by), this.#backend, id, step, message));
  }

  status(id: string): Promise<RunView> {
    return viewRun(this.#backend, id);
  }

  list({ limit = 50 }: { limit?: number } = {}): Promise<RunSummary[]> {
    return listRuns(this.#backend, { limit }).then(({ runs }) => runs);
  }

  /** The run's log, whoever works on it. With `follow` it goes on until the run stops. */
  async *events(id: string, options: { afterSeq?: number; follow?: boolean } = {}): AsyncGenerator<RunEvent> {
    for await (const page of readLog(this.#backend, id, options)) yield* page;
  }

  /** Copies the run's passed files, or one step's, from the store. Resolves to their paths in `to`. */
  artifacts(id: string, to: string, { step }: { step?: string } = {}): Promise<string[]> {
    return copyArtifacts(this.#host, this.#backend, id, resolve(this.#host.cwd, to), step);
  }

  /** One self-contained page, as `gatework report` writes it. */
  async report(id: string, { format = 'html' }: { format?: ReportFormat } = {}): Promise<string> {
    return (await import('../operations/report/report.ts')).writeReport(this.#host, this.#backend, id, format);
  }

  /** A step's conversations. They hold drafts that no gate has passed. */
  transcript(id: string, step: string, { delegation }: { delegation?: string } = {}): Promise<Transcript> {
    return readTranscript(this.#backend, id, { step, delegation });
  }

  /** The run's workflow file, with that plan step's tasks as steps in its place. */
  exportPlan(id: string, step: string): Promise<string> {
    return exportPlan(this.#backend, id, step);
  }

  /** The facts gate alone. `offline` is its model-free stage, which needs no key. */
  async check(
    text: string,
    sources: CheckSource[],
    { offline, budget }: { offline?: boolean; budget?: Dollars } = {},
  ): Promise<CheckResult> {
    const { checkTexts } = await import('../operations/check.ts');
    return checkTexts(this.#host, text, sources, offline ? undefined : (toNanos(budget) ?? DEFAULT_CAP_NANOS));
  }

  spend(query: SpendQuery = {}): Promise<Spend> {
    return readSpend(this.#backend, query);
  }

  memory(workflow: string, { forget, ...filter }: MemoryQuery = {}): Promise<Note[]> {
    return (forget ? forgetMemory : readMemory)(this.#backend, workflow, filter);
  }

  verifyAudit(ids: string[] = []): Promise<Audit[]> {
    return verifyStore(this.#backend, ids, new Set());
  }

  /** Lines of JSON. */
  exportAudit(ids: string[] = []): AsyncGenerator<string> {
    return exportLog(this.#backend, ids);
  }

  async prune({
    ids = [],
    olderThan,
    dryRun: isDryRun = false,
  }: {
    ids?: string[];
    olderThan?: string;
    dryRun?: boolean;
  } = {}): Promise<Pruning> {
    return prune(this.#host, this.#backend, {
      ids,
      olderThanMs: await findRetentionMs(this.#host, olderThan),
      isDryRun,
    });
  }

  doctor(): Promise<Diagnosis[]> {
    return diagnose(this.#host);
  }

  /** The Agent SDK's `SessionStore` on this database, for any `query`. */
  get sessionStore(): SessionStore {
    // No run can have this id, so its writes wait for no run's.
    return createSessionStore(this.#backend.store.forRun(' sessions'));
  }

  /** Cuts short whatever this instance is working on, and ends its processes. Its workflows are paused, and its open runs fail. */
  close(): Promise<void> {
    return this.#lifetime.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  get #backend(): Backend {
    return this.#lifetime.backend;
  }

  #prepare(acting: Acting['principal'], workflow?: string | InlineWorkflow): Provided {
    this.#lifetime.requireOpen();
    return this.#provisions.provide(acting, workflow);
  }

  async #start(
    file: string | InlineWorkflow,
    options: Omit<StartOptions<unknown>, 'inputs'> & { inputs?: unknown },
    isForOthers: boolean,
  ): Promise<{ host: Host; id: string; afterSeq: number }> {
    const { host, principal } = this.#prepare(options.principal, file);
    const inputs: JsonObject = JSON.parse(JSON.stringify(options.inputs ?? {}));
    const prepared = await prepareRun(host, {
      file,
      inputs,
      principal,
      id: options.id,
      script: options.script,
      capNanos: toNanos(options.budget),
      isForOthers,
    });
    const { isNew } = await startRun(host, this.#backend, prepared);
    return {
      host,
      id: prepared.id,
      afterSeq: isNew ? 0 : (await requireRun(this.#backend.store.db, prepared.id)).last_event,
    };
  }

  #work(host: Host, id: string, afterSeq: number, signal: AbortSignal | undefined): Promise<RunView> {
    const feed = new Feed(this.#backend.store.db, id, afterSeq, [this.#listeners]);
    const working = workOnRun(host, this.#backend, id, {
      drain: this.#lifetime.drainAt(signal),
      halt: this.#lifetime.halt,
      owner: host.user,
    });
    return this.#lifetime.track(working.finally(() => feed.close()).then(() => this.status(id)));
  }

  async #decide(id: string, decided: Promise<void>): Promise<RunView> {
    await decided;
    await tidyUp(this.#host, this.#backend, id);
    return this.status(id);
  }

  #as(user = this.#host.user): Host {
    return { ...this.#host, user };
  }
}
