import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/queries.ts';
import type { RunGraph } from '../api/types.ts';
import { BarList } from '../spend/bar-list.tsx';
import { Facts } from '../ui/blocks.tsx';
import { formatUsd } from '../ui/format.ts';
import { linkToRun } from '../ui/links.ts';
import { CapMeter } from '../ui/meters.tsx';
import { Sheet } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';

export function CostView({ run }: { run: RunGraph }): ReactNode {
  const query = useApi('getRun', { run: run.id, limit: 1 });
  const bars = run.nodes
    .filter(({ of, costUsd }) => of === undefined && costUsd > 0)
    .map(({ id, costUsd }) => ({
      key: id,
      costUsd,
      label: (
        <Link className="link" to={linkToRun(run.id, 'graph', { step: id })}>
          {id}
        </Link>
      ),
    }));
  return (
    <Loaded query={query}>
      {({ costUsd, budgetUsd, gateCostUsd, estimatedUsd }) => (
        <Sheet>
          <section className="card stack">
            <h2>
              {formatUsd(costUsd)} <span className="faint">of a {formatUsd(budgetUsd)} cap</span>
            </h2>
            <CapMeter spent={costUsd} cap={budgetUsd} />
            <Facts
              rows={{
                Agents: formatUsd(Math.max(0, costUsd - gateCostUsd)),
                'Judges and reviewers': formatUsd(gateCostUsd),
                'Estimated, for lost usage': estimatedUsd > 0 ? formatUsd(estimatedUsd) : undefined,
                Left: formatUsd(Math.max(0, budgetUsd - costUsd)),
              }}
            />
          </section>
          <section className="card stack">
            <h2>Each step</h2>
            <BarList bars={bars} />
          </section>
        </Sheet>
      )}
    </Loaded>
  );
}
