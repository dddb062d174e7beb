import { findLeastCachedTokens } from '../core/models.ts';
import { toBlocks } from '../core/reply.ts';
import { redact } from '../core/secret.ts';
import {
  estimateTokens,
  isMarked,
  listBlocks,
  MOST_BREAKPOINTS,
  mayBeMarked,
  type PromptBlock,
} from './prompt-blocks.ts';
import type { MessagesRequest } from './request.ts';

/** How much of what is shared may be given up, in characters, so as not to cut inside a line or a word. */
const SLACK = 200;

/** Says how far a request is the same as others that will be sent at about the same time. */
export interface Shared {
  /** Where `text` is. All that comes before it is shared. */
  role: 'system' | 'user';
  /** What the block begins with in which the requests part ways. */
  text: string;
  /** The start of `text` that is shared too. Different requests may share different starts. */
  starts: string[];
}

/** The request with a cache breakpoint at the end of each shared part that is long enough to be cached. */
export function markShared(request: MessagesRequest, shared: Shared | undefined): MessagesRequest {
  if (!shared) return request;
  const { role, text } = shared;
  const blocks = listBlocks(request);
  const at = blocks.findIndex(
    ({ block, section }) =>
      (typeof section === 'number' ? request.messages[section]?.role : section) === role &&
      typeof block.text === 'string' &&
      block.text.startsWith(text),
  );
  const parting = blocks[at];
  if (!parting) return request;

  // A secret that was cut in two would not be recognised later.
  const whole = redact(String(parting.block.text));
  // For older models Claude Code puts its notes, which name the workspace, before the prompt. For newer ones they follow it.
  const isNote = ({ block, section }: PromptBlock): boolean =>
    section === parting.section && String(block.text).startsWith('<system-reminder>');
  const notes = blocks.slice(0, at).filter(isNote);
  const before = blocks.slice(0, at).filter((one) => !isNote(one));
  const lackedTokens = findLeastCachedTokens(request.model) - estimateTokens(before);
  const toPiece = (from: number, to?: number): PromptBlock => ({
    ...parting,
    block: { type: 'text', text: whole.slice(from, to) },
  });
  const cuts = [...new Set(shared.starts.flatMap((start) => findCut(whole, redact(start)) ?? []))]
    .filter((cut) => (cut > 0 ? estimateTokens([toPiece(0, cut)]) : 0) >= lackedTokens)
    .sort((a, b) => a - b);
  if (cuts.length === 0) return request;

  // The API refuses a fifth breakpoint, and one that is shorter-lived than a later one.
  const spare = MOST_BREAKPOINTS - blocks.filter(isMarked).length - (request.cache_control ? 1 : 0);
  const control = blocks.slice(at).find(isMarked)?.block.cache_control ?? { type: 'ephemeral' };

  const last = cuts[0] === 0 ? before.findLastIndex(mayBeMarked) : -1;
  const inner = cuts.filter((cut) => cut > 0 && cut < whole.length);
  const pieces = inner.map((cut, nth) => toPiece(inner[nth - 1] ?? 0, cut));
  const rest = { ...parting, block: { ...parting.block, text: whole.slice(inner.at(-1)) } };
  const ends = [before[last], ...pieces, cuts.includes(whole.length) ? rest : undefined];
  const unmarked = ends.filter((one) => one && !isMarked(one));
  // With too few to spare, the longest prefixes get them.
  const chosen = unmarked.toReversed().slice(0, Math.max(0, spare));
  const marked = [...before, ...pieces, rest, ...notes, ...blocks.slice(at + 1)].map((one) =>
    chosen.includes(one) ? { ...one, block: { ...one.block, cache_control: control } } : one,
  );
  return [before[last], parting].reduce(
    (changed, one) => (one ? rewrite(changed, one, blocks, marked) : changed),
    request,
  );
}

/** Where to end the shared block. The API refuses a block that is blank. */
function findCut(whole: string, start: string): number | undefined {
  if (!whole.startsWith(start)) return undefined;
  if (start.length === whole.length) return whole.length;
  const ends = [start.lastIndexOf('\n') + 1, start.lastIndexOf(' ')];
  const cut =
    ends.find((end) => end >= Math.max(0, start.length - SLACK)) ?? start.replace(/[\uD800-\uDBFF]$/, '').length;
  if (!whole.slice(0, cut).trim()) return 0;
  return whole.slice(cut).trim() ? cut : whole.length;
}

/** The request with one section as `marked` has it. */
function rewrite(
  request: MessagesRequest,
  { section }: PromptBlock,
  blocks: PromptBlock[],
  marked: PromptBlock[],
): MessagesRequest {
  const pick = (all: PromptBlock[]): PromptBlock['block'][] =>
    all.filter((one) => one.section === section).map(({ block }) => block);
  if (section === 'tools') return { ...request, tools: pick(marked) };
  if (section !== 'system')
    return {
      ...request,
      messages: request.messages.with(section, { ...request.messages[section], content: pick(marked) }),
    };
  const unlisted = toBlocks(request.system).slice(0, -pick(blocks).length);
  return { ...request, system: [...unlisted, ...pick(marked)] };
}
