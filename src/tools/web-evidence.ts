import type { Evidence } from '../core/evidence.ts';
import { isObject, toText } from '../core/json.ts';
import { type Citation, type Completion, textOf } from '../core/reply.ts';
import { isWebSearch, type MessagesRequest } from '../gateway/request.ts';
import type { ToolCall } from './tool-evidence.ts';

const PAGE_START = '\nWeb page content:\n---\n';

/** The prompt that holds the page, if this is the call in which WebFetch has one summarised. */
export function findPagePrompt({ tools, messages }: MessagesRequest): string | undefined {
  const texts = [messages[0]?.content].flat().map((block) => toText(isObject(block) ? block.text : block));
  return tools?.length ? undefined : texts.find((text) => text.startsWith(PAGE_START));
}

/** Whether the call is one that a web tool makes, and not a turn of the conversation. */
export function isWebToolCall(request: MessagesRequest): boolean {
  return request.tools?.some(isWebSearch) || findPagePrompt(request) !== undefined;
}

/**
 * WebFetch and WebSearch hand the agent a second model's summary, which is no evidence. The page itself,
 * and the words that a search quotes, are only in that second model's call, so they are taken at the gateway.
 */
export class WebEvidence {
  readonly #replies = new Set<string>();
  readonly #pages: { prompt: string; reply: string }[] = [];
  readonly #snippets: Citation[] = [];

  observe(request: MessagesRequest, completion: Completion): void {
    const reply = textOf(completion).trim();
    this.#replies.add(reply);
    if (request.tools?.some(isWebSearch))
      this.#snippets.push(...completion.message.content.flatMap(({ citations }) => citations ?? []));
    const prompt = findPagePrompt(request);
    if (prompt) this.#pages.push({ prompt, reply });
  }

  list({ tool, input }: ToolCall, response: unknown): Evidence[] {
    if (!isObject(response)) return [];
    if (tool === 'WebFetch') return this.#listPage(toText(input.prompt), response);
    const hits = [response.results].flat().flatMap((result) => (isObject(result) ? result.content : []));
    const quoted = [
      ...hits.filter(isObject).map(({ url, title }) => ({ url: toText(url), cited_text: toText(title) })),
      ...this.#snippets.splice(0),
    ];
    return quoted.map(({ url = '', cited_text: text = '' }) => toSnippetEvidence(url, text));
  }

  #listPage(question: string, { code, url: address, result }: Record<string, unknown>): Evidence[] {
    if (code !== 200) return [];
    const reply = toText(result).trim();
    const pageEnd = `\n---\n\n${question}`;
    const at = this.#pages.findIndex((page) => reply.startsWith(page.reply) && page.prompt.includes(pageEnd));
    const [page] = at < 0 ? [] : this.#pages.splice(at, 1);
    // A short Markdown page from a well-known site comes back as it is, with no second model.
    const isSummary = [...this.#replies].some((known) => known && reply.includes(known));
    const text = page ? page.prompt.slice(PAGE_START.length, page.prompt.indexOf(pageEnd)) : isSummary ? '' : reply;
    return [toPageEvidence(toText(address), text)];
  }
}

export function toPageEvidence(url: string, text: string): Evidence {
  const mayRepeat = [...(URL.parse(url)?.searchParams ?? [])].flat().join(' ');
  return { kind: 'source', tier: 'page', origin: { label: url, url }, text, mayRepeat };
}

export function toSnippetEvidence(url: string, text: string): Evidence {
  return { kind: 'source', tier: 'snippet', origin: { label: url, url }, text };
}
