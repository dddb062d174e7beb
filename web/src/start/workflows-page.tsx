import { ChevronRight, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/queries.ts';
import type { WorkflowView } from '../api/types.ts';
import { count, formatUsd } from '../ui/format.ts';
import { Page, Sheet } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { ScriptedTag, StatusBadge } from '../ui/status.tsx';

export function WorkflowsPage(): ReactNode {
  const query = useApi('listWorkflows', {});
  return (
    <Page title="Workflows">
      <Loaded query={query}>
        {({ workflows }) =>
          workflows.length === 0 ? (
            <Empty icon={Workflow} title="No workflow is open to you">
              The operator registers them under <code>workflows</code> in <code>gatework.yaml</code>.
            </Empty>
          ) : (
            <Sheet>
              <p className="muted">Choose a workflow to start a run of it.</p>
              <div className="cards">
                {workflows.map((workflow) => (
                  <WorkflowCard key={workflow.name} workflow={workflow} />
                ))}
              </div>
            </Sheet>
          )
        }
      </Loaded>
    </Page>
  );
}

function WorkflowCard({ workflow }: { workflow: WorkflowView }): ReactNode {
  const { name, description, scripted, budgetUsd, inputs, problem } = workflow;
  return (
    <Link className="card stack tight" to={`/workflows/${name}`}>
      <div className="row">
        <Workflow className="toned" data-tone="accent" />
        <h2 className="clipped">{name}</h2>
        {scripted && <ScriptedTag />}
      </div>
      <p className="muted grow">{description}</p>
      <div className="row muted small">
        <span className="grow">
          {problem ? (
            <StatusBadge status="failed">Cannot be started</StatusBadge>
          ) : (
            `${count(inputs.length, 'input')} · capped at ${formatUsd(budgetUsd ?? 0)}`
          )}
        </span>
        <ChevronRight />
      </div>
    </Link>
  );
}
