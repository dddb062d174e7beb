import type { BetaManagedAgentsSearchResultBlock } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import { priceUsage } from '../../budget/cost.ts';
import { DEFAULT_MAX_TOKENS, findPrice, listPrices } from '../../core/models.ts';
import type { Nanos } from '../../core/money.ts';
import type { MessagesRequest } from '../../gateway/request.ts';
import type { Message } from '../message.ts';
import { describeTools } from './dialect.ts';
import type { Result, ThreadState } from './state.ts';

const PRICES = listPrices({});

export interface Answer {
  message: Message;
  costNanos: Nanos;
  /** Why the grader sends it back. */
  revise: string | undefined;
}

/** How a thread reaches the scripted model: as any other client does, so the script's faults and delays apply. */
export class Model {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #thread: ThreadState;

  constructor(url: string, headers: Record<string, string>, thread: ThreadState) {
    this.#url = url;
    this.#headers = headers;
    this.#thread = thread;
  }

  takeTurn(signal: AbortSignal): Promise<Answer> {
    const { agent, messages } = this.#thread;
    const effort = agent.model.effort && { output_config: { effort: agent.model.effort.type } };
    return this.#ask({ system: agent.system, ...effort, tools: describeTools(agent), messages }, signal);
  }

  /** A search finds the script's `web.results`, and every page says its `web.summary`. Nothing is fetched. */
  async browse(name: string, signal: AbortSignal): Promise<Result> {
    const { message } = await this.#ask({ tools: [{ type: 'web_search_20250305' }], messages: [] }, signal);
    const { text = '', citations } = message.content.at(-1) ?? {};
    if (name === 'web_fetch')
      return { content: [{ type: 'document', source: { type: 'text', media_type: 'text/plain', data: text } }] };
    const hits = message.content.flatMap(({ content }) => (content as { url: string; title: string }[]) ?? []);
    const content = hits.map(
      ({ url, title }): BetaManagedAgentsSearchResultBlock => ({
        type: 'search_result',
        source: url,
        title,
        citations: { enabled: false },
        content: (citations ?? []).flatMap((one) =>
          one.url === url ? { type: 'text', text: one.cited_text ?? '' } : [],
        ),
      }),
    );
    return { content };
  }

  async #ask(request: Partial<MessagesRequest>, signal: AbortSignal): Promise<Answer> {
    const model = this.#thread.agent.model.id;
    const body = JSON.stringify({ model, max_tokens: DEFAULT_MAX_TOKENS, ...request });
    const response = await fetch(`${this.#url}/v1/messages`, { method: 'POST', headers: this.#headers, body, signal });
    const message = (await response.json()) as Message & { error?: { message: string } };
    if (!response.ok) throw new Error(message.error?.message);
    const price = findPrice(PRICES, model);
    if (!price) throw new Error(`${model} has no list price`);
    const revise = response.headers.get('x-scripted-revise');
    return {
      message,
      costNanos: priceUsage(message.usage, price, PRICES).nanos,
      revise: revise ? decodeURI(revise) : undefined,
    };
  }
}
