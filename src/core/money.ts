/** Billionths of a dollar: the cheapest token costs ten, so sums stay exact integers. */
export type Nanos = number;

export type CapName = 'principal' | 'run' | 'step';

const NANOS_PER_USD = 1e9;
export const NANOS_PER_CENT = NANOS_PER_USD / 100;
export const DEFAULT_CAP_NANOS = 10 * NANOS_PER_USD;
const MAX_USD = 1_000_000;

export function toUsd(nanos: Nanos): number {
  return nanos / NANOS_PER_USD;
}

export function sumNanos(amounts: Nanos[]): Nanos {
  return amounts.reduce((total, amount) => total + amount, 0);
}

/** Reads `5`, `"$5.00"` or `"5 USD"`. Commas are refused, since `1,500` is 1.5 to half the world. */
export function parseUsd(value: string | number): Nanos | undefined {
  const usd = typeof value === 'number' ? value : Number(/^\$?\s*(\d*\.?\d+)\s*(?:usd)?$/i.exec(value.trim())?.[1]);
  return usd >= 0 && usd <= MAX_USD ? Math.round(usd * NANOS_PER_USD) : undefined;
}

/** Cents for round or large amounts, and four places for the small change that single calls cost. */
export function formatUsd(usd: number): string {
  const isWholeCents = Math.abs(usd * 100 - Math.round(usd * 100)) < 1e-9;
  if (!isWholeCents && usd < 0.00005) return '<$0.0001';
  return `$${usd.toFixed(isWholeCents || usd >= 1 ? 2 : 4)}`;
}

export function formatNanos(nanos: Nanos): string {
  return formatUsd(toUsd(nanos));
}
