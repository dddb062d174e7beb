import { isDeepStrictEqual } from 'node:util';
import { namePart, PLANNER_PART } from '../../core/parts.ts';
import { describeWork, type PromptStep, type Step } from '../../core/workflow.ts';
import { toNeed } from './parts.ts';
import { listParts } from './plan.ts';

export function addParts(steps: Step[], of: string, parts: PromptStep[]): Step[] {
  return steps.flatMap((step) =>
    step.name === of ? [...parts, { ...step, needs: [...step.needs, ...parts.map(({ name }) => toNeed(name))] }] : step,
  );
}

export function dropParts(steps: Step[], parts: PromptStep[]): Step[] {
  const gone = new Set(parts.map(({ name }) => name));
  return steps
    .filter(({ name }) => !gone.has(name))
    .map((step) =>
      step.kind === 'plan' ? { ...step, needs: step.needs.filter((need) => !gone.has(need.step)) } : step,
    );
}

/** To run a plan step again is to plan again, and a nested workflow starts from its top. */
export function findStartOf(steps: Step[], name: string): string {
  const step = steps.find((one) => one.name === name);
  if (step?.kind === 'plan') return namePart(name, PLANNER_PART);
  if (step?.kind !== 'joint' || step.joint.type === 'enter') return name;
  return findStartOf(steps, step.needs[0]?.step ?? '');
}

/** A reloaded workflow's steps, with the plans that were made. `stale` are the plan steps that changed, and their planners. */
export function carryPlans(before: Step[], loaded: Step[]): { steps: Step[]; stale: string[] } {
  // A plan step's needs are its parts, which are compared one by one.
  const describe = (step: Step): unknown => describeWork({ ...step, needs: [] });
  let steps = loaded;
  const stale: string[] = [];
  for (const step of loaded.filter(({ kind }) => kind === 'plan')) {
    const { name, capNanos, timeoutMs, retry, gates } = step;
    const was = before.find((other) => other.name === name);
    const limits = { repairs: gates.repairs, timeoutMs: gates.timeoutMs };
    const parts = listParts(before, name).filter(({ part }) => part?.by);
    steps = addParts(
      steps,
      name,
      parts.map((one) => ({ ...one, capNanos, timeoutMs, retry, gates: { ...one.gates, ...limits } })),
    );
    if (!was || !isDeepStrictEqual(describe(was), describe(step))) stale.push(name, findStartOf(loaded, name));
  }
  return { steps, stale };
}
