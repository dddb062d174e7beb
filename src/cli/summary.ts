import { describeCoverage, describeDecision } from '../core/describe-event.ts';
import { toText } from '../core/json.ts';
import { formatUsd } from '../core/money.ts';
import { ENTRY_PART, namePart, splitPart } from '../core/parts.ts';
import { formatFinding, measureCoverage, nameOf, type Verdict } from '../core/run.ts';
import { clip, count, formatDuration } from '../core/text.ts';
import { findTightestCap } from '../core/tightest-cap.ts';
import { type Digest, MOST_INSTANCES } from '../operations/digest.ts';
import type { DelegationView } from '../operations/view-delegations.ts';
import type { RunSummary, RunView } from '../operations/view-run.ts';
import type { StepView } from '../operations/view-step.ts';
import { listWaivers } from '../operations/waivers.ts';
import { alignColumns } from './table.ts';
import {
  defuse,
  formatTime,
  indent,
  markOf,
  oneLine,
  paint,
  paintStatus,
  quoteForShell,
  showPath,
} from './terminal.ts';

const MOST_FINDINGS = 10;
const SUBJECT_LENGTH = 12;
const OUTPUT_LENGTH = 2000;

export function formatRun(view: Digest): string {
  const steps = pickSteps(view);
  const table = alignColumns(
    steps.map(([id, step]) => [
      `${markOf(step.status)} ${id}`,
      paintStatus(step.status),
      formatSpan(step),
      step.costUsd > 0 ? formatUsd(step.costUsd) : '',
      describeProgress(step),
    ]),
    [2, 3],
  );
  const lines = steps.flatMap(([, step], at) => [
    table[at] ?? '',
    ...explain(step).map((line) => indent(defuse(line), 4)),
  ]);
  const title = `${paint('bold', view.id)} ${paintStatus(view.status)} ${view.endedAt ? 'after' : 'for'} ${formatSpan(view)}`;
  const sections = [
    [title, ...lines],
    showResult(view),
    [...showWaivers(view), ...listFacts(view)],
    listNextSteps(view),
  ];
  return `${sections
    .filter((section) => section.length > 0)
    .map((section) => section.join('\n'))
    .join('\n\n')}\n`;
}

export function formatRuns(runs: RunSummary[]): string {
  if (runs.length === 0) return 'Nothing has been run here. Try: gatework demo\n';
  const rows = runs.map((run) => [
    run.id,
    paintStatus(run.status) + (run.unattended ? ' (no worker)' : ''),
    formatUsd(run.costUsd),
    formatTime(run.startedAt),
    oneLine(run.workflow) + (run.scripted ? ' (scripted)' : ''),
  ]);
  const header = ['RUN', 'STATUS', 'COST', 'STARTED', 'WORKFLOW'].map((name) => paint('dim', name));
  return `${alignColumns([header, ...rows], [2]).join('\n')}\n`;
}

function pickSteps(view: RunView): [string, StepView][] {
  let shown = 0;
  let isCrowded = false;
  return Object.entries(view.steps).filter(([id, step]) => {
    // The entry of a nested workflow is no work, and one that was skipped is one line.
    const part = splitPart(id);
    const entry = part && view.steps[namePart(part.of, ENTRY_PART)];
    if (entry?.status === 'skipped' || (entry === step && step.status === 'passed')) return false;
    if (id.endsWith(']'))
      return !isCrowded || ((step.reason !== undefined || step.status === 'running') && shown++ < MOST_INSTANCES);
    isCrowded = (step.instances ?? 0) > MOST_INSTANCES;
    shown = 0;
    return true;
  });
}

function formatSpan({ startedAt, endedAt, status }: StepView | RunView): string {
  if (!startedAt || status === 'pending' || status === 'skipped') return '';
  return formatDuration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt));
}

function describeProgress({ gates, repairs, attempts, instances, agent, tried }: StepView): string {
  const describe = ({ gate, passed, waived, score }: Verdict): string =>
    waived
      ? paint('yellow', `${gate} waived`)
      : `${markOf(passed ? 'passed' : 'failed')} ${gate}${score === undefined ? '' : ` ${score}`}`;
  const notes = [
    instances ? count(instances, 'instance') : '',
    tried ? `${agent} after ${tried.join(', ')}` : '',
    repairs ? count(repairs, 'repair') : '',
    attempts > 1 ? count(attempts, 'attempt') : '',
  ];
  return [...gates.map(describe), paint('dim', notes.filter(Boolean).join(', '))].filter(Boolean).join('  ');
}

function explain({ reason, gates, reviewDir, decision, files, handoff, delegations = [] }: StepView): string[] {
  const shown = delegations.filter(({ status }, at) => at < MOST_INSTANCES || status !== 'passed');
  const findings = gates.flatMap(({ gate, findings: found }) =>
    found.map((finding) => `- ${gate}: ${clip(formatFinding(finding), 1000)}`),
  );
  return [
    ...(handoff?.tried
      .slice(0, -1)
      .map((trial) => `${trial.agent} failed first: ${clip(oneLine(trial.reason), 300)}`) ?? []),
    ...shown.map(describeDelegation),
    ...(shown.length < delegations.length ? [`and ${delegations.length - shown.length} more that passed`] : []),
    ...(reason ? [reason] : []),
    ...(decision?.action === 'approved' ? [`It was ${describeDecision(decision)}`] : []),
    ...findings.slice(0, MOST_FINDINGS),
    ...(findings.length > MOST_FINDINGS ? [`- and ${findings.length - MOST_FINDINGS} more, which --json lists`] : []),
    ...(reviewDir ? [`Its files are kept, unpublished, in ${showPath(reviewDir)}`] : []),
    ...(reviewDir && files.length > 0 ? [`It wrote ${clip(oneLine(files.join(', ')), 300)}`] : []),
  ];
}

