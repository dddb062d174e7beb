import './step.css';
import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import type { GraphNode, RunGraph } from '../api/types.ts';
import { Review } from '../review/review.tsx';
import { Choice } from '../ui/choice.tsx';
import { useChoices } from '../ui/hooks.ts';
import { SidePanel } from '../ui/side-panel.tsx';
import { Loaded } from '../ui/states.tsx';
import { labelOf, StatusBadge } from '../ui/status.tsx';
import { Attempts } from './attempts.tsx';
import { Instances } from './instances.tsx';
import { Overview } from './overview.tsx';
import { Repairs } from './repairs.tsx';
import { StepActions } from './step-actions.tsx';
import { Transcript } from './transcript.tsx';

export function StepPanel({ run, node }: { run: RunGraph; node: GraphNode }): ReactNode {
  const [choices, choose] = useChoices();
  const instances = run.nodes.filter(({ of }) => of === node.id);
  const ref = { run: run.id, step: node.id };
  // The output of an each step is that of all its instances, which can be very large.
  const query = useApi('getStep', ref, { enabled: instances.length === 0 });
  const hasAgent = ['prompt', 'plan', 'program'].includes(node.kind);
  const tabs = [
    ...(node.status === 'waiting' ? ['review'] : []),
    'overview',
    ...(hasAgent ? ['transcript', 'repairs'] : []),
    'attempts',
  ];
  const tab = tabs.find((one) => one === choices.tab) ?? tabs[0] ?? '';
  const repairs = query.data?.repairs ?? 0;
  const title = (
    <>
      {node.of && (
        <button
          type="button"
          className="button quiet square"
          aria-label={`All of ${node.of}`}
          onClick={() => choose({ step: node.of })}
        >
          <ArrowLeft />
        </button>
      )}
      <h2 className="clipped">{node.id}</h2>
      <StatusBadge status={node.status} />
    </>
  );
  return (
    <SidePanel label={`Step ${node.id}`} title={title} onClose={() => choose({ step: '', tab: '', delegation: '' })}>
      {instances.length > 0 ? (
        <Instances instances={instances} actions={<StepActions run={run} node={node} />} />
      ) : (
        <>
          <Choice
            look="tabs"
            label="Views of the step"
            value={tab}
            options={tabs.map((one) => [
              one,
              <>
                {labelOf(one)}
                {one === 'repairs' && repairs > 0 && <span className="tag">{repairs}</span>}
              </>,
            ])}
            onChange={(one) => choose({ tab: one, delegation: '' })}
          />
          <div key={tab} className="scroller padded stack loose">
            {tab === 'review' && <Review run={run} node={node} />}
            {tab === 'overview' && (
              <Loaded query={query}>{(view) => <Overview run={run} node={node} view={view} />}</Loaded>
            )}
            {tab === 'transcript' && <Transcript {...ref} delegations={query.data?.delegations ?? []} />}
            {tab === 'repairs' && <Repairs {...ref} />}
            {tab === 'attempts' && <Attempts run={run} step={node.id} />}
          </div>
        </>
      )}
    </SidePanel>
  );
}
