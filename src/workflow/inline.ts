import { isDeepStrictEqual } from 'node:util';
import { isFailureAllowed } from '../core/decisions.ts';
import { Graph } from '../core/graph.ts';
import { LIMITS } from '../core/limits.ts';
import type { Nanos } from '../core/money.ts';
import { ENTRY_PART, namePart } from '../core/parts.ts';
import type { JointStep, Need, Step, Within, Workflow } from '../core/workflow.ts';
import type { Loading } from './loading.ts';
import { toNeed } from './plans/parts.ts';
import { concludeRounds, nameRounds } from './repeat.ts';
import { skillsPartOf, WORKFLOW_PART } from './snapshot.ts';

type Entry = JointStep & { joint: { type: 'enter' } };

/** The workflow with the steps, agents, servers and files of each nested one as its own, named after their step. */
export function inlineNested(loading: Loading, workflow: Workflow): Workflow {
  const { source, nested, snapshot } = loading;
  if (nested.size === 0) return workflow;
  const [agents, mcp] = [[...workflow.agents], [...(workflow.mcp ?? [])]];
  let count = workflow.steps.length;
  const steps = workflow.steps.flatMap((step) => {
    const inner = nested.get(step.name);
    if (!inner) return step;
    const report = (message: string, hint: string): Step[] => {
      source.report(['steps', step.name, 'workflow'], message, hint);
      return [];
    };
    count += inner.rounds * (inner.workflow.steps.length + 2);
    if (count > LIMITS.steps)
      return report(`With this the run would have over ${LIMITS.steps.toLocaleString('en-US')} steps.`, 'Use each.');
    const entry = step as Entry;
    const mounts = listPaths(entry);
    for (const agent of inner.workflow.agents) {
      const name = namePart(step.name, agent.name);
      if (agents.some((other) => other.name === name))
        return report(`The name ${name} is for its agent ${agent.name}.`, "Rename this file's.");
      agents.push({ ...agent, name, mounts: [...agent.mounts, ...mounts] });
    }
    for (const server of inner.workflow.mcp ?? []) {
      const same = mcp.find(({ name }) => name === server.name);
      if (!same) mcp.push(server);
      else if (!isDeepStrictEqual(same, server))
        return report(
          `Its MCP server ${server.name} has the name of another file's, with other settings or in another folder.`,
          'Rename one.',
        );
    }
    const skills = skillsPartOf('');
    for (const [place, path] of inner.snapshot)
      snapshot.set(
        place.startsWith(skills)
          ? skillsPartOf(namePart(step.name, place.slice(skills.length)))
          : nestPart(step.name, place),
        path,
      );
    for (const path of inner.named) loading.named.add(path);
    return unroll(entry, inner.workflow.steps, inner.rounds, inner.statedCapNanos);
  });
  return { ...workflow, agents, steps, mcp: mcp.length > 0 ? mcp : undefined };
}

/** The paths that a file gives. One that is passed on is a path input of the run, which all can read. */
function listPaths({ joint }: Entry): string[] {
  return joint.arguments.flatMap(({ type, default: path }) => (type === 'path' && path ? String(path) : []));
}

function nestPart(step: string, part: string): string {
  return `nested/${step}/${part}`;
}

/** Every round is there from the start, and those that turn out not to be needed are skipped. The file's cap is for each. */
function unroll(entry: Entry, steps: Step[], most: number, fileCapNanos: Nanos | undefined): Step[] {
  const { name, joint, output, needs, if: condition, capNanos, ...rest } = entry;
  const { until, names } = joint;
  const rounds = until ? nameRounds(name, most) : [name];
  const graph = new Graph(steps);
  const all = rounds.flatMap((round, at): Step[] => {
    const prefix = namePart(round, '');
    const previous = rounds[at - 1];
    const enter = namePart(round, ENTRY_PART);
    const order = previous ? { needs: [toNeed(previous)] } : { needs, if: condition };
    const awaited = steps
      .filter(({ whole }) => !whole)
      .map(
        (step): Need => ({
          step: prefix + step.name,
          allow: isFailureAllowed(graph, step.name) ? ['skipped', 'failed'] : ['skipped'],
        }),
      );
    return [
      { ...rest, ...order, name: enter, whole: round, joint: { ...joint, previous, until: previous && until } },
      ...steps.map((step) => adopt(step, entry, round)),
      {
        ...rest,
        name: round,
        needs: [toNeed(enter), ...awaited],
        output,
        capNanos: until ? fileCapNanos : (capNanos ?? fileCapNanos),
        whole: until && name,
        joint: { type: 'leave', prefix, names },
      },
    ];
  });
  return until ? [...all, concludeRounds(entry, rounds, until)] : all;
}

/** A step of the nested workflow, with every name in it as the run knows it. Templates keep theirs, and `within` says how to read them. */
function adopt(step: Step, entry: Entry, round: string): Step {
  const toStep = (name: string): string => namePart(round, name);
  const toAgent = (name: string): string => namePart(entry.name, name);
  const renamed = <T extends { name: string }>(agent: T): T => ({ ...agent, name: toAgent(agent.name) });
  const { needs, gates, confinement } = step;
  const within: Within = {
    prefix: toStep(step.within?.prefix ?? ''),
    part: nestPart(entry.name, step.within?.part ?? WORKFLOW_PART),
  };
  const base = {
    name: toStep(step.name),
    needs: [...needs.map((need) => ({ ...need, step: toStep(need.step) })), toNeed(toStep(ENTRY_PART))],
    within,
    repeat: step.repeat && { ...step.repeat, previous: step.repeat.previous && toStep(step.repeat.previous) },
    remembering: step.remembering?.map(toAgent),
    whole: step.whole ? toStep(step.whole) : round,
    gates: {
      ...gates,
      checks: gates.checks.map((check) =>
        typeof check !== 'string' && 'agent' in check ? { agent: toAgent(check.agent) } : check,
      ),
    },
    confinement: confinement && {
      ...confinement,
      agents: confinement.agents.map(toAgent),
      mounts: [...confinement.mounts, ...listPaths(entry)],
    },
  };
  switch (step.kind) {
    case 'prompt': {
      const { agent, fallback, scores, follows, delegation, part } = step;
      return {
        ...step,
        ...base,
        agent: toAgent(agent),
        fallback: fallback?.map(toAgent),
        scores: scores?.map((one) => ({ ...one, agent: toAgent(one.agent) })),
        follows: follows && toStep(follows),
        // A model names these, so they stay as its prompt knows them.
        delegation: delegation && {
          ...delegation,
          agents: delegation.agents.map((one) => ({ alias: one.name, ...renamed(one) })),
        },
        part: part && { ...part, of: toStep(part.of) },
      };
    }
    case 'plan':
      return {
        ...step,
        ...base,
        planner: toAgent(step.planner),
        team: step.team.map((one) => ({ alias: one.name, ...renamed(one) })),
      };
    case 'joint': {
      const { joint } = step;
      if (joint.type === 'enter')
        return { ...step, ...base, joint: { ...joint, previous: joint.previous && toStep(joint.previous) } };
      if (joint.type === 'leave') return { ...step, ...base, joint: { ...joint, prefix: toStep(joint.prefix) } };
      return { ...step, ...base, joint: { ...joint, rounds: joint.rounds.map(toStep) } };
    }
    default:
      return { ...step, ...base };
  }
}
