import Anthropic from '@anthropic-ai/sdk';
import { MAX_TOKENS, MODEL, SYSTEM } from './work.mjs';

const client = new Anthropic();

/** The tool-less step, for the sides that have no client of their own. */
export async function callModel(content) {
  const messages = [{ role: 'user', content }];
  const reply = await client.messages.create({ model: MODEL, max_tokens: MAX_TOKENS, system: SYSTEM, messages });
  return reply.content[0].text;
}
