import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import type { StepRef } from '../api/types.ts';
import { Section } from '../ui/blocks.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { StatusBadge } from '../ui/status.tsx';
import { Diff } from './diff.tsx';
import { Findings } from './verdicts.tsx';

export function Repairs(ref: StepRef): ReactNode {
  return (
    <Loaded query={useApi('getRepairs', ref)}>
      {({ repairs }) =>
        repairs.length === 0 ? (
          <Empty icon={Wrench} title="No repairs">
            When a gate sends work back, its findings and what the agent changed appear here.
          </Empty>
        ) : (
          repairs.map(({ at, findings, diffs, passed }, index) => (
            <Section
              key={at}
              title={`Repair ${index + 1}`}
              aside={
                <StatusBadge status={passed ? 'passed' : 'failed'}>
                  {passed ? 'Then passed' : 'Failed again'}
                </StatusBadge>
              }
            >
              <Findings findings={findings} />
              {diffs.map((diff) => (
                <Diff key={diff.name} diff={diff} />
              ))}
              {diffs.length === 0 && <p className="muted">The agent changed nothing.</p>}
            </Section>
          ))
        )
      }
    </Loaded>
  );
}
