import { Bell } from '../core/bell.ts';
import { codeOf, FencedError, Interruption, messageOf, StoreError } from '../core/errors.ts';
import type { Lease, RunStatus } from '../core/run.ts';
import type { Traffic } from '../gateway/services.ts';
import { HEARTBEAT_MS, type Job, type Queue } from '../queue/queue.ts';
import { Spare } from '../sandbox/spare.ts';
import type { RunContext } from '../steps/attempt.ts';
import { isTold } from '../store/fence.ts';
import { prepare } from '../store/prepared.ts';
import type { Work } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { type Claim, claimSteps, reportLacks } from './claims.ts';
import { commitAttempt, decideHeir } from './commit.ts';
import { HeadStarts } from './head-starts.ts';
import { performAttempt } from './perform.ts';
import { Publisher } from './publisher.ts';
import { endIfDone, endIfPaused, pauseRunning } from './run-status.ts';
import type { Transition } from './transitions.ts';

/** How soon the worker notices what another process did. Its own doings wake it at once. */
const POLL_MS = 250;
/** A worker that has claimed something looks at what is left only after this, since a quick step ends sooner. */
const SECOND_LOOK_MS = 50;
/** How soon a worker that left a run for want of a key or a path looks at it again. */
const LACKING_REST_MS = 10_000;
/** How long a stopping worker waits. A command can be run again for nothing, and a call that is cut is paid for twice. */
const GRACE_MS = { command: 5000, call: 30_000 };

const selectRun = prepare((db, { id }: { id: string }) =>
  db
    .selectFrom('runs')
    .select(['status', 'revision', isTold(id)])
    .where('id', '=', id),
);

/** How a worker is told to stop, and what it shares with the process's other workers. */
export interface Shift {
  /** Nothing more starts, and what is in flight gets time to finish. */
  drain: AbortSignal;
  /** What is in flight is cut. */
  halt: AbortSignal;
  /** The person whose stopping this worker pauses the run. Without one, the run is left to other workers. */
  owner: string | undefined;
  /** How many more steps the process may work on. */
  slots: { free: number };
  /** Given if the worker is to leave a run in which it has nothing to do for now. It hears when to look again. */
  onRest?: ((untilAt: number) => void) | undefined;
}

interface Running {
  job: Job;
  lease: Lease;
  stop: AbortController;
  traffic: Traffic;
  isOnce: boolean;
  done: Promise<void>;
}

/** Claims a run's jobs, makes an attempt at each, and commits how it ended. */
export class Worker {
  #run: RunContext;
  readonly #reload: () => Promise<RunContext>;
  readonly #queue: Queue;
  readonly #shift: Shift;
  readonly #publisher = new Publisher(() => this.#run);
  readonly #running = new Set<Running>();
  readonly #spare = new Spare();
  readonly #headStarts = new HeadStarts(() => this.#run);
  readonly #bell = new Bell();
  readonly #broken = new AbortController();
  #beatAt = 0;
  #drainedAt: number | undefined;

  /** `reload` reads the run again, after it has been revised. */
  constructor(run: RunContext, reload: () => Promise<RunContext>, queue: Queue, shift: Shift) {
    this.#run = run;
    this.#reload = reload;
    this.#queue = queue;
    this.#shift = shift;
  }

