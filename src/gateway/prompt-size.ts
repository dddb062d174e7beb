import { isObject } from '../core/json.ts';
import type { MessagesRequest } from './request.ts';

/** Covers what the API adds to a prompt, such as its instructions for tool use. */
const OVERHEAD_TOKENS = 1000;
const IMAGE_TOKENS = 4784;

interface Part {
  json: string;
  maxTokens: number;
}

export interface PromptSize {
  parts: Part[];
  /** A PDF's size in bytes says nothing of its tokens, so upstream must count it. */
  hasDocuments: boolean;
  cacheWrites: 'none' | '5m' | '1h';
}

/** A prompt that was sent, and the tokens that upstream said it had. */
export interface KnownPrompt {
  size: PromptSize;
  tokens: number;
}

/** No token is shorter than a byte, so bytes bound the tokens of text. */
export function measurePrompt(request: MessagesRequest): PromptSize {
  const size: PromptSize = { parts: [], hasDocuments: false, cacheWrites: 'none' };
  const noteCaching = (control: unknown): void => {
    if (isObject(control) && size.cacheWrites !== '1h') size.cacheWrites = control.ttl === '1h' ? '1h' : '5m';
  };
  const measure = (value: unknown): Part => {
    let images = 0;
    const json = JSON.stringify(value, (_key, node: unknown) => {
      if (!isObject(node)) return node;
      // Clients move cache marks and rewrap text from turn to turn. Neither changes the tokens.
      noteCaching(node.cache_control);
      if (node.type === 'tool_use') return JSON.stringify({ ...node, cache_control: undefined });
      if (node.type === 'image' && isObject(node.source)) {
        images++;
        return 'image';
      }
      if (node.type === 'document' && isObject(node.source) && node.source.type !== 'text') {
        size.hasDocuments = true;
        return 'document';
      }
      if (typeof node.content === 'string' && node.role) {
        return { ...node, content: [{ type: 'text', text: node.content }] };
      }
      return node.cache_control ? { ...node, cache_control: undefined } : node;
    });
    return { json, maxTokens: Buffer.byteLength(json) + images * IMAGE_TOKENS };
  };
  const { messages, max_tokens: _limit, metadata: _metadata, ...settings } = request;
  size.parts = [settings, ...messages].map(measure);
  return size;
}

/**
 * The most tokens that the prompt can have. A long conversation is mostly its previous prompt,
 * whose true size is known, so only what follows the shared start needs the loose bound.
 */
export function boundPrompt({ parts }: PromptSize, previous: KnownPrompt | undefined): number {
  const sumFrom = (start: number): number => parts.slice(start).reduce((sum, part) => sum + part.maxTokens, 0);
  if (!previous) return OVERHEAD_TOKENS + sumFrom(0);
  const firstNew = parts.findIndex((part, at) => part.json !== previous.size.parts[at]?.json);
  return OVERHEAD_TOKENS + Math.min(sumFrom(0), previous.tokens + sumFrom(firstNew < 0 ? parts.length : firstNew));
}

/** Upstream calls its own count an estimate, so a margin goes on top. */
export function boundCountedPrompt(countedTokens: number): number {
  return Math.ceil(countedTokens * 1.1) + OVERHEAD_TOKENS;
}
