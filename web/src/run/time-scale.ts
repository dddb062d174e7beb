import type { GraphNode } from '../api/types.ts';

/** A gap is folded if it is longer than all the work, and than this. */
const SHORTEST_FOLDED_MS = 10_000;
/** How much room all the folds get, as a share of the work. */
const FOLDS_SHARE = 0.1;

type Stretch = { from: number; to: number };

export interface TimeScale {
  /** In milliseconds, as all that follows. */
  length: number;
  /** Stretches in which no step worked, with where each is on the scale. */
  folds: (Stretch & { at: number; length: number })[];
  place(time: number): number;
  /** Where the scale has seen this much time that is not folded. */
  placeTick(ms: number): number;
}

/** A night spent waiting for a person would leave the work no room, so long gaps are folded. */
export function makeTimeScale(nodes: GraphNode[], end: number): TimeScale {
  const heads = new Set(nodes.map(({ of }) => of));
  const spans = nodes
    .flatMap(({ id, kind, startedAt, endedAt }) => {
      if (!startedAt) return [];
      const from = Date.parse(startedAt);
      const isWork = !heads.has(id) && !['approval', 'plan', 'joint'].includes(kind);
      return { from, to: isWork ? (endedAt ? Date.parse(endedAt) : end) : from };
    })
    .sort((a, b) => a.from - b.from);
  const start = spans[0]?.from ?? end;
  const gaps: Stretch[] = [];
  let reached = start;
  for (const { from, to } of [...spans, { from: end, to: end }]) {
    if (from > reached) gaps.push({ from: reached, to: from });
    reached = Math.max(reached, to);
  }
  const work = Math.max(
    1,
    gaps.reduce((left, { from, to }) => left - (to - from), reached - start),
  );
  const long = gaps.filter(({ from, to }) => to - from > Math.max(work, SHORTEST_FOLDED_MS));
  const length = (work * FOLDS_SHARE) / long.length;
  const place = (time: number): number =>
    long.reduce(
      (at, { from, to }) => at - Math.max(0, Math.min(time, to) - from) * (1 - length / (to - from)),
      time - start,
    );
  const folds = long.map((gap) => ({ ...gap, at: place(gap.from), length }));
  return {
    length: Math.max(1, place(reached)),
    folds,
    place,
    placeTick: (ms) => folds.reduce((at, fold) => (at > fold.at ? at + length : at), ms),
  };
}
