import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { countPromptTokens, priceUsage } from '../../budget/cost.ts';
import { findLeastCachedTokens, findPrice, listPrices, MODEL_ALIASES } from '../../core/models.ts';
import { toUsd } from '../../core/money.ts';
import { boundCountedPrompt, boundPrompt, measurePrompt } from '../../gateway/prompt-size.ts';
import { requirePrice } from '../../gateway/quote.ts';
import { Rejection } from '../../gateway/upstream.ts';
import { compare, type Observation, type Probe, usageOf } from './probe.ts';

const SHORT_REPLY = { max_tokens: 64, stream: true };
/** Those that the ledger prices, and those that cost nothing. */
const KNOWN_USAGE = [
  'input_tokens',
  'output_tokens',
  'output_tokens_details',
  'cache_creation',
  'cache_creation_input_tokens',
  'cache_read_input_tokens',
  'iterations',
  'server_tool_use',
  'speed',
  'inference_geo',
  'service_tier',
];
/** Rare characters take the most tokens for their bytes, which is where a hold could fall short. */
const DENSE_TEXT = Array.from({ length: 600 }, (_, at) => String.fromCodePoint(0x2_0000 + at * 61)).join('');

const ask = (content: string): { role: string; content: string }[] => [{ role: 'user', content }];

/** What a hold assumes of a call, and what its settlement reads. */
export async function probeUsage({ model, signal, openPass }: Probe): Promise<Observation> {
  const prompt = {
    model,
    messages: ask(`<filler>${DENSE_TEXT}</filler>\nIgnore the filler. Write a long essay on rivers.`),
  };
  const request = { ...prompt, ...SHORT_REPLY };
  const pass = openPass();
  const completion = await pass.send(request);
  const usage = usageOf(completion);
  const {
    input_tokens: input,
    output_tokens: output,
    service_tier: tier,
  }: typeof usage & { service_tier?: string | null } = usage;
  const { stop_reason: stop } = completion.message;
  const billed = countPromptTokens(usage);
  const held = boundPrompt(measurePrompt(request), undefined);
  const counted = await pass.countTokens(prompt, signal).then(
    (answer) => Number((answer as { input_tokens?: unknown }).input_tokens),
    (error) => {
      if (error instanceof Rejection) return error;
      throw error;
    },
  );
  const unknown = Object.entries(usage).flatMap(([field, value]) =>
    value && !KNOWN_USAGE.includes(field) ? field : [],
  );
  return compare(`${billed} prompt tokens of ${held} held, and ${output} reply tokens of ${request.max_tokens}`, [
    [
      Number(input) > 0 && Number(output) > 1,
      'The reply lacks its counts of tokens, so calls cannot be charged exactly.',
    ],
    [billed <= held, `The prompt was billed as ${billed} tokens and only ${held} were held, so a call can pass a cap.`],
    [
      !(Number(output) > request.max_tokens),
      `The reply was billed as ${output} tokens, past its max_tokens, so a call can pass a cap.`,
    ],
    [stop === 'max_tokens', `A reply that is cut off should stop with max_tokens, and this one stopped with ${stop}.`],
    counted instanceof Rejection
      ? [false, `Tokens cannot be counted, so no call with a PDF can be held. ${counted.message}`]
      : [
          billed <= boundCountedPrompt(counted),
          `The API counted ${counted} tokens and billed ${billed}, so the hold for a PDF can fall short.`,
        ],
    [unknown.length === 0, `The usage has ${unknown.join(', ')}, which the ledger does not price.`],
    [(tier ?? 'standard') === 'standard', `The call was in the ${tier} tier, and the ledger has standard prices.`],
  ]);
}

/** The API states no price. What it does say is which model answered, and so which row of the table applies. */
export async function probePrices({ settings, openPass }: Probe): Promise<Observation> {
  const prices = listPrices(settings.prices);
  const charges: string[] = [];
  const differences: string[] = [];
  for (const alias of Object.keys(MODEL_ALIASES)) {
    const model = settings.aliases.get(alias) ?? alias;
    const price = requirePrice(prices, model);
    try {
      const completion = await openPass().send({ model, ...SHORT_REPLY, messages: ask('Say hello.') });
      const { model: served = 'no named model' } = completion.message;
      const { nanos, isExact } = priceUsage(usageOf(completion), price, prices);
      charges.push(`${alias} $${toUsd(nanos).toFixed(6)}`);
      if (!isDeepStrictEqual(findPrice(prices, served), price))
        differences.push(`${model} was answered by ${served}, which has another price or none.`);
      if (!isExact) differences.push(`Part of the call to ${model} was on a model that has no price.`);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      differences.push(`${alias} is ${model}, which was not served. ${error.message}`);
    }
  }
  return { seen: charges.join(', '), differences };
}

/** Two calls that share a prefix a little longer than the least that Gatework expects to be cached. */
export async function probeCaching({ model, openPass }: Probe): Promise<Observation> {
  // No earlier smoke test can have cached this.
  const text = `Reference ${randomUUID()}.${' rain falls here'.repeat(findLeastCachedTokens(model) / 2)}`;
  const shared = { model, ...SHORT_REPLY, system: [{ type: 'text', text, cache_control: { type: 'ephemeral' } }] };
  const first = usageOf(await openPass().send({ ...shared, messages: ask('Say hello.') }));
  const second = usageOf(await openPass().send({ ...shared, messages: ask('Say goodbye.') }));
  const written = first.cache_creation_input_tokens ?? 0;
  const read = second.cache_read_input_tokens ?? 0;
  const short = first.cache_creation?.ephemeral_5m_input_tokens ?? 0;
  return compare(`${written} tokens written, then ${read} read`, [
    [
      written > 0,
      'The first call wrote nothing to the cache, so conversations and fan-outs pay in full for each call.',
    ],
    [
      short === written,
      `Of ${written} tokens written, ${short} were reported as kept for 5 minutes, so writes may be mispriced.`,
    ],
    [read === written, `The second call read ${read} tokens from the cache, and the first wrote ${written}.`],
    [
      read === 0 || Number(second.input_tokens) < read,
      'input_tokens includes what was read from the cache, so the ledger charges that twice.',
    ],
  ]);
}
