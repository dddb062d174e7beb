import './run.css';
import { ChartColumn, ChartGantt, Files, ScrollText, ShieldCheck, Workflow } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link, useParams } from 'react-router';
import { useFollowRun } from '../api/follow-run.ts';
import { POLL_MS, useApi } from '../api/queries.ts';
import type { RunGraph } from '../api/types.ts';
import { ClaimsView } from '../claims/claims-view.tsx';
import { StepPanel } from '../step/step-panel.tsx';
import { useChoices } from '../ui/hooks.ts';
import { linkToRun } from '../ui/links.ts';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { labelOf, ScriptedTag, StatusBadge } from '../ui/status.tsx';
import { ArtifactsView } from './artifacts-view.tsx';
import { CostView } from './cost-view.tsx';
import { LogView } from './log-view.tsx';
import { RunActions } from './run-actions.tsx';
import { RunNotices } from './run-notices.tsx';
import { RunStats } from './run-stats.tsx';
import { TimelineView } from './timeline-view.tsx';

const GraphView = lazy(async () => ({ default: (await import('./graph-view.tsx')).GraphView }));

const VIEWS = [
  { name: 'graph', Icon: Workflow, View: GraphView, hasPanel: true },
  { name: 'timeline', Icon: ChartGantt, View: TimelineView, hasPanel: true },
  { name: 'claims', Icon: ShieldCheck, View: ClaimsView, hasPanel: false },
  { name: 'artifacts', Icon: Files, View: ArtifactsView, hasPanel: false },
  { name: 'cost', Icon: ChartColumn, View: CostView, hasPanel: false },
  { name: 'log', Icon: ScrollText, View: LogView, hasPanel: false },
] as const;

export function RunPage(): ReactNode {
  const { run: id = '' } = useParams();
  // No event says that a worker has come or gone.
  const query = useApi(
    'getGraph',
    { run: id },
    { refetchInterval: ({ state: { data } }) => (data?.unattended ? POLL_MS : !data?.endedAt && 5 * POLL_MS) },
  );
  const { data } = query;
  return (
    <Page
      title={id}
      parent={{ title: 'Runs', to: '/runs' }}
      badges={
        data && (
          <>
            <span role="status" aria-label="Status of the run">
              <StatusBadge status={data.status} />
            </span>
            {data.scripted && <ScriptedTag />}
          </>
        )
      }
      actions={data && <RunActions key={id} run={data} />}
    >
      <Loaded query={query}>{(run) => <Run key={id} run={run} />}</Loaded>
    </Page>
  );
}

function Run({ run }: { run: RunGraph }): ReactNode {
  useFollowRun(run);
  const { view } = useParams();
  const [{ step }] = useChoices();
  const { name: shown, View, hasPanel } = VIEWS.find(({ name }) => name === view) ?? VIEWS[0];
  const selected = hasPanel ? run.nodes.find(({ id }) => id === step) : undefined;
  return (
    <>
      <RunStats run={run} />
      <RunNotices run={run} />
      <nav className="tabs" aria-label="Views of the run">
        {VIEWS.map(({ name, Icon, hasPanel: keepsStep }) => (
          <Link
            key={name}
            to={linkToRun(run.id, name, selected && keepsStep ? { step: selected.id } : {})}
            aria-current={name === shown ? 'page' : undefined}
          >
            <Icon />
            {labelOf(name)}
          </Link>
        ))}
      </nav>
      <div className="split">
        <div className="pane">
          <Suspense>
            <View run={run} />
          </Suspense>
        </div>
        {selected && <StepPanel key={selected.id} run={run} node={selected} />}
      </div>
    </>
  );
}
