import { dirname } from 'node:path';
import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
} from '@anthropic-ai/sdk/resources/messages';
import { isObject } from '../core/json.ts';
import { type Completion, endingOf, listToolUses, NO_ANSWER, type Reply, textOf, toBlocks } from '../core/reply.ts';
import type { Pass } from '../gateway/pass.ts';
import type { MessagesRequest } from '../gateway/request.ts';
import type { Work } from '../store/store.ts';
import { toResultBlocks } from '../tools/mcp-result.ts';
import type { Conversation, ConversationOptions, Premises } from './runtime.ts';
import { makeServedCall } from './served-call.ts';
import { listAnswered } from './transcript.ts';

const toReply = (completion: Completion): Reply => ({ text: textOf(completion), ending: endingOf(completion) });
const wantsTools = (completion: Completion): boolean =>
  completion.message.stop_reason === 'tool_use' && listToolUses(completion).length > 0;

/** A conversation held in this process, for an agent that has no built-in tools. */
export async function openDirect(options: ConversationOptions): Promise<Conversation> {
  const messages = (await options.thread.open()).map((entry) => entry.message as MessageParam);
  const premises = options.agent.tools.length > 0 ? await options.preparePremises() : undefined;
  if (premises) options.thread.moveTo(dirname(premises.workspace.path));
  const conversation = new DirectConversation(options, messages, premises);
  try {
    await premises?.served.open(options.holder.signal);
    return conversation;
  } catch (error) {
    await conversation.close();
    throw error;
  }
}

/** A reply joins the transcript as it is settled, and a tool's result as it comes, so a new attempt carries on from either. */
class DirectConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #premises: Premises | undefined;
  readonly #pass: Pass;
  readonly #messages: MessageParam[];
  #stored: number;

  constructor(options: ConversationOptions, messages: MessageParam[], premises: Premises | undefined) {
    this.#options = options;
    this.#premises = premises;
    this.#messages = messages;
    this.#stored = messages.length;
    const receipts = {
      find: async () => undefined,
      keep: (_: unknown, completion: Completion) => this.#keep(completion),
    };
    this.#pass = options.gateway.openPass({ ...options.holder, receipts });
  }

  async send(text: string): Promise<Reply> {
    const { agent, thread, inbox } = this.#options;
    if (thread.state.turns === 0) this.#messages.push({ role: 'user', content: text });
    for (;;) {
      if (thread.state.turns > 0 && this.#premises) {
        await this.#callTools(this.#premises);
        if (thread.state.turns >= (agent.maxTurns ?? Number.POSITIVE_INFINITY)) {
          const reply: Reply = { text: '', ending: 'out_of_turns' };
          thread.save({ replies: [...thread.state.replies, reply], turns: 0 });
          return reply;
        }
        const told = await inbox?.take();
        if (told) this.#messages.push({ role: 'user', content: told });
      }
      const completion = await this.#pass.send(this.#buildRequest());
      if (!this.#premises || !wantsTools(completion)) return toReply(completion);
    }
  }

  async close(): Promise<void> {
    await this.#premises?.served.close();
    this.#premises?.toolbox.abandon();
  }

  #buildRequest(): MessagesRequest {
    const { agent } = this.#options;
    const tools = [...(this.#premises?.served.granted ?? [])].map(([name, { description, inputSchema }]) => ({
      name,
      description,
      input_schema: inputSchema,
    }));
    return {
      model: agent.model,
      max_tokens: agent.maxTokens,
      stream: true,
      system: agent.prompt,
      ...(agent.effort ? { output_config: { effort: agent.effort } } : {}),
      // Each turn of tool use sends all the earlier ones again.
      ...(tools.length > 0 ? { tools, cache_control: { type: 'ephemeral' } } : {}),
      messages: joinNeighbours(this.#messages).map((message) => ({ ...message })),
    } satisfies MessageCreateParamsStreaming satisfies MessagesRequest;
  }

  #keep(completion: Completion): Work<unknown> {
    const { thread, inbox } = this.#options;
    const { replies, turns } = thread.state;
    const heard = inbox?.heard ?? 0;
    if (this.#premises && wantsTools(completion))
      return thread.prepare(
        { turns: turns + 1, heard },
        this.#add({ role: 'assistant', content: completion.message.content as ContentBlockParam[] }),
      );
    const reply = toReply(completion);
    return thread.prepare(
      { replies: [...replies, reply], turns: 0, heard },
      this.#add({ role: 'assistant', content: reply.text.trim() ? reply.text : NO_ANSWER }),
    );
  }

  /** Returns the entries that are not stored yet, which the caller must store. */
  #add(message: MessageParam): { type: string; message: MessageParam }[] {
    const unstored = [...this.#messages.slice(this.#stored), message];
    this.#stored = this.#messages.push(message);
    return unstored.map((one) => ({ type: one.role, message: one }));
  }

  /** One at a time, so that the files which are stored with a result hold no part of another call's work. */
  async #callTools(premises: Premises): Promise<void> {
    const { toolbox, workspace, once } = premises;
    const { thread, holder } = this.#options;
    const at = this.#messages.findLastIndex(({ role }) => role === 'assistant');
    const answered = listAnswered(this.#messages.slice(at));
    for (const use of toBlocks(this.#messages[at]?.content ?? [])) {
      if (use.type !== 'tool_use' || answered.includes(use.id)) continue;
      const ruling = await toolbox.begin(use.id, use.name, isObject(use.input) ? thread.relocate(use.input) : {});
      const result = await makeServedCall(premises, thread, use, ruling, holder.signal);
      const content = [
        { type: 'tool_result', tool_use_id: use.id, is_error: result.isError, content: toResultBlocks(result) },
      ] as ContentBlockParam[];
      thread.save(
        { files: await workspace.captureAll() },
        this.#add({ role: 'user', content }),
        once ? { begun: [] } : {},
      );
    }
  }
}

/** The results of one turn's calls are stored one by one, and must be sent as one message. */
function joinNeighbours(messages: MessageParam[]): MessageParam[] {
  const joined: MessageParam[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user')
      last.content = [...toBlocks(last.content), ...toBlocks(message.content)];
    else joined.push({ ...message });
  }
  return joined;
}
