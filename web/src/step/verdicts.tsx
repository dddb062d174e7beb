import type { ReactNode } from 'react';
import { describeCoverage } from '../../../src/core/describe-event.ts';
import type { Trial } from '../../../src/core/routing.ts';
import type { Exemption, Finding, Verdict } from '../../../src/core/run.ts';
import { clip } from '../../../src/core/text.ts';
import { Disclosure, FewAtATime, Section } from '../ui/blocks.tsx';
import { count } from '../ui/format.ts';
import { labelOf, StatusIcon } from '../ui/status.tsx';

const CRITERION_LENGTH = 24;

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <FewAtATime items={findings} atOnce={10}>
      {({ message, where, claim, nearest, fix }, at) => (
        <div key={at} className="finding">
          <p>
            <strong>{message}</strong> {where && <code className="muted">{where}</code>}
          </p>
          {Object.entries({ Claim: claim, Nearest: nearest, Fix: fix }).map(
            ([name, text]) =>
              text && (
                <p key={name}>
                  <span className="muted">{name}:</span> {text}
                </p>
              ),
          )}
        </div>
      )}
    </FewAtATime>
  );
}

function Exemptions({ exemptions }: { exemptions: Exemption[] }): ReactNode {
  return (
    <Disclosure summary={<strong>{count(exemptions.length, 'exemption')}</strong>}>
      <FewAtATime items={exemptions} atOnce={10}>
        {({ figure, reason, where, claim }, index) => (
          <div key={index}>
            <p>
              <strong>{figure}</strong> <span className="tag">{labelOf(reason)}</span>{' '}
              <code className="muted">{where}</code>
            </p>
            <p className="muted">{claim}</p>
          </div>
        )}
      </FewAtATime>
    </Disclosure>
  );
}

function summarize({ passed, waived, broken, score, coverage, findings }: Verdict): string {
  const mark = score === undefined ? undefined : `${score} of 10`;
  if (waived) return `Waived: ${waived}`;
  if (broken) return 'Could not decide';
  if (!passed) return [mark, count(findings.length, 'finding')].filter(Boolean).join(', ');
  return mark ?? (coverage ? describeCoverage(coverage) : 'Passed');
}

export function Verdicts({ verdicts }: { verdicts: Verdict[] }): ReactNode {
  return (
    <div className="boxed">
      {verdicts.map((verdict) => (
        <div key={verdict.gate} className="verdict stack tight">
          <div className="row">
            <StatusIcon status={verdict.waived ? 'waived' : verdict.passed ? 'passed' : 'failed'} />
            <strong className="grow">{labelOf(verdict.gate)}</strong>
            <span className="muted">{summarize(verdict)}</span>
          </div>
          <Findings findings={verdict.findings} />
          {verdict.exemptions?.length ? <Exemptions exemptions={verdict.exemptions} /> : null}
          {verdict.marks && (
            <dl className="marks muted small">
              {verdict.marks.map(({ criterion, mark, reason }) => (
                <div key={criterion}>
                  <dt title={criterion}>{clip(criterion, CRITERION_LENGTH)}</dt>
                  <dd>{mark}</dd>
                  <dd>{reason}</dd>
                </div>
              ))}
            </dl>
          )}
          {verdict.unchecked?.length ? (
            <p className="muted small">Not checked: {verdict.unchecked.join(', ')}</p>
          ) : null}
        </div>
      ))}
    </div>
  );
}

export function Trials({ trials }: { trials: Trial[] }): ReactNode {
  return (
    <Section title="Agents that failed before">
      {trials.map(({ agent, reason, findings }) => (
        <Disclosure key={agent} summary={<strong>{agent}</strong>}>
          <p>{reason}</p>
          <Findings findings={findings} />
        </Disclosure>
      ))}
    </Section>
  );
}
