import { z } from 'zod';
import { type Grant, LEAST_TOKENS } from '../budget/hold.ts';
import { AttemptError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';

/** For a search tool that states no limit of its own. */
const DEFAULT_SEARCHES = 8;
const MIN_THINKING_TOKENS = 1024;

const tokenCount = z.int().nonnegative();

/** The fields that bear on cost. All others pass through as they are. */
const requestSchema = z.looseObject({
  model: z.string(),
  max_tokens: tokenCount,
  messages: z.array(z.looseObject({})),
  tools: z.array(z.looseObject({ type: z.string().nullish(), max_uses: tokenCount.nullish() })).nullish(),
  thinking: z.looseObject({ budget_tokens: tokenCount.nullish() }).nullish(),
  fallbacks: z
    .union([
      z.literal('default'),
      z.array(z.looseObject({ model: z.string(), max_tokens: tokenCount.nullish(), speed: z.string().nullish() })),
    ])
    .nullish(),
  context_management: z.looseObject({ edits: z.array(z.looseObject({ type: z.string() })).nullish() }).nullish(),
});

export type MessagesRequest = z.infer<typeof requestSchema>;
type Tool = NonNullable<MessagesRequest['tools']>[number];

export function parseRequest(body: unknown): MessagesRequest {
  const { error } = requestSchema.safeParse(body);
  if (error) throw new AttemptError('permanent', `Not a Messages API request: ${z.prettifyError(error)}`);
  // The original, since parsing reorders keys, and a prompt cache wants a request as it was written.
  return body as MessagesRequest;
}

export function isWebSearch(tool: Tool): boolean {
  return tool.type?.startsWith('web_search') ?? false;
}

/** The tools that `messages` define part-way through, in a `tool_addition` block or a compaction's record of one. */
export function listInlineTools({ messages }: MessagesRequest): Tool[] {
  const listIn = (blocks: unknown): Tool[] =>
    (Array.isArray(blocks) ? blocks.filter(isObject) : []).flatMap(({ tool, tool_changes }) =>
      isObject(tool) && isObject(tool.definition) ? [tool.definition] : listIn(tool_changes),
    );
  return messages.flatMap(({ content }) => listIn(content));
}

export function countAskedSearches(request: MessagesRequest): number {
  const tool = request.tools?.find(isWebSearch);
  return tool ? (tool.max_uses ?? DEFAULT_SEARCHES) : 0;
}

/** A fixed thinking budget must stay below `max_tokens`, and has a minimum of its own. */
export function countLeastTokens(request: MessagesRequest): number {
  return LEAST_TOKENS + (request.thinking?.budget_tokens ? MIN_THINKING_TOKENS : 0);
}

/** The request with every limit lowered to what was granted. */
export function fitRequest(request: MessagesRequest, { maxTokens, maxSearches }: Grant): MessagesRequest {
  const fitted = { ...request, max_tokens: maxTokens };
  const { thinking, tools, fallbacks } = request;
  if (thinking?.budget_tokens && maxTokens < request.max_tokens) {
    const share = Math.floor((thinking.budget_tokens * maxTokens) / request.max_tokens);
    const budget = Math.max(MIN_THINKING_TOKENS, Math.min(share, maxTokens - LEAST_TOKENS));
    fitted.thinking = { ...thinking, budget_tokens: budget };
  }
  if (tools) fitted.tools = tools.map((tool) => (isWebSearch(tool) ? { ...tool, max_uses: maxSearches } : tool));
  if (Array.isArray(fallbacks)) {
    fitted.fallbacks = fallbacks.map((fallback) =>
      fallback.max_tokens ? { ...fallback, max_tokens: Math.min(fallback.max_tokens, maxTokens) } : fallback,
    );
  }
  return fitted;
}
