import { hash } from 'node:crypto';

/** A pseudorandom sequence that depends only on `seed`, a string. */
export class SeededRandom {
  #seed;
  #counter = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** Returns an integer from `min` to `max`, inclusive. */
  nextInteger(min, max) {
    const value = hash('sha256', `${this.#seed} ${this.#counter++}`, 'buffer').readUIntBE(0, 6);
    return min + (value % (max - min + 1));
  }

  pickItem(items) {
    return items[this.nextInteger(0, items.length - 1)];
  }

  /** Returns a shuffled copy of `items`. */
  shuffleItems(items) {
    const shuffled = [...items];
    for (let index = shuffled.length - 1; index > 0; index--) {
      const otherIndex = this.nextInteger(0, index);
      [shuffled[index], shuffled[otherIndex]] = [shuffled[otherIndex], shuffled[index]];
    }
    return shuffled;
  }
}
