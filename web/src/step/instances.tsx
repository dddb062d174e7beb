import { type ReactNode, useState } from 'react';
import type { GraphNode } from '../api/types.ts';
import { Choice } from '../ui/choice.tsx';
import { formatUsd } from '../ui/format.ts';
import { useChoices } from '../ui/hooks.ts';
import { labelOf, StatusIcon } from '../ui/status.tsx';
import { Elapsed } from '../ui/time.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

export function Instances({ instances, actions }: { instances: GraphNode[]; actions: ReactNode }): ReactNode {
  const [, choose] = useChoices();
  const [wanted, setWanted] = useState('all');
  const having = (status: string): GraphNode[] => instances.filter((one) => status === 'all' || one.status === status);
  const statuses = ['all', ...[...new Set(instances.map(({ status }) => status))].sort()];
  const status = statuses.includes(wanted) ? wanted : 'all';
  return (
    <>
      <div className="toolbar">
        <Choice
          label="Instances shown"
          value={status}
          options={statuses.map((one) => [one, `${labelOf(one)} ${having(one).length.toLocaleString('en-US')}`])}
          onChange={setWanted}
        />
        {actions}
      </div>
      <VirtualList key={status} label="Instances" items={having(status)} rowHeight={40} keyOf={({ id }) => id}>
        {(node) => (
          <button type="button" className="list-row row" onClick={() => choose({ step: node.id })}>
            <StatusIcon status={node.status} />
            <span className="clipped grow">{node.id}</span>
            {node.costUsd > 0 && <span className="muted">{formatUsd(node.costUsd)}</span>}
            <span className="muted">
              <Elapsed of={node} />
            </span>
          </button>
        )}
      </VirtualList>
    </>
  );
}
