import { Graph, layout } from '@dagrejs/dagre';

const GAP = { rank: 56, sibling: 20 };
/** Dagre untangles edges, but holds the page up for seconds on a graph much larger than this. */
const MOST_UNTANGLED = 300;

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Layout {
  card: Size;
  /** The top left corner of each step's card. */
  places: Map<string, Point>;
}

/** Each step's id, with its needs. */
export type Shape = [string, string[]][];

const isLarge = (shape: Shape): boolean =>
  shape.reduce((size, [, needs]) => size + 1 + needs.length, 0) > MOST_UNTANGLED;

/** Leaves out each need that another implies. A plan needs all of its tasks, and those edges would hide their order. */
export function dropImplied(shape: Shape): Shape {
  if (isLarge(shape)) return shape;
  const needsOf = new Map(shape);
  return shape.map(([id, needs]) => {
    const implied = new Set(needs.flatMap((need) => needsOf.get(need) ?? []));
    for (const step of implied) for (const need of needsOf.get(step) ?? []) implied.add(need);
    return [id, needs.filter((need) => !implied.has(need))];
  });
}

/** A phone's graph runs downward, with narrower cards. */
export function layOut(shape: Shape, isDownward: boolean): Layout {
  const card = { width: isDownward ? 164 : 216, height: 68 };
  return { card, places: (isLarge(shape) ? placeInRanks : untangle)(shape, card, isDownward) };
}

function untangle(shape: Shape, card: Size, isDownward: boolean): Map<string, Point> {
  const graph = new Graph().setGraph({ rankdir: isDownward ? 'TB' : 'LR', ranksep: GAP.rank, nodesep: GAP.sibling });
  // By number, since dagre keeps ids as the keys of plain objects, and a step can be named constructor.
  // It puts the last that it is given first.
  const backwards = shape.toReversed();
  const keys = new Map(backwards.map(([id], at) => [id, String(at)]));
  for (const key of keys.values()) graph.setNode(key, { ...card });
  for (const [id, needs] of backwards)
    for (const need of needs.filter((one) => keys.has(one)).reverse())
      graph.setEdge(keys.get(need) ?? '', keys.get(id) ?? '', {});
  layout(graph);
  return new Map(
    shape.map(([id]) => {
      const { x, y } = graph.node(keys.get(id) ?? '');
      return [id, { x: x - card.width / 2, y: y - card.height / 2 }];
    }),
  );
}

/** Each step goes one rank after its last need, and in the file's order within that rank. */
function placeInRanks(shape: Shape, card: Size, isDownward: boolean): Map<string, Point> {
  const steps = new Map(shape.map(([id]) => [id, { unmet: 0, rank: 0, dependants: [] as string[] }]));
  for (const [id, needs] of shape) {
    const known = needs.flatMap((need) => steps.get(need) ?? []);
    for (const need of known) need.dependants.push(id);
    Object.assign(steps.get(id) ?? {}, { unmet: known.length });
  }
  const ready = [...steps.values()].filter(({ unmet }) => unmet === 0);
  for (const { rank, dependants } of ready)
    for (const step of dependants.flatMap((id) => steps.get(id) ?? [])) {
      step.rank = Math.max(step.rank, rank + 1);
      if (--step.unmet === 0) ready.push(step);
    }
  const filled: number[] = [];
  return new Map(
    [...steps].map(([id, { rank }]) => {
      const place = filled[rank] ?? 0;
      filled[rank] = place + 1;
      const point = isDownward
        ? { x: place * (card.width + GAP.sibling), y: rank * (card.height + GAP.rank) }
        : { x: rank * (card.width + GAP.rank), y: place * (card.height + GAP.sibling) };
      return [id, point];
    }),
  );
}
