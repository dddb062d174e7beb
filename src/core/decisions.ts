import type { Graph } from './graph.ts';
import type { RunStatus, StepStatus } from './run.ts';
import type { Need, Retry, Step } from './workflow.ts';

const MAX_BACKOFF_MS = 60 * 60_000;

/** A final status lets the step's dependants be decided. `waiting` is not one: a person may yet pass it. */
export function isFinal(status: StepStatus): boolean {
  return status === 'passed' || status === 'failed' || status === 'skipped' || status === 'cancelled';
}

/** Why a step whose needs are all final must be skipped, or `undefined` when it may start. */
export function findSkipReason(needs: Need[], statuses: Map<string, StepStatus>): string | undefined {
  for (const need of needs) {
    const status = statuses.get(need.step);
    if (status === 'passed' || need.allow.some((allowed) => allowed === status)) continue;
    return `It needs ${need.step}, which ${status === 'failed' ? 'failed' : `was ${status}`}.`;
  }
  return undefined;
}

/** Doubles with each failure, plus up to a quarter so that steps which failed together part ways. */
export function backoffMs(delayMs: Retry['delayMs'], failures: number, random: number): number {
  const base = Math.min(delayMs * 2 ** (failures - 1), Math.max(delayMs, MAX_BACKOFF_MS));
  return Math.round(base * (1 + random / 4));
}

/** The step, and each that fails with it: the plan or the nested workflow that it is a part of, and so on outwards. */
function listWholes(graph: Graph<Step>, name: string): string[] {
  const { whole } = graph.step(name);
  return whole ? [name, ...listWholes(graph, whole)] : [name];
}

/** The steps that go on if this one fails. */
export function listRescuers(graph: Graph<Step>, failed: string): Step[] {
  return listWholes(graph, failed).flatMap((name) =>
    graph
      .dependantsOf(name)
      .filter(({ needs }) => needs.some((need) => need.step === name && need.allow.includes('failed'))),
  );
}

export function isFailureAllowed(graph: Graph<Step>, name: string): boolean {
  return listRescuers(graph, name).length > 0;
}

export interface StepStanding {
  name: string;
  status: StepStatus;
  isOverBudget: boolean;
}

/** The status of a run in which nothing more can run. `hasFault` is for a fault that is no one step's. */
export function decideRunStatus(graph: Graph<Step>, steps: StepStanding[], hasFault: boolean): RunStatus {
  if (steps.some((step) => step.isOverBudget)) return 'over_budget';
  if (steps.some((step) => step.status === 'waiting')) return 'waiting';
  if (hasFault || steps.some((step) => step.status === 'failed' && !isFailureAllowed(graph, step.name)))
    return 'failed';
  return 'passed';
}
