import type { SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { isObject, valueAt } from '../core/json.ts';
import { type Block, type Completion, listToolUses } from '../core/reply.ts';
import type { MessagesRequest } from '../gateway/request.ts';

/** What Claude Code adds when it takes up a turn that was cut short. */
const CONTINUE = 'Continue from where you left off.';
/** How it starts to ask for a summary. */
const SUMMARISE = 'CRITICAL: Respond with TEXT ONLY';
/** Notes on where the CLI was, which may name entries that are being dropped. */
const BOOKMARKS = ['last-prompt', 'call-started', 'queue-operation'];

/** The content blocks of a transcript entry's message, or of a request's. */
function blocksOf(message: unknown): Block[] {
  const content = valueAt(message, ['content']);
  return Array.isArray(content) ? content.filter((block): block is Block => isObject(block)) : [];
}

/** The tool calls that these messages hold results of. */
export function listAnswered(messages: unknown[]): string[] {
  return messages.flatMap(blocksOf).flatMap((block) => (block.type === 'tool_result' ? String(block.tool_use_id) : []));
}

/**
 * The transcript up to the last tool result for the message `promptId`, with no call that lacks its result.
 * If there is no such result, it ends before that message, which is then sent again.
 */
export function trimTranscript(entries: SessionStoreEntry[], promptId: string): SessionStoreEntry[] {
  const promptAt = entries.findIndex(({ uuid }) => uuid === promptId);
  if (promptAt < 0) return entries;
  const resultAt = entries.findLastIndex(({ message }) => listAnswered([message]).length > 0);
  const isNextTurn = ({ type, message }: SessionStoreEntry, at: number): boolean =>
    at > resultAt && (type === 'assistant' || blocksOf(message)[0]?.text === CONTINUE);
  const end = resultAt < promptAt ? promptAt : entries.findIndex(isNextTurn);
  const kept = end < 0 ? entries : entries.slice(0, end);

  const answered = new Set(listAnswered(kept.map(({ message }) => message)));
  const adoptions = new Map<unknown, unknown>();
  return kept.flatMap((entry, at) => {
    const parentUuid = adoptions.get(entry.parentUuid) ?? entry.parentUuid;
    const isUnanswered = blocksOf(entry.message).some(({ type, id = '' }) => type === 'tool_use' && !answered.has(id));
    if (at > promptAt && isUnanswered) adoptions.set(entry.uuid, parentUuid);
    if (adoptions.has(entry.uuid) || BOOKMARKS.includes(entry.type)) return [];
    return parentUuid === entry.parentUuid ? entry : { ...entry, parentUuid };
  });
}

/** The replies that still have something to give, now that these tool calls have their results. */
export function dropFinished(paid: Completion[], answered: Set<string>): Completion[] {
  const at = paid.findLastIndex((completion) => listToolUses(completion).some((id) => answered.has(id)));
  const begun = paid[at];
  if (!begun) return paid;
  // Under the same message id, the CLI joins the remaining calls to the part that it has.
  const content = begun.message.content.filter(({ type, id = '' }) => type === 'tool_use' && !answered.has(id));
  return [...(content.length > 0 ? [{ ...begun, message: { ...begun.message, content } }] : []), ...paid.slice(at + 1)];
}

/** Thinking is signed over all that came before it, which is not the same after a resume. The API would refuse it. */
export function withoutThinking(completion: Completion): Completion {
  const content = completion.message.content.filter(({ type }) => !type.endsWith('thinking'));
  return { ...completion, message: { ...completion.message, content } };
}

/** Whether the call is the one in which Claude Code has a long conversation summarised. Its hooks do not say if that fails. */
export function isCompaction({ messages }: MessagesRequest): boolean {
  const content = messages.findLast(({ role }) => role === 'user')?.content;
  const texts = typeof content === 'string' ? [content] : blocksOf({ content }).map(({ text }) => text);
  return texts.some((text) => text?.startsWith(SUMMARISE));
}
