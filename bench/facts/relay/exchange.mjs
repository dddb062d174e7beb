// Normalizes requests, names them by content, and links the turns of a conversation.
import { hash } from 'node:crypto';
import { listBlocks } from '../../../dist/gateway/prompt-blocks.js';

export const hashJson = (value) => hash('sha256', JSON.stringify(value)).slice(0, 8);

/** The requests that one relay has received. An exchange is one normalized request with the name of its files. */
export class ExchangeLog {
  #separateRepeats;
  #requestCounts = new Map();
  /** The name of each answered exchange, by the key of its conversation up to and including the reply. */
  #answeredNames = new Map();

  constructor({ separateRepeats }) {
    this.#separateRepeats = separateRepeats;
  }

  /** The name ignores `max_tokens`, `metadata` and cache breakpoints, which can differ between reruns. */
  createExchange(request, role) {
    const blocks = Map.groupBy(listBlocks(request), ({ section }) => section);
    const listSection = (section) => normalizeBlocks((blocks.get(section) ?? []).map(({ block }) => block));
    const instructions = {
      system: listSection('system'),
      tools: listSection('tools'),
      outputSchema: request.output_config?.format?.schema,
    };
    const messages = request.messages.map((message, index) => ({ role: message.role, content: listSection(index) }));
    const toolChoice = request.tool_choice;

    const turnNumber = messages.filter((message) => message.role === 'assistant').length + 1;
    const requestHash = hashJson([request.model, instructions, toolChoice, messages]);
    const baseName = `${hashJson(messages.slice(0, 1))}-${turnNumber}-${requestHash}`;
    const occurrence = this.#separateRepeats ? (this.#requestCounts.get(baseName) ?? 0) + 1 : 1;
    this.#requestCounts.set(baseName, occurrence);

    const replyIndex = messages.findLastIndex((message) => message.role === 'assistant');
    const previousName =
      replyIndex > 0 &&
      this.#answeredNames.get(getConversationKey(messages.slice(0, replyIndex), messages[replyIndex].content));
    return {
      name: occurrence > 1 ? `${baseName}-repeat${occurrence}` : baseName,
      isRepeat: occurrence > 1,
      role,
      instructions,
      toolChoice,
      messages,
      previous: previousName ? { name: previousName, replyIndex } : undefined,
    };
  }

  recordReply({ name, messages }, content) {
    this.#answeredNames.set(getConversationKey(messages, content), name);
  }
}

/** Identifies a tool call by its id alone, because a client may add defaults to its input. */
function getConversationKey(messages, replyContent) {
  return hashJson([messages, replyContent.map((block) => block.id ?? block.text)]);
}

/** Removes `cache_control` and joins adjacent text blocks, since a cache breakpoint can split a text anywhere. */
function normalizeBlocks(blocks) {
  const normalized = [];
  for (const { cache_control: _cacheControl, ...block } of blocks) {
    const last = normalized.at(-1);
    if (block.type === 'text' && last?.type === 'text') last.text += block.text;
    else normalized.push(block);
  }
  return normalized;
}
