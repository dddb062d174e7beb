import { EventEmitter } from 'node:events';
import type { BetaMonetaryAmount } from '@anthropic-ai/sdk/resources/beta/beta';
import type { BetaManagedAgentsEventParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { SessionUpdateParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { NANOS_PER_CENT, type Nanos } from '../../core/money.ts';
import type { Block } from '../../core/reply.ts';
import { makeId } from '../message.ts';
import type { Container } from './container.ts';
import { Model } from './model.ts';
import {
  type Call,
  findById,
  now,
  Refusal,
  type SessionEvent,
  type SessionState,
  type StopReason,
  type ThreadState,
  tell,
  toFailure,
} from './state.ts';
import { advance, closeCall, endTurn } from './turn.ts';

type Unstamped<E> = E extends unknown ? Omit<E, 'id' | 'processed_at'> : never;

/** What a session has from the service around it. */
export interface Surroundings {
  modelUrl: string;
  /** The caller's credential, which is never stored. */
  credential: Record<string, string>;
  save(): void;
}

export function toAmount(nanos: Nanos): BetaMonetaryAmount {
  return { amount: String(Math.round(nanos / NANOS_PER_CENT)), currency: 'USD' };
}

/** One session: takes its client's events, sets going each thread that can go, and says when none can. */
export class Session extends EventEmitter<{ event: [SessionEvent] }> {
  readonly state: SessionState;
  readonly container: Container;
  readonly #around: Surroundings;
  readonly #busy = new Map<ThreadState, { stop: AbortController; done: Promise<void> }>();
  #isClosed = false;

  constructor(state: SessionState, container: Container, around: Surroundings) {
    super();
    this.state = state;
    this.container = container;
    this.#around = around;
    if (state.session.status === 'running') this.#wake();
  }

  get #costNanos(): Nanos {
    return this.state.threads.reduce((sum, { costNanos }) => sum + costNanos, 0);
  }

  get #isAtCap(): boolean {
    const { budget } = this.state.session;
    return budget !== null && this.#costNanos >= Number(budget.max_list_cost.amount) * NANOS_PER_CENT;
  }

  /** Adds the event to each thread's history. Only the first thread's is streamed. */
  post(given: Unstamped<SessionEvent>, ...threads: ThreadState[]): SessionEvent {
    const event = { ...given, id: makeId('sevt'), processed_at: now() } as SessionEvent;
    const [own] = this.state.threads;
    for (const thread of new Set(threads.length > 0 ? threads : [own])) {
      thread.events.push(event);
      if (thread === own) this.emit('event', event);
    }
    return event;
  }

  modelFor(thread: ThreadState): Model {
    const { modelUrl, credential } = this.#around;
    const agent: Record<string, string> =
      thread === this.state.threads[0] ? {} : { 'x-gatework-agent': encodeURI(thread.agent.name) };
    return new Model(modelUrl, { ...this.state.headers, ...agent, ...credential }, thread);
  }

  async receive(events: BetaManagedAgentsEventParams[]): Promise<void> {
    if (this.state.session.status === 'terminated') throw new Refusal(400, 'The session is terminated');
    for (const event of events) {
      if (event.type === 'user.interrupt') await this.#interrupt(event.session_thread_id);
      else this.#take(event);
    }
    this.#wake();
  }

  update({ budget }: SessionUpdateParams): void {
    if (budget && Number(budget.max_list_cost.amount) * NANOS_PER_CENT <= this.#costNanos)
      throw new Refusal(400, 'budget_not_raised');
    if (budget !== undefined) this.state.session.budget = budget;
    this.post({ type: 'session.updated', budget: this.state.session.budget });
    if (this.state.threads.some((thread) => this.#canGo(thread))) this.#wake();
  }

  async archive(): Promise<void> {
    await this.#interrupt(undefined);
    Object.assign(this.state.session, { status: 'terminated', archived_at: now() });
    this.post({ type: 'session.status_terminated' });
  }

  /** Stops with the stand-in. One that is given its state carries on. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#halt(this.state.threads);
  }

  #take(event: Exclude<BetaManagedAgentsEventParams, { type: 'user.interrupt' }>): void {
    const [own] = this.state.threads;
    if (event.type === 'user.tool_confirmation' || event.type === 'user.custom_tool_result') {
      const id = event.type === 'user.tool_confirmation' ? event.tool_use_id : event.custom_tool_use_id;
      const thread = this.state.threads.find(({ calls }) => calls.some((call) => call.id === id && isAsking(call)));
      if (!thread) throw new Refusal(400, `${id} waits for no answer`);
      const call = findById(thread.calls, id);
      this.post(event, own, thread);
      if (event.type === 'user.custom_tool_result') call.result = event;
      else if (event.result === 'allow') call.isAllowed = true;
      else closeCall(this, thread, call, toFailure(event.deny_message ?? 'Denied.'));
      return;
    }
    if (event.type !== 'user.message' && event.type !== 'user.define_outcome')
      throw new Refusal(400, `The stand-in takes no ${event.type}`);
    if (this.#isAtCap) throw new Refusal(400, 'The session is at its budget');
    if (own.isWorking) throw new Refusal(400, 'The stand-in takes a message only between turns');
    if (event.type === 'user.message') {
      this.post(event);
      tell(own, event.content as unknown as Block[]);
    } else {
      const outcome = { id: makeId('outc'), iteration: 0, most: event.max_iterations ?? 3 };
      this.state.outcome = outcome;
      this.post({ ...event, outcome_id: outcome.id, max_iterations: outcome.most });
      tell(own, [{ type: 'text', text: event.description }]);
    }
    own.isWorking = true;
  }

  async #interrupt(only: string | null | undefined): Promise<void> {
    const { threads } = this.state;
    this.post({ type: 'user.interrupt', session_thread_id: only ?? null });
    const stopped = threads.filter(({ id, isWorking }) => isWorking && (!only || id === only)).reverse();
    for (const thread of stopped) thread.isWorking = false;
    await this.#halt(stopped);
    for (const thread of stopped) {
      for (const call of thread.calls.filter(({ result }) => !result))
        closeCall(this, thread, call, toFailure('Interrupted.'));
      endTurn(this, thread, { type: 'end_turn' }, '');
    }
    if (!only) this.state.outcome = undefined;
  }

  async #halt(threads: ThreadState[]): Promise<void> {
    const busy = threads.flatMap((thread) => this.#busy.get(thread) ?? []);
    for (const { stop } of busy) stop.abort();
    await Promise.all(busy.map(({ done }) => done));
  }

  /** The cap is checked only before a request. */
  #canGo({ isWorking, calls }: ThreadState): boolean {
    if (!isWorking) return false;
    const open = calls.filter(({ result }) => !result);
    return open.length > 0 ? open.some(({ isAllowed }) => isAllowed) : !this.#isAtCap;
  }

  #wake(): void {
    if (this.#isClosed) return;
    const { session, threads } = this.state;
    for (const thread of threads.filter((one) => !this.#busy.has(one) && this.#canGo(one))) {
      if (session.status !== 'running') this.post({ type: 'session.status_running' });
      session.status = 'running';
      const stop = new AbortController();
      const done = advance(this, thread, stop.signal).then(() => {
        this.#busy.delete(thread);
        if (!stop.signal.aborted) this.#wake();
      });
      this.#busy.set(thread, { stop, done });
    }
    session.usage.list_cost = toAmount(this.#costNanos);
    if (this.#busy.size === 0) {
      session.status = 'idle';
      this.post({ type: 'session.usage', usage: { list_cost: session.usage.list_cost }, budget: session.budget });
      this.post({ type: 'session.status_idle', stop_reason: this.#explainIdle(), stop_details: null });
    }
    this.#around.save();
  }

  #explainIdle(): StopReason {
    const event_ids = this.state.threads.flatMap(({ calls }) => calls.filter(isAsking).map(({ id }) => id));
    if (event_ids.length > 0) return { type: 'requires_action', event_ids };
    return this.#isAtCap ? { type: 'budget_reached' } : this.state.ending;
  }
}

function isAsking({ kind, result, isAllowed }: Call): boolean {
  return kind !== 'thread' && !result && !isAllowed;
}
