import { type ReactNode, useState } from 'react';
import { parseUsd, toUsd } from '../../../src/core/money.ts';
import { useAction } from '../api/queries.ts';
import { type Closable, Dialog } from '../ui/dialog.tsx';
import { Field, Form } from '../ui/form.tsx';
import { formatUsd } from '../ui/format.ts';

interface Props extends Closable {
  run: string;
  /** Without one, the cap is the run's. */
  step?: string;
  /** For an instance: its `each` step. */
  of?: string | undefined;
  use: { costUsd: number; budgetUsd?: number | undefined };
}

export function CapDialog({ run, step, of, use: { costUsd, budgetUsd = 0 }, onClose }: Props): ReactNode {
  const resume = useAction('resumeRun', onClose);
  const [refusal, setRefusal] = useState<Error>();
  function submit(read: (name: string) => string | undefined): void {
    const budget = read('budget');
    const nanos = parseUsd(budget ?? '');
    // Someone who types what to add would otherwise lower the cap.
    const isNoRaise = nanos !== undefined && toUsd(nanos) <= budgetUsd;
    setRefusal(
      isNoRaise ? new Error(`That is the new cap in all, so give more than ${formatUsd(budgetUsd)}.`) : undefined,
    );
    if (!isNoRaise) resume.mutate({ run, step: read('all') ? of : step, budget });
  }
  return (
    <Dialog title={`Raise the cap of ${step ?? 'this run'}`} onClose={onClose}>
      <Form verb="Raise and carry on" action={{ ...resume, error: refusal ?? resume.error }} onSubmit={submit}>
        <Field
          label="New cap in dollars"
          hint={`In all, with the ${formatUsd(costUsd)} spent so far. It is now ${formatUsd(budgetUsd)}.`}
        >
          <input name="budget" inputMode="decimal" autoComplete="off" required />
        </Field>
        {of && (
          <Field
            label={`For every item of ${of}`}
            hint="Each gets this cap, and any that is waiting or has failed starts again."
          >
            <input type="checkbox" className="switch" name="all" />
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
