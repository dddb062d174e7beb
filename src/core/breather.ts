import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_STRETCH_MS = 100;

/** Lets a long computation give way now and then, or its worker would miss heartbeats and be taken for dead. */
export class Breather {
  #since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#since > LONGEST_STRETCH_MS;
  }

  async breathe(): Promise<void> {
    await nextTurn();
    this.#since = performance.now();
  }

  async map<T, R>(items: T[], work: (item: T, index: number) => R): Promise<R[]> {
    const results: R[] = [];
    for (const item of items) {
      if (this.isDue) await this.breathe();
      results.push(work(item, results.length));
    }
    return results;
  }
}
