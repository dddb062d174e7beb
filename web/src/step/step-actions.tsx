import { CircleDollarSign, MessageSquare, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { splitPart } from '../../../src/core/parts.ts';
import { findTightestCap } from '../../../src/core/tightest-cap.ts';
import { useAction, useApi, useCan } from '../api/queries.ts';
import type { GraphNode, RunGraph, StepRef, StepView } from '../api/types.ts';
import { TellForm } from '../review/decisions.tsx';
import { CapDialog } from '../run/cap-dialog.tsx';
import { type Closable, Dialog } from '../ui/dialog.tsx';
import { DownloadButton } from '../ui/download-button.tsx';
import { Form } from '../ui/form.tsx';
import { count } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';

const MOST_NAMED = 30;

export function StepActions({ run, node, view }: { run: RunGraph; node: GraphNode; view?: StepView }): ReactNode {
  const [dialog, setDialog] = useState<'tell' | 'cap' | 'rerun'>();
  const close = (): void => setDialog(undefined);
  const [canRun, canApprove] = [useCan('run'), useCan('approve')];
  const ref = { run: run.id, step: node.id };
  const isOpen = run.status !== 'cancelled';
  return (
    <div className="row wrap">
      {canApprove && canRun && isOpen && view?.overBudget === 'step' && (
        <button type="button" className="button primary" onClick={() => setDialog('cap')}>
          <CircleDollarSign />
          Raise the step’s cap
        </button>
      )}
      {canApprove && isOpen && node.kind === 'prompt' && ['pending', 'running', 'failed'].includes(node.status) && (
        <button type="button" className="button" onClick={() => setDialog('tell')}>
          <MessageSquare />
          Tell the agent
        </button>
      )}
      {canRun && isOpen && run.endedAt && node.kind !== 'program' && ['passed', 'failed'].includes(node.status) && (
        <button type="button" className="button" onClick={() => setDialog('rerun')}>
          <RotateCcw />
          Run again from here
        </button>
      )}
      {node.kind === 'plan' && node.status === 'passed' && (
        <DownloadButton action="downloadPlan" input={ref} label="The plan as a workflow" />
      )}
      {dialog === 'cap' && view && <StepCapDialog run={run.id} node={node} view={view} onClose={close} />}
      {dialog === 'rerun' && <RerunDialog {...ref} onClose={close} />}
      {dialog === 'tell' && (
        <Dialog title={`Tell the agent of ${node.id}`} onClose={close}>
          <TellForm {...ref} onDone={close} />
        </Dialog>
      )}
    </div>
  );
}

/** What stopped a part of a nested workflow may be the cap of the whole. */
function StepCapDialog({
  run,
  node,
  view,
  onClose,
}: Closable & { run: string; node: GraphNode; view: StepView }): ReactNode {
  const whole = useApi('getRun', { run, limit: 1000 }, { enabled: splitPart(node.id) !== undefined });
  if (whole.isLoading) return undefined;
  const { step, ...use } = findTightestCap({ ...whole.data?.steps, [node.id]: view }, node.id) ?? {
    ...view,
    step: node.id,
  };
  return <CapDialog run={run} step={step} of={step === node.id ? node.of : undefined} use={use} onClose={onClose} />;
}

function RerunDialog({ run, step, onClose }: StepRef & Closable): ReactNode {
  const preview = useApi('rerunSteps', { run, from: [step], dryRun: true }, { staleTime: 'static', gcTime: 0 });
  const rerun = useAction('rerunSteps', onClose);
  return (
    <Dialog title={`Run again from ${step}?`} onClose={onClose}>
      <Loaded query={preview}>
        {({ steps, once }) => {
          const names = Object.keys(steps);
          return (
            <Form
              verb="Run again"
              action={rerun}
              isDestructive={once.length > 0}
              onSubmit={() => rerun.mutate({ run, from: [step] })}
            >
              <p className="muted">
                This undoes the work of {count(names.length, 'step')} and pays for it anew:{' '}
                {names.slice(0, MOST_NAMED).join(', ')}
                {names.length > MOST_NAMED ? ', …' : '.'}
              </p>
              {once.length > 0 && <strong>It repeats {once.join(', ')}, which should happen only once.</strong>}
            </Form>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
