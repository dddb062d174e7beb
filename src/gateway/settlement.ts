import { priceUsage } from '../budget/cost.ts';
import type { Hold, Settlement } from '../budget/ledger.ts';
import { isStop } from '../core/errors.ts';
import type { PriceList } from '../core/models.ts';
import type { Price } from '../core/workflow.ts';
import type { Meter } from './meter.ts';
import { ConnectionError, Rejection } from './upstream.ts';

/** What a call is charged, from as much of its reply as came and from how it failed, if it did. */
export function decideSettlement(
  hold: Hold,
  meter: Meter | undefined,
  failure: unknown,
  price: Price,
  prices: PriceList,
): Settlement {
  const usage = meter?.message.usage;
  const neverArrived = failure instanceof ConnectionError ? !failure.mayHaveArrived : isStop(failure);
  if (neverArrived || failure instanceof Rejection || (meter?.error && !usage)) {
    return { charge: 'rejected', costNanos: 0 };
  }
  if (usage && meter?.hasFinalUsage) {
    const { nanos, isExact } = priceUsage(usage, price, prices);
    if (Number.isSafeInteger(nanos)) return { charge: isExact ? 'exact' : 'estimated', costNanos: nanos, usage };
  }
  // The hold is the most that the call could cost, so it is the one estimate that cannot be too low.
  return { charge: 'estimated', costNanos: hold.holdNanos, usage };
}
