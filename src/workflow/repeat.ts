import { LIMITS } from '../core/limits.ts';
import { namePart } from '../core/parts.ts';
import type { JointStep, Need, Step } from '../core/workflow.ts';
import { DEFAULT_GATES } from './gates.ts';
import type { Loading } from './loading.ts';
import { reserveNames } from './loading.ts';
import { toNeed } from './plans/parts.ts';
import type { StepEntry } from './schema.ts';
import { unwrapExpression } from './templates.ts';

/** A `prompt` or `run` step's. It stays one step for the checks of its file, and `unrollRepeats` then makes the rounds. */
export function loadRepeat(loading: Loading, name: string, { repeat, each }: StepEntry): Step['repeat'] {
  if (!repeat) return undefined;
  reserveNames(loading, name);
  if (each !== undefined)
    loading.source.report(['steps', name, 'repeat'], 'A step cannot have both repeat and each.', 'Keep one.', {
      key: true,
    });
  return { until: unwrapExpression(repeat.until) };
}

export function nameRounds(name: string, most: number): string[] {
  return Array.from({ length: most }, (_, at) => namePart(name, String(at + 1)));
}

/** The step that has the repeated one's name and cap, and the output of its last round. */
export function concludeRounds(step: Step, rounds: string[], until: string): JointStep {
  const { name, output, capNanos, timeoutMs, retry } = step;
  const needs = rounds.map((round, at): Need => ({ step: round, allow: at > 0 ? ['skipped'] : [] }));
  const joint = { type: 'conclude', rounds, until } as const;
  return { kind: 'joint', name, needs, output, capNanos, timeoutMs, retry, env: {}, gates: DEFAULT_GATES, joint };
}

/** Every round is there from the start, and those that turn out not to be needed are skipped. */
export function unrollRepeats({ source }: Loading, steps: Step[], entries: Record<string, StepEntry>): Step[] {
  const unrolled = steps.flatMap((step): Step[] => {
    if (!step.repeat) return [step];
    const { until } = step.repeat;
    const names = nameRounds(step.name, entries[step.name]?.repeat?.max ?? 1);
    const rounds = names.map((name, at): Step => {
      const previous = names[at - 1];
      const order = previous && { needs: [toNeed(previous)], if: undefined };
      return { ...step, ...order, name, whole: step.name, capNanos: undefined, repeat: { until, previous } };
    });
    return [...rounds, concludeRounds(step, names, until)];
  });
  if (unrolled.length > Math.max(LIMITS.steps, steps.length)) {
    const limit = LIMITS.steps.toLocaleString('en-US');
    source.report(['steps'], `With its rounds the run would have over ${limit} steps.`, 'Lower each max.');
  }
  return unrolled;
}
