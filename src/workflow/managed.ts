import { isPublicName } from '../core/network.ts';
import { WRITING_TOOLS } from '../core/principal.ts';
import { type Agent, findAgentsOf, type Step } from '../core/workflow.ts';
import type { LoadedAgent } from './agents.ts';
import type { Loading } from './loading.ts';
import type { AgentEntry, StepEntry } from './schema.ts';

/** The service's own limits. */
const MOST = { domains: 64, delegates: 20 };
const OTHER_RUNTIME = 'or use another runtime.';

/** Refuses what the Managed Agents service could not hold an agent to, or give it. */
export function checkManagedAgent({ source }: Loading, agent: Agent, entry: AgentEntry): void {
  const refuse = (key: string, message: string, hint = `Remove it, ${OTHER_RUNTIME}`): void =>
    source.report(['agents', agent.name, key], message, hint);
  const { tools, skills, network = [], secrets = [], env } = agent;
  if (entry.maxTokens !== undefined) refuse('maxTokens', "The managed runtime cannot limit a reply's tokens.");
  if (tools.includes('NotebookEdit')) refuse('tools', 'The managed runtime has no NotebookEdit.');
  if (Object.keys(env).length > 0)
    refuse(
      'env',
      "The managed runtime cannot set variables in its agent's container.",
      'Put the values in the prompt.',
    );
  if (secrets.length > 0)
    refuse('secrets', 'A managed agent cannot be given secrets.', 'Give them to an MCP server, which runs here.');
  if (skills.length > 0 && !tools.includes('Read'))
    refuse('skills', 'A managed agent reads its skills with the Read tool.', 'Add Read to its tools.');
  for (const domain of network.filter((one) => !isPublicName(one)))
    refuse(
      'network',
      `The managed runtime can grant only a public domain, with no port, and ${domain} is not one.`,
      `Name the domain alone, ${OTHER_RUNTIME}`,
    );
  if (network.length > MOST.domains) refuse('network', `The managed runtime takes at most ${MOST.domains} domains.`);
  if (agent.network?.length === 0 && tools.some((tool) => tool.startsWith('Web')))
    refuse('network', 'The managed runtime cannot hold a web tool to no domains.', 'Remove the web tools.');
}

/** The same, for what a step asks of its agents. */
export function checkManagedStep({ source }: Loading, step: Step, loaded: Map<string, LoadedAgent>): void {
  if (step.kind !== 'prompt') return;
  const agents = findAgentsOf({ agents: [...loaded.values()].map(({ agent }) => agent) }, step);
  const isManaged = ({ runtime }: Agent): boolean => runtime === 'managed';
  const path = (key: string): string[] => ['steps', step.name, key];
  const leads = agents.filter(({ name }) => name === step.agent || step.fallback?.includes(name));
  const delegates = agents.filter(({ name }) => step.delegation?.agents.some((member) => member.name === name));
  if (step.once && [...leads, ...delegates].some((agent) => isManaged(agent) && agent.tools.includes('Bash')))
    source.report(
      path('once'),
      'The managed runtime cannot tell whether a command that was interrupted took effect.',
      `Make the call through an MCP server, ${OTHER_RUNTIME}`,
    );
  if (!leads.some(isManaged)) return;
  if (step.follows)
    source.report(
      ['steps', step.name],
      `The managed runtime cannot continue or fork the conversation of ${step.follows}.`,
      `Put its output in the prompt, ${OTHER_RUNTIME}`,
    );
  if (delegates.length > MOST.delegates)
    source.report(path('delegates'), `A managed agent has at most ${MOST.delegates} delegates.`, 'Use plan.');
  for (const { name } of delegates.filter((agent) => !isManaged(agent)))
    source.report(
      path('delegates'),
      `A managed coordinator can delegate only to managed agents, and ${name} is not one.`,
      'Give it runtime: managed, or the coordinator another runtime.',
    );
  for (const { name, maxTurns, tools, skills, mounts, network, approve } of delegates) {
    const writing = tools.filter((tool) => WRITING_TOOLS.includes(tool));
    const own = { maxTurns, skills: skills[0], mounts: mounts[0], network, approve };
    for (const what of [...writing, ...Object.entries(own).flatMap(([key, value]) => (value ? key : []))])
      source.report(
        path('delegates'),
        `The managed delegate ${name} cannot have ${what}: it is a thread of its coordinator's session.`,
        'Remove it, or give the coordinator another runtime.',
      );
  }
}

/** The reason that the step gives for letting a managed coordinator read what no gate has passed, if it has one. */
export function requireDelegatesWaiver(
  { source }: Loading,
  step: Step,
  entry: StepEntry,
  loaded: Map<string, LoadedAgent>,
): string | undefined {
  const leads = step.kind === 'prompt' && step.delegation ? [step.agent, ...(step.fallback ?? [])] : [];
  const coordinator = leads.find((name) => loaded.get(name)?.agent.runtime === 'managed');
  if (coordinator && !step.gates.delegates)
    source.report(
      ['steps', step.name, 'delegates'],
      `The managed coordinator ${coordinator} would read its delegates' answers before any gate.`,
      'Give it another runtime: its delegates can stay managed. Or accept that, with gates: { delegates: { waive: "the reason" } }.',
    );
  if (!coordinator && entry.gates?.delegates)
    source.report(
      ['steps', step.name, 'gates', 'delegates'],
      'Only the delegates of a managed coordinator can go ungated, and this step has none.',
      'Remove it.',
    );
  return coordinator && step.gates.delegates?.waive;
}
