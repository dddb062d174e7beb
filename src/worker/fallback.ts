import { toTrial, type Work } from '../core/routing.ts';
import { stringifyRedacted } from '../core/secret.ts';
import { agentAfter } from '../core/workflow.ts';
import { dropCheckpoints } from '../store/checkpoint.ts';
import { appendEvents } from '../store/events.ts';
import { readTried, type StepRow } from '../store/tables.ts';
import { type Transition, updateStep } from './transitions.ts';

/** Hands the step to its next agent, from clean files. False if it has none, or if another agent could do no better. */
export async function fallBack(transition: Transition, row: StepRow, result: Work, error?: string): Promise<boolean> {
  const { tx, queue, runId, graph } = transition;
  const tried = readTried(row);
  const [from, to] = [0, 1].map((ahead) => agentAfter(graph.step(row.name), tried.length + ahead));
  const trial = from && toTrial(from, result, error);
  if (!to || !trial || trial.kind === 'gate_broken') return false;
  await dropCheckpoints(tx, runId, [row.id]);
  await updateStep(transition, row.id, {
    status: 'pending',
    failures: 0,
    tried_json: stringifyRedacted([...tried, trial]),
  });
  await queue.enqueue(tx, runId, [row.id]);
  await appendEvents(tx, runId, [
    { type: 'step.rerouted', step: row.id, from, to, kind: trial.kind, reason: trial.reason },
  ]);
  return true;
}
