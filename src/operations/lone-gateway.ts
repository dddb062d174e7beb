import { listPrices } from '../core/models.ts';
import type { Nanos } from '../core/money.ts';
import type { Lease } from '../core/run.ts';
import { Gateway } from '../gateway/gateway.ts';
import { Upstream } from '../gateway/upstream.ts';
import { openSqlite } from '../store/sqlite.ts';
import type { Settings } from '../workflow/settings.ts';
import { requireUpstream } from './credentials.ts';
import type { Host } from './host.ts';

const RUN = 'check';

export interface LoneGateway {
  gateway: Gateway;
  /** What to make calls under, for a caller that has this name upstream. */
  openLease(name: string): Promise<Lease>;
  readSpentNanos(): Promise<Nanos>;
  close(): Promise<void>;
}

/** For calls outside any run. They are held against a cap all the same, in a ledger in memory. */
export async function openLoneGateway(host: Host, { prices }: Settings, capNanos: Nanos): Promise<LoneGateway> {
  const upstream = new Upstream(requireUpstream(host));
  const store = await openSqlite(':memory:');
  const run = {
    id: RUN,
    workflow_name: RUN,
    status: 'running',
    scripted: 0,
    cap_nanos: capNanos,
    started_at: Date.now(),
  } as const;
  await store.writeAlone((tx) => tx.insertInto('runs').values(run).execute());
  return {
    gateway: new Gateway(store.forRun(RUN), upstream, listPrices(prices)),
    async openLease(name) {
      const step = { run_id: RUN, id: name, name, status: 'running', unmet: 0 } as const;
      await store.writeAlone((tx) => tx.insertInto('steps').values(step).execute());
      return { runId: RUN, stepId: name, epoch: 0 };
    },
    readSpentNanos: async () =>
      (await store.db.selectFrom('runs').select('spent_nanos').executeTakeFirstOrThrow()).spent_nanos,
    close: () => store.close(),
  };
}
