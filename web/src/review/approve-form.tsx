import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import type { GraphNode, StepView } from '../api/types.ts';
import { Field, Form } from '../ui/form.tsx';
import { formatValue } from '../ui/format.ts';
import type { Deciding } from './decisions.tsx';
import { type Edit, FileEditors } from './file-editors.tsx';

interface Props extends Deciding {
  view: StepView;
  /** The steps whose files may be replaced, nearest first. Without it, nothing can be edited. */
  editable?: GraphNode[];
}

/** Only what was changed is sent, since what a person supplies becomes evidence and what they accept does not. */
export function ApproveForm({ view, editable, onDone, ...step }: Props): ReactNode {
  const approve = useAction('approveStep', onDone);
  const draft = formatValue(view.draft ?? '');
  const [output, setOutput] = useState(draft);
  const [edits, setEdits] = useState(new Map<string, Edit>());
  function submit(read: (name: string) => string | undefined): void {
    const files = [...edits].filter((entry): entry is [string, string | null] => entry[1] !== undefined);
    approve.mutate({
      ...step,
      reason: read('reason'),
      output: output === draft ? undefined : output,
      files: files.length > 0 ? Object.fromEntries(files) : undefined,
    });
  }
  const hasFindings = view.gates.some(({ passed }) => !passed);
  return (
    <Form verb="Approve" action={approve} onSubmit={submit}>
      {editable ? (
        <>
          <Field label="Output" hint="What you change is not gated, and later steps may use it as evidence.">
            <textarea className="mono" rows={4} value={output} onChange={({ target }) => setOutput(target.value)} />
          </Field>
          <FileEditors
            run={step.run}
            steps={editable}
            onEdit={(path, edit) => setEdits((all) => new Map(all).set(path, edit))}
          />
        </>
      ) : (
        <p className="muted">
          {view.isCall ? 'The agent makes exactly this call, and goes on.' : 'The step passes, and the run carries on.'}
          {hasFindings && ' The work is accepted as it is, and its findings stay on the record.'}
        </p>
      )}
      <Field label="Reason" note="optional, for the record">
        <input name="reason" autoComplete="off" />
      </Field>
    </Form>
  );
}
