import type { AgentCreateParams } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaCloudConfigParams } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { matchesTool, WRITING_TOOLS } from '../../core/principal.ts';
import { type Agent, NOTE_FILE } from '../../core/workflow.ts';
import { isGranted } from '../../tools/grants.ts';
import type { Context } from './context.ts';
import { END_MARK, MOUNTS, OUTPUTS, TOOL_NAMES } from './conventions.ts';
import { listMounts } from './mounts.ts';

const HOW_TO_END = `Whenever you finish, give your whole final answer, and then ${END_MARK} on a last line of its own. That mark is removed before anyone reads the answer, so it goes after JSON too.`;

export function defineModel({ model, effort }: Agent): AgentCreateParams['model'] {
  return effort ? { id: model, effort } : { id: model };
}

/** The service runs no built-in tool until it is told to, and the custom ones run here. So each call is ruled on first. */
export function defineTools({ toolbox, served }: Context, own: string[]): NonNullable<AgentCreateParams['tools']> {
  const { grants } = toolbox;
  const permission_policy = { type: 'always_ask' } as const;
  const configs = [...TOOL_NAMES]
    .filter(([tool]) => own.includes(tool) && isGranted(grants, tool))
    .map(([tool, name]) => ({
      name,
      enabled: true,
      permission_policy,
      ...(tool.startsWith('Web') && grants.network ? { allowed_domains: grants.network } : {}),
    }));
  const custom = [...served.granted]
    .filter(([name]) => matchesTool(own, name))
    .map(([name, { description, inputSchema }]) => ({
      type: 'custom' as const,
      name,
      description: description || name,
      input_schema: inputSchema,
    }));
  const default_config = { enabled: false, permission_policy };
  return configs.length > 0 ? [{ type: 'agent_toolset_20260401', default_config, configs }, ...custom] : custom;
}

/** Commands reach only what was granted. With no commands and no grant, the web tools reach any public site. */
export function defineEnvironment({ toolbox: { grants } }: Context): BetaCloudConfigParams {
  const { tools, network } = grants;
  if (!network && !tools.includes('Bash') && tools.some((tool) => tool.startsWith('Web')))
    return { type: 'cloud', networking: { type: 'unrestricted' } };
  const allowed_hosts = (network ?? []).flatMap((domain) => [domain, `*.${domain}`]);
  return {
    type: 'cloud',
    networking: { type: 'limited', allowed_hosts, allow_mcp_servers: false, allow_package_managers: false },
  };
}

export function writeOwnPrompt(context: Context): string {
  const { agent, workspace, hasMemory } = context;
  const writing = `Your workspace, which the task may call ${workspace.path}, is ${OUTPUTS}. Only what you write there is kept${hasMemory ? `, ${NOTE_FILE} included` : ''}. To change a file of ${MOUNTS.workspace}, write all of it to the same relative path there. Give every path in full.`;
  const skills = agent.skills.map((name) => `${MOUNTS.skills}/${name}/SKILL.md`).join(', ');
  return [
    agent.prompt,
    describeMounts(context),
    agent.tools.some((tool) => WRITING_TOOLS.includes(tool)) && writing,
    skills && `Your skills are ${skills}. Read those that bear on the task.`,
    HOW_TO_END,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function describeMounts({ toolbox, workspace }: Context): string {
  const lines = listMounts(toolbox.grants).flatMap(({ local, remote }) => {
    if (remote === MOUNTS.skills) return [];
    return local === workspace.path
      ? `- The files that the workspace starts with, if any, are in ${remote}.`
      : `- What the task calls ${local} is ${remote}.`;
  });
  return lines.length > 0 ? ['You work in a container, which has these read-only copies:', ...lines].join('\n') : '';
}
