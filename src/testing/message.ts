import { randomUUID } from 'node:crypto';
import type { Usage } from '../budget/cost.ts';
import type { Block, ModelMessage } from '../core/reply.ts';
import type { ScriptedReply, SearchResults } from './script.ts';

const BYTES_PER_TOKEN = 4;

export interface Message extends ModelMessage {
  type: 'message';
  role: 'assistant';
  stop_sequence: null;
  usage: Usage;
}

export const makeId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export function countTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** The reply as the Messages API would give it. One that is longer than `max_tokens` is cut off, as a model's is. */
export function buildMessage(reply: ScriptedReply, model: string, maxTokens: number, inputTokens: number): Message {
  const text = reply.json === undefined ? reply.say : JSON.stringify(reply.json);
  const calls = [...(reply.tool ? [{ tool: reply.tool, input: reply.input }] : []), ...(reply.tools ?? [])];
  const isCutOff = countTokens(text ?? '') > maxTokens;
  const content: Block[] = text
    ? [{ type: 'text', text: isCutOff ? text.slice(0, maxTokens * BYTES_PER_TOKEN) : text }]
    : [];
  for (const { tool, input = {} } of isCutOff ? [] : calls) {
    content.push({ type: 'tool_use', id: makeId('toolu'), name: tool, input });
  }
  if (reply.results) content.splice(0, content.length, ...buildSearch(reply.results, text ?? ''));
  if (reply.think) content.unshift({ type: 'thinking', thinking: reply.think, signature: 'scripted' });
  const asked = reply.usage?.output_tokens ?? countTokens((text ?? '') + JSON.stringify(calls));
  return {
    id: makeId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason: isCutOff ? 'max_tokens' : (reply.stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn')),
    stop_sequence: null,
    usage: {
      input_tokens: inputTokens,
      ...reply.usage,
      output_tokens: asked === 'max' ? maxTokens : Math.min(Number(asked), maxTokens),
    },
  };
}

function buildSearch(results: SearchResults, text: string): Block[] {
  const id = makeId('srvtoolu');
  const citations = results.flatMap(({ url, title, quote }) =>
    quote ? { type: 'web_search_result_location', url, title, cited_text: quote, encrypted_index: '' } : [],
  );
  return [
    { type: 'server_tool_use', id, name: 'web_search', input: { query: 'scripted' } },
    {
      type: 'web_search_tool_result',
      tool_use_id: id,
      content: results.map(({ url, title }) => ({
        type: 'web_search_result',
        url,
        title,
        encrypted_content: '',
        page_age: null,
      })),
    },
    { type: 'text', text, citations },
  ];
}
