import type { RunEvent } from '../core/events.ts';
import { readEvents } from '../store/events.ts';
import type { Db } from '../store/tables.ts';

const PAGE = 1000;
const POLL_MS = 100;

export type EventType = RunEvent['type'];
/** An event of one type, or of any with `*`, with the id of its run. */
export type EventOf<T extends EventType | '*'> = RunEvent & { runId: string } & (T extends '*' ? unknown : { type: T });

/** Listeners by type. One that throws is reported as a warning, and stops nothing. */
export class Listeners {
  readonly #entries = new Set<{ type: string; listener: (event: never) => unknown }>();

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** Returns a function that removes the listener. */
  add<T extends EventType | '*'>(type: T, listener: (event: EventOf<T>) => unknown): () => void {
    const entry = { type, listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  emit(event: EventOf<'*'>): void {
    for (const { type, listener } of this.#entries)
      if (type === '*' || type === event.type)
        (async () => listener(event as never))().catch((error) => process.emitWarning(error));
  }
}

/** Hands a run's events to listeners in order, each once, and only when it is on the record. */
export class Feed {
  readonly #db: Db;
  readonly #runId: string;
  readonly #audiences: Listeners[];
  readonly #timer = setInterval(() => this.pull().catch(() => {}), POLL_MS).unref();
  #seq: number;
  #pulled: Promise<unknown> = Promise.resolve();

  constructor(db: Db, runId: string, afterSeq: number, audiences: Listeners[]) {
    this.#db = db;
    this.#runId = runId;
    this.#seq = afterSeq;
    this.#audiences = audiences;
  }

  /** The number of the last event that was handed on. */
  get seq(): number {
    return this.#seq;
  }

  /** Resolves when all that has been committed so far has been handed on. */
  pull(): Promise<void> {
    const pulled = this.#pulled.then(() => this.#handOn());
    this.#pulled = pulled.catch(() => {});
    return pulled;
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.pull();
  }

  async #handOn(): Promise<void> {
    for (let isLast = this.#audiences.every(({ isEmpty }) => isEmpty); !isLast;) {
      const events = await readEvents(this.#db, this.#runId, this.#seq, PAGE);
      for (const event of events) {
        this.#seq = event.seq;
        for (const audience of this.#audiences) audience.emit({ ...event, runId: this.#runId });
      }
      isLast = events.length < PAGE;
    }
  }
}