function describeDelegation({ id, status, costUsd, tokens, description, lastTool, reason }: DelegationView): string {
  const more = status === 'running' ? lastTool : reason;
  const spent = `${formatUsd(costUsd)}, ${count(tokens, 'token')}`;
  return oneLine(`${id} ${status}, ${spent}: ${description}${more ? ` (${more})` : ''}`);
}

/** A workflow's last step is usually its answer. */
function showResult({ status, steps }: RunView): string[] {
  const [id, last] =
    Object.entries(steps).findLast(([name, step]) => !name.endsWith(']') && step.status === 'passed') ?? [];
  const output = toText(last?.output).trim();
  if (status !== 'passed' || !output) return [];
  const more = output.length > OUTPUT_LENGTH ? [paint('dim', '  (--json has all of it)')] : [];
  return [paint('dim', `Output of ${id}:`), indent(defuse(clip(output, OUTPUT_LENGTH)), 2), ...more];
}

function showWaivers({ steps, verdicts }: Digest): string[] {
  const waivers = listWaivers({ ...steps, '': { gates: verdicts.all } });
  return waivers.map(({ what, reason }) => `Waived     ${what}: ${oneLine(reason)}`);
}

function listFacts(view: Digest): string[] {
  const { verdicts, hasFiles } = view;
  const parts = [
    view.gateCostUsd > 0 ? `${formatUsd(view.gateCostUsd)} on gates` : '',
    view.estimatedUsd > 0 ? `${formatUsd(view.estimatedUsd)} estimated for calls whose usage was lost` : '',
    view.scripted ? 'scripted, so nothing was really spent' : '',
  ].filter(Boolean);
  const unchecked = verdicts.all.flatMap((verdict) => verdict.unchecked ?? []);
  const claims = verdicts.ofPassed.flatMap((verdict) => verdict.claims ?? []);
  return [
    ...(claims.length > 0 ? [`Claims     ${describeCoverage(measureCoverage(claims))}`] : []),
    ...(unchecked.length > 0 ? [`Unchecked  ${clip(oneLine(unchecked.join(', ')), 300)}`] : []),
    `Spent      ${formatUsd(view.costUsd)} of ${formatUsd(view.budgetUsd)}${parts.length > 0 ? ` (${parts.join('; ')})` : ''}`,
    ...(hasFiles
      ? [
          `Artifacts  ${view.unpublished ? `in the store; to fetch them: gatework artifacts ${view.id}` : showPath(view.artifactsDir)}`,
        ]
      : []),
  ];
}

function listNextSteps(view: RunView): string[] {
  if (view.opened && view.status !== 'waiting')
    return view.unattended ? [`Its program has gone. To close the run: gatework cancel ${view.id}`] : [];
  const resume = `gatework resume ${view.id}`;
  const find = (test: (step: StepView) => boolean): [string, StepView] | undefined =>
    Object.entries(view.steps).find(([, step]) => step.instances === undefined && test(step));
  const doubled = (usd = 0): number => Math.max(1, Math.ceil(usd * 2));
  const [stopped, ...others] = Object.keys(view.steps).filter((id) => view.steps[id]?.overBudget === 'step');
  const overStep = findTightestCap(view.steps, stopped);
  // A step's name raises the cap of all of its instances.
  const capped =
    overStep && (others.some((id) => nameOf(id) === nameOf(overStep.step)) ? nameOf(overStep.step) : overStep.step);
  const waiting = find((step) => step.status === 'waiting');
  return [
    view.reason && defuse(view.reason),
    view.resumeAt &&
      `It has work to do again at ${formatTime(view.resumeAt)}. If no worker is running by then: ${resume}`,
    view.unattended && `No worker is on this run. To carry on: ${resume}`,
    view.status === 'paused' && !view.unattended && `To carry on: ${resume}`,
    view.status === 'failed' &&
      find((step) => step.status === 'failed' && !step.decision) &&
      `To try the failed steps again: ${resume}`,
    find((step) => step.overBudget === 'principal') &&
      `Once the cap of ${view.principal} has room again, or is raised in gatework.yaml: ${resume}`,
    find((step) => step.overBudget === 'run') &&
      `To raise the run's cap: ${resume} --budget ${doubled(view.budgetUsd)}`,
    capped &&
      `To raise the step's cap: ${resume} --step ${quoteForShell(capped)} --budget ${doubled(overStep.budgetUsd)}`,
    ...(waiting ? listChoices(view.id, ...waiting) : []),
    view.status === 'cancelled' && `To take it up after all: gatework rerun ${view.id} --reload`,
  ].filter((line) => typeof line === 'string');
}

function listChoices(runId: string, id: string, { question, agent, draft, subject, isCall }: StepView): string[] {
  const named = `${runId} ${quoteForShell(id)}`;
  const seen = `--subject ${subject?.slice(0, SUBJECT_LENGTH)} --resume`;
  if (question && isCall)
    return alignColumns(
      [
        ['To allow the call:', `gatework approve ${named} ${seen}`],
        ['To refuse it:', `gatework reject ${named} ${seen} --reason '…'`],
      ],
      [],
    );
  const isAsking = agent !== undefined && draft === undefined;
  return alignColumns(
    [
      ...(agent ? [[isAsking ? 'To answer it:' : 'To give it a fact:', `gatework tell ${named} '…' --resume`]] : []),
      ...(isAsking
        ? []
        : [['To pass it:', `gatework approve ${named} ${seen}${question ? '' : ' [--output …] [--file …]'}`]]),
      ['To send work back:', `gatework reject ${named} --resume --reason '…' --retry${question ? ' STEP' : ''}`],
      ['To fail it:', `gatework reject ${named}`],
    ],
    [],
  );
}
