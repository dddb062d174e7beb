import { toText } from '../../core/json.ts';
import { formatUsd } from '../../core/money.ts';
import type { Claim, Verdict } from '../../core/run.ts';
import { count, formatDuration } from '../../core/text.ts';
import type { ClaimView } from '../view-claims.ts';
import type { StepView } from '../view-step.ts';
import type { Report, ReportedStep } from './report.ts';

export const SCRIPTED = 'A scripted model answered in this run. Nothing was sent to Claude, and nothing was spent.';

export function formatInstant(time: string): string {
  return `${time.slice(0, 19).replace('T', ' ')} UTC`;
}

export function formatSpan({ startedAt, endedAt }: Pick<ReportedStep, 'startedAt' | 'endedAt'>): string {
  return startedAt && endedAt ? formatDuration(Date.parse(endedAt) - Date.parse(startedAt)) : '';
}

export function describeGates({ gates, repairs }: ReportedStep): string {
  const describe = ({ gate, passed, waived, broken, score }: Verdict): string =>
    `${gate} ${waived ? 'waived' : broken ? 'undecided' : passed ? 'passed' : 'failed'}${score === undefined ? '' : ` (${score}/10)`}`;
  return [...gates.map(describe), ...(repairs > 0 ? [count(repairs, 'repair')] : [])].join(', ');
}

/** Whatever a reader should know before trusting the step's work. */
export function listCaveats({ gates, decision, delegatesWaived }: StepView): string[] {
  const failed = gates.filter(({ passed }) => !passed).map(({ gate }) => gate);
  return [
    ...gates.flatMap(({ gate, waived }) => (waived ? `The ${gate} gate was waived: ${waived}` : [])),
    ...(delegatesWaived ? [`The gates on its delegates' answers were waived: ${delegatesWaived}`] : []),
    ...(failed.length > 0 && decision
      ? [`It did not pass the ${failed.join(' or the ')} gate. ${decision.by} accepted it.`]
      : []),
    ...(decision?.replaced ? [`${decision.by} replaced ${decision.replaced.join(', ')}, which no gate has seen.`] : []),
    ...gates.flatMap(({ unchecked }) => (unchecked ? `Not checked for facts: ${unchecked.join(', ')}` : [])),
  ];
}

export function describeRepair({ repaired, finding }: ClaimView): string {
  return finding ? `${repaired ? 'Repaired. The gate had found: ' : ''}${finding.message}` : '';
}

export function describeUnconfirmedFigures({ unconfirmed = [] }: Pick<Claim, 'unconfirmed'>): string[] {
  return unconfirmed.map(({ figure, reason }) => `${figure} is unconfirmed. ${reason}`);
}

export const EXEMPTION_COLUMNS = ['Exempt from the facts gate', 'Reason', 'Statement', 'Where'];

export function listExemptionRows({ gates }: StepView): string[][] {
  return gates.flatMap(({ exemptions = [] }) =>
    exemptions.map(({ figure, reason, claim, where }) => [figure, reason, claim, where]),
  );
}

export function listFacts({ run, inputs, results, clash }: Report): [string, string][] {
  const statuses = new Map<string, number>();
  for (const { status } of results.flatMap(({ documents }) => documents.flatMap(({ claims }) => claims)))
    statuses.set(status, (statuses.get(status) ?? 0) + 1);
  const estimated = run.estimatedUsd > 0 ? `, and ${formatUsd(run.estimatedUsd)} is an upper bound` : '';
  return [
    ['Status', [run.status.replace('_', ' '), run.reason ?? clash].filter(Boolean).join(': ')],
    ['Started', `${formatInstant(run.startedAt)}, as ${run.principal}`],
    ['Took', formatSpan(run) || 'It has not ended'],
    [
      'Cost',
      `${formatUsd(run.costUsd)} of ${formatUsd(run.budgetUsd)}. The gates took ${formatUsd(run.gateCostUsd)}${estimated}`,
    ],
    ['Claims', [...statuses].map(([status, claims]) => `${claims} ${status}`).join(', ') || 'None'],
    ...Object.entries(inputs).map(([name, value]): [string, string] => [`Input ${name}`, toText(value)]),
  ];
}
