import { Calculator } from 'lucide-react';
import type { ReactNode } from 'react';
import { groupCitations } from '../../../src/core/citations.ts';
import type { ClaimView } from '../api/types.ts';
import { Findings } from '../step/verdicts.tsx';
import { Section } from '../ui/blocks.tsx';
import { StatusBadge } from '../ui/status.tsx';
import { CitationCard } from './citation-card.tsx';

const MEANINGS: Partial<Record<ClaimView['status'], string>> = {
  weak: 'It rests only on the snippet of a search result.',
  estimate: 'It is labelled as the writer’s own estimate or advice, so it needs no source.',
  unchecked: 'No judge has ruled on it.',
};

export function ClaimSource({ run, claim }: { run: string; claim: ClaimView }): ReactNode {
  const { text, where, status, repaired, finding, evidence, arithmetic = [], unconfirmed = [] } = claim;
  const citationGroups = groupCitations(evidence);
  return (
    <div className="scroller padded stack loose">
      <div className="stack tight">
        <div className="row wrap">
          <StatusBadge status={status} />
          {repaired && <StatusBadge status="repaired" />}
          <code className="muted">{where}</code>
        </div>
        <p className="claim-text">{text}</p>
        {MEANINGS[status] && <p className="muted">{MEANINGS[status]}</p>}
        {unconfirmed.map(({ figure, reason }) => (
          <p key={`${figure} ${reason}`} className="muted">
            <strong>{figure}</strong> is unconfirmed. {reason}
          </p>
        ))}
      </div>
      {arithmetic.length > 0 && (
        <Section title="Arithmetic">
          {arithmetic.map((line) => (
            <p key={line} className="row mono">
              <Calculator className="muted" />
              {line}
            </p>
          ))}
        </Section>
      )}
      {citationGroups.length > 0 && (
        <Section title={citationGroups.length > 1 ? 'Sources' : 'Source'}>
          {citationGroups.map((group) => (
            <CitationCard key={`${group.hash} ${group.locations[0]?.start} ${group.quote}`} run={run} group={group} />
          ))}
        </Section>
      )}
      {finding && (
        <Section title={repaired ? 'What the gate sent back' : 'What is wrong'}>
          <Findings findings={[finding]} />
        </Section>
      )}
    </div>
  );
}
