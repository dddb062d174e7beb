import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../core/events.ts';
import { toUsd } from '../core/money.ts';
import { toTime } from '../core/text.ts';
import { readEvents } from '../store/events.ts';
import type { Backend } from './host.ts';
import { summarizeRun } from './view-run.ts';

const PAGE = 1000;
const POLL_MS = 80;
/** A run is without a worker for a moment as it starts. */
const ABANDONED_MS = 3000;

export interface LogOptions {
  afterSeq?: number;
  /**
   * Wait for more: until the run stops or loses its worker, or until this signal aborts.
   * Either way the log is read to its end.
   */
  follow?: boolean | AbortSignal;
  /** While following, wait for a run that has no worker too. */
  isPatient?: boolean;
}

/** The run's events in order, a page at a time. While following, an empty page marks each quiet moment. */
export async function* readLog(
  backend: Backend,
  id: string,
  { afterSeq = 0, follow = false, isPatient }: LogOptions,
): AsyncGenerator<RunEvent[]> {
  const signal = typeof follow === 'boolean' ? undefined : follow;
  let attendedAt = Date.now();
  const hasStopped = async (): Promise<boolean> => {
    const { endedAt, unattended } = await summarizeRun(backend, id);
    if (isPatient || !unattended) attendedAt = Date.now();
    return !follow || endedAt !== undefined || Date.now() - attendedAt > ABANDONED_MS;
  };
  for (let seq = afterSeq; ;) {
    // Asked before reading, so that the events which came with the end are not missed.
    const isOver = signal ? signal.aborted : await hasStopped();
    const events = await readEvents(backend.store.db, id, seq, PAGE);
    seq = events.at(-1)?.seq ?? seq;
    yield events;
    if (events.length === PAGE) continue;
    if (isOver) return;
    await sleep(POLL_MS, undefined, signal ? { signal } : {}).catch(() => {});
  }
}

export type PublicEvent = { seq: number; at: string; type: string; step?: string; [field: string]: unknown };

/** In the units of `status --json`: dollars and ISO times. */
export function toPublicEvent(event: RunEvent): PublicEvent {
  const fields = Object.entries(event).map(([key, value]) => {
    if (key.endsWith('Nanos')) return [key.replace(/Nanos$/, 'Usd'), toUsd(value)];
    return [key, key === 'at' || key.endsWith('At') ? toTime(value) : value];
  });
  return Object.fromEntries(fields);
}
