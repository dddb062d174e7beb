import type { Evidence } from '../core/evidence.ts';
import type { Reply } from '../core/reply.ts';
import type { Role } from '../core/run.ts';
import type { Agent, Step } from '../core/workflow.ts';
import type { Shared } from '../gateway/breakpoints.ts';
import { openConversation } from '../runtimes/open-conversation.ts';
import type { Conversation, Inbox, Team } from '../runtimes/runtime.ts';
import type { Thread } from '../runtimes/thread.ts';
import { render, type Scope } from '../workflow/templates.ts';
import type { Attempt } from './attempt.ts';

const DEFAULT_PROMPT = 'You work unattended, as one step of a workflow. Your final message is the step’s output.';

export function findAgent({ run }: Pick<Attempt, 'run'>, name: string): Agent {
  const agent = run.workflow.agents.find((candidate) => candidate.name === name);
  if (!agent) throw new Error(`The workflow has no agent named ${name}`);
  return agent;
}

/** The agent with its whole system prompt. */
export function instruct(agent: Agent, scope: Scope, addendum: string | undefined): Agent {
  return { ...agent, prompt: [render(agent.prompt, scope) || DEFAULT_PROMPT, addendum].filter(Boolean).join('\n\n') };
}

/** A conversation that has delegated is in Claude Code's format from then on. */
function hasCoordinated(attempt: Attempt, step: Step): boolean {
  if (step.kind !== 'prompt') return false;
  return Boolean(
    step.delegation || (step.follows && hasCoordinated(attempt, attempt.run.lineage.graph.step(step.follows))),
  );
}

export interface Speaker {
  name: string;
  /** In place of the workflow's agent of that name. */
  agent?: Agent;
  /** Whom a delegate's calls are charged to. */
  subagent?: string;
  /** The name that its coordinator knows it by. */
  alias?: string;
  role: Role;
  thread: Thread;
  /** Its tools add to this. */
  evidence: Evidence[];
  inbox?: Inbox;
  team?: Team | undefined;
  /** Goes at the end of its system prompt. */
  addendum?: string;
  headStart?: Attempt['headStart'];
  shared?: Shared | undefined;
}

/**
 * Holds a conversation with an agent, on the record, and ends it by any path. The first message sent is the thread's
 * number `exchange`. One that an earlier attempt had an answer to gets that answer, and starts nothing.
 */
export async function converse<T>(
  attempt: Attempt,
  speaker: Speaker,
  exchange: number,
  use: (conversation: Pick<Conversation, 'send'>) => Promise<T>,
): Promise<T> {
  const { run, lease, scope, journal, signal, deadline, traffic } = attempt;
  const { name, role, thread, inbox, addendum } = speaker;
  const declared = speaker.agent ?? findAgent(attempt, name);
  const agent = {
    ...instruct(declared, scope, addendum),
    ...(role === 'agent' &&
      declared.runtime === 'direct' &&
      hasCoordinated(attempt, attempt.step) && { runtime: 'claude-code' as const }),
  };
  const { quality } = attempt.step.gates;
  let conversation: Conversation | undefined;
  let next = exchange;
  const ask = async (text: string): Promise<Reply> => {
    conversation ??= await openConversation({
      agent,
      gateway: run.gateway,
      holder: {
        lease,
        role,
        agent: speaker.alias ?? name,
        subagent: speaker.subagent,
        signal,
        deadline,
        traffic,
        journal,
        shared: speaker.shared,
        models: run.principal.models,
        mayNotSearch: !agent.tools.includes('WebSearch'),
        cue: run.script && {
          workspace: attempt.workspace.path,
          conversation: role === 'checks' ? thread.state.sessionId : journal.delegation,
        },
      },
      thread,
      inbox,
      rubric: role === 'agent' && !('waive' in quality) ? quality.rubric : undefined,
      hasMemory: role === 'agent' && attempt.step.remembering?.includes(name),
      preparePremises: async () => (await import('./premises.ts')).preparePremises(attempt, agent, speaker),
    });
    journal.note({
      type: 'agent.prompted',
      agent: name,
      role,
      session: thread.state.sessionId,
      ...journal.excerpt(text),
    });
    const reply = await conversation.send(text);
    if (conversation.isSingleUse) {
      await conversation.close();
      conversation = undefined;
    }
    return reply;
  };
  const send = async (text: string): Promise<Reply> => {
    const reply = thread.state.replies[next++] ?? (await ask(text));
    journal.note({ type: 'agent.replied', agent: name, ...journal.excerpt(reply.text) });
    return reply;
  };
  try {
    return await use({ send });
  } finally {
    await conversation?.close();
  }
}
