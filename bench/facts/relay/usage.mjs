// Estimates token usage, which the relay cannot count.
import { estimateTokens, listBlocks, USUAL_BYTES_PER_TOKEN } from '../../../dist/gateway/prompt-blocks.js';
import { PromptCache } from '../../../dist/testing/prompt-cache.js';

const CHARACTERS_PER_TOKEN = 3;

export const COST_NOTICE = `Costs are estimates at ${CHARACTERS_PER_TOKEN} characters a token, and leave out thinking.`;

/** Converts a count from the ratio that `PromptCache` assumes to `CHARACTERS_PER_TOKEN`. */
const rescaleTokens = (tokenCount = 0) => Math.ceil((tokenCount * USUAL_BYTES_PER_TOKEN) / CHARACTERS_PER_TOKEN);

function countUnscaledTokens(request) {
  return estimateTokens([...listBlocks(request), { block: request.output_config?.format ?? {} }]);
}

export function estimateInputTokens(request) {
  return rescaleTokens(countUnscaledTokens(request));
}

export function estimateOutputTokens(content) {
  const text = content.map((block) => block.text ?? JSON.stringify(block)).join('');
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

/** Splits input tokens into uncached input, cache writes and cache reads, according to `cache_control`. */
export class UsageEstimator {
  #cache = new PromptCache();

  /** Returns the `usage` fields, and a `commit` function that makes the request's cache writes readable. */
  estimateInput(request) {
    // The clock is fixed at 0, so that the delay in writing a reply file does not expire cache entries.
    const { usage, commit } = this.#cache.bill(request, countUnscaledTokens(request), 0);
    const oneHourTokens = rescaleTokens(usage.cache_creation?.ephemeral_1h_input_tokens);
    const fiveMinuteTokens = rescaleTokens(usage.cache_creation?.ephemeral_5m_input_tokens);
    return {
      commit,
      usage: {
        input_tokens: rescaleTokens(usage.input_tokens),
        cache_read_input_tokens: rescaleTokens(usage.cache_read_input_tokens),
        cache_creation_input_tokens: oneHourTokens + fiveMinuteTokens,
        cache_creation: { ephemeral_1h_input_tokens: oneHourTokens, ephemeral_5m_input_tokens: fiveMinuteTokens },
      },
    };
  }
}
