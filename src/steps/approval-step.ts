import type { Manifest } from '../core/files.ts';
import type { ApprovalStep } from '../core/workflow.ts';
import { subjectOf } from '../store/results.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt, Outcome } from './attempt.ts';

/** Instances share their files for as long as all that came before them stays the same. */
const subjects = new WeakMap<Manifest, string>();

/** Puts the question. What is approved is all that came before the step, so that is its subject. */
export async function performApprovalStep({ run, step, scope, workspace }: Attempt<ApprovalStep>): Promise<Outcome> {
  const question = render(step.question, scope);
  const before =
    subjects.get(workspace.base) ??
    subjectOf({ output: await run.lineage.readSteps(step.name, undefined), changes: [...workspace.base] });
  subjects.set(workspace.base, before);
  const subject = subjectOf({ output: [question, before], changes: [] });
  return {
    kind: 'waiting',
    result: { output: undefined, changes: [], verdicts: [], repairs: 0, subject },
    reason: question,
  };
}
