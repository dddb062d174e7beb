import { ENTRY_PART, isPartOf, namePart, PLANNER_PART } from './parts.ts';

interface Use {
  costUsd: number;
  budgetUsd?: number | undefined;
}

/** Of the step and those that it is part of, the one whose cap has least left, with all that was spent under it. */
export function findTightestCap(
  steps: Record<string, Use>,
  id: string | undefined,
): (Use & { step: string }) | undefined {
  const all = Object.entries(steps);
  const spentBy = (name: string): number =>
    all.reduce(
      (sum, [one, step]) => sum + (one === name || (isPartOf(one, name) && !one.endsWith(']')) ? step.costUsd : 0),
      0,
    );
  const leftOf = ({ costUsd, budgetUsd = Number.POSITIVE_INFINITY }: Use): number => budgetUsd - costUsd;
  const isPlan = (name: string): boolean =>
    namePart(name, PLANNER_PART) in steps && !(namePart(name, ENTRY_PART) in steps);
  const isOver = (name: string): boolean => isPartOf(id ?? '', name) && !isPlan(name);
  return all
    .filter(([name]) => name === id || isOver(name))
    .map(([step, { budgetUsd }]) => ({ step, budgetUsd, costUsd: spentBy(step) }))
    .sort((a, b) => leftOf(a) - leftOf(b))[0];
}
