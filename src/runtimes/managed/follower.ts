import type { SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { clip } from '../../core/text.ts';
import { Calls } from './calls.ts';
import type { Context } from './context.ts';
import { Feed } from './feed.ts';
import type { SessionEvent } from './history.ts';
import { Threads } from './threads.ts';

const EVENT = 'managed.event';

/** Keeps the history up with the session. Each event is acted on once: it is stored together with the evidence in it. */
export class Follower {
  readonly calls: Calls;
  /** How many new events there have been. */
  taken = 0;
  readonly #context: Context;
  readonly #threads: Threads;
  #feed: Feed | undefined;
  #session = '';
  #isCurrent = false;

  constructor(context: Context, stored: SessionStoreEntry[]) {
    this.#context = context;
    this.calls = new Calls(context, stored);
    this.#threads = new Threads(context, (event) => this.#take(event));
    for (const { type, event } of stored) if (type === EVENT) context.history.add(event as SessionEvent);
  }

  /** Whether the history can be trusted to say if the session is at work. */
  get isCurrent(): boolean {
    return this.#isCurrent;
  }

  /** Takes all that has happened, after waiting up to `waitMs` for something to. */
  async catchUp(session: string, waitMs: number): Promise<void> {
    const { api, signal } = this.#context;
    this.#session = session;
    if (!this.#feed) {
      this.#feed = new Feed();
      await this.#feed.open(api, session, signal);
    }
    for (const event of await this.#feed.read(waitMs, signal)) await this.#take(event);
    this.#isCurrent = true;
  }

  /** The next `catchUp` connects again. */
  hangUp(): void {
    this.#feed?.close();
    this.#feed = undefined;
    this.#isCurrent = false;
  }

  close(): void {
    this.hangUp();
    this.#threads.abandon();
  }

  async #take(event: SessionEvent): Promise<void> {
    const { history, thread, journal } = this.#context;
    if (history.has(event)) return;
    if (event.type === 'agent.tool_result') await this.calls.noteResult(event);
    else if (event.type === 'agent.tool_use' || event.type === 'agent.custom_tool_use') {
      if (event.evaluated_permission === 'deny') await this.calls.noteRefusal(event);
    } else if (event.type === 'span.outcome_evaluation_end')
      journal.note({ type: 'session.graded', result: event.result, explanation: clip(event.explanation, 2000) });
    else await this.#threads.observe(this.#session, event);
    history.add(event);
    thread.append([{ type: EVENT, event }]);
    this.taken++;
  }
}
