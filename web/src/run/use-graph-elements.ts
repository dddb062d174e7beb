import { type Edge, Position } from '@xyflow/react';
import { useMemo } from 'react';
import type { GraphNode, RunGraph } from '../api/types.ts';
import { useChoices } from '../ui/hooks.ts';
import { type Link, listLinks, pickDrawn, type Window } from './graph-window.ts';
import type { Layout, Point, Shape, Size } from './layout.ts';
import { groupInstances } from './nodes.ts';
import type { StepNode } from './step-card.tsx';

/** Given in advance, so that React Flow need not draw a card to learn where its edges meet it. */
function placeHandles({ width, height }: Size, isDownward: boolean): StepNode['handles'] {
  return isDownward
    ? [
        { type: 'target', position: Position.Top, x: width / 2, y: 0 },
        { type: 'source', position: Position.Bottom, x: width / 2, y: height },
      ]
    : [
        { type: 'target', position: Position.Left, x: 0, y: height / 2 },
        { type: 'source', position: Position.Right, x: width, y: height / 2 },
      ];
}

/** React Flow draws again whatever it is given as a new object. */
function remember<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key) as Value;
}

export interface Scene {
  run: RunGraph;
  shape: Shape;
  layout: Layout;
  isDownward: boolean;
  selected: string | undefined;
}

/** What React Flow is to draw of the run, in this window. */
export function useGraphElements(
  { run, shape, layout, isDownward, selected }: Scene,
  window: Window,
): { nodes: StepNode[]; edges: Edge[] } {
  const [, choose] = useChoices();
  const steps = useMemo(() => new Map(run.nodes.filter(({ of }) => !of).map((node) => [node.id, node])), [run.nodes]);
  const instances = useMemo(() => groupInstances(run.nodes), [run.nodes]);
  const links = useMemo(() => listLinks(shape, layout), [shape, layout]);
  const drawn = useMemo(() => pickDrawn(layout, links, window), [layout, links, window]);
  const { toCard, toAnchor } = useMemo(() => {
    const alike = {
      type: 'step',
      ...layout.card,
      measured: layout.card,
      handles: placeHandles(layout.card, isDownward),
    };
    const toNode = (id: string, card?: StepNode['data']['card']): StepNode => ({
      ...alike,
      id,
      position: layout.places.get(id) as Point,
      data: { card, isDownward },
    });
    return {
      toAnchor: remember(toNode),
      toCard: remember((id: string) =>
        toNode(id, {
          node: steps.get(id) as GraphNode,
          instances: instances.get(id),
          isSelected: id === selected,
          choose,
        }),
      ),
    };
  }, [steps, instances, selected, isDownward, layout, choose]);
  const toEdge = useMemo(() => {
    const path = run.criticalPath.filter((id) => steps.has(id));
    const before = new Map(path.map((id, at) => [id, path[at - 1]]));
    return remember(
      ({ source, target }: Link): Edge => ({
        id: `${source} ${target}`,
        source,
        target,
        animated: steps.get(target)?.status === 'running',
        className: before.get(target) === source ? 'critical' : undefined,
        interactionWidth: 0,
      }),
    );
  }, [steps, run.criticalPath]);
  return {
    nodes: useMemo(
      () => drawn.steps.map(({ id, isInView }) => (isInView ? toCard(id) : toAnchor(id))),
      [drawn, toCard, toAnchor],
    ),
    edges: useMemo(() => drawn.links.map(toEdge), [drawn, toEdge]),
  };
}
