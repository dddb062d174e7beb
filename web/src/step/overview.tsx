import { CircleDollarSign, CircleX, Clock, Info, ShieldCheck, ShieldOff, UserCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { describeDecision } from '../../../src/core/describe-event.ts';
import type { GraphNode, RunGraph, StepView } from '../api/types.ts';
import { KIND_NAMES } from '../run/nodes.ts';
import { Facts, Section, TextBlock } from '../ui/blocks.tsx';
import { formatMoment, formatUsd } from '../ui/format.ts';
import { useChoices } from '../ui/hooks.ts';
import { linkToRun } from '../ui/links.ts';
import { Notice } from '../ui/states.tsx';
import { labelOf, StatusIcon } from '../ui/status.tsx';
import { Elapsed } from '../ui/time.tsx';
import { StepFiles } from './file-row.tsx';
import { StepActions } from './step-actions.tsx';
import { Trials, Verdicts } from './verdicts.tsx';

export function Overview({ run, node, view }: { run: RunGraph; node: GraphNode; view: StepView }): ReactNode {
  const { status, output, draft, costUsd, budgetUsd, gateCostUsd, gates, files, delegations, handoff } = view;
  const work = status === 'passed' ? output : draft;
  const claims = gates.some((gate) => gate.claims?.length) && (
    <Link className="link row" to={linkToRun(run.id, 'claims', { step: node.id })}>
      <ShieldCheck />
      See the claims
    </Link>
  );
  return (
    <>
      <Facts
        rows={{
          [view.agent ? 'Agent' : 'Kind']: view.agent ?? KIND_NAMES[node.kind],
          Took: (view.endedAt || status === 'running') && view.startedAt && <Elapsed of={view} />,
          Cost: costUsd > 0 || budgetUsd ? `${formatUsd(costUsd)}${budgetUsd ? ` / ${formatUsd(budgetUsd)}` : ''}` : '',
          'On gates': gateCostUsd > 0 && formatUsd(gateCostUsd),
          Attempts: view.attempts > 1 && view.attempts,
          Sandbox: view.sandboxed && 'On',
          'Waits for': status === 'pending' && node.needs.slice(0, 20).join(', '),
        }}
      />
      <Remarks view={view} />
      {work !== undefined && work !== null && work !== '' && (
        <Section title={status === 'passed' ? 'Output' : 'Draft, which has not passed'}>
          <TextBlock value={work} />
        </Section>
      )}
      {delegations && <Delegations delegations={delegations} />}
      {gates.length > 0 && (
        <Section title="Gates" aside={claims}>
          <Verdicts verdicts={gates} />
        </Section>
      )}

      {handoff && handoff.tried.length > 1 && <Trials trials={handoff.tried.slice(0, -1)} />}
      {files.length > 0 && <StepFiles run={run.id} step={node.id} />}
      <StepActions run={run} node={node} view={view} />
    </>
  );
}

function Remarks({
  view: { status, reason, overBudget, decision, resumeAt, sandboxWaived, delegatesWaived },
}: {
  view: StepView;
}): ReactNode {
  return (
    <>
      {reason && (
        <Notice
          tone={status === 'failed' ? 'bad' : overBudget || status === 'waiting' ? 'warn' : 'plain'}
          icon={status === 'failed' ? CircleX : overBudget ? CircleDollarSign : Info}
        >
          {reason}
        </Notice>
      )}
      {decision?.action === 'approved' && (
        <Notice tone="good" icon={UserCheck}>
          A{describeDecision(decision).slice(1)}
        </Notice>
      )}
      {resumeAt && (
        <Notice tone="busy" icon={Clock}>
          It waits for a rate limit until {formatMoment(resumeAt)}.
        </Notice>
      )}
      {sandboxWaived && (
        <Notice tone="warn" icon={ShieldOff}>
          The sandbox is waived: {sandboxWaived}
        </Notice>
      )}
      {delegatesWaived && (
        <Notice tone="warn" icon={ShieldOff}>
          The gates on its delegates' answers are waived: {delegatesWaived}
        </Notice>
      )}
    </>
  );
}

function Delegations({ delegations }: { delegations: NonNullable<StepView['delegations']> }): ReactNode {
  const [, choose] = useChoices();
  return (
    <Section title="Delegations">
      <div className="boxed">
        {delegations.map(({ id, agent, description, status, reason, costUsd }) => (
          <button
            key={id}
            type="button"
            className="list-row row"
            title={reason ?? labelOf(status)}
            onClick={() => choose({ tab: 'transcript', delegation: id })}
          >
            <StatusIcon status={status} />
            <strong>{agent}</strong>
            <span className="muted clipped grow">{description}</span>
            <span className="muted">{formatUsd(costUsd)}</span>
          </button>
        ))}
      </div>
    </Section>
  );
}
