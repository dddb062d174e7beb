import { decideHold, type HoldDecision } from '../budget/hold.ts';
import { type Call, foreseeHold, type Hold, placeHold, readStanding } from '../budget/ledger.ts';
import { foreseeTurn, readTurn, type Turn, takeTurn } from '../budget/pace.ts';
import { BudgetError, Interruption, RateLimitError } from '../core/errors.ts';
import { formatNanos } from '../core/money.ts';
import { appendUnderLease } from '../store/events.ts';
import type { Db } from '../store/tables.ts';
import type { PassHolder, Services } from './services.ts';

/** How often a waiting call looks at what other processes have done. */
const POLL_MS = 250;
/** For a longer rate limit the step goes back in the queue. Starting it again costs a fraction of a second. */
const LONGEST_WAIT_MS = 5000;

export interface Clearance {
  hold: Hold;
  /** Calls to this model are being spaced out. */
  isPaced: boolean;
  /** When the lease was checked. */
  at: number;
}

/** Waits until the call may go: the run is not paused, no rate limit is in the way, and its worst case is held. */
export async function clearCall(
  services: Services,
  holder: PassHolder,
  call: Call,
  signal: AbortSignal,
): Promise<Clearance> {
  const { store, settlements, limitKey } = services;
  const foresee = (tx: Db): void => {
    foreseeHold(tx, call.lease);
    foreseeTurn(tx, limitKey, call.model);
  };
  for (let awaited: 'money' | 'limit' | undefined; ;) {
    signal.throwIfAborted();
    const rings = settlements.rings;
    const outcome = await store.write(async (tx): Promise<Clearance | { retryAt: number | undefined }> => {
      const { decision, turn } = await survey(tx, services, holder, call, true);
      const isLimited = turn.at > Date.now();
      if (!isLimited && decision.kind === 'granted') {
        if (!(await takeTurn(tx, limitKey, call.model, turn))) return { retryAt: Date.now() };
        return { hold: await placeHold(tx, call, decision.grant), isPaced: turn.gapMs > 0, at: Date.now() };
      }
      const retryAt = isLimited ? turn.at : undefined;
      if (awaited !== (isLimited ? 'limit' : 'money'))
        await appendUnderLease(tx, call.lease, [{ type: 'call.waiting', role: call.role, retryAt }]);
      return { retryAt };
    }, foresee);
    if ('hold' in outcome) return outcome;
    awaited = outcome.retryAt ? 'limit' : 'money';
    const waitMs = Math.min(POLL_MS, outcome.retryAt ? outcome.retryAt - Date.now() : POLL_MS);
    await holder.deadline.pauseDuring(() => settlements.wait(rings, waitMs, signal));
  }
}

/** Throws if the call cannot go at all for now, however long it might wait here. */
export async function survey(
  db: Db,
  { limitKey }: Services,
  { traffic }: PassHolder,
  { lease, model, quote }: Call,
  isForHold = false,
): Promise<{ decision: Exclude<HoldDecision, { kind: 'refused' }>; turn: Turn }> {
  const { status, caps } = await readStanding(db, lease, isForHold);
  if (status === 'paused' || traffic?.isDraining) throw new Interruption();
  const decision = decideHold(quote, caps);
  if (decision.kind === 'refused') throw toBudgetError(decision);
  const turn = await readTurn(db, limitKey, model);
  if (traffic && turn.at > Date.now() + LONGEST_WAIT_MS) throw new RateLimitError(turn.at);
  return { decision, turn };
}

function toBudgetError({ cap, neededNanos }: Extract<HoldDecision, { kind: 'refused' }>): BudgetError {
  const [needed, left, total] = [neededNanos, Math.max(0, cap.capNanos - cap.spentNanos), cap.capNanos].map(
    formatNanos,
  );
  const which = cap.whole
    ? `${total} cap of ${cap.whole}`
    : `${cap.name}'s ${total} ${cap.period ? `${cap.period} ` : ''}cap`;
  return new BudgetError(cap.name, `Its next call needs ${needed}, and the ${which} has ${left} left.`);
}
