import { Ban, CircleDollarSign, FileDown, Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction, useCan } from '../api/queries.ts';
import type { RunSummary } from '../api/types.ts';
import { type Closable, Dialog } from '../ui/dialog.tsx';
import { DownloadButton } from '../ui/download-button.tsx';
import { Form } from '../ui/form.tsx';
import { Refusal } from '../ui/states.tsx';
import { CapDialog } from './cap-dialog.tsx';
import { useStoppedStep } from './stopped-step.ts';

export function RunActions({ run }: { run: RunSummary }): ReactNode {
  const [dialog, setDialog] = useState<'cap' | 'cancel' | 'report'>();
  const close = (): void => setDialog(undefined);
  const [canRun, canApprove] = [useCan('run'), useCan('approve')];
  const [pause, resume] = [useAction('pauseRun'), useAction('resumeRun')];
  const refused = [pause, resume].find(({ error }) => error);
  const mayDoIn = (...statuses: RunSummary['status'][]): boolean => canRun && statuses.includes(run.status);
  const isOver = run.status === 'over_budget';
  const isAtOwnCap = useStoppedStep(run).cap === 'run';
  return (
    <>
      {mayDoIn('running', 'queued') && (
        <button
          type="button"
          className="button"
          disabled={pause.isPending}
          onClick={() => pause.mutate({ run: run.id })}
        >
          <Pause />
          Pause
        </button>
      )}
      {mayDoIn('paused', 'over_budget', 'failed') && (
        <button
          type="button"
          className={isOver ? 'button' : 'button primary'}
          disabled={resume.isPending}
          onClick={() => resume.mutate({ run: run.id })}
        >
          <Play />
          Resume
        </button>
      )}
      {canApprove && mayDoIn('running', 'queued', 'paused', 'over_budget') && (
        <button type="button" className={isAtOwnCap ? 'button primary' : 'button'} onClick={() => setDialog('cap')}>
          <CircleDollarSign />
          Raise the cap
        </button>
      )}
      {mayDoIn('running', 'queued', 'paused', 'over_budget', 'waiting') && (
        <button type="button" className="button" onClick={() => setDialog('cancel')}>
          <Ban />
          Cancel
        </button>
      )}
      <button type="button" className="button" onClick={() => setDialog('report')}>
        <FileDown />
        Report
      </button>
      {dialog === 'cap' && <CapDialog run={run.id} use={run} onClose={close} />}
      {dialog === 'cancel' && <CancelDialog run={run.id} onClose={close} />}
      {dialog === 'report' && <ReportDialog run={run.id} onClose={close} />}
      {refused && (
        <Dialog title="That was refused" onClose={refused.reset}>
          <Refusal error={refused.error} />
        </Dialog>
      )}
    </>
  );
}

function CancelDialog({ run, onClose }: Closable & { run: string }): ReactNode {
  const cancel = useAction('cancelRun', onClose);
  return (
    <Dialog title="Cancel this run?" onClose={onClose}>
      <Form verb="Cancel the run" action={cancel} isDestructive onSubmit={() => cancel.mutate({ run })}>
        <p className="muted">Whatever is in flight is cut, and the run cannot be resumed. What has passed is kept.</p>
      </Form>
    </Dialog>
  );
}

function ReportDialog({ run, onClose }: Closable & { run: string }): ReactNode {
  return (
    <Dialog title="Download the report" onClose={onClose}>
      <p className="muted">
        One file to hand to a colleague: results, claims and their sources, verdicts, approvals and cost.
      </p>
      <div className="row end">
        <DownloadButton action="downloadReport" input={{ run, format: 'markdown' }} label="Markdown" />
        <DownloadButton action="downloadReport" input={{ run, format: 'html' }} label="HTML" />
      </div>
    </Dialog>
  );
}
