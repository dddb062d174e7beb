import type { Db } from '../store/tables.ts';

/** A worker that holds jobs must call `heartbeat` this often. */
export const HEARTBEAT_MS = 2000;
/** A job with no heartbeat for this long is given to another worker. */
export const CLAIM_MS = 10_000;

export interface Job {
  id: string;
  runId: string;
  stepId: string;
  /** Tells this delivery of the job from any other. */
  delivery: string;
}

export interface Backlog {
  /** The ids of the run's jobs that live workers hold. */
  held: string[];
  /** When a job can next be claimed, if any is unclaimed or abandoned. */
  nextDueAt: number | undefined;
}

export interface ClaimLimits {
  /** The most jobs that all workers together may hold. */
  concurrency: number;
  /** The most that this worker has room for. */
  room: number;
  /** Steps that this worker cannot do, by name. */
  except: string[];
}

/** Delivers each job to one worker at a time, and again if that worker dies. Every write joins the caller's, for that run. */
export interface Queue {
  /** Gets ready to write, which may be slow. A process that only inspects need not call it. */
  start(): Promise<unknown>;
  enqueue(tx: Db, runId: string, stepIds: string[], dueAt?: number): Promise<void>;
  /** Takes abandoned and due jobs, oldest first. */
  claim(tx: Db, runId: string, limits: ClaimLimits): Promise<Job[]>;
  /** Renews these claims, and returns those that still hold. */
  heartbeat(tx: Db, jobs: Job[]): Promise<Job[]>;
  /** Removes the job. False if it was taken over or removed. */
  complete(tx: Db, job: Job): Promise<boolean>;
  /** Removes these steps' jobs, held or not. */
  remove(tx: Db, runId: string, stepIds: string[]): Promise<void>;
  inspect(db: Db, runId: string): Promise<Backlog>;
  close(): Promise<void>;
}

/** A process that was itself out of touch, as all are when the database is away, gives the others time to beat again. */
export class Patience {
  #askedAt = Number.POSITIVE_INFINITY;
  #until = 0;

  /** Asked at each claim. While it is true, a worker that is only silent keeps its jobs. */
  sparesSilent(): boolean {
    const now = Date.now();
    if (now - this.#askedAt > CLAIM_MS / 2) this.#until = now + 2 * HEARTBEAT_MS;
    this.#askedAt = now;
    return now < this.#until;
  }
}
