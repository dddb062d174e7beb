import type { SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import type {
  BetaManagedAgentsAgentToolResultEvent,
  BetaManagedAgentsEventParams,
  BetaManagedAgentsUserCustomToolResultEventParams,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import { ConsentNeeded } from '../../core/errors.ts';
import { matchesTool } from '../../core/principal.ts';
import { redactAll } from '../../core/secret.ts';
import type { Ruling } from '../../tools/grants.ts';
import { toResultBlocks } from '../../tools/mcp-result.ts';
import { makeServedCall } from '../served-call.ts';
import type { Context } from './context.ts';
import { toOwnName } from './conventions.ts';
import { listRemoteEvidence, textOfBlocks } from './evidence.ts';
import type { ToolUse } from './history.ts';
import { ruleOnRemoteCall } from './rulings.ts';
import { findThreadJournal, isSurplus } from './threads.ts';

type Served = BetaManagedAgentsUserCustomToolResultEventParams;

const SERVED = 'managed.served';

/** A session's tool calls: rules on each, makes those to MCP servers, and records how all of them end. */
export class Calls {
  readonly #context: Context;
  /** What was stored before it was sent, so that no crash has the call made again. */
  readonly #answers = new Map<string, BetaManagedAgentsEventParams>();
  /** By thread: the question that its next call waits on. */
  readonly #questions = new Map<string | undefined, ConsentNeeded>();

  constructor(context: Context, stored: SessionStoreEntry[]) {
    this.#context = context;
    for (const { answer } of stored.filter(({ type }) => type === SERVED))
      this.#answers.set((answer as Served).custom_tool_use_id, answer as Served);
  }

  /** It is put once the session is at rest. Sooner, that would take an interrupt, which ends the very call. */
  get question(): ConsentNeeded | undefined {
    return [...this.#questions.values()][0];
  }

  findNext(): ToolUse | undefined {
    const { waiting, uses, stop } = this.#context.history;
    const listed = stop?.type === 'requires_action' ? stop.event_ids : [];
    // With no decision on it, the service may have refused the call.
    return [...waiting]
      .flatMap((id) => uses.get(id) ?? [])
      .find((use) => (use.evaluated_permission || listed.includes(use.id)) && !this.#questions.has(threadOf(use)));
  }

  /** What to send the session, or `undefined` if a person must be asked first. */
  async answer(use: ToolUse): Promise<BetaManagedAgentsEventParams | undefined> {
    try {
      const answer = this.#answers.get(use.id) ?? (await this.#decide(use));
      this.#answers.set(use.id, answer);
      return answer;
    } catch (error) {
      if (!(error instanceof ConsentNeeded)) throw error;
      this.#questions.set(threadOf(use), error);
      return undefined;
    }
  }

  /** For a call that the service turned down by itself. */
  async noteRefusal(use: ToolUse): Promise<void> {
    await this.#begin(use, false);
    await this.#context.toolbox.fail(use.id, toOwnName(use.name), use.input, 'The service refused it.');
  }

  async noteResult(event: BetaManagedAgentsAgentToolResultEvent): Promise<void> {
    const { history, toolbox } = this.#context;
    const { tool_use_id: id, is_error, content = [] } = redactAll(event);
    const use = history.uses.get(id);
    if (!use || !(history.running.has(id) || toolbox.findBegun(id))) return;
    // An earlier attempt let it run.
    if (!toolbox.findBegun(id)) await this.#begin(use, false);
    const text = textOfBlocks(content);
    if (is_error) await toolbox.fail(id, toOwnName(use.name), use.input, text);
    else await toolbox.finish(id, text, (call) => listRemoteEvidence(toolbox, call, content));
  }

  async #decide(use: ToolUse): Promise<BetaManagedAgentsEventParams> {
    const { thread, workspace, journal, once, signal } = this.#context;
    const ruling = await this.#begin(use, true);
    if (use.type === 'agent.tool_use') {
      const verdict = ruling.isAllowed
        ? { result: 'allow' as const }
        : { result: 'deny' as const, deny_message: ruling.reason };
      return { type: 'user.tool_confirmation', tool_use_id: use.id, ...verdict };
    }
    const result = await makeServedCall(this.#context, thread, use, ruling, signal);
    const answer: Served = {
      type: 'user.custom_tool_result',
      custom_tool_use_id: use.id,
      is_error: result.isError ?? false,
      content: toResultBlocks(result) as NonNullable<Served['content']>,
    };
    thread.save({ files: await workspace.captureAll() }, [{ type: SERVED, answer }], once ? { begun: [] } : {});
    await journal.clear();
    return answer;
  }

  #begin(use: ToolUse, mayRun: boolean): Promise<Ruling> {
    const { toolbox, agent, team, history } = this.#context;
    const tool = toOwnName(use.name);
    const threadId = threadOf(use);
    const delegate = threadId && history.threads.get(threadId);
    const tools = threadId ? team?.delegates.find(({ name }) => name === delegate)?.tools : agent.tools;
    const isRefused = threadId && isSurplus(this.#context, threadId);
    const objection = isRefused || !matchesTool(tools ?? [], tool) ? `${tool} was not granted.` : undefined;
    const journal = threadId ? findThreadJournal(this.#context, threadId) : undefined;
    return toolbox.begin(use.id, tool, use.input, { mayRun, objection, delegate, journal, rule: ruleOnRemoteCall });
  }
}

/** `undefined` for the agent's own call. */
function threadOf({ session_thread_id }: ToolUse): string | undefined {
  return session_thread_id || undefined;
}
