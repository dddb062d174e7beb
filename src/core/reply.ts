import { isObject } from './json.ts';

/** Words of a web page, as the search tool quotes them. */
export interface Citation {
  url?: string;
  cited_text?: string;
}

/** A content block of the Messages API. Fields that Gatework does not read are kept as they came. */
export interface Block {
  type: string;
  id?: string;
  text?: string;
  input?: unknown;
  citations?: Citation[] | null;
  [field: string]: unknown;
}

export interface ModelMessage {
  id?: string;
  model?: string;
  content: Block[];
  stop_reason?: string | null | undefined;
  usage?: object | undefined;
}

/** What one model call came to. */
export interface Completion {
  message: ModelMessage;
  /** The reply ran into a `max_tokens` that the gateway had lowered. */
  wasCutByCap: boolean;
}

/** Why an agent's reply ended. Only `complete` can pass the output gate. */
export type Ending = 'complete' | 'cut_off' | 'cut_by_cap' | 'out_of_turns' | 'refused';

/** An agent's answer to one message, after any number of calls. */
export interface Reply {
  text: string;
  ending: Ending;
}

/** Stands for an empty reply in a conversation, since the API refuses an empty message. */
export const NO_ANSWER = '(no answer)';

/** The blocks of any `content` of the Messages API, which may be plain text. */
export function toBlocks<B extends { type: string }>(content: string | B[]): (B | { type: 'text'; text: string })[];
export function toBlocks(content: unknown): Record<string, unknown>[];
export function toBlocks(content: unknown): Record<string, unknown>[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : [content].flat().filter(isObject);
}

export function textOf({ message }: Completion): string {
  return message.content.map((block) => block.text ?? '').join('');
}

export function listToolUses({ message }: Completion): string[] {
  return message.content.flatMap(({ type, id }) => (type === 'tool_use' && id ? id : []));
}

export function endingOf({ message: { stop_reason: reason }, wasCutByCap }: Completion): Ending {
  if (wasCutByCap) return 'cut_by_cap';
  if (reason === 'refusal') return 'refused';
  return reason === 'end_turn' || reason === 'stop_sequence' ? 'complete' : 'cut_off';
}
