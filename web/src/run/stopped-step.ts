import { useApi } from '../api/queries.ts';
import type { Output, RunSummary } from '../api/types.ts';

interface StoppedStep {
  step: string | undefined;
  cap: Output<'getRun'>['steps'][string]['overBudget'];
}

/** Of a run that is over budget: a step whose next call did not fit, and whose cap it met. */
export function useStoppedStep({ id, status }: RunSummary): StoppedStep {
  const enabled = status === 'over_budget';
  const { data } = useApi('getRun', { run: id, status: ['pending'], limit: 1000 }, { enabled });
  const [step, view] = (enabled && Object.entries(data?.steps ?? {}).find(([, { overBudget }]) => overBudget)) || [];
  return { step, cap: view?.overBudget };
}
