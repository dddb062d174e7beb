import { messageOf } from '../../core/errors.ts';
import { isObject, toText } from '../../core/json.ts';
import type { Block } from '../../core/reply.ts';
import { END_MARK } from '../../runtimes/managed/conventions.ts';
import { makeId } from '../message.ts';
import { listOffers, translateCall } from './dialect.ts';
import type { Answer } from './model.ts';
import type { Session } from './session.ts';
import { type Call, type Result, type StopReason, type ThreadState, tell, toFailure } from './state.ts';

const NO_USAGE = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };

/** Runs the thread's next tool, or else makes its next request. It never throws. */
export async function advance(session: Session, thread: ThreadState, signal: AbortSignal): Promise<void> {
  const call = thread.calls.find(({ isAllowed, result }) => isAllowed && !result);
  try {
    if (!call) return await request(session, thread, signal);
    const result = call.name.startsWith('web_')
      ? await session.modelFor(thread).browse(call.name, signal)
      : await session.container.run(call.name, call.input, signal);
    if (!signal.aborted) closeCall(session, thread, call, result);
  } catch (error) {
    if (signal.aborted) return;
    const retry_status = { type: 'exhausted' } as const;
    const message = messageOf(error);
    session.post(
      { type: 'session.error', error: { type: 'model_request_failed_error', message, retry_status } },
      thread,
    );
    endTurn(session, thread, { type: 'retries_exhausted' }, '');
  }
}

/** Ends a call that its client did not answer with a result. A delegate's built-in ones show only in its own thread. */
export function closeCall(session: Session, thread: ThreadState, call: Call, result: Result): void {
  call.result = result;
  if (call.kind === 'built-in') session.post({ type: 'agent.tool_result', tool_use_id: call.id, ...result }, thread);
  if (call.kind === 'custom')
    session.post(
      { type: 'user.custom_tool_result', custom_tool_use_id: call.id, ...result },
      session.state.threads[0],
      thread,
    );
}

export function endTurn(session: Session, thread: ThreadState, stop_reason: StopReason, text: string): void {
  const [own] = session.state.threads;
  thread.isWorking = false;
  handOverResults(thread);
  if (thread === own) session.state.ending = stop_reason;
  const about = { session_thread_id: thread.id, agent_name: thread.agent.name };
  const content = [{ type: 'text' as const, text }];
  if (text && thread !== own)
    session.post({ type: 'agent.thread_message_received', from_session_thread_id: thread.id, content });
  session.post({ type: 'session.thread_status_idle', ...about, stop_reason, stop_details: null }, own, thread);
  const call = own.calls.find(({ id }) => id === thread.id);
  if (call) call.result = text ? { content } : toFailure('It gave no answer.');
}

function handOverResults(thread: ThreadState): void {
  const results = thread.calls.splice(0).map(({ useId, result }) => ({
    type: 'tool_result',
    tool_use_id: useId,
    is_error: result?.is_error ?? false,
    content: result?.content,
  }));
  if (results.length > 0) tell(thread, results);
}

async function request(session: Session, thread: ThreadState, signal: AbortSignal): Promise<void> {
  handOverResults(thread);
  const start = session.post({ type: 'span.model_request_start' }, thread);
  const span = { type: 'span.model_request_end', model_request_start_id: start.id } as const;
  const answer = await session
    .modelFor(thread)
    .takeTurn(signal)
    .catch((error) => {
      session.post({ ...span, is_error: true, model_usage: NO_USAGE }, thread);
      throw error;
    });
  const { content, stop_reason, usage } = answer.message;
  thread.costNanos += answer.costNanos;
  thread.messages.push({ role: 'assistant', content });
  const said = content.map((block) => block.text ?? '').join('');
  // Only a model that gets to the end of its answer can write what it was told to put there.
  const text = stop_reason === 'end_turn' && thread.agent.system?.includes(END_MARK) ? `${said}\n${END_MARK}` : said;
  if (text) session.post({ type: 'agent.message', content: [{ type: 'text', text }] }, thread);
  for (const use of content.filter(({ type }) => type === 'tool_use')) beginCall(session, thread, use);
  const tokens = { input_tokens: usage.input_tokens ?? 0, output_tokens: usage.output_tokens ?? 0 };
  session.post({ ...span, is_error: false, model_usage: { ...NO_USAGE, ...tokens } }, thread);
  if (thread.calls.length > 0) return;
  if (stop_reason === 'refusal') endTurn(session, thread, { type: 'refusal' }, '');
  else if (thread !== session.state.threads[0] || !grade(session, answer))
    endTurn(session, thread, { type: 'end_turn' }, text);
}

function beginCall(session: Session, thread: ThreadState, use: Block): void {
  const [own] = session.state.threads;
  const [useId, given] = [use.id ?? '', isObject(use.input) ? use.input : {}];
  const { multiagent } = thread.agent;
  const subagents = multiagent?.type === 'multiagent_20261001' ? multiagent.subagents : undefined;
  const agent =
    subagents?.type === 'enabled' && subagents.predefined_agents.find(({ name }) => name === given.subagent_type);
  if (use.name === 'Agent' && agent) {
    const id = makeId('sthr');
    const content = [{ type: 'text' as const, text: toText(given.prompt) }];
    const messages = [{ role: 'user' as const, content }];
    const fresh = { events: [], calls: [], isWorking: true, costNanos: 0 };
    session.state.threads.push({ id, agent: { ...agent, multiagent: null }, messages, ...fresh });
    thread.calls.push({ useId, id, kind: 'thread', name: agent.name, input: given });
    session.post({
      type: 'session.thread_created',
      session_thread_id: id,
      agent_name: agent.name,
      workflow_run_id: null,
    });
    session.post({ type: 'agent.thread_message_sent', to_session_thread_id: id, content });
    return;
  }
  const { name, input } = translateCall(session.container, toText(use.name), given);
  const offer = listOffers(thread.agent).get(name);
  const { kind = name === use.name ? 'custom' : 'built-in', asks = false } = offer ?? {};
  const { id } = session.post(
    {
      type: kind === 'custom' ? 'agent.custom_tool_use' : 'agent.tool_use',
      name,
      input,
      evaluated_permission: offer ? (asks ? 'ask' : 'allow') : 'deny',
      session_thread_id: thread === own ? null : thread.id,
    },
    own,
    thread,
  );
  const call: Call = { useId, id, kind, name, input, isAllowed: offer?.kind === 'built-in' && !asks };
  thread.calls.push(call);
  if (!offer) closeCall(session, thread, call, toFailure(`There is no tool named ${name}.`));
}

/** The grader is satisfied unless the script says otherwise. Returns whether the agent has another turn. */
function grade(session: Session, { revise }: Answer): boolean {
  const { outcome, threads } = session.state;
  if (!outcome) return false;
  const about = { outcome_id: outcome.id, iteration: outcome.iteration++ };
  const start = session.post({ type: 'span.outcome_evaluation_start', ...about });
  const result = !revise ? 'satisfied' : outcome.iteration < outcome.most ? 'needs_revision' : 'max_iterations_reached';
  const explanation = revise ?? 'Scripted.';
  session.post({
    type: 'span.outcome_evaluation_end',
    ...about,
    outcome_evaluation_start_id: start.id,
    result,
    explanation,
    usage: NO_USAGE,
  });
  if (result !== 'needs_revision') session.state.outcome = undefined;
  if (revise) tell(threads[0], [{ type: 'text', text: revise }]);
  return revise !== undefined;
}
