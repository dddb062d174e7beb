import type { ServerResponse } from 'node:http';

/** Too short to see, and long enough that a burst of events is one write. */
const GAP_MS = 10;

/** A reply's bytes on their way to a caller, who must not be able to act on a call that is not on the record. */
export class Outlet {
  readonly #response: ServerResponse;
  readonly #kept: Buffer[] = [];
  #mayPassOn: boolean;
  #timer: NodeJS.Timeout | undefined;

  /** With `keepsWhole`, nothing goes before `end`. Without, only the chunk that completes the reply is sure to wait for it. */
  constructor(response: ServerResponse, keepsWhole: boolean) {
    this.#response = response;
    this.#mayPassOn = !keepsWhole;
  }

  get isEmpty(): boolean {
    return this.#kept.length === 0;
  }

  write(chunk: Buffer, isLast: boolean): void {
    this.#kept.push(chunk);
    if (isLast) this.#mayPassOn = false;
    if (!this.#timer) this.#passOn();
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#response.end(Buffer.concat(this.#kept));
  }

  /** For a reply that has begun and will not be completed. The caller gets what came, which may say why. */
  breakOff(): void {
    this.#passOn();
    clearTimeout(this.#timer);
    this.#response.write('', () => this.#response.destroy());
  }

  #passOn(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#mayPassOn || this.isEmpty) return;
    this.#response.write(Buffer.concat(this.#kept.splice(0)));
    this.#timer = setTimeout(() => this.#passOn(), GAP_MS);
  }
}
