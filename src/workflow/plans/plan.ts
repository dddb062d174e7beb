import { Graph } from '../../core/graph.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { namePart } from '../../core/parts.ts';
import { type Levels, rankAgents, type Score } from '../../core/routing.ts';
import type { Finding } from '../../core/run.ts';
import type { PlanStep, PromptStep, Step } from '../../core/workflow.ts';
import { suggest } from '../suggest.ts';

/** A null is a key that the planner left out. */
export interface Task {
  id: string;
  prompt: string;
  needs?: string[] | null;
  inputs?: string[] | null;
  /** A name alone is required at level 1. */
  requires?: string[] | Levels | null;
  agent?: string | null;
}

export interface Plan {
  tasks: Task[];
  /** The planner wants to see the results, and plan again. */
  replan?: boolean | null;
}

const NAMES = { type: 'array', items: { type: 'string' } };
const LEVEL = { type: 'number', exclusiveMinimum: 0, maximum: 1 };

export const PLAN_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    tasks: {
      type: 'array',
      minItems: 1,
      items: {
        type: 'object',
        properties: {
          id: { type: 'string', pattern: '^[a-z][a-z0-9_-]{0,29}$' },
          prompt: { type: 'string', pattern: '\\S' },
          needs: NAMES,
          inputs: NAMES,
          requires: { ...NAMES, type: ['object', 'array'], additionalProperties: LEVEL },
          agent: { type: 'string' },
        },
        required: ['id', 'prompt'],
        additionalProperties: false,
      },
    },
    replan: { type: 'boolean' },
  },
  required: ['tasks'],
  additionalProperties: false,
};

export function idOfPart({ name, part }: PromptStep): string {
  return name.slice(namePart(part?.of ?? '', '').length);
}

/** Its planners and tasks so far, earliest first. */
export function listParts(steps: Step[], of: string): PromptStep[] {
  return steps.filter((step): step is PromptStep => step.kind === 'prompt' && step.part?.of === of);
}

/** The tasks that were there before this planner. */
export function listEarlierTasks(graph: Graph<Step>, planner: PromptStep): PromptStep[] {
  return listParts(graph.ancestorsOf(planner.name), planner.part?.of ?? '').filter(({ part }) => !part?.round);
}

/** The tasks of the same plan that it waits for. To be shown one is to need it. */
export function listNeeds({ tasks }: Plan, { needs, inputs }: Task): string[] {
  return [...new Set([...(needs ?? []), ...(inputs ?? [])])].filter((name) => tasks.some(({ id }) => id === name));
}

function readLevels({ requires }: Task): Levels {
  return Array.isArray(requires) ? Object.fromEntries(requires.map((name) => [name, 1])) : (requires ?? {});
}

/** A step's output as the judges get it. A plan's levels are the planner's choice, and would be taken for figures. */
export function withoutLevels(step: Step, output: Json): Json {
  if (step.kind !== 'prompt' || !step.part?.round) return output;
  const plan = output as unknown as Plan;
  const tasks = plan.tasks.map((task) => (task.requires ? { ...task, requires: Object.keys(readLevels(task)) } : task));
  return { ...plan, tasks } as unknown as Json;
}

/** Best first, and only those that can do it at all. */
export function routeTask({ team }: PlanStep, task: Task): { chain: string[]; scores?: Score[] } {
  const [{ agent }, required] = [task, readLevels(task)];
  const names = team.map(({ name }) => name);
  if (agent) return { chain: team.filter(({ name, alias = name }) => alias === agent).map(({ name }) => name) };
  if (Object.keys(required).length === 0) return { chain: names.length === 1 ? names : [] };
  const levels = new Map(team.map(({ name, capabilities }) => [name, capabilities]));
  const scores = rankAgents(levels, required);
  return { chain: scores.filter(({ score }) => score > 0).map((one) => one.agent), scores };
}

/** All that is wrong with the output of a step, if it is a planner. The output must fit its schema. */
export function checkPlan(graph: Graph<Step>, planner: Step, output: Json): Finding[] {
  if (planner.kind !== 'prompt' || !planner.part?.round) return [];
  const step = graph.step(planner.part.of) as PlanStep;
  const plan = output as unknown as Plan;
  const { tasks } = plan;
  const earlier = listEarlierTasks(graph, planner).map(idOfPart);
  // Another round needs room for a task.
  const room = step.maxTasks - earlier.length - Number(Boolean(plan.replan));
  if (tasks.length > room) return [{ message: `The plan has ${tasks.length} tasks, and may have ${room}.` }];

  const faults: string[] = [];
  const ids = [...earlier, ...tasks.map(({ id }) => id)];
  const showable = [...ids, ...step.offers.steps, ...step.offers.inputs];
  const capabilities = [...new Set(step.team.flatMap((member) => Object.keys(member.capabilities)))];
  for (const [at, task] of tasks.entries()) {
    const { id, agent } = task;
    const requires = Object.keys(readLevels(task));
    const requireKnown = (names: string[] | null | undefined, known: string[], what: string): void => {
      for (const name of names?.filter((one) => !known.includes(one)) ?? [])
        faults.push(`The task ${id} names ${name}, which is no ${what}. ${suggest(name, known, '')}`);
    };
    if (ids.indexOf(id) !== earlier.length + at || /^plan(-\d+)?$/.test(id)) faults.push(`The id ${id} is taken.`);
    requireKnown(task.needs, [...ids, ...step.offers.steps], 'task');
    requireKnown(task.inputs, showable, 'task, step or input');
    requireKnown(requires, capabilities, "agent's capability");
    requireKnown(
      agent ? [agent] : [],
      step.team.map(({ name, alias = name }) => alias),
      'agent that you may use',
    );
    if (agent && requires.length > 0) faults.push(`The task ${id} has both agent and requires. Keep one.`);
    if (faults.length === 0 && routeTask(step, task).chain.length === 0)
      faults.push(`No agent fits the task ${id}. Give it requires or agent.`);
  }
  if (plan.replan && planner.part.round >= step.rounds) faults.push('This is the last plan, so it cannot set replan.');
  if (faults.length > 0) return faults.map((message) => ({ message: message.trim() }));

  const order = new Graph(
    tasks.map((task) => ({ name: task.id, needs: listNeeds(plan, task).map((need) => ({ step: need, allow: [] })) })),
  );
  const [cycle] = order.findCycles();
  if (cycle) return [{ message: `These tasks wait for each other: ${[...cycle, cycle[0]].join(' needs ')}.` }];
  const last = tasks.at(-1)?.id ?? '';
  const loose = tasks.slice(0, -1).filter(({ id }) => !plan.replan && !order.isAncestor(id, last));
  if (loose.length === 0) return [];
  const names = loose.map(({ id }) => id).join(', ');
  return [{ message: `The last task, ${last}, gives the result, so it must come after ${names}.` }];
}
