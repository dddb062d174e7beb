import type { Json } from '../core/json.ts';
import type { PlanStep, PromptStep } from '../core/workflow.ts';
import { buildParts } from '../workflow/plans/parts.ts';
import { listParts, type Plan } from '../workflow/plans/plan.ts';
import { type Attempt, handOn, type Outcome } from './attempt.ts';

/** All its parts have passed. If the last is a planner its plan joins the run, and otherwise the work is done. */
export async function performPlanStep({ run, step }: Attempt<PlanStep>): Promise<Outcome> {
  const last = listParts(run.workflow.steps, step.name).at(-1) as PromptStep;
  const output = (await run.lineage.readSteps(step.name, [last.name]))[last.name]?.output as Json;
  if (!last.part?.round) return handOn(output);
  return { kind: 'planned', parts: buildParts(run.lineage.graph, step, last, output as unknown as Plan) };
}
