import type {
  AgentCreateParams,
  BetaManagedAgentsAgent,
  BetaManagedAgentsAgentToolConfig,
} from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type {
  BetaEnvironment,
  EnvironmentCreateParams,
} from '@anthropic-ai/sdk/resources/beta/environments/environments';
import type {
  BetaManagedAgentsMemory,
  MemoryCreateParams,
} from '@anthropic-ai/sdk/resources/beta/memory-stores/memories';
import type {
  BetaManagedAgentsMemoryStore,
  MemoryStoreCreateParams,
} from '@anthropic-ai/sdk/resources/beta/memory-stores/memory-stores';
import type { BetaManagedAgentsSessionResource } from '@anthropic-ai/sdk/resources/beta/sessions/resources';
import type {
  BetaManagedAgentsSession,
  BetaManagedAgentsSessionAgent,
  SessionCreateParams,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { UPLOADS } from '../../runtimes/managed/conventions.ts';
import { hashOf } from '../../store/blobs.ts';
import { makeId } from '../message.ts';
import { findById, now, Refusal, type State } from './state.ts';

// What the service makes of each request to create something, with the defaults that the client's types state.

const ALLOW = { type: 'always_allow' } as const;
const OFF = { type: 'disabled' } as const;
const stamp = (prefix: string): { id: string; created_at: string; updated_at: string } => ({
  id: makeId(prefix),
  created_at: now(),
  updated_at: now(),
});

function resolveTools(tools: AgentCreateParams['tools'] = []): BetaManagedAgentsAgent['tools'] {
  return tools.map((tool) => {
    if (tool.type === 'mcp_toolset') throw new Refusal(400, 'The stand-in connects to no MCP server');
    if (tool.type === 'custom') {
      const { input_schema, permission_policy, ...rest } = tool;
      return {
        ...rest,
        input_schema: { ...input_schema, type: 'object' },
        permission_policy: permission_policy ?? ALLOW,
      };
    }
    const enabled = tool.default_config?.enabled ?? true;
    const default_config = { enabled, permission_policy: tool.default_config?.permission_policy ?? ALLOW };
    const configs = (tool.configs ?? []).map((one) => ({ ...default_config, ...one, type: one.name }));
    return { type: tool.type, default_config, configs: configs as BetaManagedAgentsAgentToolConfig[] };
  });
}

export function buildAgent({ model, multiagent, ...given }: AgentCreateParams): BetaManagedAgentsAgent {
  const { id, effort } = typeof model === 'string' ? { id: model, effort: undefined } : model;
  const subagents = multiagent?.type === 'multiagent_20261001' ? multiagent.subagents : undefined;
  const predefined_agents = ((subagents?.type === 'enabled' && subagents.predefined_agents) || []).flatMap((one) =>
    typeof one === 'object' && one.type === 'agent' ? { ...one, version: 1 } : [],
  );
  const on = { type: 'enabled' } as const;
  return {
    ...stamp('agent'),
    type: 'agent',
    version: 1,
    archived_at: null,
    name: given.name,
    description: given.description ?? null,
    system: given.system ?? null,
    metadata: given.metadata ?? {},
    model: effort ? { id, effort: typeof effort === 'string' ? { type: effort } : effort } : { id },
    tools: resolveTools(given.tools),
    skills: [],
    mcp_servers: [],
    execution_identity: { type: 'service_account' },
    multiagent:
      multiagent?.type === 'multiagent_20261001' && subagents?.type === 'enabled'
        ? {
            type: multiagent.type,
            advisor: multiagent.advisor ?? OFF,
            workflows:
              multiagent.workflows?.type === 'disabled' ? OFF : { ...on, inline_agents: on, predefined_agents: [] },
            subagents: { ...on, inline_agents: subagents.inline_agents ?? on, predefined_agents },
          }
        : null,
  };
}

export function buildEnvironment(
  state: State,
  { name, config, metadata = {} }: EnvironmentCreateParams,
): BetaEnvironment {
  if (state.environments.some((one) => one.name === name)) throw new Refusal(409, `The name ${name} is taken`);
  const asked = (config?.type === 'cloud' && config.networking) || { type: 'unrestricted' as const };
  const networking =
    asked.type === 'unrestricted'
      ? asked
      : {
          type: asked.type,
          allowed_hosts: asked.allowed_hosts ?? [],
          allow_mcp_servers: asked.allow_mcp_servers ?? false,
          allow_package_managers: asked.allow_package_managers ?? false,
        };
  const packages = { apt: [], cargo: [], gem: [], go: [], npm: [], pip: [] };
  const about = { name, metadata, description: null, archived_at: null };
  return { ...stamp('env'), ...about, type: 'environment', config: { type: 'cloud', networking, packages } };
}

export function buildStore({
  name,
  description = '',
  metadata = {},
}: MemoryStoreCreateParams): BetaManagedAgentsMemoryStore {
  return { ...stamp('memstore'), type: 'memory_store', name, description, metadata, archived_at: null };
}

export function buildMemory(
  state: State,
  store: string,
  { path, content }: MemoryCreateParams,
): BetaManagedAgentsMemory {
  if (state.memories.some((one) => one.memory_store_id === store && one.path === path))
    throw new Refusal(409, `The path ${path} is taken`);
  return {
    ...stamp('mem'),
    type: 'memory',
    memory_store_id: findById(state.stores, store).id,
    memory_version_id: makeId('memver'),
    path,
    content,
    content_sha256: hashOf(content ?? ''),
    content_size_bytes: Buffer.byteLength(content ?? ''),
  };
}

/** The saved agent as a session or a thread has it. */
function snapshotAgent(state: State, id: string): BetaManagedAgentsSessionAgent {
  const { multiagent, metadata: _, ...agent } = findById(state.agents, id);
  if (multiagent?.type !== 'multiagent_20261001' || multiagent.subagents.type !== 'enabled')
    return { ...agent, multiagent: null };
  const { subagents, workflows } = multiagent;
  return {
    ...agent,
    multiagent: {
      ...multiagent,
      workflows: workflows.type === 'enabled' ? { ...workflows, predefined_agents: [] } : OFF,
      subagents: {
        ...subagents,
        predefined_agents: subagents.predefined_agents.map((one) => snapshotAgent(state, one.id)),
      },
    },
  };
}

export function buildSession(state: State, given: SessionCreateParams): BetaManagedAgentsSession {
  const asked = typeof given.agent === 'string' ? { type: 'agent' as const, id: given.agent } : given.agent;
  const agent = snapshotAgent(state, asked.id);
  if (asked.type === 'agent_with_overrides') {
    if (asked.system !== undefined) agent.system = asked.system;
    if (asked.tools) agent.tools = resolveTools(asked.tools);
  }
  const resources = (given.resources ?? []).map((one): BetaManagedAgentsSessionResource => {
    if (one.type === 'github_repository') throw new Refusal(400, 'The stand-in clones no repository');
    if (one.type === 'memory_store')
      return { ...one, mount_path: `/mnt/memory/${findById(state.stores, one.memory_store_id).name}` };
    const mount_path = UPLOADS + (one.mount_path ?? `/${one.file_id}`);
    return { ...stamp('sesrsc'), type: 'file', file_id: makeId('file'), mount_path };
  });
  return {
    ...stamp('sesn'),
    type: 'session',
    agent,
    resources,
    environment_id: findById(state.environments, given.environment_id).id,
    budget: given.budget ?? null,
    title: given.title ?? null,
    metadata: given.metadata ?? {},
    status: 'idle',
    usage: { list_cost: { amount: '0', currency: 'USD' } },
    stats: {},
    archived_at: null,
    async_tools: OFF,
    outcome_evaluations: [],
    vault_ids: [],
  };
}
