import { APIConnectionError } from '@anthropic-ai/sdk';
import { Bell } from '../../core/bell.ts';
import type { ManagedApi } from '../../gateway/managed-client.ts';
import type { SessionEvent } from './history.ts';

/** One connection to a session's events. It loses none, and may give one twice. */
export class Feed {
  readonly #hangUp = new AbortController();
  readonly #arrived = new Bell();
  #events: SessionEvent[] = [];
  #end: Error | undefined;
  #wasRead = false;

  /** The stream has no replay, so it is opened first, and the history is read while it fills. */
  async open({ sessions }: ManagedApi, id: string, stop: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([stop, this.#hangUp.signal]);
    const stream = await sessions.events.stream(id, {}, { signal });
    const pump = async (): Promise<never> => {
      for await (const event of stream) {
        if (event.type === 'event_start' || event.type === 'event_delta') continue;
        this.#events.push(event);
        this.#arrived.ring();
      }
      throw new Error('its stream of events ended');
    };
    pump().catch((cause) => {
      this.#end = new APIConnectionError({ cause });
      this.#arrived.ring();
    });
    const earlier: SessionEvent[] = [];
    for await (const event of sessions.events.list(id, {}, { signal })) earlier.push(event);
    this.#events = [...earlier, ...this.#events];
  }

  /** What has come since the last call, after waiting up to `waitMs` for some. Throws once a broken stream has no more. */
  async read(waitMs: number, signal: AbortSignal): Promise<SessionEvent[]> {
    if (this.#events.length === 0 && !this.#end) await this.#arrived.wait(this.#arrived.rings, waitMs, signal);
    // The history is worth acting on, however soon the stream broke.
    if (this.#events.length === 0 && this.#end && this.#wasRead) throw this.#end;
    this.#wasRead = true;
    // With neither, it is an interrupt that is still queued, and comes again.
    return this.#events.splice(0).filter(({ id, processed_at }) => id || processed_at);
  }

  close(): void {
    this.#hangUp.abort();
  }
}
