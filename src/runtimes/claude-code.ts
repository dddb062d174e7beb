import type { SDKResultMessage, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk/core';
import { untilAborted } from '../core/abort.ts';
import { AttemptError, messageOf } from '../core/errors.ts';
import { type Completion, type Ending, endingOf, type Reply } from '../core/reply.ts';
import type { MessagesRequest } from '../gateway/request.ts';
import type { Listener } from '../gateway/server.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { isWebToolCall } from '../tools/web-evidence.ts';
import { Checkpointer } from './checkpointer.ts';
import { answerHooks } from './claude-code-hooks.ts';
import { ClaudeCodeProcess, type Launch } from './claude-code-process.ts';
import { Delegations } from './delegations.ts';
import type { Conversation, ConversationOptions, Premises } from './runtime.ts';

/** A conversation in a Claude Code process, started and driven by the Agent SDK. */
export async function openClaudeCode(options: ConversationOptions): Promise<Conversation> {
  const conversation = new ClaudeCodeConversation(options, await options.preparePremises());
  try {
    await conversation.start();
    return conversation;
  } catch (error) {
    await conversation.close();
    throw error;
  }
}

/** The SDK reports `success` for much that is not, so how a turn ended is taken from the gateway. */
class ClaudeCodeConversation implements Conversation, Listener {
  /** The CLI runs a tool as soon as it has read its call, and the reply must be on the record by then. */
  readonly wantsWhole = true;
  isSingleUse = false;
  readonly #options: ConversationOptions;
  readonly #premises: Premises;
  readonly #toolbox: Toolbox;
  readonly #checkpointer: Checkpointer;
  readonly #delegations: Delegations | undefined;
  readonly #stopped = new AbortController();
  readonly #signal: AbortSignal;
  #process: ClaudeCodeProcess | undefined;
  #ending: Ending | undefined;
  #failure: unknown;
  #isMidTurn = false;
  #notice: string | undefined;

  constructor(options: ConversationOptions, premises: Premises) {
    this.#options = options;
    this.#premises = premises;
    this.#toolbox = premises.toolbox;
    this.#process = premises.process;
    this.#signal = AbortSignal.any([options.holder.signal, this.#stopped.signal]);
    this.#checkpointer = new Checkpointer(options.thread, premises, options.inbox, this.#stopped, this.#signal);
    this.#delegations =
      premises.team &&
      new Delegations(premises.team, options, this.#toolbox, this.#signal, (error) => this.#stop(error));
  }

  async start(): Promise<void> {
    const { agent, gateway, holder, thread } = this.#options;
    const checkpointer = this.#checkpointer;
    const { hasHistory, isMidTurn, movedFrom } = await checkpointer.restore();
    const { sessionId, turns, folders } = thread.state;
    this.#isMidTurn = isMidTurn;
    this.#notice = movedFrom && `All that was under ${movedFrom}/ is now under ${folders.at(-1)}/. Use the new paths.`;
    const { served, quarters, bounds, hooks } = this.#premises;
    await served.open(this.#signal);
    const maxTurns = agent.maxTurns && Math.max(1, agent.maxTurns - turns);
    // The process would hold later messages to the turns that are left for this one. And while anything runs in a
    // sandbox, it could swap a folder for a link as the gates write there.
    this.isSingleUse = maxTurns !== agent.maxTurns || bounds?.walls !== undefined;
    const mcpServers =
      served.granted.size > 0 ? (await import('./claude-code-mcp.ts')).buildMcpServers(served, this.#signal) : {};
    const launch: Launch = {
      agent,
      quarters,
      sessionId,
      resume: isMidTurn ? 'turn' : hasHistory ? 'conversation' : undefined,
      maxTurns,
      extras: { agents: this.#delegations?.define(), mcpServers, hooks },
    };
    const server = await gateway.listen();
    if (!this.#process || !(await this.#process.fits(launch))) {
      await this.#process?.close();
      this.#signal.throwIfAborted();
      this.#process = new ClaudeCodeProcess(launch, server);
    }
    this.#process.workFor({
      pass: gateway.openPass({ ...holder, receipts: checkpointer }),
      listener: this,
      store: checkpointer,
      reach: bounds?.reach,
      onHook: answerHooks({
        toolbox: this.#toolbox,
        checkpointer,
        delegations: this.#delegations,
        takeNews: () => this.#takeNews(),
        onFailure: (error) => this.#stop(error),
      }),
    });
  }

  /** The process has its delegates' tools too. */
  adapt(request: MessagesRequest): MessagesRequest {
    const delegations = this.#delegations;
    if (!delegations || !request.tools || isWebToolCall(request)) return request;
    return { ...request, tools: request.tools.filter(({ name }) => delegations.isOwnTool(String(name))) };
  }

  findSubagent(id: string): ReturnType<Required<Listener>['findSubagent']> {
    return this.#delegations?.findSubagent(id);
  }

  onCompletion(request: MessagesRequest, completion: Completion): void {
    if (this.#toolbox.grants.tools.some((tool) => tool.startsWith('Web')))
      this.#toolbox.web.observe(request, completion);
    if (this.#checkpointer.isSideCall(request)) return;
    this.#failure = undefined;
    if (completion.message.stop_reason === 'tool_use') this.#ending = undefined;
    // The CLI continues a reply that was cut off, and then reports only the last piece as the result.
    else if (this.#ending !== 'cut_off' && this.#ending !== 'cut_by_cap') this.#ending = endingOf(completion);
  }

  onFailure(error: unknown): void {
    this.#failure = error;
    // The CLI can get past some failed calls, by compacting or by asking again. It cannot get past a cap.
    if (!(error instanceof AttemptError)) this.#stopped.abort(error);
  }

  async send(text: string): Promise<Reply> {
    this.#signal.throwIfAborted();
    this.#ending = undefined;
    const message: SDKUserMessage = {
      type: 'user',
      uuid: this.#options.thread.promptId,
      message: { role: 'user', content: text },
      parent_tool_use_id: null,
    };
    if (!this.#isMidTurn) this.#process?.prompt(message);
    this.#isMidTurn = false;
    const result = await untilAborted(this.#signal, () => this.#readResult());
    const reply = this.#toReply(result);
    await this.#checkpointer.finish(reply);
    return reply;
  }

  async close(): Promise<void> {
    const closed = this.#process?.close();
    this.#stopped.abort(new Error('The conversation has ended.'));
    await Promise.all([closed, this.#premises.served.close()]);
    await this.#checkpointer.close();
    await this.#delegations?.abandon();
    this.#toolbox.abandon();
  }

  #stop(error: unknown): void {
    // Whatever the CLI now makes of an open delegation must not be there when the conversation goes on.
    if (this.#delegations) void this.#checkpointer.close();
    this.#stopped.abort(error);
  }

  async #takeNews(): Promise<string | undefined> {
    const notice = this.#notice;
    this.#notice = undefined;
    // A reply that is being given again was written before the message came, so the message waits for the next.
    const told = this.#checkpointer.isReplaying ? undefined : await this.#options.inbox?.take();
    return [notice, told].filter(Boolean).join('\n\n') || undefined;
  }

  async #readResult(): Promise<SDKResultMessage> {
    let cause: unknown = 'it ended without a result';
    try {
      for (let message = await this.#process?.read(); message; message = await this.#process?.read()) {
        if (message.type === 'result') return message;
        if (message.type === 'system' && message.subtype === 'task_started')
          this.#delegations?.start(message.task_id, message.tool_use_id);
      }
    } catch (error) {
      cause = error;
    }
    const message = `Claude Code stopped: ${messageOf(cause)}. ${this.#process?.stderr}`.trim();
    throw this.#failure ?? new AttemptError('transient', message, { cause });
  }

  #toReply(result: SDKResultMessage): Reply {
    if (this.#failure) throw this.#failure;
    if (result.subtype === 'error_max_turns') return { text: '', ending: 'out_of_turns' };
    const isError = result.subtype !== 'success' || result.is_error;
    const said = result.subtype === 'success' ? result.result : result.errors.join(' ');
    if (this.#ending && this.#ending !== 'complete') return { text: isError ? '' : said, ending: this.#ending };
    if (isError || !this.#ending) throw new AttemptError('transient', `Claude Code gave no answer: ${said}`);
    return { text: said, ending: 'complete' };
  }
}
