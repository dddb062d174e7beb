import type {
  BetaManagedAgentsBudgetLimit,
  BetaManagedAgentsSession,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { AttemptError } from '../../core/errors.ts';
import { NANOS_PER_CENT } from '../../core/money.ts';
import type { Account } from '../../gateway/session-pass.ts';
import { type Context, remoteOf, saveRemote } from './context.ts';

/** The service runs no more threads at once, besides the first. */
const MOST_THREADS = 24;

/** Sees that whenever a session can spend, the ledger holds what its cap allows. The ledger alone says how far it has paid. */
export class Funds {
  readonly #context: Context;
  #isFunded = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Holds the money for a session that is not there yet, and has `start` make it with that cap. */
  async open(start: (budget: BetaManagedAgentsBudgetLimit) => Promise<BetaManagedAgentsSession>): Promise<string> {
    await this.release('Its session was never started.');
    const budget = await this.#hold();
    const session = await start(budget);
    if (session.budget?.max_list_cost.amount !== budget.max_list_cost.amount) await this.#setCap(session.id, budget);
    this.#isFunded = true;
    return session.id;
  }

  /** Comes before all that could set the session going. One that went on without its worker keeps the hold that it had. */
  async ensure(id: string): Promise<void> {
    if (this.#isFunded) return;
    const { api, history, signal } = this.#context;
    if (history.isAtRest && (await this.#read()).open)
      await this.settle(await api.sessions.retrieve(id, {}, { signal }));
    if (!(await this.#read()).open) await this.#setCap(id, await this.#hold());
    else if (history.stop?.type === 'budget_reached')
      throw new AttemptError('permanent', 'The session has reached its cap, and the service reports no cost for it.');
    this.#isFunded = true;
  }

  /** For a session that is at rest. */
  async settle({ usage }: BetaManagedAgentsSession): Promise<void> {
    const { pass, history } = this.#context;
    this.#isFunded = false;
    // The session's own figure can lag behind its events.
    const reported = [Number(usage.list_cost?.amount), history.costCents ?? Number.NaN].filter(Number.isSafeInteger);
    if (reported.length === 0) return this.estimate('The service reported no cost.');
    const { open, settledNanos } = await this.#read();
    const costNanos = Math.max(0, Math.max(...reported) * NANOS_PER_CENT - settledNanos);
    if (open) await pass.settle(open.callId, { charge: 'exact', costNanos });
  }

  /** Charges the whole hold, until an attempt that reaches the session learns better. */
  async estimate(error: string): Promise<void> {
    const { open } = await this.#read();
    if (open?.isHeld)
      await this.#context.pass.settle(open.callId, { charge: 'estimated', costNanos: open.holdNanos, error });
  }

  /** For a session that was never sent anything. */
  async release(error: string): Promise<void> {
    const { open } = await this.#read();
    if (open) await this.#context.pass.settle(open.callId, { charge: 'rejected', costNanos: 0, error });
  }

  #read(): Promise<Account> {
    return this.#context.pass.readAccount(remoteOf(this.#context).holds);
  }

  async #hold(): Promise<BetaManagedAgentsBudgetLimit> {
    const { pass, agent, team } = this.#context;
    const { settledNanos } = await this.#read();
    const { callId, cents } = await pass.hold({
      model: agent.model,
      delegateModels: team?.delegates.map(({ model }) => model) ?? [],
      threads: Math.min(team?.most ?? 0, MOST_THREADS),
    });
    await saveRemote(this.#context, { holds: [...remoteOf(this.#context).holds, callId] });
    return { type: 'limit', max_list_cost: { amount: String(settledNanos / NANOS_PER_CENT + cents), currency: 'USD' } };
  }

  async #setCap(id: string, budget: BetaManagedAgentsBudgetLimit): Promise<void> {
    const { api, signal } = this.#context;
    await api.sessions.update(id, { budget }, { signal });
  }
}
