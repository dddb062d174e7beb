import { Hand, LockKeyhole } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useApi, useCan } from '../api/queries.ts';
import type { GraphNode, RunGraph, StepRef } from '../api/types.ts';
import { Documents } from '../claims/documents.tsx';
import { listAncestors, listLeaves } from '../run/nodes.ts';
import { StepFiles } from '../step/file-row.tsx';
import { Trials, Verdicts } from '../step/verdicts.tsx';
import { Disclosure, FewAtATime, Section } from '../ui/blocks.tsx';
import { linkToRun } from '../ui/links.ts';
import { Loaded, Notice } from '../ui/states.tsx';
import { StatusIcon } from '../ui/status.tsx';
import { Decisions } from './decisions.tsx';

/** All that a person needs to settle a waiting step. */
export function Review({ run, node }: { run: RunGraph; node: GraphNode }): ReactNode {
  const ref = { run: run.id, step: node.id };
  const query = useApi('getStep', ref);
  const canApprove = useCan('approve');
  const ancestors = listAncestors(run.nodes, node);
  const earlier = listLeaves(ancestors).filter(({ status, kind }) => status === 'passed' && kind !== 'joint');
  return (
    <Loaded query={query}>
      {(view) => (
        <>
          <Notice tone="warn" icon={Hand}>
            <p className={view.isCall ? 'mono' : 'question'}>{view.question ?? view.reason}</p>
          </Notice>
          {view.gates.length > 0 && (
            <Section title="Gates">
              <Verdicts verdicts={view.gates} />
            </Section>
          )}
          {view.question === undefined && (view.draft !== undefined || view.files.length > 0) && (
            <Section title="Its work, which has not passed">
              <Work {...ref} />
            </Section>
          )}
          {view.handoff && view.handoff.tried.length > 1 && <Trials trials={view.handoff.tried.slice(0, -1)} />}
          {earlier.length > 0 && (
            <Section title="Earlier steps">
              <FewAtATime items={earlier} atOnce={10}>
                {({ id, status }, at) => (
                  <Disclosure
                    key={id}
                    startsOpen={at === 0 && node.kind === 'approval'}
                    summary={
                      <>
                        <StatusIcon status={status} />
                        <strong className="clipped">{id}</strong>
                      </>
                    }
                  >
                    <Work run={run.id} step={id} />
                  </Disclosure>
                )}
              </FewAtATime>
            </Section>
          )}
          {canApprove ? (
            // A form that was opened on one subject closes when the step comes to have another.
            <Decisions key={view.subject} run={run.id} node={node} view={view} ancestors={ancestors} />
          ) : (
            <Notice tone="plain" icon={LockKeyhole}>
              Deciding needs the approve scope, which your token lacks.
            </Notice>
          )}
        </>
      )}
    </Loaded>
  );
}

function Work(ref: StepRef): ReactNode {
  const navigate = useNavigate();
  const openClaim = (claim: number): void =>
    void navigate(linkToRun(ref.run, 'claims', { step: ref.step, claim: String(claim) }));
  return (
    <>
      <Loaded query={useApi('getClaims', ref)}>
        {({ documents }) => <Documents documents={documents} onSelect={openClaim} />}
      </Loaded>
      <StepFiles {...ref} />
    </>
  );
}
