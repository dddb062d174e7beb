import type { Graph } from '../../core/graph.ts';
import { namePart, PLANNER_PART } from '../../core/parts.ts';
import {
  listAgentsOf,
  type Need,
  type PlanStep,
  type PromptStep,
  type Step,
  toInterimGates,
} from '../../core/workflow.ts';
import { quoteTemplate } from '../templates.ts';
import { idOfPart, listEarlierTasks, listNeeds, PLAN_SCHEMA, type Plan, routeTask } from './plan.ts';

type Own = Pick<PromptStep, 'name' | 'needs' | 'agent' | 'prompt' | 'part'> & Partial<PromptStep>;

export const toNeed = (step: string): Need => ({ step, allow: [] });

/** A plan step as the file has it, as the two steps that the run starts with. */
export function splitPlan(step: PlanStep): Step[] {
  const planner = { ...buildPlanner(step, 1, []), needs: step.needs, if: step.if };
  return [planner, { ...step, needs: [toNeed(planner.name)], if: undefined }];
}

/** The steps that a checked plan adds: its tasks, and the next planner if it asks for one. */
export function buildParts(graph: Graph<Step>, step: PlanStep, planner: PromptStep, plan: Plan): PromptStep[] {
  const earlier = listEarlierTasks(graph, planner);
  const ids = new Set([...earlier.map(idOfPart), ...plan.tasks.map(({ id }) => id)]);
  const show = (name: string): string => {
    if (ids.has(name)) return showStep(name, namePart(step.name, name));
    return step.offers.steps.includes(name) ? showStep(name, name) : enclose(name, `inputs.${name}`);
  };
  const tasks = plan.tasks.map((task) => {
    const { chain, scores } = routeTask(step, task);
    const own = {
      name: namePart(step.name, task.id),
      needs: [planner.name, ...listNeeds(plan, task).map((id) => namePart(step.name, id))].map(toNeed),
      agent: chain[0] ?? '',
      fallback: chain.length > 1 ? chain.slice(1) : undefined,
      scores,
      prompt: [quoteTemplate(task.prompt), ...[...new Set(task.inputs)].map(show)].join('\n\n'),
      part: { of: step.name, by: planner.name },
    };
    const isLast = !plan.replan && task === plan.tasks.at(-1);
    return buildPart(step, isLast ? { ...own, output: step.output, gates: step.gates } : own);
  });
  if (!plan.replan) return tasks;
  const next = buildPlanner(step, (planner.part?.round ?? 0) + 1, [...earlier, ...tasks]);
  return [
    ...tasks,
    { ...next, needs: tasks.map(({ name }) => toNeed(name)), part: { of: step.name, ...next.part, by: planner.name } },
  ];
}

function buildPlanner(step: PlanStep, round: number, done: PromptStep[]): PromptStep {
  const { goal, team, offers, maxTasks, rounds } = step;
  const members = team.map(({ name, alias = name, description, capabilities }) =>
    `- ${alias}, with the capabilities ${JSON.stringify(capabilities)}. ${description}`.trim(),
  );
  const others = [...offers.inputs, ...offers.steps];
  const brief = [
    'Do not reach this goal yourself. Look into it as far as you need to, then plan it as tasks for these agents:',
    members.join('\n'),
    `Write up to ${maxTasks - done.length} tasks. Each has a new id, and either requires, a map of the capabilities that it calls for, each with the level up to 1 that is enough for it, or agent. Tasks run side by side, but for those that name others in needs. Two that write the same file must be ordered so.`,
    `An agent sees only its prompt, the files that earlier tasks wrote, and what you name in inputs: the ids of tasks whose answers it needs${others.length > 0 ? `, or any of ${others.join(', ')}` : ''}. A prompt may set limits and counts, but must state no fact that you have not seen.`,
    "The last task must come after all the others. Its answer is the goal's result.",
    round < rounds
      ? 'Or, if the right tasks depend on what the first ones find, write only those and set replan. You will be shown their answers.'
      : '',
    done.length > 0 ? 'These tasks are done:' : '',
  ];
  const answers = done.map((task) => showStep(idOfPart(task), task.name));
  return buildPart(step, {
    name: namePart(step.name, round === 1 ? PLANNER_PART : `${PLANNER_PART}-${round}`),
    needs: [],
    agent: step.planner,
    prompt: [goal, quoteTemplate(brief.filter(Boolean).join('\n\n')), ...answers].join('\n\n'),
    output: PLAN_SCHEMA,
    part: { of: step.name, round },
  });
}

function buildPart(step: PlanStep, own: Own): PromptStep {
  const { gates, confinement } = step;
  const shared = {
    env: step.env,
    capNanos: step.capNanos,
    timeoutMs: step.timeoutMs,
    retry: step.retry,
    artifacts: step.artifacts,
    secrets: step.secrets,
    sandboxWaiver: step.sandboxWaiver,
    within: step.within,
    remembering: step.remembering,
    whole: step.name,
  };
  const part: PromptStep = { ...shared, kind: 'prompt', gates: toInterimGates(gates), ...own };
  const agents = confinement?.agents.filter((name) => listAgentsOf(part).includes(name)) ?? [];
  return confinement && (agents.length > 0 || confinement.commands)
    ? { ...part, confinement: { ...confinement, agents } }
    : part;
}

function showStep(label: string, name: string): string {
  return enclose(label, `steps.${name}.output`);
}

function enclose(label: string, expression: string): string {
  return `<input name="${label}">\n{{ ${expression} }}\n</input>`;
}
