import { CircleDollarSign, CircleX, Clock, Hand, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { GraphNode, RunGraph } from '../api/types.ts';
import { count, formatMoment } from '../ui/format.ts';
import { useChoices, useSettled } from '../ui/hooks.ts';
import { linkToRun } from '../ui/links.ts';
import { Notice } from '../ui/states.tsx';
import { listLeaves } from './nodes.ts';
import { useStoppedStep } from './stopped-step.ts';

/** A run is without a worker for a moment whenever it starts or resumes. */
const UNATTENDED_MS = 5000;

/** Why the run is not moving, and the way to what a person can do about it. */
export function RunNotices({ run }: { run: RunGraph }): ReactNode {
  const [{ step: chosen }] = useChoices();
  const isUnattended = useSettled(run.unattended === true, UNATTENDED_MS, false) && run.unattended;
  const leaves = listLeaves(run.nodes);
  const waiting = leaves.filter(({ status }) => status === 'waiting');
  const failed = leaves.filter(({ status }) => status === 'failed');
  const name = ([first, ...others]: GraphNode[]): ReactNode => (
    <>
      <strong>{first?.id}</strong>
      {others.length > 0 && ` and ${count(others.length, 'other step')}`}
    </>
  );
  const open = ([first]: GraphNode[], text: string): ReactNode =>
    first &&
    first.id !== chosen && (
      <Link className="button" to={linkToRun(run.id, 'graph', { step: first.id })}>
        {text}
      </Link>
    );
  return (
    <div className="run-notices">
      {run.reason && (
        <Notice tone="bad" icon={CircleX}>
          {run.reason}
        </Notice>
      )}
      {waiting.length > 0 && (
        <Notice tone="warn" icon={Hand} action={open(waiting, 'Review')}>
          {name(waiting)} {waiting.length > 1 ? 'are' : 'is'} waiting for a person.
        </Notice>
      )}
      {failed.length > 0 && (
        <Notice tone="bad" icon={CircleX} action={open(failed, 'See why')}>
          {name(failed)} failed.
        </Notice>
      )}
      {run.status === 'over_budget' && <OverBudget run={run} />}
      {run.resumeAt && (
        <Notice tone="busy" icon={Clock}>
          It carries on by itself at {formatMoment(run.resumeAt)}.
        </Notice>
      )}
      {isUnattended && (
        <Notice tone="warn" icon={Unplug}>
          No worker is on this run. A step that calls Claude needs one that has an API key.
        </Notice>
      )}
    </div>
  );
}

function OverBudget({ run }: { run: RunGraph }): ReactNode {
  const { step, cap } = useStoppedStep(run);
  const open = step && cap === 'step' && (
    <Link className="button" to={linkToRun(run.id, 'graph', { step })}>
      Open the step
    </Link>
  );
  const remedies = {
    run: 'The next call would not fit under the run’s cap. Raise it to carry on.',
    step: `The next call of ${step} would not fit under a step’s own cap. Raise it there to carry on.`,
    principal: 'The next call would not fit under the principal’s cap. Resume once it has room.',
  };
  return (
    <Notice tone="warn" icon={CircleDollarSign} action={open}>
      {cap ? remedies[cap] : 'The next call would not fit under a cap.'}
    </Notice>
  );
}
