import { countAllTokens } from '../../budget/cost.ts';
import type { EventBody } from '../../core/events.ts';
import { NANOS_PER_CENT } from '../../core/money.ts';
import { clip } from '../../core/text.ts';
import type { Journal } from '../../store/journal.ts';
import type { Context } from './context.ts';
import { textOfBlocks } from './evidence.ts';
import type { SessionEvent } from './history.ts';

type End = Omit<Extract<EventBody, { type: 'delegation.ended' }>, 'type' | 'toolUseId' | 'agent'>;

const ENDINGS: Record<string, string> = {
  refusal: 'It declined to answer.',
  retries_exhausted: 'The service could not get an answer from it.',
};
const SURPLUS = 'Its coordinator had used all of its delegations.';

/** Shows a session's threads as the step's delegations. What they say is a model's text, and never evidence. */
export class Threads {
  readonly #context: Context;
  readonly #take: (event: SessionEvent) => Promise<void>;
  readonly #open = new Set<string>();

  /** `take` is given the results of a thread's tools, which only its own history has. */
  constructor(context: Context, take: (event: SessionEvent) => Promise<void>) {
    this.#context = context;
    this.#take = take;
  }

  /** For an event that the history does not have yet. */
  async observe(session: string, event: SessionEvent): Promise<void> {
    const { api, history, journal, toolbox, team, signal } = this.#context;
    switch (event.type) {
      case 'session.thread_created':
        if (history.threads.size < (team?.most ?? 0)) break;
        await journal.record({ type: 'policy.violation', tool: 'Agent', reason: SURPLUS });
        await api.sessions.events.send(
          session,
          { events: [{ type: 'user.interrupt', session_thread_id: event.session_thread_id }] },
          { signal },
        );
        break;
      case 'agent.thread_message_sent': {
        const text = textOfBlocks(event.content);
        toolbox.noteModelText('Agent', text);
        this.#start(event.to_session_thread_id, text);
        this.#noteSaid('agent.prompted', event.to_session_thread_id, text);
        break;
      }
      case 'agent.thread_message_received': {
        const text = textOfBlocks(event.content);
        toolbox.noteModelText("a delegate's answer", text);
        this.#noteSaid('agent.replied', event.from_session_thread_id, text);
        break;
      }
      case 'session.thread_status_idle': {
        const { type } = event.stop_reason;
        if (type === 'requires_action' || type === 'budget_reached') break;
        this.#start(event.session_thread_id, '');
        await this.#finish(session, event.session_thread_id, ENDINGS[type]);
        break;
      }
      case 'session.thread_status_terminated':
        await this.#finish(session, event.session_thread_id, 'The service ended it.');
        break;
    }
  }

  abandon(): void {
    for (const id of [...this.#open]) this.#end(id, { status: 'stopped' });
  }

  #start(id: string, task: string): void {
    const agent = this.#context.history.threads.get(id);
    if (agent === undefined || this.#open.has(id)) return;
    this.#open.add(id);
    const about = { toolUseId: id, subagent: id, agent, description: clip(task, 200) };
    findThreadJournal(this.#context, id)?.note({ type: 'delegation.started', ...about });
  }

  #noteSaid(type: 'agent.prompted' | 'agent.replied', id: string, text: string): void {
    const journal = findThreadJournal(this.#context, id);
    journal?.note({ type, agent: this.#context.history.threads.get(id) ?? '', ...journal.excerpt(text) });
  }

  async #finish(session_id: string, id: string, fault: string | undefined): Promise<void> {
    const { api, history, signal } = this.#context;
    if (!this.#open.has(id)) return;
    const { threads } = api.sessions;
    for await (const event of threads.events.list(id, { session_id }, { signal }))
      if (event.type === 'agent.tool_result') await this.#take(event);
    const { usage } = await threads.retrieve(id, { session_id }, { signal });
    const reason = isSurplus(this.#context, id) ? SURPLUS : fault;
    this.#end(id, {
      status: reason || history.isInterrupted ? 'stopped' : 'unchecked',
      reason,
      costNanos: usage?.list_cost ? Number(usage.list_cost.amount) * NANOS_PER_CENT : undefined,
      tokens: usage ? countAllTokens(usage) : undefined,
    });
  }

  #end(id: string, end: End): void {
    this.#open.delete(id);
    const agent = this.#context.history.threads.get(id) ?? '';
    findThreadJournal(this.#context, id)?.note({ type: 'delegation.ended', toolUseId: id, agent, ...end });
  }
}

/** What records the doings of a delegate's thread. `undefined` for any other. */
export function findThreadJournal({ history, team, journal }: Context, id: string): Journal | undefined {
  const agent = history.threads.get(id);
  return agent === undefined ? undefined : journal.within(team?.identify(id, agent) ?? id);
}

/** The service has no limit on delegations, so a thread beyond ours is stopped as soon as it is seen. */
export function isSurplus({ history, team }: Context, id: string): boolean {
  return [...history.threads.keys()].indexOf(id) >= (team?.most ?? 0);
}
