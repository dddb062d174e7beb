import { ANTHROPIC_MODELS } from '@earendil-works/pi-ai/providers/anthropic.models';
import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { priceUsage } from '../budget/cost.ts';
import { findPrice, listPrices, PRICES } from './models.ts';

const prices = listPrices({});

test("each model in pi-ai's catalogue has the same rates here", () => {
  for (const { id, cost } of Object.values(ANTHROPIC_MODELS)) {
    const { tiers, ...rates } = cost;
    const { long, ...ours } = findPrice(prices, id);
    expect(ours, id).toEqual(rates);
    expect(long && [long], id).toEqual(
      tiers?.map(({ inputTokensAbove, ...tier }) => ({ aboveTokens: inputTokensAbove, ...tier })),
    );
  }
});

test.each([10_000, 150_000, 300_000])(
  'a call with %i prompt tokens costs what genai-prices says, for each model that it knows',
  (tokens) => {
    const unknown = Object.entries(PRICES).filter(([model, price]) => {
      const theirs = calcPrice(
        { input_tokens: tokens, cache_read_tokens: 3000, cache_write_tokens: 2000, output_tokens: 700 },
        model,
        { providerId: 'anthropic' },
      );
      if (theirs?.model.id !== model) return true;
      const usage = {
        input_tokens: tokens - 5000,
        cache_read_input_tokens: 3000,
        cache_creation_input_tokens: 2000,
        output_tokens: 700,
      };
      expect(priceUsage(usage, price, prices).nanos / 1e9, model).toBeCloseTo(theirs.total_price, 8);
      return false;
    });
    expect(unknown.map(([model]) => model)).toEqual(['claude-fable-5-2', 'claude-opus-5-6', 'claude-sonnet-5-6']);
  },
);
