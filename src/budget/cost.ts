import { findPrice, type PriceList } from '../core/models.ts';
import type { Nanos } from '../core/money.ts';
import type { Price, Rates } from '../core/workflow.ts';

export const WEB_SEARCH_NANOS = 10_000_000;
export const HOUR_CACHE_FACTOR = 2;

type Count = number | null | undefined;

interface Tokens {
  input_tokens?: Count;
  output_tokens?: Count;
  cache_creation_input_tokens?: Count;
  cache_read_input_tokens?: Count;
  cache_creation?: { ephemeral_5m_input_tokens?: Count; ephemeral_1h_input_tokens?: Count } | null;
}

/** The Messages API's `usage`, as far as it bears on the bill. */
export interface Usage extends Tokens {
  iterations?: (Tokens & { type?: string; model?: string | null })[] | null;
  server_tool_use?: { web_search_requests?: Count } | null;
  speed?: string | null;
  inference_geo?: string | null;
}

export function countPromptTokens(tokens: Tokens): number {
  return (tokens.input_tokens ?? 0) + (tokens.cache_creation_input_tokens ?? 0) + (tokens.cache_read_input_tokens ?? 0);
}

export function countAllTokens(tokens: Tokens): number {
  return countPromptTokens(tokens) + (tokens.output_tokens ?? 0);
}

export function ratesFor(price: Price, promptTokens: number): Rates {
  return price.long && promptTokens > price.long.aboveTokens ? price.long : price;
}

/** Fast mode doubles the bill and US-only inference adds a tenth. In tenths, to stay in integers. */
export function multiplierTenths(isFast: boolean, isUsOnly: boolean): number {
  return (isFast ? 2 : 1) * (isUsOnly ? 11 : 10);
}

/** What a token costs at this many dollars per million, in thousandths of a nano. */
export function toPicos(usdPerMillion: number): number {
  return Math.round(usdPerMillion * 1e6);
}

export function toNanos(picos: number, tenths: number): Nanos {
  return Math.ceil((picos * tenths) / 10_000);
}

export function dearestOf(prices: PriceList): Price {
  return [...prices.values()].reduce((dearest, price) => (price.output > dearest.output ? price : dearest));
}

function pricePass(tokens: Tokens, price: Price): number {
  const rates = ratesFor(price, countPromptTokens(tokens));
  const hourWrites = tokens.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  // The split comes only in a stream's first event, while the total may grow after it.
  const shortWrites = Math.max(
    tokens.cache_creation?.ephemeral_5m_input_tokens ?? 0,
    (tokens.cache_creation_input_tokens ?? 0) - hourWrites,
  );
  return (
    (tokens.input_tokens ?? 0) * toPicos(rates.input) +
    shortWrites * toPicos(rates.cacheWrite) +
    hourWrites * toPicos(rates.input) * HOUR_CACHE_FACTOR +
    (tokens.cache_read_input_tokens ?? 0) * toPicos(rates.cacheRead) +
    (tokens.output_tokens ?? 0) * toPicos(rates.output)
  );
}

/**
 * What a call to a model of this `price` cost. The top-level counts leave out compaction, advisor and
 * fallback passes, so where `iterations` lists the passes, each is priced at its own model instead.
 * A pass on a model with no price is charged at the dearest one, and makes the cost inexact.
 */
export function priceUsage(usage: Usage, price: Price, prices: PriceList): { nanos: Nanos; isExact: boolean } {
  let picos = 0;
  let isExact = true;
  for (const pass of usage.iterations?.length ? usage.iterations : [{ ...usage, model: null }]) {
    const passPrice = pass.model ? findPrice(prices, pass.model) : price;
    isExact &&= passPrice !== undefined;
    picos += pricePass(pass, passPrice ?? dearestOf(prices));
  }
  const tenths = multiplierTenths(usage.speed === 'fast', usage.inference_geo === 'us');
  const searches = usage.server_tool_use?.web_search_requests ?? 0;
  return { nanos: toNanos(picos, tenths) + searches * WEB_SEARCH_NANOS, isExact };
}
