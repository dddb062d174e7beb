import { createParser } from 'eventsource-parser';
import type { Usage } from '../budget/cost.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import type { Block, Citation, ModelMessage } from '../core/reply.ts';

type Message = ModelMessage & { usage?: Usage | undefined };

interface Delta {
  type?: string;
  stop_reason?: string | null;
  citation?: Citation;
  [field: string]: unknown;
}

interface Payload extends Partial<Message> {
  type?: string;
  index?: number;
  message?: Message;
  content_block?: Block;
  delta?: Delta;
  error?: { message?: string };
}

/** Puts a reply together as it goes by, streamed or whole, and changes nothing. */
export class Meter {
  message: Message = { content: [] };
  /** Whether the usage has the final output count. A cut stream never gets it. */
  hasFinalUsage = false;
  isComplete = false;
  error: string | undefined;
  readonly #decoder = new TextDecoder();
  readonly #feed: (text: string) => void;
  readonly #onBegin: (() => void) | undefined;
  #body = '';

  constructor(isStream: boolean, onBegin?: () => void) {
    this.#onBegin = onBegin;
    const parser = createParser({ onEvent: ({ data }) => this.#read(data) });
    this.#feed = (text) => {
      if (isStream) parser.feed(text);
      else this.#body += text;
    };
  }

  write(chunk: Buffer): void {
    this.#feed(this.#decoder.decode(chunk, { stream: true }));
  }

  end(): void {
    if (this.#body) this.#read(this.#body);
  }

  #read(json: string): void {
    const parsed = tryParseJson(json);
    if (!isObject(parsed)) return;
    const payload: Payload = parsed;
    const block = this.message.content.at(-1);
    switch (payload.type) {
      case 'message':
        this.message = { content: [], ...payload };
        this.#finish(payload.usage, payload.stop_reason);
        this.isComplete = true;
        break;
      case 'message_start':
        this.message = { ...payload.message, content: [] };
        this.#onBegin?.();
        break;
      case 'content_block_start':
        if (payload.content_block) this.message.content.push(payload.content_block);
        break;
      case 'content_block_delta':
        if (block && payload.delta) extend(block, payload.delta);
        break;
      case 'content_block_stop':
        if (block?.partial_json) block.input = tryParseJson(String(block.partial_json)) ?? {};
        delete block?.partial_json;
        break;
      case 'message_delta':
        this.#finish(payload.usage, payload.delta?.stop_reason);
        break;
      case 'message_stop':
        this.isComplete = true;
        break;
      case 'error':
        this.error = payload.error?.message ?? json;
        break;
    }
  }

  /** Later counts are cumulative, so they replace earlier ones. A null leaves the earlier one standing. */
  #finish(usage: Usage | undefined, stopReason: string | null | undefined): void {
    const { message } = this;
    const given = Object.entries(usage ?? {}).filter(([, value]) => value !== null);
    message.usage = { ...message.usage, ...Object.fromEntries(given) };
    message.stop_reason = stopReason ?? message.stop_reason;
    const counts = [message.usage.input_tokens, usage?.output_tokens];
    this.hasFinalUsage = Boolean(message.stop_reason) && counts.every((count) => Number.isInteger(count));
  }
}

/** Each kind of delta adds text to the block's field of the same name. */
function extend(block: Block, { type: _type, citation, ...fields }: Delta): void {
  if (citation) block.citations = [...(block.citations ?? []), citation];
  for (const [name, text] of Object.entries(fields))
    if (typeof text === 'string') block[name] = `${block[name] ?? ''}${text}`;
}
