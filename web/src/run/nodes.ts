import type { GraphNode } from '../api/types.ts';

export const KIND_NAMES: Record<GraphNode['kind'], string> = {
  prompt: 'Agent',
  plan: 'Plan',
  joint: 'Join',
  run: 'Command',
  approval: 'Approval',
  program: 'Program',
};

/** The instances of each `each` step, by its id. */
export function groupInstances(nodes: GraphNode[]): Map<string, GraphNode[]> {
  const groups = new Map<string, GraphNode[]>();
  for (const node of nodes) {
    if (node.of === undefined) continue;
    if (!groups.has(node.of)) groups.set(node.of, []);
    groups.get(node.of)?.push(node);
  }
  return groups;
}

/** The steps that do work themselves: an `each` step gives way to its instances. */
export function listLeaves(nodes: GraphNode[]): GraphNode[] {
  const heads = new Set(nodes.map((node) => node.of));
  return nodes.filter(({ id }) => !heads.has(id));
}

/** The steps that this one follows, nearest first, each with its instances. */
export function listAncestors(nodes: GraphNode[], node: GraphNode): GraphNode[] {
  const byId = new Map(nodes.map((one) => [one.id, one]));
  const instances = groupInstances(nodes);
  const found = new Set(byId.get(node.of ?? node.id)?.needs);
  for (const id of found) for (const need of byId.get(id)?.needs ?? []) found.add(need);
  return [...found].flatMap((id) => [byId.get(id) ?? [], instances.get(id) ?? []].flat());
}
