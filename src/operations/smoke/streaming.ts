import { isDeepStrictEqual } from 'node:util';
import { createParser } from 'eventsource-parser';
import { tryParseJson } from '../../core/json.ts';
import { clip } from '../../core/text.ts';
import { compare, type Observation, type Probe } from './probe.ts';

const NOTE = { text: 'Zoë paid €5 for 寿司.' };
const TOOL = {
  name: 'note',
  description: 'Keeps a note.',
  input_schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
};
/** The meter adds each delta to the last block that began, so blocks must not overlap. */
const ORDER =
  /^message_start( content_block_start( content_block_delta)* content_block_stop)*( message_delta)+ message_stop$/;
const DELTAS = ['text_delta', 'input_json_delta', 'citations_delta', 'thinking_delta', 'signature_delta'];

interface StreamEvent {
  type?: string;
  delta?: { type?: string };
}

/** A tool call, as the gateway puts it together from a stream. */
export async function probeStreaming({ model, signal, openPass }: Probe): Promise<Observation> {
  const chunks: Buffer[] = [];
  let contentType = '';
  const { message } = await openPass().send(
    {
      model,
      max_tokens: 2000,
      stream: true,
      tools: [TOOL],
      messages: [{ role: 'user', content: `Call the note tool once, with just this input: ${JSON.stringify(NOTE)}` }],
    },
    {
      query: '',
      headers: {},
      signal,
      onResponse({ headers }) {
        contentType = headers['content-type'] ?? '';
      },
      onChunk: (chunk) => chunks.push(chunk),
    },
  );
  const events: StreamEvent[] = [];
  createParser({ onEvent: ({ data }) => events.push((tryParseJson(data) ?? {}) as StreamEvent) }).feed(
    String(Buffer.concat(chunks)),
  );
  const types = events.map(({ type }) => type).filter((type) => type !== 'ping');
  const strange = events.flatMap(({ delta }) => (delta?.type && !DELTAS.includes(delta.type) ? delta.type : []));
  const input = message.content.find(({ type }) => type === 'tool_use')?.input;
  if (!contentType.includes('event-stream'))
    return { seen: 'one whole reply', differences: [`A stream was asked for, and the reply was ${contentType}.`] };
  return compare(`${types.length} events, ending in ${message.stop_reason}`, [
    [
      ORDER.test(types.join(' ')),
      `The events are of other kinds or in another order: ${types.filter((type, at) => type !== types[at - 1]).join(', ')}.`,
    ],
    [strange.length === 0, `The gateway does not know the deltas ${[...new Set(strange)].join(', ')}.`],
    [
      message.stop_reason === 'tool_use',
      `A tool call should stop with tool_use, and this reply stopped with ${message.stop_reason}.`,
    ],
    [
      isDeepStrictEqual(input, NOTE),
      `The tool's input should be ${JSON.stringify(NOTE)}, and was ${clip(JSON.stringify(input ?? null), 200)}.`,
    ],
  ]);
}
