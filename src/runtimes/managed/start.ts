import { BadRequestError, NotFoundError } from '@anthropic-ai/sdk';
import type { AgentCreateParams } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type {
  BetaManagedAgentsBudgetLimit,
  BetaManagedAgentsFileResourceParams,
  BetaManagedAgentsSession,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import pMap from 'p-map';
import { clip } from '../../core/text.ts';
import { type Context, findListed, remoteOf, saveRemote } from './context.ts';
import { defineEnvironment, defineModel, defineTools, describeMounts, writeOwnPrompt } from './definition.ts';
import { mountMemory } from './memory-store.ts';
import { uploadMounts } from './mounts.ts';
import { findAgent, findEnvironment, forgetSaved } from './registry.ts';

const CLEAN_UP_MS = 10_000;

/**
 * Makes the conversation's session, or finds the one that an earlier try made and never heard of.
 * It starts idle, so that one which is never found costs nothing.
 */
export async function startSession(
  context: Context,
  budget: BetaManagedAgentsBudgetLimit,
): Promise<BetaManagedAgentsSession> {
  const { api, thread, signal } = context;
  const { askedOf } = remoteOf(context);
  const found =
    askedOf &&
    (await findListed(
      api.sessions.list({ agent_id: askedOf }, { signal }),
      ({ metadata }) => metadata.gatework === thread.state.sessionId,
    ));
  const session =
    found ||
    (await createSession(context, budget).catch((error) => {
      // What this process remembers may since have been deleted or archived in the Console.
      if (!(error instanceof NotFoundError || error instanceof BadRequestError)) throw error;
      forgetSaved(context);
      return createSession(context, budget);
    }));
  await saveRemote(context, { id: session.id });
  return session;
}

async function createSession(
  context: Context,
  budget: BetaManagedAgentsBudgetLimit,
): Promise<BetaManagedAgentsSession> {
  const { api, agent, thread, holder, hasMemory, signal } = context;
  const { runId, stepId } = holder.lease;
  const files: BetaManagedAgentsFileResourceParams[] = [];
  try {
    await uploadMounts(context, files);
    // Its prompt and tools are the session's, so that one saved agent serves every step on its model.
    const multiagent = await defineRoster(context);
    const saved = await findAgent(context, { name: 'gatework', model: defineModel(agent), multiagent });
    const environment_id = await findEnvironment(context, defineEnvironment(context));
    const memory = hasMemory ? [await mountMemory(context)] : [];
    await saveRemote(context, { askedOf: saved.id });
    const own = { system: writeOwnPrompt(context), tools: defineTools(context, agent.tools) };
    return await api.sessions.create(
      {
        agent: { type: 'agent_with_overrides', ...saved, ...own },
        environment_id,
        budget,
        resources: [...files, ...memory],
        title: clip(`${runId} ${stepId}`, 200),
        metadata: { gatework: thread.state.sessionId },
      },
      { signal },
    );
  } finally {
    // The session has copies of its own. One that cannot be deleted expires.
    const options = { signal: AbortSignal.timeout(CLEAN_UP_MS) };
    await pMap(files, ({ file_id }) => api.files.delete(file_id, {}, options).catch(() => {}), { concurrency: 8 });
  }
}

/** The agents that it may start, and no others: by default it could define its own, and start workflows of them. */
async function defineRoster(context: Context): Promise<AgentCreateParams['multiagent']> {
  if (!context.team) return undefined;
  const predefined_agents = await pMap(context.team.delegates, async (delegate) => ({
    type: 'agent' as const,
    ...(await findAgent(context, {
      name: delegate.name,
      description: delegate.description,
      model: defineModel(delegate),
      system: [delegate.prompt, describeMounts(context)].filter(Boolean).join('\n\n'),
      tools: defineTools(context, delegate.tools),
    })),
  }));
  return {
    type: 'multiagent_20261001',
    advisor: { type: 'disabled' },
    workflows: { type: 'disabled' },
    subagents: { type: 'enabled', inline_agents: { type: 'disabled' }, predefined_agents },
  };
}
