import { serverOf } from '../core/principal.ts';
import type { PromptStep, Step } from '../core/workflow.ts';
import type { RunContext } from '../steps/attempt.ts';
import { findAgent } from '../steps/converse.ts';
import type { HeadStart } from '../steps/head-start.ts';
import { prepare } from '../store/prepared.ts';
import type { Claim } from './claims.ts';

/** A step has this long to make its first call before anything is started beside it. */
const QUIET_MS = 100;
const REVIEW_MS = 250;
/** Beside a step that takes longer than this, the start of a process does not count. */
const LONGEST_WAIT_MS = 60_000;
/** For the whole process, which may work on many runs. */
const MOST_WAITING = 4;
/** Of the steps that need one. */
const MOST_CONSIDERED = 16;

/** There is none once the run has been paused, ended or revised. */
const selectStep = prepare((db, { id, revision, name }: { id: string; revision: number; name: string }) =>
  db
    .selectFrom('steps')
    .innerJoin('runs', 'runs.id', 'steps.run_id')
    .select(['steps.status', 'steps.epoch', 'steps.unmet', 'steps.revision'])
    .where((eb) => eb.and({ 'runs.id': id, 'runs.status': 'running', 'runs.revision': revision, 'steps.id': name })),
);

let waitingInAll = 0;

interface Waiting {
  run: RunContext;
  at: number;
  made: Promise<HeadStart | undefined>;
}

/** Starts the processes of the steps that come next, and discards those that will not be used. It only ever saves time. */
export class HeadStarts {
  readonly #findRun: () => RunContext;
  /** The attempts in progress that a step could get a head start on. */
  readonly #leading = new Set<Claim>();
  readonly #waiting = new Map<string, Waiting>();
  /** No step gets a second. */
  readonly #given = new Set<string>();
  readonly #discarding = new Set<Promise<unknown>>();
  #timer: NodeJS.Timeout | undefined;
  #review: Promise<void> | undefined;
  #isClosed = false;

  constructor(findRun: () => RunContext) {
    this.#findRun = findRun;
  }

  /** Lends the attempt its step's head start, if it has one, and prepares for the steps after it meanwhile. */
  async during<T>(claim: Claim, attempt: (headStart: HeadStart | undefined) => Promise<T>): Promise<T> {
    const run = this.#findRun();
    const { stepId, epoch } = claim.lease;
    if (this.#waiting.get(stepId)?.run !== run || epoch > 1) this.#discard(stepId);
    const made = this.#release(stepId);
    const timer = setTimeout(() => {
      if (listNext(run, claim.row.name).length === 0) return;
      this.#leading.add(claim);
      this.#reviewNow();
    }, QUIET_MS);
    try {
      return await attempt(made && (await made));
    } finally {
      clearTimeout(timer);
      this.#leading.delete(claim);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#review;
    for (const name of this.#waiting.keys()) this.#discard(name);
    await Promise.all(this.#discarding);
  }

  #reviewNow(): void {
    if (this.#isClosed || this.#review) return;
    clearTimeout(this.#timer);
    this.#review = this.#reviewSteps()
      // The worker meets a fault of the store for itself.
      .catch(() => {})
      .then(() => {
        this.#review = undefined;
        if (!this.#isClosed && this.#leading.size + this.#waiting.size > 0)
          this.#timer = setTimeout(() => this.#reviewNow(), REVIEW_MS);
      });
  }

  async #reviewSteps(): Promise<void> {
    const run = this.#findRun();
    const { id, revision, store } = run;
    const read = (name: string): ReturnType<typeof selectStep.first> =>
      selectStep.first(store.db, { id, revision, name });
    const readUnclaimed = (name: string): ReturnType<typeof read> =>
      read(name).then((row) => (row?.status === 'pending' && row.epoch === 0 ? row : undefined));
    for (const [name, waiting] of this.#waiting)
      if (waiting.run !== run || Date.now() - waiting.at > LONGEST_WAIT_MS || !(await readUnclaimed(name)))
        this.#discard(name);

    const leaders = [...this.#leading].map(({ row }) => row.name);
    const hasRoom = (): boolean =>
      !this.#isClosed && waitingInAll < MOST_WAITING && this.#waiting.size < run.workflow.concurrency;
    for (const step of new Set([...new Set(leaders)].flatMap((name) => listNext(run, name)))) {
      if (!hasRoom() || this.#given.has(step.name) || run.findLacks().has(step.name)) continue;
      // All that it still needs must be in progress here, down to the last instances.
      let ending = 0;
      for (const need of step.needs) {
        const own = leaders.filter((name) => name === need.step).length;
        if (own > 0 && own >= ((await read(need.step))?.unmet ?? 0)) ending++;
      }
      const row = await readUnclaimed(step.name);
      if (!row || row.unmet > ending || !hasRoom()) continue;
      // What fails here fails again in the attempt, and is reported there.
      const made = import('../steps/head-start.ts')
        .then(({ HeadStart }) => HeadStart.make(run, step, row.revision))
        .catch(() => undefined);
      waitingInAll++;
      this.#given.add(step.name);
      this.#waiting.set(step.name, { run, at: Date.now(), made });
    }
  }

  #release(name: string): Waiting['made'] | undefined {
    const waiting = this.#waiting.get(name);
    if (this.#waiting.delete(name)) waitingInAll--;
    return waiting?.made;
  }

  #discard(name: string): void {
    const done: Promise<unknown> | undefined = this.#release(name)
      ?.then((headStart) => headStart?.discard())
      .catch(() => {})
      .then(() => done && this.#discarding.delete(done));
    if (done) this.#discarding.add(done);
  }
}

function listNext(run: RunContext, name: string): PromptStep[] {
  return run.lineage.graph
    .dependantsOf(name)
    .filter((step) => isForeseeable(run, step))
    .slice(0, MOST_CONSIDERED);
}

/** Whether the step is sure to run once its needs pass, in a new Claude Code process for which nothing else must be started or read. */
function isForeseeable(run: RunContext, step: Step): step is PromptStep {
  if (step.kind !== 'prompt' || step.if !== undefined || step.each !== undefined || step.repeat?.previous) return false;
  if (step.follows || step.delegation || step.remembering?.includes(step.agent) || run.program.hooks) return false;
  const { runtime, tools } = findAgent({ run }, step.agent);
  return runtime === 'claude-code' && !tools.some(serverOf);
}
