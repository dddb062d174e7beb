import { createHash } from 'node:crypto';
import { isObject } from '../core/json.ts';
import { toBlocks } from '../core/reply.ts';
import { isWebSearch, type MessagesRequest } from './request.ts';

export const MOST_BREAKPOINTS = 4;
export const CACHE_LIFETIMES_MS = { '5m': 5 * 60_000, '1h': 60 * 60_000 };

export const USUAL_BYTES_PER_TOKEN = 4;
/** Claude Code's first system block differs from one conversation to the next, and the API takes it out. */
const ATTRIBUTION = 'x-anthropic-billing-header:';

type Block = Record<string, unknown>;

/** A tool, or a block of the system prompt or of a message. */
export interface PromptBlock {
  block: Block;
  section: 'tools' | 'system' | number;
}

/** The prompt up to the end of one of its blocks. */
export interface Prefix {
  /** The same for two requests when one could read what the other cached. */
  key: string;
  /** An estimate. */
  tokens: number;
}

/** In the order in which the API caches them. */
export function listBlocks({ tools, system, messages }: MessagesRequest): PromptBlock[] {
  const listIn = (section: PromptBlock['section'], content: unknown): PromptBlock[] =>
    toBlocks(content).map((block) => ({ block, section }));
  return [
    ...listIn('tools', tools),
    ...listIn('system', system).filter(({ block }, at) => at > 0 || !String(block.text).startsWith(ATTRIBUTION)),
    ...messages.flatMap(({ content }, at) => listIn(at, content)),
  ];
}

export function isMarked({ block }: PromptBlock): boolean {
  return isObject(block.cache_control);
}

export function mayBeMarked({ block }: PromptBlock): boolean {
  return block.text !== '' && !String(block.type).endsWith('thinking');
}

export function lifetimeOf(control: unknown): keyof typeof CACHE_LIFETIMES_MS {
  return isObject(control) && control.ttl === '1h' ? '1h' : '5m';
}

export function estimateTokens(blocks: PromptBlock[]): number {
  return blocks.reduce((sum, { block }) => sum + tokensOf(serialize(block)), 0);
}

/** One for each of `blocks`, which are the request's first. */
export function listPrefixes(request: MessagesRequest, blocks: PromptBlock[]): Prefix[] {
  const { model, speed, tools, tool_choice, thinking, output_config: output, messages } = request;
  const { format, effort } = isObject(output) ? output : { format: undefined, effort: undefined };
  // A setting that changes spoils the cache from its own section on.
  const ofSystem = JSON.stringify([speed, format, tools?.some(isWebSearch) ?? false]);
  const ofMessages = JSON.stringify([ofSystem, tool_choice, thinking, effort, messages.some(hasImage)]);
  const hash = createHash('sha256').update(model);
  let tokens = 0;
  return blocks.map(({ block, section }) => {
    const json = serialize(block);
    if (section === 'system') hash.update(ofSystem);
    else if (section !== 'tools') hash.update(`${ofMessages} ${section} ${messages[section]?.role}`);
    tokens += tokensOf(json);
    return { key: hash.update(json).copy().digest('base64'), tokens };
  });
}

const serialize = (block: Block): string => JSON.stringify({ ...block, cache_control: undefined });
const tokensOf = (json: string): number => Math.floor(Buffer.byteLength(json) / USUAL_BYTES_PER_TOKEN);
const hasImage = ({ type, content }: Block): boolean => type === 'image' || toBlocks(content).some(hasImage);
