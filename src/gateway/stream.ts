import type { Usage } from '../budget/cost.ts';
import type { Block, ModelMessage } from '../core/reply.ts';

const DELTA_LENGTH = 400;

export function toEvent(type: string, data: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
}

/** The message as the API would stream it, in three parts so that a delay or a fault can come between them. */
export function toStream({ content, stop_reason, usage, ...head }: ModelMessage): {
  start: string;
  body: string;
  end: string;
} {
  const { iterations, server_tool_use, output_tokens, ...early }: Usage = usage ?? {};
  const blocks = content.flatMap((block, index) => {
    const { start, deltas } = splitBlock(block);
    return [
      toEvent('content_block_start', { index, content_block: start }),
      ...deltas.map((delta) => toEvent('content_block_delta', { index, delta })),
      toEvent('content_block_stop', { index }),
    ];
  });
  return {
    start: toEvent('message_start', {
      message: { ...head, content: [], stop_reason: null, usage: { ...early, output_tokens: 1 } },
    }),
    body: blocks.join(''),
    end:
      toEvent('message_delta', {
        delta: { stop_reason, stop_sequence: null },
        usage: { output_tokens, iterations, server_tool_use },
      }) + toEvent('message_stop'),
  };
}

/** A block as it starts, empty, and the deltas that fill it. */
function splitBlock(block: Block): { start: object; deltas: object[] } {
  const cut = (text: string): string[] => text.match(new RegExp(`[^]{1,${DELTA_LENGTH}}`, 'gu')) ?? [];
  if (block.input !== undefined) {
    const deltas = cut(JSON.stringify(block.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    return { start: { ...block, input: {} }, deltas };
  }
  if (block.type === 'thinking') {
    const { thinking, signature } = block;
    const deltas = [
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ];
    return { start: { type: 'thinking', thinking: '', signature: '' }, deltas };
  }
  if (block.type !== 'text') return { start: block, deltas: [] };
  const citations = (block.citations ?? []).map((citation) => ({ type: 'citations_delta', citation }));
  return {
    start: { type: 'text', text: '' },
    deltas: [...citations, ...cut(block.text ?? '').map((text) => ({ type: 'text_delta', text }))],
  };
}
