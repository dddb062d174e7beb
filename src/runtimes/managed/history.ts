import type {
  BetaManagedAgentsAgentCustomToolUseEvent,
  BetaManagedAgentsAgentToolUseEvent,
  BetaManagedAgentsSessionErrorEvent,
  BetaManagedAgentsSessionEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { Reply } from '../../core/reply.ts';
import { END_MARK } from './conventions.ts';

export type SessionEvent = BetaManagedAgentsSessionEvent;
export type ToolUse = BetaManagedAgentsAgentToolUseEvent | BetaManagedAgentsAgentCustomToolUseEvent;
type StopReason = BetaManagedAgentsSessionStatusIdleEvent['stop_reason'];

/** An interrupt may come with no id. */
function keyOf({ id, type, processed_at }: SessionEvent): string {
  return id || `${type} ${processed_at}`;
}

/** Where a session stands, as its events tell it. Any worker that reads them comes to the same view. */
export class History {
  /** Why it is idle. `undefined` while it works, or is about to. */
  stop: StopReason | undefined = { type: 'end_turn' };
  /** An interrupt ends a turn just as success does. */
  isInterrupted = false;
  isOver = false;
  /** The last one of this turn. */
  error: BetaManagedAgentsSessionErrorEvent['error'] | undefined;
  costCents: number | undefined;
  /** For each message that it has been sent, the model requests that followed. */
  readonly requests: number[] = [];
  readonly uses = new Map<string, ToolUse>();
  /** The calls that have had no answer from us. */
  readonly waiting = new Set<string>();
  /** The built-in calls that were let run, and whose results have not come. */
  readonly running = new Set<string>();
  /** The built-in calls that succeeded, in order. */
  readonly succeeded: ToolUse[] = [];
  /** The agent of each thread but the first, in the order in which they began. */
  readonly threads = new Map<string, string>();
  readonly #busyThreads = new Set<string>();
  readonly #seen = new Set<string>();
  /** How the first thread ended its turn, if it has. */
  #ownStop: StopReason | undefined;
  #texts: string[] = [];
  #isWithheld = false;
  #hasWorked = false;
  /** The grader is done, and what the agent says to that is not its answer. */
  #isGraded = false;

  get messages(): number {
    return this.requests.length;
  }

  /** One that failed may have written files too. */
  get hasRunCommands(): boolean {
    return [...this.uses.values()].some(({ type, name }) => type === 'agent.tool_use' && name === 'bash');
  }

  /** It will spend nothing until it is sent something. */
  get isAtRest(): boolean {
    const { stop } = this;
    if (this.isOver || stop?.type !== 'requires_action') return this.isOver || stop !== undefined;
    return stop.event_ids.every((id) => this.waiting.has(id));
  }

  /** What the agent has said since it last used a tool or was told something. */
  get reply(): Reply {
    const said = this.#texts.join('').trimEnd();
    const text = said.endsWith(END_MARK) ? said.slice(0, -END_MARK.length).trimEnd() : said;
    if (this.stop?.type === 'refusal' || this.#isWithheld) return { text, ending: 'refused' };
    return { text, ending: text === said && said ? 'cut_off' : 'complete' };
  }

  has(event: SessionEvent): boolean {
    return this.#seen.has(keyOf(event));
  }

  add(event: SessionEvent): void {
    this.#seen.add(keyOf(event));
    switch (event.type) {
      case 'user.message':
      case 'user.define_outcome':
        this.requests.push(0);
        this.stop = this.#ownStop = this.error = undefined;
        this.isInterrupted = this.#hasWorked = false;
        this.#forgetText();
        break;
      case 'user.interrupt':
        if (event.session_thread_id || (this.stop && this.stop.type !== 'requires_action')) break;
        this.isInterrupted = true;
        this.waiting.clear();
        if (this.stop) this.stop = { type: 'end_turn' };
        break;
      case 'span.model_request_start':
        if (this.messages > 0) this.requests.push((this.requests.pop() ?? 0) + 1);
        this.#hasWorked = true;
        this.#ownStop = undefined;
        break;
      case 'agent.message':
        this.#hasWorked = true;
        if (this.#isGraded) break;
        // A coordinator may give an answer, and then a later one.
        if (this.#texts.at(-1)?.trimEnd().endsWith(END_MARK)) this.#forgetText();
        this.#texts.push(event.content.map((block) => (block.type === 'text' ? block.text : '')).join(''));
        this.#isWithheld ||= event.content.some(({ type }) => type === 'redacted');
        break;
      case 'agent.tool_use':
      case 'agent.custom_tool_use':
        this.uses.set(event.id, event);
        if (!event.session_thread_id) this.#forgetText();
        if (event.type === 'agent.tool_use' && event.evaluated_permission === 'allow') this.running.add(event.id);
        else if (event.evaluated_permission !== 'deny') this.waiting.add(event.id);
        break;
      case 'user.tool_confirmation':
        this.waiting.delete(event.tool_use_id);
        if (event.result === 'allow') this.running.add(event.tool_use_id);
        break;
      case 'user.custom_tool_result':
        this.waiting.delete(event.custom_tool_use_id);
        break;
      case 'agent.tool_result': {
        const use = this.uses.get(event.tool_use_id);
        if (use && !event.is_error) this.succeeded.push(use);
        this.waiting.delete(event.tool_use_id);
        this.running.delete(event.tool_use_id);
        break;
      }
      case 'session.thread_created':
        this.threads.set(event.session_thread_id, event.agent_name);
        break;
      case 'agent.thread_message_sent':
        this.#busyThreads.add(event.to_session_thread_id);
        this.#forgetText();
        break;
      case 'agent.thread_message_received':
        this.#busyThreads.delete(event.from_session_thread_id);
        this.#forgetText();
        break;
      case 'session.thread_status_idle':
        if (['requires_action', 'budget_reached'].includes(event.stop_reason.type)) break;
        if (this.threads.has(event.session_thread_id)) this.#closeThread(event.session_thread_id);
        else this.#ownStop = event.stop_reason;
        break;
      case 'session.thread_status_terminated':
        this.#closeThread(event.session_thread_id);
        break;
      case 'span.outcome_evaluation_end':
        if (event.result === 'needs_revision') this.#forgetText();
        else this.#isGraded = this.#texts.length > 0;
        break;
      case 'session.usage':
        if (event.usage.list_cost) this.costCents = Number(event.usage.list_cost.amount);
        break;
      case 'session.error':
        this.error = event.error;
        break;
      case 'session.status_running':
      case 'session.status_rescheduled':
        this.stop = undefined;
        break;
      case 'session.status_idle':
        // One that comes before any work on the last message is the end of what went before.
        if (event.stop_reason.type === 'end_turn' && !this.#hasWorked && !this.isInterrupted) break;
        this.stop = event.stop_reason.type === 'budget_reached' ? this.#explainCap() : event.stop_reason;
        if (this.stop.type !== 'requires_action') this.waiting.clear();
        break;
      case 'session.status_terminated':
      case 'session.deleted':
        this.isOver = true;
        break;
    }
  }

  /** The request that passed the cap may have been the last of the turn, and then a higher cap would start nothing. */
  #explainCap(): StopReason {
    if (this.isInterrupted) return { type: 'end_turn' };
    return (this.#busyThreads.size === 0 && this.#ownStop) || { type: 'budget_reached' };
  }

  /** The service has closed its open calls, and says so only in that thread's own history. They must get no answer. */
  #closeThread(id: string): void {
    this.#busyThreads.delete(id);
    for (const use of this.waiting) if (this.uses.get(use)?.session_thread_id === id) this.waiting.delete(use);
  }

  #forgetText(): void {
    this.#texts = [];
    this.#isWithheld = this.#isGraded = false;
  }
}
