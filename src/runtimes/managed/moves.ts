import type { BetaManagedAgentsEventParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { Reply } from '../../core/reply.ts';
import { clip } from '../../core/text.ts';
import type { Context } from './context.ts';
import { END_MARK } from './conventions.ts';
import type { History } from './history.ts';

const CARRY_ON = 'You were stopped before you had finished. Carry on from where you were.';
export const START_AFRESH = 'To start it in a new session, resume the run at this step.';

export type Move =
  /** Send the message, tell it to carry on, raise its cap, answer its calls, or do nothing yet. */
  | { kind: 'prompt' | 'nudge' | 'raise' | 'serve' | 'wait' }
  | { kind: 'reply'; reply: Reply }
  | { kind: 'fail'; failure: 'transient' | 'permanent'; reason: string };

export interface Exchange {
  /** How many of the session's messages belong to earlier exchanges. */
  answered: number;
  /** How many it has once the last that this attempt sent is in. */
  posted: number;
  maxTurns: number | undefined;
}

/** What to do next, to get the reply to one message. */
export function decideMove(history: History, { answered, posted, maxTurns }: Exchange): Move {
  const { stop, error, messages, reply } = history;
  const why = error ? `: ${clip(error.message.replace(/\.$/, ''), 500)}.` : '.';
  if (history.isOver)
    return { kind: 'fail', failure: 'permanent', reason: `The service ended the session${why} ${START_AFRESH}` };
  if (posted > messages) return { kind: 'wait' };
  if (messages === answered) return { kind: stop ? 'prompt' : 'wait' };

  const requests = history.requests.slice(answered).reduce((sum, some) => sum + some, 0);
  const isSpent = stop?.type === 'retries_exhausted' && error?.type === 'tool_use_limit_reached_error';
  if (isSpent || requests > (maxTurns ?? Number.POSITIVE_INFINITY))
    return { kind: 'reply', reply: { text: '', ending: 'out_of_turns' } };
  if (!stop || stop.type === 'requires_action') return { kind: 'serve' };
  if (stop.type === 'budget_reached') return { kind: 'raise' };
  if (!history.isInterrupted && stop.type !== 'retries_exhausted') return { kind: 'reply', reply };
  // It was left so by an earlier attempt.
  if (posted <= answered) return { kind: 'nudge' };
  if (history.isInterrupted)
    return { kind: 'fail', failure: 'permanent', reason: 'Someone else interrupted the session. To carry on, resume.' };
  const failure = error?.type === 'billing_error' ? 'permanent' : 'transient';
  return { kind: 'fail', failure, reason: `The service could not get a reply from the model${why}` };
}

/** With no text, it says to carry on. The first message is an outcome if there is a rubric to grade it by. */
export function toMessage(
  { history, rubric, thread }: Context,
  given: string | undefined,
): BetaManagedAgentsEventParams {
  const wasCutOff = thread.state.replies.at(-1)?.ending === 'cut_off';
  const text = `${given ?? CARRY_ON}${wasCutOff ? `\n\nAn answer counts as cut off unless it ends with ${END_MARK}` : ''}`;
  if (history.messages > 0 || !rubric) return { type: 'user.message', content: [{ type: 'text', text }] };
  return { type: 'user.define_outcome', description: text, rubric: { type: 'text', content: rubric } };
}
