import { formatAddress } from '../core/citations.ts';
import { describeCoverage } from '../core/describe-event.ts';
import { type Citation, type Claim, type Exemption, formatFinding } from '../core/run.ts';
import { clip, count } from '../core/text.ts';
import type { CheckResult, CheckStatus } from '../operations/check-result.ts';
import { defuse, markOf, oneLine } from './terminal.ts';

const MAX_QUOTE_LENGTH = 160;

/** A failure takes precedence over an unconfirmed result. */
export function getExitCode(statuses: Set<CheckStatus>): number {
  if (statuses.has('failed')) return 1;
  return statuses.has('unconfirmed') ? 4 : 0;
}

export function formatBatchLine({ claims, ...result }: CheckResult): string {
  return `${JSON.stringify(result)}\n`;
}

export function formatCheckResult(result: CheckResult): string {
  const { findings, claims = [], exemptions = [] } = result;
  const blocks = [
    ...findings.map(formatFinding),
    ...claims.flatMap(formatUnconfirmedFigures),
    exemptions.map(formatExemption).join('\n'),
  ];
  return `${[...blocks.filter(Boolean).map(defuse), formatSummary(result)].join('\n\n')}\n`;
}

function formatUnconfirmedFigures({ where, text, unconfirmed = [], evidence }: Claim): string[] {
  return unconfirmed.map(({ figure, reason }) =>
    [
      `${where}: ${figure} is unconfirmed. ${reason}`,
      `  Claim: ${text}`,
      ...evidence.filter((citation) => citation.figure === figure).map(formatOccurrence),
    ].join('\n'),
  );
}

function formatOccurrence({ origin, location, quote }: Citation): string {
  const address = [origin.label, formatAddress(location)].filter(Boolean).join(', ');
  return `  Occurs in: ${oneLine(address)}: "${clip(oneLine(quote), MAX_QUOTE_LENGTH)}"`;
}

function formatExemption({ where, figure, reason }: Exemption): string {
  return `${where}: ${oneLine(figure)} is exempt (${reason}).`;
}

function formatSummary({ id, status, findings, unconfirmed, coverage }: CheckResult): string {
  const outcome = {
    passed: 'passed',
    unconfirmed: `has no finding, but ${count(unconfirmed.length, 'unconfirmed figure')}`,
    failed: `has ${count(findings.length, 'finding')}`,
  }[status];
  const claims = coverage ? ` ${status === 'failed' ? 'Other claims' : 'Claims'}: ${describeCoverage(coverage)}.` : '';
  return `${markOf(status)} ${defuse(String(id))} ${outcome}.${claims}`;
}
