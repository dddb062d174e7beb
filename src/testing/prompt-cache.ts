import type { Usage } from '../budget/cost.ts';
import { findLeastCachedTokens } from '../core/models.ts';
import {
  CACHE_LIFETIMES_MS,
  lifetimeOf,
  listBlocks,
  listPrefixes,
  MOST_BREAKPOINTS,
  mayBeMarked,
  type PromptBlock,
} from '../gateway/prompt-blocks.ts';
import type { MessagesRequest } from '../gateway/request.ts';

/** How many positions are tried for each breakpoint, its own included. */
const LOOK_BACK = 20;

interface Breakpoint {
  at: number;
  lifetime: keyof typeof CACHE_LIFETIMES_MS;
}

export interface Bill {
  usage: Usage;
  /** To be called as the response begins. Until then no other request can read what this one writes. */
  commit(): void;
}

/** The API's prompt cache, as far as it shows in a bill. */
export class PromptCache {
  readonly #entries = new Map<string, { lifetimeMs: number; usedAt: number }>();

  /** Shares out the prompt's `tokens`. Throws for breakpoints that the API would refuse. */
  bill(request: MessagesRequest, tokens: number, now = Date.now()): Bill {
    const blocks = listBlocks(request);
    const asked = listBreakpoints(blocks, request.cache_control);
    if (asked.length === 0) return { usage: { input_tokens: tokens }, commit() {} };

    const prefixes = listPrefixes(request, blocks);
    const tokensTo = (at = -1): number => Math.min(tokens, prefixes[at]?.tokens ?? 0);
    const breakpoints = asked.filter(({ at }) => tokensTo(at) >= findLeastCachedTokens(request.model));
    const findEntry = (at: number): { lifetimeMs: number; usedAt: number } | undefined => {
      const entry = this.#entries.get(prefixes[at]?.key ?? '');
      return entry && now < entry.usedAt + entry.lifetimeMs ? entry : undefined;
    };
    const hit = Math.max(-1, ...breakpoints.flatMap(({ at }) => listLookedAt(blocks, at)).filter(findEntry));
    const read = tokensTo(hit);
    const toHour = Math.max(read, tokensTo(breakpoints.findLast(({ lifetime }) => lifetime === '1h')?.at));
    const toLast = tokensTo(breakpoints.at(-1)?.at);
    return {
      usage: {
        input_tokens: tokens - toLast,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: toLast - read,
        cache_creation: { ephemeral_1h_input_tokens: toHour - read, ephemeral_5m_input_tokens: toLast - toHour },
      },
      commit: () => {
        for (const { at, lifetime } of [{ at: hit, lifetime: '5m' as const }, ...breakpoints]) {
          const key = prefixes[at]?.key;
          // A read renews an entry for the lifetime that was paid for.
          const lifetimeMs = (at <= hit && findEntry(at)?.lifetimeMs) || CACHE_LIFETIMES_MS[lifetime];
          if (key) this.#entries.set(key, { lifetimeMs, usedAt: now });
        }
      },
    };
  }
}

/** `automatic` is the request's own `cache_control`, which goes on the last block that can have one. */
function listBreakpoints(blocks: PromptBlock[], automatic: unknown): Breakpoint[] {
  const breakpoints = blocks.flatMap(({ block }, at) =>
    block.cache_control ? { at, lifetime: lifetimeOf(block.cache_control) } : [],
  );
  const at = blocks.findLastIndex(mayBeMarked);
  const last = breakpoints.at(-1);
  if (automatic && last?.at === at && last.lifetime !== lifetimeOf(automatic))
    throw new Error("The last block's cache_control has another ttl than the request's.");
  if (automatic && at >= 0 && last?.at !== at) breakpoints.push({ at, lifetime: lifetimeOf(automatic) });
  if (breakpoints.length > MOST_BREAKPOINTS)
    throw new Error(`At most ${MOST_BREAKPOINTS} blocks may have cache_control, and ${breakpoints.length} do.`);
  if (breakpoints.some(({ lifetime }, nth) => lifetime === '1h' && breakpoints[nth - 1]?.lifetime === '5m'))
    throw new Error('A cache_control with a ttl of 1h may not come after one of 5m.');
  return breakpoints;
}

/** The blocks at which an entry is looked for. A run of tool calls, or of their results, counts as one position. */
function listLookedAt(blocks: PromptBlock[], breakpoint: number): number[] {
  const lookedAt: number[] = [];
  for (let at = breakpoint, positions = 0; at >= 0 && positions < LOOK_BACK; at--) {
    lookedAt.push(at);
    const type = blocks[at]?.block.type;
    if (type !== blocks[at - 1]?.block.type || (type !== 'tool_use' && type !== 'tool_result')) positions++;
  }
  return lookedAt;
}
