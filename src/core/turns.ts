import { isObject, type Json, toText, valueAt } from './json.ts';
import { toBlocks } from './reply.ts';

export interface TurnToolCall {
  id: string;
  tool: string;
  arguments: Json;
  /** Absent while the call runs, or if it was cut short. */
  result?: { text: string; isError: boolean } | undefined;
}

/** One message of a conversation, in no runtime's format. A tool's result is with its call. */
export interface Turn {
  role: 'user' | 'assistant';
  text: string;
  toolCalls: TurnToolCall[];
}

/** From messages of the Messages API. Thinking is left out, and so is whatever is no message. */
export function toTurns(messages: unknown[]): Turn[] {
  const turns: Turn[] = [];
  const calls = new Map<unknown, TurnToolCall>();
  let lastId: unknown;
  for (const message of messages) {
    if (!isObject(message) || (message.role !== 'user' && message.role !== 'assistant')) continue;
    // Claude Code stores each block of a reply by itself, under the reply's id.
    const begun = message.id !== undefined && message.id === lastId ? turns.at(-1) : undefined;
    const turn = begun ?? { role: message.role, text: '', toolCalls: [] };
    for (const block of toBlocks(message.content)) {
      const answered = calls.get(block.tool_use_id);
      if (answered) answered.result = { text: textOfContent(block.content), isError: block.is_error === true };
      else if (String(block.type).endsWith('tool_use')) {
        const call = { id: toText(block.id), tool: toText(block.name), arguments: block.input as Json };
        calls.set(block.id, call);
        turn.toolCalls.push(call);
      } else turn.text = [turn.text, textOfContent([block])].filter(Boolean).join('\n\n');
    }
    if (begun || (!turn.text && turn.toolCalls.length === 0)) continue;
    turns.push(turn);
    lastId = message.id;
  }
  return turns;
}

function textOfContent(content: unknown): string {
  return toBlocks(content)
    .filter(({ type }) => !String(type).endsWith('thinking'))
    .map((block) => toText(valueAt(block, ['text']) ?? `[${toText(block.type)}]`))
    .join('\n');
}
