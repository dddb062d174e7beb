import { multiplierTenths, ratesFor, toNanos, toPicos } from '../budget/cost.ts';
import { readStanding, type Settlement, settleCall } from '../budget/ledger.ts';
import { AttemptError, Interruption } from '../core/errors.ts';
import { NANOS_PER_CENT, type Nanos } from '../core/money.ts';
import { mayUseModel } from '../core/principal.ts';
import { clearCall } from './clearance.ts';
import { connectManaged, type ManagedApi } from './managed-client.ts';
import { requirePrice } from './quote.ts';
import { nameCaller, type PassHolder, type Services } from './services.ts';

/** How far a session's cap is raised at a time. It is also the most that one can spend after its worker has died. */
const RAISE_CENTS = { asked: 100, least: 2 };
/** The service checks its cap between requests, so each thread may pass it by one. That has no true bound. */
const LAST_REQUEST = {
  own: { promptTokens: 100_000, replyTokens: 16_000 },
  delegate: { promptTokens: 30_000, replyTokens: 8000 },
};

/** Who may call a model in a session. */
export interface Spenders {
  model: string;
  delegateModels: string[];
  /** How many delegates may be at work at once. */
  threads: number;
}

/** What the ledger has for one session. */
export interface Account {
  settledNanos: Nanos;
  /** The hold that covers all that it has spent since. After a crash, that has become an estimate. */
  open: { callId: string; holdNanos: Nanos; isHeld: boolean } | undefined;
}

/** A managed session calls its model where the gateway cannot see. So what is held is the cap that the service is given. */
export class SessionPass {
  readonly api: ManagedApi;
  /** The same object for all passes that reach the same service with the same key. */
  readonly realm: object;
  readonly #services: Services;
  readonly #holder: PassHolder;

  constructor(services: Services, holder: PassHolder) {
    this.#services = services;
    this.#holder = holder;
    this.realm = services.upstream;
    this.api = connectManaged(services.upstream, nameCaller(holder));
  }

  /** Waits for room as a call does. The session's cap may then be raised to `cents` above what is settled. */
  async hold({ model, delegateModels, threads }: Spenders): Promise<{ callId: string; cents: number }> {
    const { lease, role, subagent, signal } = this.#holder;
    const refused = [model, ...delegateModels].find((one) => !mayUseModel(this.#holder, one));
    if (refused) throw new AttemptError('permanent', `${refused} was not granted.`);
    const dearest = Math.max(0, ...delegateModels.map((one) => this.#priceRequest(one, LAST_REQUEST.delegate)));
    const quote = {
      inputNanos: this.#priceRequest(model, LAST_REQUEST.own) + threads * dearest,
      isInCents: true,
      nanosPerToken: NANOS_PER_CENT,
      askedTokens: RAISE_CENTS.asked,
      leastTokens: RAISE_CENTS.least,
      nanosPerSearch: 0,
      askedSearches: 0,
    };
    const { hold } = await clearCall(this.#services, this.#holder, { lease, role, subagent, model, quote }, signal);
    return { callId: hold.callId, cents: hold.maxTokens };
  }

  async readAccount(callIds: string[]): Promise<Account> {
    const query = this.#services.store.db.selectFrom('calls').select(['id', 'state', 'hold_nanos', 'cost_nanos']);
    const calls = callIds.length > 0 ? await query.where('id', 'in', callIds).execute() : [];
    const open = calls.find(({ state }) => state === 'held' || state === 'estimated');
    return {
      settledNanos: calls.reduce((sum, call) => sum + (call === open ? 0 : call.cost_nanos), 0),
      open: open && { callId: open.id, holdNanos: open.hold_nanos, isHeld: open.state === 'held' },
    };
  }

  async settle(callId: string, settlement: Settlement): Promise<void> {
    await this.#services.store.write((tx) => settleCall(tx, callId, settlement));
    this.#services.settlements.ring();
  }

  /** Throws if the run is paused or its worker is stopping. No call of a session's comes by to be turned away. */
  async requireRunning(): Promise<void> {
    const { lease, traffic } = this.#holder;
    if (traffic?.isDraining || (await readStanding(this.#services.store.db, lease, false)).status === 'paused')
      throw new Interruption();
  }

  #priceRequest(model: string, { promptTokens, replyTokens }: typeof LAST_REQUEST.own): Nanos {
    const { input, cacheWrite, output } = ratesFor(requirePrice(this.#services.prices, model), promptTokens);
    const picos = promptTokens * toPicos(Math.max(input, cacheWrite)) + replyTokens * toPicos(output);
    return toNanos(picos, multiplierTenths(false, true));
  }
}