  /** Works until nothing more can run, or until it is told to stop. Throws if the store cannot be used. */
  async work(): Promise<void> {
    let hasConcluded = false;
    try {
      for (;;) {
        const rings = this.#bell.rings;
        this.#broken.signal.throwIfAborted();
        if (this.#shift.drain.aborted) await this.#drain();
        const { status, waitMs, restUntil } = await this.tick();
        const isIdle = this.#running.size === 0;
        if (isIdle && (status !== 'running' || (this.#drainedAt && waitMs !== undefined))) break;
        if (isIdle && restUntil && this.#shift.onRest) {
          this.#shift.onRest(restUntil);
          break;
        }
        hasConcluded = isIdle && waitMs === undefined;
        if (hasConcluded) {
          const fault = await this.#publisher.finish();
          await this.#run.store.write(
            async (tx) => (await this.#isCurrent(tx)) && endIfDone(this.#transition(tx), fault),
          );
        } else await this.#bell.wait(rings, waitMs ?? POLL_MS, this.#drainedAt ? undefined : this.#shift.drain);
      }
    } finally {
      for (const { stop } of this.#running) stop.abort(new Interruption());
      await Promise.all([...this.#running].map(({ done }) => done));
      await Promise.all([this.#spare.discard(), this.#headStarts.close()]);
    }
    this.#broken.signal.throwIfAborted();
    if (hasConcluded) return;
    await this.#publisher.finish();
    await this.#run.store.write((tx) => endIfPaused(this.#transition(tx)));
  }

  /** Renews claims, and starts every step that may start now. `waitMs` is `undefined` once the run has no jobs at all. */
  async tick(): Promise<{ status: RunStatus | undefined; waitMs: number | undefined; restUntil?: number | undefined }> {
    const { id, store, workflow, revision } = this.#run;
    const lacks = this.#run.findLacks();
    const { slots } = this.#shift;
    // Set aside before the write, so that the process's other workers cannot claim for the same slots.
    const room = Math.min(slots.free, workflow.concurrency);
    slots.free -= room;
    const running = [...this.#running];
    const { run, lost, claims, backlog } = await store
      .write(async (tx) => {
        const found = await selectRun.first(tx, { id });
        const mayClaim = found?.status === 'running' && found.revision === revision && !this.#drainedAt;
        const isBeat = !mayClaim || Date.now() - this.#beatAt >= HEARTBEAT_MS;
        const jobs = running.map(({ job }) => job);
        const held = new Set(isBeat ? await this.#queue.heartbeat(tx, jobs) : jobs);
        const limits = { concurrency: workflow.concurrency, room, except: [...lacks.keys()] };
        if (mayClaim && isBeat) await reportLacks(this.#transition(tx), lacks);
        const claims = mayClaim ? await claimSteps(this.#transition(tx), limits) : [];
        return {
          run: found && { ...found, isBeat },
          lost: running.filter(({ job }) => !held.has(job)),
          claims,
          backlog: claims.length > 0 ? undefined : await this.#queue.inspect(tx, id),
        };
      })
      .catch((error) => {
        slots.free += room;
        throw error;
      });
    slots.free += room - claims.length;
    for (const { stop } of lost) stop.abort(new FencedError('The step was cancelled, undone or taken over.'));
    if (run?.is_told) for (const { lease } of running) lease.hasNoMessages = false;
    for (const claim of claims) this.#start(claim);
    if (run?.isBeat) {
      this.#beatAt = Date.now();
      // What other machines have passed. A failure to publish is met again, and reported, when the run ends.
      if (run.status === 'running') this.#publisher.catchUp().catch(() => {});
    }
    if (run && run.revision !== revision) {
      this.#run = await this.#reload();
      return { status: run.status, waitMs: 0 };
    }
    if (!backlog) return { status: run?.status, waitMs: SECOND_LOOK_MS };
    if (backlog.held.length === 0 && backlog.nextDueAt === undefined) return { status: run?.status, waitMs: undefined };
    const dueInMs = (backlog.nextDueAt ?? 0) - Date.now();
    const isForOthers = dueInMs <= 0 && room > 0 && lacks.size > 0;
    const restMs = isForOthers ? LACKING_REST_MS : dueInMs;
    const restUntil = backlog.held.length === 0 && restMs > HEARTBEAT_MS ? Date.now() + restMs : undefined;
    return { status: run?.status, waitMs: dueInMs > 0 ? Math.min(dueInMs, POLL_MS) : POLL_MS, restUntil };
  }

  #transition(tx: Db): Transition {
    return { tx, queue: this.#queue, runId: this.#run.id, graph: this.#run.lineage.graph };
  }

  async #isCurrent(tx: Db): Promise<boolean> {
    return (await selectRun.first(tx, { id: this.#run.id }))?.revision === this.#run.revision;
  }

  async #drain(): Promise<void> {
    const { halt, owner } = this.#shift;
    const isFirst = this.#drainedAt === undefined;
    this.#drainedAt ??= Date.now();
    void this.#headStarts.close();
    for (const { stop, traffic, isOnce } of this.#running) {
      traffic.isDraining = true;
      const graceMs = traffic.inFlight > 0 || isOnce ? GRACE_MS.call : GRACE_MS.command;
      if (halt.aborted || Date.now() - this.#drainedAt > graceMs) stop.abort(new Interruption());
    }
    if (!isFirst || owner === undefined) return;
    const own = new Set([...this.#running].map(({ job }) => job.id));
    await this.#run.store.write(async (tx) => {
      // While another worker is at it, the run goes on.
      const { held } = await this.#queue.inspect(tx, this.#run.id);
      if (held.every((id) => own.has(id))) await pauseRunning(this.#transition(tx), owner);
    });
  }

  #start(claim: Claim): void {
    const stop = new AbortController();
    const traffic = { isDraining: false, inFlight: 0 };
    const done = this.#attempt(claim, stop, traffic)
      // An error here is the worker's own, not a step's, so all work stops.
      .catch((error) => this.#broken.abort(error))
      .then(() => {
        this.#running.delete(running);
        if (this.#running.size === 0 || this.#broken.signal.aborted) this.#bell.ring();
      });
    const isOnce = this.#run.lineage.graph.step(claim.row.name).once ?? false;
    const running = { job: claim.job, lease: claim.lease, stop, traffic, isOnce, done };
    this.#running.add(running);
  }

  async #attempt(claim: Claim, stop: AbortController, traffic: Traffic): Promise<void> {
    const run = this.#run;
    const { end, workspace, journal } = await this.#headStarts.during(claim, (headStart) =>
      performAttempt(run, claim, stop, traffic, this.#spare, headStart),
    );
    this.#shift.slots.free++;
    const error = end.kind === 'threw' ? end.error : undefined;
    if (error instanceof StoreError) throw error;
    if (codeOf(error) === 'ENOSPC') throw new StoreError(`The disk is full: ${messageOf(error)}.`, { cause: error });

    const step = run.lineage.graph.step(claim.row.name);
    // Before the commit, which starts its successors. With once, a person may need the folder if that commit is lost.
    if (end.kind === 'passed' && !step.once) workspace?.handOn();
    const heir = decideHeir(step, claim, end);
    if (heir) await workspace?.leave(heir);
    if (!(error instanceof FencedError)) {
      const folder = heir && workspace?.exists ? workspace.path : undefined;
      const commit: Work<boolean> = (tx) => commitAttempt(this.#transition(tx), claim, end, folder);
      const { name, item_index } = claim.row;
      const committed =
        end.kind === 'passed'
          ? Promise.all([
              journal.flush(),
              // A pass voids no lease but its own, so it is a routine write.
              journal.writeNext(commit).then((hasPassed) => {
                if (hasPassed && item_index === null) run.lineage.notePassed(name, end.result);
              }),
            ])
          : run.store.write(commit);
      // Rung before the commit, so that claiming the successors shares its transaction.
      this.#bell.ring();
      await committed.catch((refusal) => {
        if (!(refusal instanceof FencedError)) throw refusal;
      });
    }
    if (end.kind === 'passed' && end.result.changes.length > 0) await this.#publisher.catchUp().catch(() => {});
    if (!heir) await workspace?.remove();
  }
}
