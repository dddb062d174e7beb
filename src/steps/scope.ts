import type { Step } from '../core/workflow.ts';
import { listNamed, type Scope } from '../workflow/templates.ts';
import type { RunContext } from './attempt.ts';

/** The inputs, and as much of the earlier steps as these templates of the step's name. */
export async function readScope(run: RunContext, step: Step, templates: string[]): Promise<Scope> {
  const named = listNamed('steps', templates);
  const seen = step.within
    ? await run.lineage.readNested(step.name, step.within, named)
    : { inputs: run.inputs, steps: await run.lineage.readSteps(step.name, named) };
  return { ...seen, run: { id: run.id } };
}
