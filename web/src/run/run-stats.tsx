import type { ReactNode } from 'react';
import type { RunGraph } from '../api/types.ts';
import { Facts } from '../ui/blocks.tsx';
import { formatUsd } from '../ui/format.ts';
import { CapMeter, ProgressMeter } from '../ui/meters.tsx';
import { Age, Elapsed } from '../ui/time.tsx';
import { listLeaves } from './nodes.ts';

export function RunStats({ run }: { run: RunGraph }): ReactNode {
  const steps = listLeaves(run.nodes);
  const done = steps.filter(({ status }) => status === 'passed' || status === 'skipped');
  return (
    <div className="run-stats">
      <Facts
        rows={{
          'Steps done': (
            <span className="row">
              <span>
                {done.length.toLocaleString('en-US')}{' '}
                <span className="faint">/ {steps.length.toLocaleString('en-US')}</span>
              </span>
              <ProgressMeter steps={steps} />
            </span>
          ),
          'Spend against cap': (
            <span className="row">
              <span>
                {formatUsd(run.costUsd)} <span className="faint">/ {formatUsd(run.budgetUsd)}</span>
              </span>
              <CapMeter spent={run.costUsd} cap={run.budgetUsd} />
            </span>
          ),
          Duration: <Elapsed of={run} />,
          Started: <Age time={run.startedAt} />,
          Workflow: run.workflow,
          Principal: run.principal,
        }}
      />
    </div>
  );
}
