import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../core/deadline.ts';
import { backoffMs } from '../core/decisions.ts';
import { AttemptError, isStop, messageOf } from '../core/errors.ts';
import type { GateName, Verdict } from '../core/run.ts';
import { formatDuration } from '../core/text.ts';
import type { Journal } from '../store/journal.ts';
import type { Decision } from './gate.ts';

const TRIES = 3;
const RETRY_DELAY_MS = 200;

/** One try at a gate, or at one part of it. It must stop when the signal aborts. */
export type Try<T> = (signal: AbortSignal, deadline: Deadline) => Promise<T>;

/** Runs a try under the time limit, again if it breaks, and throws if it keeps breaking. */
export type Persist = <T>(work: Try<T>) => Promise<T>;

/** Makes every gate fail closed, and puts its verdict on the record. */
export class Gatekeeper {
  readonly #journal: Journal;
  readonly #signal: AbortSignal;
  readonly #timeoutMs: number;
  readonly #subject: string;

  /** `subject` is the hash of the output and files that the verdicts are about. */
  constructor(journal: Journal, signal: AbortSignal, timeoutMs: number, subject: string) {
    this.#journal = journal;
    this.#signal = signal;
    this.#timeoutMs = timeoutMs;
    this.#subject = subject;
  }

  /** Throws only what stops the whole attempt: a spent cap, a pause, a lost lease, an abort. */
  async hold(gate: GateName, decide: (persist: Persist) => Promise<Decision>): Promise<Verdict> {
    this.#journal.note({ type: 'gate.started', gate });
    try {
      return this.conclude(
        gate,
        await decide((work) =>
          persist(work, this.#timeoutMs, this.#signal, (reason) =>
            this.#journal.note({ type: 'gate.retrying', gate, reason }),
          ),
        ),
      );
    } catch (error) {
      this.#signal.throwIfAborted();
      if (isStop(error)) throw error;
      return this.#record({ gate, passed: false, broken: true, findings: [{ message: messageOf(error) }] });
    }
  }

  /** For a decision that needed no waiting. */
  conclude(gate: GateName, { rulings = [], ...decision }: Decision): Verdict {
    const kept = rulings.length > 0 ? this.#journal.keep(rulings) : undefined;
    return this.#record({ gate, passed: decision.findings.length === 0, ...decision }, kept);
  }

  #record(verdict: Verdict, rulings?: string): Verdict {
    // The claims are kept with the result. In the log they would be repeated with every repair.
    const { claims: _claims, ...brief } = verdict;
    this.#journal.note({ type: 'gate.ended', subject: this.#subject, rulings, ...brief });
    return verdict;
  }
}

export async function persist<T>(
  work: Try<T>,
  timeoutMs: number,
  outer: AbortSignal,
  onRetry: (reason: string) => void,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    const expiry = new AbortController();
    const deadline = new Deadline(timeoutMs, () => {
      expiry.abort(new AttemptError('transient', `It did not answer within ${formatDuration(timeoutMs)}.`));
    });
    try {
      return await work(AbortSignal.any([outer, expiry.signal]), deadline);
    } catch (error) {
      const isHopeless = error instanceof AttemptError && error.kind === 'permanent';
      if (outer.aborted || isStop(error) || isHopeless || tries === TRIES) throw error;
      onRetry(messageOf(error));
    } finally {
      deadline.stop();
    }
    await sleep(backoffMs(RETRY_DELAY_MS, tries, Math.random()), undefined, { signal: outer });
  }
}
