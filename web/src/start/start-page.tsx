import { CircleAlert, FlaskConical, LockKeyhole, SearchX } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useNavigate, useParams } from 'react-router';
import { useAction, useApi, useCan } from '../api/queries.ts';
import type { WorkflowView } from '../api/types.ts';
import { Field, Form } from '../ui/form.tsx';
import { linkToRun } from '../ui/links.ts';
import { Page, Sheet } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { InputField, readInputs } from './input-field.tsx';

export function StartPage(): ReactNode {
  const { name = '' } = useParams();
  const query = useApi('listWorkflows', {});
  return (
    <Page title={name} parent={{ title: 'Workflows', to: '/workflows' }}>
      <Loaded query={query}>
        {({ workflows }) => {
          const workflow = workflows.find((one) => one.name === name);
          if (!workflow) return <Empty icon={SearchX} title="There is no such workflow" />;
          return (
            <Sheet isNarrow>
              {workflow.problem ? (
                <Notice tone="bad" icon={CircleAlert}>
                  {workflow.problem}
                </Notice>
              ) : (
                <StartForm key={name} workflow={workflow} />
              )}
            </Sheet>
          );
        }}
      </Loaded>
    </Page>
  );
}

function StartForm({ workflow }: { workflow: WorkflowView }): ReactNode {
  const navigate = useNavigate();
  const [canRun, canApprove] = [useCan('run'), useCan('approve')];
  const start = useAction('startRun', ({ run }) => navigate(linkToRun(run.id)));
  // Sending the same form again, after an answer was lost, must not start a second run.
  const keys = useRef(new Map<string, string>());
  function submit(read: (name: string) => string | undefined): void {
    const request = {
      workflow: workflow.name,
      inputs: readInputs(workflow, read),
      budget: read('budget'),
      id: read('id'),
    };
    const sent = JSON.stringify(request);
    const idempotencyKey = keys.current.get(sent) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    keys.current.set(sent, idempotencyKey);
    start.mutate(request.id ? request : { ...request, idempotencyKey });
  }
  const capHint = `The run stops before it would spend more.${canApprove ? '' : ' Raising it needs the approve scope.'}`;
  return (
    <div className="card stack loose">
      <div className="stack tight">
        <h2>Start a run</h2>
        {workflow.description && <p className="muted">{workflow.description}</p>}
      </div>
      {workflow.scripted && (
        <Notice tone="accent" icon={FlaskConical}>
          A scripted model answers in place of Claude, so this costs nothing.
        </Notice>
      )}
      {!canRun && (
        <Notice tone="warn" icon={LockKeyhole}>
          Starting a run needs the run scope, which your token lacks.
        </Notice>
      )}
      <Form verb="Start the run" action={start} isDisabled={!canRun} onSubmit={submit}>
        {workflow.inputs.map((input) => (
          <InputField key={input.name} input={input} paths={workflow.paths} />
        ))}
        {workflow.inputs.length > 0 && <hr />}
        <div className="pair">
          <Field label="Cap in dollars" hint={capHint}>
            <input name="budget" inputMode="decimal" placeholder={workflow.budgetUsd?.toFixed(2)} />
          </Field>
          <Field label="Name of the run" note="optional" hint="The same name never starts a second run.">
            <input name="id" autoComplete="off" />
          </Field>
        </div>
      </Form>
    </div>
  );
}
