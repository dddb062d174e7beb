import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listPrices } from '../core/models.ts';
import { boundPrompt, measurePrompt } from '../gateway/prompt-size.ts';
import { quoteRequest } from '../gateway/quote.ts';
import { priceUsage } from './cost.ts';
import { decideHold } from './hold.ts';

const prices = listPrices({});

test('a hold fits every cap and covers its grant, and a call waits only for holds that exist', () => {
  const quote = fc.record({
    inputNanos: fc.nat(1e8),
    nanosPerToken: fc.nat(50_000),
    askedTokens: fc.integer({ min: 1, max: 128_000 }),
    leastTokens: fc.constant(1024),
    nanosPerSearch: fc.nat(1e8),
    askedSearches: fc.nat(8),
  });
  const cap = fc.record({
    capNanos: fc.nat(2e9),
    spentNanos: fc.nat(5e8),
    heldNanos: fc.oneof(fc.constant(0), fc.nat(5e8)),
  });
  const property = fc.property(quote, fc.array(cap, { minLength: 1, maxLength: 2 }), (asked, caps) => {
    const decision = decideHold(asked, caps);
    if (decision.kind === 'wait') expect(caps.some(({ heldNanos }) => heldNanos > 0)).toBe(true);
    if (decision.kind === 'refused')
      expect(decision.cap.capNanos - decision.cap.spentNanos).toBeLessThan(decision.neededNanos);
    if (decision.kind !== 'granted') return;
    const { holdNanos, maxTokens, maxSearches } = decision.grant;
    expect(holdNanos).toBe(asked.inputNanos + maxTokens * asked.nanosPerToken + maxSearches * asked.nanosPerSearch);
    expect(maxTokens).toBeGreaterThanOrEqual(Math.min(1024, asked.askedTokens));
    for (const { capNanos, spentNanos, heldNanos } of caps)
      expect(spentNanos + heldNanos + holdNanos).toBeLessThanOrEqual(capNanos);
  });
  fc.assert(property, { numRuns: 2000 });
});

test('no bill for a request exceeds its quote, even at a token for every byte', () => {
  const property = fc.property(
    fc.constantFrom(...prices.values()),
    fc.string({ unit: 'binary' }),
    fc.nat(5000),
    fc.constantFrom(undefined, '5m', '1h'),
    fc.constantFrom(undefined, 'fast'),
    (price, unit, repeats, ttl, speed) => {
      const text = unit.repeat(repeats);
      const request = {
        model: 'm',
        max_tokens: 777,
        speed,
        messages: [{ role: 'user', content: [{ type: 'text', text, cache_control: ttl && { ttl } }] }],
      };
      const size = measurePrompt(request);
      const quote = quoteRequest(request, [price], size, boundPrompt(size, undefined));
      const tokens = Buffer.byteLength(text);
      const input = ttl
        ? { cache_creation_input_tokens: tokens, cache_creation: { [`ephemeral_${ttl}_input_tokens`]: tokens } }
        : { input_tokens: tokens };
      const bill = priceUsage({ ...input, output_tokens: 777, speed, inference_geo: 'us' }, price, prices);
      expect(bill.nanos).toBeLessThanOrEqual(quote.inputNanos + 777 * quote.nanosPerToken);
    },
  );
  fc.assert(property);
});
