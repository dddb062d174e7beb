import { isDeepStrictEqual } from 'node:util';
import type { Graph } from '../core/graph.ts';
import { findCommonStart } from '../core/text.ts';
import type { PromptStep, Step } from '../core/workflow.ts';
import type { Shared } from '../gateway/breakpoints.ts';
import { evaluateList, renderStart, type Scope } from '../workflow/templates.ts';
import type { Attempt } from './attempt.ts';

/** Prompts that part sooner than this, in characters, share too little for any model to cache. */
const OPENING_LENGTH = 2000;

/** What a step's calls have in common with those of the steps and instances that start together with it. */
export interface Common {
  /** How all of their system prompts start. */
  system: string;
  /** No system prompt goes on from there, so that the prompts follow the same prefix. */
  isSystemWhole: boolean;
  /** The starts of its prompt that others have too. The longer one is, the fewer have it. */
  prompts: string[];
  /** The longest of them, if those that have it are judged as this step is. */
  judged: string | undefined;
  hasInstances: boolean;
}

/** Steps whose prompts open alike. */
interface Group {
  steps: PromptStep[];
  shared?: { prompt: string; hasSameGates: boolean };
}

interface Member {
  /** The groups of all the steps that start together with it. */
  family: Map<string, Group>;
  group: Group;
  /** `null` for a step that is alone. */
  common?: Common | null;
}

const membersByGraph = new WeakMap<Graph<Step>, Map<string, Member>>();

/** `undefined` if nothing starts together with this attempt. `system` is its agent's template. */
export function findCommon({ run, step, scope, tried }: Attempt<PromptStep>, system: string): Common | undefined {
  const { graph } = run.lineage;
  const members = membersByGraph.get(graph) ?? listMembers(graph);
  membersByGraph.set(graph, members);
  const member = members.get(step.name);
  // Only some of the siblings fall back to another agent.
  if (!member || tried.length > 0) return undefined;
  if (member.common === undefined) member.common = compare(step, member, system, scope);
  return member.common ?? undefined;
}

/** Where the agent's requests part from its siblings'. `system` and `prompt` are its own, rendered. */
export function locateShared(common: Common, system: string, prompt: string): Shared {
  return common.isSystemWhole
    ? { role: 'user', text: prompt, starts: common.prompts }
    : { role: 'system', text: system, starts: [common.system] };
}

function compare(step: PromptStep, { family, group }: Member, system: string, scope: Scope): Common | null {
  const { each = [] } = step;
  const hasInstances = (typeof each === 'string' ? evaluateList(each, scope) : each).length > 1;
  if (!hasInstances && family.size === 1 && group.steps.length === 1) return null;

  const { item: _item, index: _index, workspace: _workspace, ...forAll } = scope;
  const startOf = ({ prompt }: PromptStep): string => renderStart(prompt, forAll).text;
  if (group.steps.length > 1) {
    group.shared ??= {
      prompt: group.steps.map(startOf).reduce(findCommonStart),
      hasSameGates: group.steps.every(({ gates }) => isDeepStrictEqual(gates, step.gates)),
    };
  }
  const { shared } = group;
  const own = hasInstances ? startOf(step) : undefined;
  const { text, isWhole } = renderStart(system, forAll);
  return {
    system: text,
    // Notes are added to a system prompt as the siblings pass.
    isSystemWhole: isWhole && !step.remembering?.includes(step.agent),
    prompts: [family.size > 1 ? '' : undefined, shared?.prompt, own].filter((start) => start !== undefined),
    judged: own ?? (shared?.hasSameGates ? shared.prompt : undefined),
    hasInstances,
  };
}

/**
 * By each step's name. One that has a condition or is a round may not run, so no other counts on it. Nor on one whose
 * conversation goes on in another step, which would send it again without the cuts, and so miss the cache.
 */
function listMembers(graph: Graph<Step>): Map<string, Member> {
  const families = new Map<string, Member['family']>();
  const members = new Map<string, Member>();
  const followed = new Set(graph.ordered.map((step) => step.kind === 'prompt' && step.follows));
  for (const step of graph.ordered) {
    if (step.kind !== 'prompt') continue;
    const { name, agent, follows, delegation, needs, within, prompt } = step;
    const needed = needs.map((need) => JSON.stringify(need)).sort();
    const mayShare = step.if === undefined && !step.repeat && !followed.has(name);
    const key = mayShare ? JSON.stringify([agent, follows, delegation, needed, within?.prefix]) : name;
    // An expression may bring in text of any length.
    const [opening = ''] = prompt.slice(0, OPENING_LENGTH).split('}}', 1);
    const family = families.get(key) ?? new Map<string, Group>();
    const group = family.get(opening) ?? { steps: [] };
    group.steps.push(step);
    families.set(key, family.set(opening, group));
    members.set(name, { family, group });
  }
  return members;
}
