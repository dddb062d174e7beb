import type { Nanos } from '../core/money.ts';
import type { Consult } from '../gates/gate.ts';
import { persist } from '../gates/gatekeeper.ts';
import { DEFAULT_GATES } from '../workflow/gates.ts';
import { readSettings } from '../workflow/settings.ts';
import type { Host } from './host.ts';
import { type LoneGateway, openLoneGateway } from './lone-gateway.ts';

export interface Judges extends Pick<LoneGateway, 'readSpentNanos' | 'close'> {
  consult: Consult;
}

/** Judges for a check outside any run. */
export async function openJudges(host: Host, capNanos: Nanos): Promise<Judges> {
  const settings = await readSettings(host.cwd);
  const { judgeModel: model } = settings;
  const { gateway, openLease, readSpentNanos, close } = await openLoneGateway(host, settings, capNanos);
  const lease = await openLease('check');
  return {
    consult: (ask) =>
      persist(
        (signal, deadline) => ask({ model, pass: gateway.openPass({ lease, role: 'facts', signal, deadline }) }),
        DEFAULT_GATES.timeoutMs,
        new AbortController().signal,
        () => {},
      ),
    readSpentNanos,
    close,
  };
}
