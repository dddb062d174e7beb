import type { CapName } from './money.ts';
import { redact } from './secret.ts';

/** One mistake in a file or an input, with where it is and what to do about it. */
export interface Problem {
  file: string;
  line: number;
  column: number;
  message: string;
  hint: string;
  /** What the command says in place of `hint`. */
  commandHint?: string;
}

export function formatProblem({ file, line, column, message, hint }: Problem): string {
  return `${file}:${line}:${column}: ${message}\n  ${hint}`;
}

/** Bad usage, a bad file or a bad input. Nothing was started. */
export class UsageError extends Error {
  override readonly name: string = 'UsageError';
  readonly problems: Problem[];
  /** What only the command adds. The message also reaches programs, HTTP and the console, so it names no option. */
  readonly commandHint: string | undefined;

  constructor(cause: string | Problem[], commandHint?: string) {
    super(typeof cause === 'string' ? cause : cause.map(formatProblem).join('\n'));
    this.problems = typeof cause === 'string' ? [] : cause;
    this.commandHint = commandHint;
  }
}

/** What was named is not there, or is not the caller's to see. */
export class NotFoundError extends UsageError {}

/** It cannot be done to the run as it now stands. */
export class ConflictError extends UsageError {}

/** A cap cannot pay for even the smallest useful call. */
export class BudgetError extends Error {
  override readonly name = 'BudgetError';
  readonly cap: CapName;

  constructor(cap: CapName, message: string) {
    super(message);
    this.cap = cap;
  }
}

/** A program asked for something that its principal was not granted. Nothing was done. */
export class PolicyError extends Error {
  override readonly name = 'PolicyError';
}

/** Another worker has taken the step over, so this one may no longer write or spend for it. */
export class FencedError extends Error {
  override readonly name = 'FencedError';
}

/** The database could not be reached or written. What cannot be recorded is not done, so work stops. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

/** The worker was asked to stop, or the run was paused. The step has done nothing wrong, and goes back in the queue. */
export class Interruption extends Error {
  override readonly name = 'Interruption';

  constructor(message = 'It was paused, and carries on from here.') {
    super(message);
  }
}

/** A rate limit that is too long to wait out with a process open. The step goes back in the queue until then. */
export class RateLimitError extends Error {
  override readonly name = 'RateLimitError';
  readonly until: number;

  constructor(until: number) {
    super(`It waits for a rate limit that ends at ${new Date(until).toISOString()}.`);
    this.until = until;
  }
}

/** An attempt went wrong. Only a transient failure is worth another attempt. */
export class AttemptError extends Error {
  override readonly name: string = 'AttemptError';
  readonly kind: 'transient' | 'permanent';
  /** Set when upstream named a time to come back. */
  readonly retryAfterMs: number | undefined;

  constructor(
    kind: 'transient' | 'permanent',
    message: string,
    options: { cause?: unknown; retryAfterMs?: number | undefined } = {},
  ) {
    super(message, options);
    this.kind = kind;
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** The step's time ran out. Carrying on from where it stuck would stick again, so the next attempt starts afresh. */
export class TimeoutError extends AttemptError {
  override readonly name = 'TimeoutError';
}

/** In a step with `once`, nobody knows whether something took effect. The message says what. */
export class LostOutcome extends Error {
  override readonly name = 'LostOutcome';
}

/** A tool call needs a person's approval. The step waits, and makes that very call if it is given. */
export class ConsentNeeded extends Error {
  override readonly name = 'ConsentNeeded';
  readonly subject: string;

  constructor(subject: string, question: string) {
    super(question);
    this.subject = subject;
  }
}

/** Whether the error stops the whole attempt through no fault of its work, wherever in the attempt it arises. */
export function isStop(error: unknown): boolean {
  return [BudgetError, FencedError, StoreError, Interruption, RateLimitError, LostOutcome, ConsentNeeded].some(
    (kind) => error instanceof kind,
  );
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return redact(error instanceof Error ? error.message : String(error));
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
