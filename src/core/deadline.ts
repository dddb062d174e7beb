/** A time limit whose clock can be stopped, for waits that are not the step's doing. */
export class Deadline {
  readonly #onExpiry: () => void;
  #leftMs: number;
  #since = 0;
  #pauses = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, onExpiry: () => void) {
    this.#leftMs = limitMs;
    this.#onExpiry = onExpiry;
    this.#start();
  }

  get leftMs(): number {
    return this.#pauses > 0 ? this.#leftMs : this.#leftMs - (performance.now() - this.#since);
  }

  async pauseDuring<T>(wait: () => Promise<T>): Promise<T> {
    this.stop();
    try {
      return await wait();
    } finally {
      if (--this.#pauses === 0) this.#start();
    }
  }

  stop(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#since;
  }

  #start(): void {
    this.#since = performance.now();
    this.#timer = setTimeout(this.#onExpiry, Math.max(0, this.#leftMs));
  }
}
