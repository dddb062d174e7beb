import type { CapName, Nanos } from '../core/money.ts';

/** With less than this a reply is likely to be cut off, so a call would rather wait for other holds to settle. */
const ROOMY_TOKENS = 8192;
/** The floor when there is nothing left to wait for. */
export const LEAST_TOKENS = 1024;

/** The most that a call can cost, as a function of how far it is allowed to go. */
export interface Quote {
  inputNanos: Nanos;
  nanosPerToken: Nanos;
  askedTokens: number;
  leastTokens: number;
  nanosPerSearch: Nanos;
  askedSearches: number;
  /** For a managed session, which is limited in cents. They stand in for tokens here and in its `Grant`. */
  isInCents?: boolean;
}

export interface Cap {
  name: CapName;
  /** For a principal's. */
  period?: string;
  /** For a step's that covers all of its parts: that step. */
  whole?: string;
  capNanos: Nanos;
  spentNanos: Nanos;
  heldNanos: Nanos;
}

export interface Grant {
  holdNanos: Nanos;
  maxTokens: number;
  maxSearches: number;
}

export type HoldDecision =
  { kind: 'granted'; grant: Grant } | { kind: 'wait' } | { kind: 'refused'; cap: Cap; neededNanos: Nanos };

export function decideHold(quote: Quote, caps: Cap[]): HoldDecision {
  const costOf = (tokens: number, searches = Math.min(1, quote.askedSearches)): Nanos =>
    quote.inputNanos + Math.min(tokens, quote.askedTokens) * quote.nanosPerToken + searches * quote.nanosPerSearch;
  const freeIn = (cap: Cap): Nanos => cap.capNanos - cap.spentNanos - cap.heldNanos;

  const neededNanos = costOf(quote.leastTokens);
  const spentCap = caps.find((cap) => cap.capNanos - cap.spentNanos < neededNanos);
  if (spentCap) return { kind: 'refused', cap: spentCap, neededNanos };
  if (caps.some((cap) => cap.heldNanos > 0 && freeIn(cap) < costOf(ROOMY_TOKENS))) return { kind: 'wait' };

  const free = Math.min(...caps.map(freeIn));
  const fit = (asked: number, nanos: Nanos, nanosEach: Nanos): number =>
    nanosEach === 0 ? asked : Math.min(asked, Math.floor(nanos / nanosEach));
  const maxSearches = Math.max(
    Math.min(1, quote.askedSearches),
    fit(quote.askedSearches, free - costOf(ROOMY_TOKENS, 0), quote.nanosPerSearch),
  );
  const maxTokens = fit(quote.askedTokens, free - costOf(0, maxSearches), quote.nanosPerToken);
  return { kind: 'granted', grant: { holdNanos: costOf(maxTokens, maxSearches), maxTokens, maxSearches } };
}
