import { Bell } from '../core/bell.ts';
import type { Deadline } from '../core/deadline.ts';
import { findLeastCachedTokens } from '../core/models.ts';
import { CACHE_LIFETIMES_MS, isMarked, lifetimeOf, listBlocks, listPrefixes } from './prompt-blocks.ts';
import type { MessagesRequest } from './request.ts';

/** A response that has not begun by now is stuck, or is itself waiting for money or a rate limit. */
const LONGEST_WAIT_MS = 30_000;
const MOST_REMEMBERED = 1000;

interface Entry {
  key: string;
  lifetimeMs: number;
}

/**
 * A prefix can be read from the cache only once a response to it has begun, so calls that went together would each pay to
 * write it. This lets one go first.
 */
export class Warmer {
  /** For each prefix that is being written, the call that is writing it. */
  readonly #writers = new Map<string, Entry[]>();
  /** When each prefix leaves the cache. The one that was used longest ago is first. */
  readonly #warmUntil = new Map<string, number>();
  readonly #changes = new Bell();

  /** Calls `send` once no other call is writing a prefix of this request. It must call `onBegin` as its response begins. */
  async inTurn<T>(
    request: MessagesRequest,
    deadline: Deadline,
    signal: AbortSignal,
    send: (onBegin: () => void) => Promise<T>,
  ): Promise<T> {
    const entries = listEntries(request);
    const giveUpAt = Date.now() + LONGEST_WAIT_MS;
    while (entries.some(({ key }) => this.#writers.has(key)) && Date.now() < giveUpAt) {
      await deadline.pauseDuring(() => this.#changes.wait(this.#changes.rings, giveUpAt - Date.now(), signal));
      signal.throwIfAborted();
    }
    const sentAt = Date.now();
    for (const { key } of entries) {
      if (!this.#writers.has(key) && (this.#warmUntil.get(key) ?? 0) <= sentAt) this.#writers.set(key, entries);
    }
    try {
      return await send(() => this.#noteWarm(entries, sentAt));
    } finally {
      this.#release(entries.filter(({ key }) => this.#writers.get(key) === entries));
    }
  }

  #noteWarm(entries: Entry[], since: number): void {
    for (const { key, lifetimeMs } of entries) {
      this.#warmUntil.delete(key);
      this.#warmUntil.set(key, since + lifetimeMs);
    }
    for (const key of this.#warmUntil.keys()) {
      if (this.#warmUntil.size <= MOST_REMEMBERED) break;
      this.#warmUntil.delete(key);
    }
    this.#release(entries);
  }

  #release(entries: Entry[]): void {
    if (entries.filter(({ key }) => this.#writers.delete(key)).length > 0) this.#changes.ring();
  }
}

/** What the request asks to have cached. A reply that is not streamed shows no beginning, so there is none to wait for. */
function listEntries(request: MessagesRequest): Entry[] {
  const blocks = request.stream ? listBlocks(request) : [];
  const cached = blocks.slice(0, blocks.findLastIndex(isMarked) + 1);
  if (cached.length === 0) return [];
  const leastTokens = findLeastCachedTokens(request.model);
  return listPrefixes(request, cached).flatMap(({ key, tokens }, at) => {
    const control = cached[at]?.block.cache_control;
    return control && tokens >= leastTokens ? { key, lifetimeMs: CACHE_LIFETIMES_MS[lifetimeOf(control)] } : [];
  });
}
