import { Check, MessageSquare, Pencil, Undo2, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import type { GraphNode, StepRef, StepView } from '../api/types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Form } from '../ui/form.tsx';
import { ApproveForm } from './approve-form.tsx';

export interface Deciding extends StepRef {
  subject?: string | undefined;
  onDone(): void;
}

interface Props {
  run: string;
  node: GraphNode;
  view: StepView;
  ancestors: GraphNode[];
}

export function Decisions({ run, node, view, ancestors }: Props): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const deciding = { run, step: node.id, subject: view.subject, onDone: () => setChosen(undefined) };
  const targets = [
    ...(node.kind === 'approval' ? [] : [node]),
    ...ancestors.filter(({ status }) => status === 'passed'),
  ];
  const decisions = [
    { name: 'Approve', Icon: Check, form: <ApproveForm {...deciding} view={view} /> },
    !view.isCall && {
      name: 'Edit and approve',
      Icon: Pencil,
      form: <ApproveForm {...deciding} view={view} editable={node.kind === 'approval' ? ancestors : [node]} />,
    },
    !view.isCall &&
      targets.length > 0 && { name: 'Send back', Icon: Undo2, form: <SendBackForm {...deciding} targets={targets} /> },
    !view.isCall && node.kind === 'prompt' && { name: 'Tell', Icon: MessageSquare, form: <TellForm {...deciding} /> },
    { name: 'Reject', Icon: X, form: <RejectForm {...deciding} isCall={view.isCall} /> },
  ].filter((decision) => decision !== false);
  return (
    <div className="decisions row wrap">
      {decisions.map(({ name, Icon }, at) => (
        <button
          key={name}
          type="button"
          className={at === 0 ? 'button primary' : 'button'}
          onClick={() => setChosen(name)}
        >
          <Icon />
          {name}
        </button>
      ))}
      {chosen && (
        <Dialog title={`${chosen}: ${node.id}`} isWide={chosen === 'Edit and approve'} onClose={deciding.onDone}>
          {decisions.find(({ name }) => name === chosen)?.form}
        </Dialog>
      )}
    </div>
  );
}

function SendBackForm({ targets, onDone, ...step }: Deciding & { targets: GraphNode[] }): ReactNode {
  const reject = useAction('rejectStep', onDone);
  return (
    <Form
      verb="Send back"
      action={reject}
      onSubmit={(read) => reject.mutate({ ...step, retry: read('retry'), reason: read('reason') })}
    >
      <Field label="What should change" hint="The agent is told this. It does not count as evidence.">
        <textarea name="reason" rows={3} />
      </Field>
      <Field label="Step to send back" hint="All that follows it runs again.">
        <select name="retry">
          {targets.map(({ id }) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      </Field>
    </Form>
  );
}

export function TellForm({ run, step, onDone }: Deciding): ReactNode {
  const tell = useAction('tellStep', onDone);
  return (
    <Form verb="Send" action={tell} onSubmit={(read) => tell.mutate({ run, step, message: read('message') ?? '' })}>
      <Field label="Message" hint="The agent goes on with it, and may use it as evidence.">
        <textarea name="message" rows={3} required />
      </Field>
    </Form>
  );
}

function RejectForm({ isCall, onDone, ...step }: Deciding & { isCall: boolean | undefined }): ReactNode {
  const reject = useAction('rejectStep', onDone);
  const hint = isCall
    ? 'The call is refused. The agent is told your reason, and goes on.'
    : 'The step fails, and what follows it is skipped.';
  return (
    <Form
      verb="Reject"
      action={reject}
      isDestructive
      onSubmit={(read) => reject.mutate({ ...step, reason: read('reason') })}
    >
      <Field label="Reason" note="optional" hint={hint}>
        <input name="reason" autoComplete="off" />
      </Field>
    </Form>
  );
}
