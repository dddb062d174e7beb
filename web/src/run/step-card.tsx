import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import type { GraphNode } from '../api/types.ts';
import { count, formatUsd } from '../ui/format.ts';
import { ProgressMeter } from '../ui/meters.tsx';
import { StatusIcon } from '../ui/status.tsx';
import { Elapsed } from '../ui/time.tsx';
import { KIND_NAMES } from './nodes.ts';

interface CardProps {
  node: GraphNode;
  instances: GraphNode[] | undefined;
  isSelected: boolean;
  choose(choices: { step: string }): void;
}

/** One that is out of view has no card, and is there only for its edges to end at. */
export type StepNode = Node<{ card: CardProps | undefined; isDownward: boolean }>;

const Card = memo(({ node, instances, isSelected, choose }: CardProps) => {
  // A task of a plan, or a step of a nested file, has its parent's name before its own.
  const [, parent, own] = /^(.*--)?(.*)$/.exec(node.id) ?? [];
  return (
    <button
      type="button"
      className={instances ? 'step-card stacked' : 'step-card'}
      data-status={node.status}
      aria-pressed={isSelected}
      onClick={() => choose({ step: node.id })}
    >
      <span className="row">
        <StatusIcon status={node.status} />
        <strong className="clipped" title={node.id}>
          {parent && <span className="faint">{parent}</span>}
          {own}
        </strong>
      </span>
      <span className="row muted small">
        <span className="grow">{instances ? count(instances.length, 'item') : KIND_NAMES[node.kind]}</span>
        {node.costUsd > 0 && <span>{formatUsd(node.costUsd)}</span>}
        <Elapsed of={node} />
      </span>
      {instances && <ProgressMeter steps={instances} />}
    </button>
  );
});

export function StepCard({ data: { card, isDownward } }: NodeProps<StepNode>): ReactNode {
  return (
    <>
      <Handle type="target" position={isDownward ? Position.Top : Position.Left} isConnectable={false} />
      {card && <Card {...card} />}
      <Handle type="source" position={isDownward ? Position.Bottom : Position.Right} isConnectable={false} />
    </>
  );
}
