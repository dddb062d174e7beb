/** Sonnet's list prices, in dollars per million tokens, applied apart from the ledger's own code. */
const PRICES = { input_tokens: 2, cache_creation_input_tokens: 2.5, cache_read_input_tokens: 0.1, output_tokens: 10 };

export const priceOf = (usage) =>
  Object.entries(PRICES).reduce((usd, [field, price]) => usd + (usage?.[field] ?? 0) * price, 0) / 1e6;

/** What the scripted model billed for these calls. */
export const tally = (calls) => calls.reduce((usd, { usage }) => usd + priceOf(usage), 0);
