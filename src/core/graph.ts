import type { Need } from './workflow.ts';

interface Node {
  name: string;
  needs: Need[];
}

/** The order that `needs` puts on a workflow's steps. Needs that name no step are ignored. */
export class Graph<T extends Node> {
  /** Every step after all that it needs. Steps in or behind a cycle are missing. */
  readonly ordered: T[];
  readonly #steps: Map<string, T>;
  readonly #dependants = new Map<string, T[]>();
  readonly #rank = new Map<string, number>();
  /** One bit per rank, which keeps a long chain's ancestry small. */
  readonly #ancestry = new Map<string, Uint32Array>();

  constructor(steps: T[]) {
    this.#steps = new Map(steps.map((step) => [step.name, step]));
    for (const step of steps) this.#dependants.set(step.name, []);
    const unmet = new Map<T, number>();
    for (const step of steps) {
      const needs = this.#needsOf(step);
      unmet.set(step, needs.length);
      for (const need of needs) this.dependantsOf(need.name).push(step);
    }
    this.ordered = steps.filter((step) => unmet.get(step) === 0);
    for (const step of this.ordered) {
      this.#place(step);
      for (const dependant of this.dependantsOf(step.name)) {
        const left = (unmet.get(dependant) ?? 0) - 1;
        unmet.set(dependant, left);
        if (left === 0) this.ordered.push(dependant);
      }
    }
  }

  step(name: string): T {
    const step = this.#steps.get(name);
    if (!step) throw new Error(`The workflow has no step named ${name}`);
    return step;
  }

  dependantsOf(name: string): T[] {
    return this.#dependants.get(name) ?? [];
  }

  isOrdered(name: string): boolean {
    return this.#rank.has(name);
  }

  isAncestor(ancestor: string, of: string): boolean {
    const rank = this.#rank.get(ancestor);
    if (rank === undefined) return false;
    return ((this.#ancestry.get(of)?.[rank >> 5] ?? 0) & (1 << (rank & 31))) !== 0;
  }

  /** Earliest first. */
  ancestorsOf(name: string): T[] {
    if (this.step(name).needs.length === 0) return [];
    return this.ordered.slice(0, this.#rank.get(name)).filter((step) => this.isAncestor(step.name, name));
  }

  /** Each cycle as the names along its needs, such as `[a, b]` when a needs b and b needs a. */
  findCycles(): string[][] {
    const cycles: string[][] = [];
    const visited = new Set(this.ordered);
    for (const start of this.#steps.values()) {
      const trail: T[] = [];
      let step: T | undefined = start;
      while (step && !visited.has(step)) {
        visited.add(step);
        trail.push(step);
        step = this.#needsOf(step).find((need) => !this.isOrdered(need.name));
      }
      if (step && trail.includes(step)) cycles.push(trail.slice(trail.indexOf(step)).map(({ name }) => name));
    }
    return cycles;
  }

  #needsOf(step: T): T[] {
    return step.needs.flatMap((need) => this.#steps.get(need.step) ?? []);
  }

  #place(step: T): void {
    const bits = new Uint32Array(step.needs.length > 0 ? (this.#rank.size >> 5) + 1 : 0);
    const add = (word: number, at: number): void => {
      bits[at] = (bits[at] ?? 0) | word;
    };
    for (const { name } of this.#needsOf(step)) {
      const rank = this.#rank.get(name) ?? 0;
      this.#ancestry.get(name)?.forEach(add);
      add(1 << (rank & 31), rank >> 5);
    }
    this.#ancestry.set(step.name, bits);
    this.#rank.set(step.name, this.#rank.size);
  }
}
