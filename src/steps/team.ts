import { isReader } from '../core/delegation.ts';
import { delegationIdOf } from '../core/events.ts';
import { serverOf } from '../core/principal.ts';
import { type PromptStep, toInterimGates } from '../core/workflow.ts';
import type { Delegate, Team } from '../runtimes/runtime.ts';
import { readStepEvents } from '../store/events.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt } from './attempt.ts';
import { findAgent } from './converse.ts';
import { commission, DELEGATE_PROMPT } from './delegate.ts';
import { Review } from './review.ts';

export async function gatherTeam(attempt: Attempt<PromptStep>): Promise<Team | undefined> {
  const { step, scope, journal } = attempt;
  if (!step.delegation) return undefined;
  const coordinator = findAgent(attempt, step.agent);
  const members = step.delegation.agents.map(({ name, alias = name, description }) => {
    const declared = findAgent(attempt, name);
    const borrows = isReader(declared, step, coordinator);
    const { mounts, network, approve } = borrows ? coordinator : declared;
    const { model } = declared.inheritsModel ? coordinator : declared;
    const agent = { ...declared, model, mounts, network, approve };
    // A command of the coordinator's could read a subagent's transcript, and an MCP server could write in the workspace.
    const isApart = !borrows || coordinator.tools.includes('Bash') || agent.tools.some(serverOf);
    const prompt = render(agent.prompt, scope) || DELEGATE_PROMPT;
    return { agent, delegate: { ...agent, name: alias, description, prompt, isApart } satisfies Delegate };
  });
  // The step's schema, secrets and earlier conversation are its own agent's.
  const own = { output: undefined, secrets: undefined, follows: undefined, delegation: undefined, part: undefined };
  const interim = { ...attempt, step: { ...step, ...own, gates: toInterimGates(step.gates) } };
  return {
    ownTools: [...coordinator.tools, 'Agent', 'Skill'],
    delegates: members.map(({ delegate }) => delegate),
    most: step.delegation.most,
    repairs: step.gates.repairs,
    journal,
    identify: await prepareIds(attempt),
    judge: async (task, reply, round, pen = journal) =>
      (await new Review({ ...interim, journal: pen }, task).judgeAnswer(reply, round, false)).verdicts,
    commission(order) {
      const { agent } = members.find(({ delegate }) => delegate === order.delegate) as (typeof members)[0];
      return commission(interim, agent, order);
    },
  };
}

/** Numbers go on from those in the log, so that an id means one delegation over all of a step's attempts. */
async function prepareIds({ run, lease }: Attempt): Promise<Team['identify']> {
  const ids = new Map<string, string>();
  for (const event of lease.epoch > 1 ? await readStepEvents(run.store.db, lease) : [])
    if (event.type === 'delegation.started') ids.set(event.toolUseId, delegationIdOf(event));
  return (toolUseId, agent) => {
    const id = ids.get(toolUseId) ?? `${agent}.${ids.size + 1}`;
    ids.set(toolUseId, id);
    return id;
  };
}
