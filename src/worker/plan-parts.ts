import { Graph } from '../core/graph.ts';
import type { PromptStep, Step } from '../core/workflow.ts';
import { readDefinition, saveDefinition } from '../store/definitions.ts';
import type { StepRow } from '../store/tables.ts';
import { addParts, dropParts } from '../workflow/plans/revise.ts';
import { createSteps, raiseRevision, type Transition, updateStep } from './transitions.ts';

/** Adds a plan's steps to the run. */
export async function growPlan(transition: Transition, row: StepRow, parts: PromptStep[]): Promise<void> {
  const { tx, queue, runId } = transition;
  await reviseSteps(transition, (steps) => addParts(steps, row.name, parts));
  await raiseRevision(transition);
  // The planner has passed, so it is not waited for.
  const awaiting = parts.map((part) => ({ ...part, needs: part.needs.filter(({ step }) => step !== part.part?.by) }));
  createSteps(transition, awaiting, { epoch: row.epoch - 1, revision: row.revision });
  await updateStep(transition, row.id, { status: 'pending', unmet: parts.length });
  await queue.enqueue(
    tx,
    runId,
    awaiting.filter(({ needs }) => needs.length === 0).map(({ name }) => name),
  );
}

/** Takes what these planners added out of the workflow, and out of `transition.graph`. Returns the plan step of each. */
export async function withdrawPlans(transition: Transition, planners: Set<string>): Promise<Map<string, string>> {
  const parts = transition.graph.ordered.filter(
    (step): step is PromptStep => step.kind === 'prompt' && planners.has(step.part?.by ?? ''),
  );
  if (parts.length > 0) transition.graph = new Graph(await reviseSteps(transition, (steps) => dropParts(steps, parts)));
  return new Map(parts.map(({ name, part }) => [name, part?.of ?? name]));
}

/** From the store, since another plan may have grown since this worker read it. */
async function reviseSteps({ tx, runId }: Transition, revise: (steps: Step[]) => Step[]): Promise<Step[]> {
  const definition = await readDefinition(tx, runId);
  const steps = revise(definition.workflow.steps);
  await saveDefinition(tx, runId, { ...definition, workflow: { ...definition.workflow, steps } });
  return steps;
}
