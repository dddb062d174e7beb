/** Wakes waiters in this process at once. The time limit covers what other processes do unannounced. */
export class Bell {
  readonly #waiters = new Set<() => void>();
  #rings = 0;

  /** Read this before looking for work and pass it to `wait`, so that a ring in between is not missed. */
  get rings(): number {
    return this.#rings;
  }

  ring(): void {
    this.#rings++;
    for (const wake of this.#waiters) wake();
  }

  /** Resolves, never rejects, on a ring, after `limitMs`, or when the signal aborts. */
  wait(ringsSeen: number, limitMs: number, signal?: AbortSignal): Promise<void> {
    if (ringsSeen !== this.#rings || signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, limitMs);
      this.#waiters.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }
}
