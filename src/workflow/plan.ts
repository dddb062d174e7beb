import { Graph } from '../core/graph.ts';
import { PART_MARK } from '../core/parts.ts';
import type { PlanStep, Step, Workflow } from '../core/workflow.ts';
import { DEFAULT_AGENT, type LoadedAgent } from './agents.ts';
import { type Loading, reserveNames } from './loading.ts';
import { splitPlan } from './plans/parts.ts';
import type { StepEntry } from './schema.ts';

const DEFAULT_MAX_TASKS = 20;
const DEFAULT_REPLANS = 3;
/** With a task's id, it must still be a step's name. */
const LONGEST_NAME = 32;

export function loadPlan(
  loading: Loading,
  name: string,
  entry: StepEntry['plan'],
  agents: Map<string, LoadedAgent>,
): Pick<PlanStep, 'kind' | 'goal' | 'planner' | 'team' | 'maxTasks' | 'rounds' | 'offers'> {
  const { source } = loading;
  reserveNames(loading, name);
  if (name.endsWith(PART_MARK.charAt(0)) || name.length > LONGEST_NAME)
    source.report(
      ['steps', name],
      `The name of a plan step can have ${LONGEST_NAME} characters, and cannot end in -.`,
      'Rename it.',
      { key: true },
    );
  if (entry?.agents.length === 0)
    source.report(['steps', name, 'plan', 'agents'], 'The plan has no agents.', 'List those that its tasks may go to.');
  return {
    kind: 'plan',
    goal: entry?.goal ?? '',
    planner: entry?.agent ?? DEFAULT_AGENT,
    team: [...new Set(entry?.agents)].map((member) => {
      const { description = '', capabilities = {} } = agents.get(member) ?? {};
      return { name: member, description, capabilities };
    }),
    maxTasks: entry?.maxTasks ?? DEFAULT_MAX_TASKS,
    rounds: 1 + (entry?.replan === true ? DEFAULT_REPLANS : Number(entry?.replan ?? 0)),
    offers: { inputs: [], steps: [] },
  };
}

/** Gives each plan step its planner. The workflow must have been checked, as it was written. */
export function addPlanners({ steps, inputs }: Workflow): Step[] {
  if (!steps.some(({ kind }) => kind === 'plan')) return steps;
  const graph = new Graph(steps);
  const names = (named: { name: string }[]): string[] => named.map(({ name }) => name);
  return steps.flatMap((step) =>
    step.kind === 'plan'
      ? splitPlan({ ...step, offers: { inputs: names(inputs), steps: names(graph.ancestorsOf(step.name)) } })
      : step,
  );
}
