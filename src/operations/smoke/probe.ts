import type { Usage } from '../../budget/cost.ts';
import type { Completion } from '../../core/reply.ts';
import type { Role } from '../../core/run.ts';
import type { Pass } from '../../gateway/pass.ts';
import type { Settings } from '../../workflow/settings.ts';

/** What one check is given. All of its calls are under the smoke test's cap. */
export interface Probe {
  settings: Settings;
  /** The default model. */
  model: string;
  signal: AbortSignal;
  openPass(role?: Role): Pass;
}

export interface Observation {
  /** What the API did, in a line. */
  seen: string;
  /** Each way in which that is not what Gatework assumes. */
  differences: string[];
}

/** Each assumption is whether it held, and what to say if it did not. */
export function compare(seen: string, assumptions: [hasHeld: unknown, difference: string][]): Observation {
  return { seen, differences: assumptions.flatMap(([hasHeld, difference]) => (hasHeld ? [] : difference)) };
}

export function usageOf({ message }: Completion): Usage {
  return message.usage ?? {};
}
