import type { Price } from './workflow.ts';

const price = (input: number, output: number, cacheWrite: number, cacheRead: number): Price => ({
  input,
  output,
  cacheWrite,
  cacheRead,
});

/** Dollars per million tokens on 2027-01-02. A test holds them against two public catalogues. */
export const PRICES: Record<string, Price> = {
  'claude-fable-5-2': price(8, 40, 10, 0.2),
  'claude-fable-5-1': price(10, 50, 12.5, 0.25),
  'claude-fable-5': price(10, 50, 12.5, 1),
  'claude-opus-5-6': price(4, 20, 5, 0.2),
  'claude-opus-5-5': price(4, 20, 5, 0.2),
  'claude-opus-5': price(5, 25, 6.25, 0.5),
  'claude-opus-4-8': price(5, 25, 6.25, 0.5),
  'claude-opus-4-7': price(5, 25, 6.25, 0.5),
  'claude-opus-4-6': price(5, 25, 6.25, 0.5),
  'claude-opus-4-5': price(5, 25, 6.25, 0.5),
  'claude-opus-4-1': price(15, 75, 18.75, 1.5),
  'claude-sonnet-5-6': price(2, 10, 2.5, 0.1),
  'claude-sonnet-5-5': price(2, 10, 2.5, 0.1),
  'claude-sonnet-5': price(2, 10, 2.5, 0.2),
  'claude-sonnet-4-6': price(3, 15, 3.75, 0.3),
  'claude-sonnet-4-5': { ...price(3, 15, 3.75, 0.3), long: { aboveTokens: 200_000, ...price(6, 22.5, 7.5, 0.6) } },
  'claude-haiku-5-5': {
    ...price(0.1, 0.5, 0.125, 0.01),
    long: { aboveTokens: 100_000, ...price(0.5, 2.5, 0.625, 0.05) },
  },
  'claude-haiku-4-5': price(1, 5, 1.25, 0.1),
};

export const MODEL_ALIASES: Record<string, string> = {
  fable: 'claude-fable-5-2',
  opus: 'claude-opus-5-6',
  sonnet: 'claude-sonnet-5-6',
  haiku: 'claude-haiku-5-5',
};

export type PriceList = Map<string, Price>;

export function listPrices(extra: Record<string, Price>): PriceList {
  return new Map(Object.entries({ ...PRICES, ...extra }));
}

/** A dated id, such as `claude-haiku-4-5-20251001`, costs what its model does. */
export function findPrice(prices: PriceList, model: string): Price | undefined {
  return prices.get(model) ?? prices.get(withoutDate(model));
}

export const withoutDate = (model: string): string => model.replace(/-\d{8}$/, '');

/** The shortest prefix that each older model will cache, in tokens. */
const LEAST_CACHED_TOKENS = new Map([
  ['claude-opus-4-8', 1024],
  ['claude-opus-4-7', 2048],
  ['claude-opus-4-6', 4096],
  ['claude-opus-4-5', 4096],
  ['claude-opus-4-1', 1024],
  ['claude-sonnet-5', 1024],
  ['claude-sonnet-4-6', 1024],
  ['claude-sonnet-4-5', 1024],
  ['claude-haiku-4-5', 4096],
]);

/** Any other model is taken to be like Opus 5, Fable 5, and Sonnet and Haiku 5.5. */
export function findLeastCachedTokens(model: string): number {
  return LEAST_CACHED_TOKENS.get(withoutDate(model)) ?? 512;
}

/**
 * A reply's limit is also what each call holds. At the SDK's own 128,000,
 * eight Sonnet agents would not fit under the default cap together.
 */
export const DEFAULT_MAX_TOKENS = 32_000;
