import {
  dearestOf,
  HOUR_CACHE_FACTOR,
  multiplierTenths,
  ratesFor,
  toNanos,
  toPicos,
  WEB_SEARCH_NANOS,
} from '../budget/cost.ts';
import type { Quote } from '../budget/hold.ts';
import { AttemptError } from '../core/errors.ts';
import { findPrice, type PriceList } from '../core/models.ts';
import type { Price } from '../core/workflow.ts';
import type { PromptSize } from './prompt-size.ts';
import { countAskedSearches, countLeastTokens, isWebSearch, listInlineTools, type MessagesRequest } from './request.ts';

/** A search has no true bound. Each is allowed its fee, a new pass over the prompt with these results, and a reply. */
const SEARCH_ALLOWANCE = { resultTokens: 30_000, replyTokens: 1000 };

/** Each makes upstream read or run things that the request does not show. */
const UNBOUNDED_FIELDS = ['thread', 'container', 'mcp_servers', 'resumption'];

export function requirePrice(prices: PriceList, model: string): Price {
  const price = findPrice(prices, model);
  if (price) return price;
  const advice = 'Add it under prices in gatework.yaml.';
  throw new AttemptError('permanent', `The model ${model} has no price, so its cost cannot be capped. ${advice}`);
}

/** One price for each time that upstream may run a model over the prompt. */
export function listPasses(request: MessagesRequest, prices: PriceList): Price[] {
  const { fallbacks, context_management: context, tools } = request;
  const isServerTool = ({ type }: { type?: unknown }): boolean => Boolean(type) && type !== 'custom';
  const serverTools = tools?.filter(isServerTool) ?? [];
  const unbounded =
    UNBOUNDED_FIELDS.find((field) => request[field]) ??
    serverTools.find((tool, at) => at > 0 || !isWebSearch(tool))?.type ??
    // A search that is defined there is neither held for nor limited.
    listInlineTools(request).find(isServerTool)?.type;
  if (unbounded) {
    throw new AttemptError('permanent', `The cost of a call with ${unbounded} has no bound, so it was not sent.`);
  }
  const price = requirePrice(prices, request.model);
  const compactions = context?.edits?.filter((edit) => edit.type.startsWith('compact')).map(() => price) ?? [];
  const others =
    fallbacks === 'default' ? [dearestOf(prices)] : (fallbacks ?? []).map(({ model }) => requirePrice(prices, model));
  return [price, ...compactions, ...others];
}

/** Assumes the worst of all that the request leaves open: no cache hit, and every token written to the cache. */
export function quoteRequest(request: MessagesRequest, passes: Price[], size: PromptSize, promptTokens: number): Quote {
  const askedSearches = countAskedSearches(request);
  const searchedTokens = promptTokens + SEARCH_ALLOWANCE.resultTokens;
  let inputPicos = 0;
  let outputPicos = 0;
  for (const price of passes) {
    const rates = ratesFor(price, promptTokens + askedSearches * SEARCH_ALLOWANCE.resultTokens);
    const writeRate = { none: 0, '5m': rates.cacheWrite, '1h': rates.input * HOUR_CACHE_FACTOR }[size.cacheWrites];
    inputPicos += toPicos(Math.max(rates.input, writeRate));
    outputPicos += toPicos(rates.output);
  }
  const isFast = [request, ...(Array.isArray(request.fallbacks) ? request.fallbacks : [])].some(
    ({ speed }) => speed === 'fast',
  );
  // With no region named, the account's own default applies, and that may be US-only.
  const tenths = multiplierTenths(isFast, request.inference_geo !== 'global');
  const searchPicos = searchedTokens * inputPicos + SEARCH_ALLOWANCE.replyTokens * outputPicos;
  return {
    inputNanos: toNanos(promptTokens * inputPicos, tenths),
    nanosPerToken: toNanos(outputPicos, tenths),
    askedTokens: request.max_tokens,
    leastTokens: countLeastTokens(request),
    nanosPerSearch: WEB_SEARCH_NANOS + toNanos(searchPicos, tenths),
    askedSearches,
  };
}
