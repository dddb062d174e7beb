import { memo, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../api/types.ts';
import { formatUsd } from '../ui/format.ts';
import { linkToRun } from '../ui/links.ts';
import { CapMeter } from '../ui/meters.tsx';
import { ScriptedTag, StatusBadge } from '../ui/status.tsx';
import { Age, Elapsed } from '../ui/time.tsx';

export function RunsHeader(): ReactNode {
  return (
    <div className="run-row list-header" aria-hidden>
      {['Status', 'Run', 'Workflow', 'Principal', 'Spend against cap', 'Duration', 'Started'].map((name) => (
        <span key={name}>{name}</span>
      ))}
    </div>
  );
}

export const RunRow = memo(({ run }: { run: RunSummary }) => (
  <Link className="run-row list-row" to={linkToRun(run.id)}>
    <span>
      <StatusBadge status={run.status} />
    </span>
    <strong className="clipped">{run.id}</strong>
    <span className="row">
      <span className="clipped muted">{run.workflow}</span>
      {run.scripted && <ScriptedTag />}
    </span>
    <span className="clipped muted">{run.principal}</span>
    <span className="row">
      <CapMeter spent={run.costUsd} cap={run.budgetUsd} />
      <span>
        {formatUsd(run.costUsd)} <span className="faint">/ {formatUsd(run.budgetUsd)}</span>
      </span>
    </span>
    <span className="muted">
      <Elapsed of={run} />
    </span>
    <span className="muted">
      <Age time={run.startedAt} />
    </span>
  </Link>
));
