import { Deadline } from '../../core/deadline.ts';
import { AttemptError, BudgetError, messageOf } from '../../core/errors.ts';
import { NANOS_PER_CENT, toUsd } from '../../core/money.ts';
import { ConnectionError, Rejection } from '../../gateway/upstream.ts';
import { DEFAULT_MODEL, readSettings, type Settings } from '../../workflow/settings.ts';
import type { Host } from '../host.ts';
import { type LoneGateway, openLoneGateway } from '../lone-gateway.ts';
import { probeCaching, probePrices, probeUsage } from './billing.ts';
import { probeDelegation } from './delegation.ts';
import type { Observation, Probe } from './probe.ts';
import { probeStreaming } from './streaming.ts';
import { probeVerdicts } from './verdicts.ts';

export const SMOKE_CAP_NANOS = 50 * NANOS_PER_CENT;
const LONGEST_PROBE_MS = 3 * 60_000;

const PROBES: Record<string, (probe: Probe) => Promise<Observation>> = {
  streaming: probeStreaming,
  usage: probeUsage,
  prices: probePrices,
  verdicts: probeVerdicts,
  caching: probeCaching,
};
export const SMOKE_CHECKS = [...Object.keys(PROBES), 'delegation'];

export interface SmokeResult extends Observation {
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  costUsd: number;
}

/** Holds the API that the host names to what Gatework assumes of it. One cap covers all of the checks. */
export async function* smoke(host: Host): AsyncGenerator<SmokeResult> {
  const settings = await readSettings(host.cwd);
  const lone = await openLoneGateway(host, settings, SMOKE_CAP_NANOS);
  try {
    let obstacle: string | undefined;
    for (const name of SMOKE_CHECKS) {
      const before = await lone.readSpentNanos();
      if (before >= SMOKE_CAP_NANOS) obstacle ??= 'the cap is spent';
      if (obstacle) {
        yield { name, status: 'skipped', seen: `not checked: ${obstacle}`, differences: [], costUsd: 0 };
        continue;
      }
      const probe = PROBES[name];
      // The delegation has a ledger of its own, so it comes last, and gets what is left.
      const probing = probe
        ? runProbe(lone, settings, name, probe)
        : probeDelegation(host, settings, SMOKE_CAP_NANOS - before);
      const observation = await probing.catch((error): Observation => {
        obstacle = findObstacle(error);
        return { seen: 'it did not finish', differences: [messageOf(error)] };
      });
      const costUsd = toUsd((await lone.readSpentNanos()) - before);
      yield { name, status: observation.differences.length > 0 ? 'failed' : 'passed', costUsd, ...observation };
    }
  } finally {
    await lone.close();
  }
}

async function runProbe(
  { gateway, openLease }: LoneGateway,
  settings: Settings,
  name: string,
  probe: (given: Probe) => Promise<Observation>,
): Promise<Observation> {
  const lease = await openLease(name);
  const stop = new AbortController();
  const { signal } = stop;
  const expire = (): void => stop.abort(new AttemptError('transient', `It took over ${LONGEST_PROBE_MS / 1000} s.`));
  // A deadline's clock stops while a rate limit is waited out, and this one's does not.
  const timer = setTimeout(expire, LONGEST_PROBE_MS);
  const deadline = new Deadline(LONGEST_PROBE_MS, expire);
  try {
    const model = settings.aliases.get(DEFAULT_MODEL) ?? DEFAULT_MODEL;
    return await probe({
      settings,
      model,
      signal,
      openPass: (role = 'agent') => gateway.openPass({ lease, role, signal, deadline }),
    });
  } finally {
    clearTimeout(timer);
    deadline.stop();
  }
}

/** Why no later check could work either, if that is so. */
function findObstacle(error: unknown): string | undefined {
  if (error instanceof BudgetError) return 'the cap is spent';
  if (error instanceof ConnectionError) return 'the API does not answer';
  return error instanceof Rejection && error.status === 401 ? 'the key is turned away' : undefined;
}
