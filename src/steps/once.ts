import type { Attempt, Outcome } from './attempt.ts';

/** For a step with `once`, when nobody knows whether `what` took effect. Its files are shown as they were left. */
export async function reportLostOutcome({ workspace }: Attempt, what: string): Promise<Outcome> {
  const { changes } = await workspace.captureChanges();
  const reason = `It needs a person. ${what} was cut short, so it may or may not have taken effect.`;
  return { kind: 'waiting', result: { output: undefined, changes, verdicts: [], repairs: 0 }, reason };
}
