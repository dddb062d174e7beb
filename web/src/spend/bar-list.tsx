import './spend.css';
import type { ReactNode } from 'react';
import { FewAtATime } from '../ui/blocks.tsx';
import { formatUsd, percent } from '../ui/format.ts';

interface Bar {
  key: string;
  label: ReactNode;
  costUsd: number;
}

/** Dearest first. */
export function BarList({ bars }: { bars: Bar[] }): ReactNode {
  const sorted = bars.toSorted((a, b) => b.costUsd - a.costUsd);
  const total = bars.reduce((sum, bar) => sum + bar.costUsd, 0);
  if (total === 0) return <p className="muted">Nothing has been spent.</p>;
  return (
    <div className="stack tight">
      <FewAtATime items={sorted} atOnce={12}>
        {({ key, label, costUsd }) => (
          <div key={key} className="bar-row">
            <span className="clipped">{label}</span>
            <span>
              <i style={{ width: percent(costUsd, sorted[0]?.costUsd ?? 0) }} />
            </span>
            <span>{formatUsd(costUsd)}</span>
            <span className="faint">{Math.round((100 * costUsd) / total)}%</span>
          </div>
        )}
      </FewAtATime>
    </div>
  );
}
