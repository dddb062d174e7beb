import { toText } from '../core/json.ts';
import { formatUsd, sumNanos, toUsd } from '../core/money.ts';
import { clip, count, formatDuration } from '../core/text.ts';
import type { Batch } from '../operations/batch.ts';
import type { Host } from '../operations/host.ts';

import { type AgentPreview, type Preview, previewRun, type StepPreview } from '../operations/preview.ts';
import type { PreparedRun } from '../operations/start-run.ts';
import { describeCaps } from './batch.ts';
import { alignColumns } from './table.ts';
import { oneLine, paint, printJson, showPath } from './terminal.ts';

type Fact = [label: string, text: string | false | undefined];

const list = (items: string[] = []): string => items.join(', ');

/** A title, and under it the facts that have any text. */
function section(title: string, facts: Fact[], depth: number): string[] {
  const rows = facts.flatMap(([label, text]) => (text ? [[paint('dim', oneLine(label)), oneLine(text)]] : []));
  const margin = '  '.repeat(depth);
  return [margin + paint('bold', oneLine(title)), ...alignColumns(rows).map((row) => `${margin}  ${row}`)];
}

/** For a batch, `prepared` is its first run. */
export function printPreview(
  host: Host,
  prepared: PreparedRun,
  batch: Batch | undefined,
  { json }: { json?: boolean },
): void {
  const preview = previewRun(host, prepared);
  if (!json) return void process.stdout.write(formatPreview(preview, batch));
  const runs = batch?.rows.map(({ line, run }) => ({ line, inputs: run.inputs }));
  const totalBudgetUsd = batch && toUsd(sumNanos(batch.rows.map(({ run }) => run.capNanos)));
  printJson({ ...preview, ...(batch && { inputs: undefined, totalBudgetUsd, runs }) });
}

function formatPreview(preview: Preview, batch: Batch | undefined): string {
  const { workflow, principal, scripted, budgetUsd, concurrency, judge, steps, agents, mcp } = preview;
  const periods = Object.entries(preview.principalBudgetUsd).map(([period, usd]) => `${formatUsd(usd)} ${period}`);
  const inputs = batch
    ? batch.rows.map(({ line, run }): Fact => [`line ${line}`, clip(toText(run.inputs), 200)])
    : Object.entries(preview.inputs).map(([name, value]): Fact => [name, clip(toText(value), 200) || 'nil']);
  const lacks = [...new Set(steps.flatMap((step) => step.lacks?.split(' and ') ?? []))];
  const group = (title: string, parts: string[][]): string[] =>
    parts.length > 0 ? [paint('bold', title), ...parts.flat()] : [];
  const blocks = [
    section(
      workflow,
      [
        ['cap', batch ? describeCaps(batch.rows) : `${formatUsd(budgetUsd)} for the run`],
        ['as', [principal, ...periods].join(', ')],
        ['judge', judge],
        ['model', scripted && 'scripted, at no cost'],
        ['at once', count(concurrency, 'step')],
      ],
      0,
    ),
    inputs.length > 0 ? section('Inputs', inputs, 0) : [],
    group(
      'Steps',
      steps.map((step) => section(`${step.name} (${step.kind})`, describeStep(step), 1)),
    ),
    group(
      'Agents',
      agents.map((agent) => section(agent.name, describeAgent(agent), 1)),
    ),
    group(
      'MCP servers',
      mcp.map(({ name, kind, target, secrets }) =>
        section(
          name,
          [
            [kind, target],
            ['secrets', list(secrets)],
          ],
          1,
        ),
      ),
    ),
    [
      ...(lacks.length > 0 ? [oneLine(`To run it, this machine needs ${list(lacks)}.`)] : []),
      'This was a dry run: nothing was started or stored.',
    ],
  ];
  return `${blocks.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`;
}

function describeStep(step: StepPreview): Fact[] {
  const { kind, each, team, gates, sandbox, budgetUsd } = step;
  const needs = step.needs.map(({ step, allow }) =>
    allow.length > 0 ? `${step} (even if ${allow.join(' or ')})` : step,
  );
  const scoreOf = (name: string): number | undefined => step.scores?.find(({ agent }) => agent === name)?.score;
  const agents = step.agents.map((name) =>
    scoreOf(name) === undefined ? name : `${name} (scores ${scoreOf(name)?.toFixed(2)})`,
  );
  const hasCommands = kind === 'run' || gates?.checks.some((check) => typeof check === 'string');
  const isHeld = sandbox?.commands || step.agents.some((name) => sandbox?.agents.includes(name));
  return [
    ['after', list(needs)],
    ['if', step.if],
    ['each', typeof each === 'string' ? each : each && count(each.length, 'item')],
    ['until', step.until],
    [kind === 'plan' ? 'planner' : 'agent', agents.join(', then ')],
    [
      kind === 'plan' ? 'team' : 'delegates',
      team && `${list(team.agents)}, up to ${count(team.most, kind === 'plan' ? 'task' : 'time')}`,
    ],
    ['gates', describeGates(step)],
    ['cap', budgetUsd !== undefined && `${formatUsd(budgetUsd)}${each === undefined ? '' : ' for each item'}`],
    [
      'limits',
      gates && `${count(step.attempts, 'attempt')} of ${formatDuration(step.timeoutMs)}${step.once ? ', once' : ''}`,
    ],
    ['secrets', list(step.secrets)],
    ['sandbox', list([...(sandbox?.agents ?? []), ...(hasCommands && isHeld ? ['its commands'] : [])])],
    [
      'no sandbox',
      step.sandboxWaiver
        ? `waived: ${step.sandboxWaiver}`
        : hasCommands && !isHeld && 'its commands can do all that you can',
    ],
    ['network', list(sandbox?.network)],
    ['mounts', list(sandbox?.mounts.map(showPath))],
  ];
}

function describeGates({ kind, gates }: StepPreview): string | undefined {
  if (!gates) return undefined;
  const { checks, facts, quality, repairs } = gates;
  const reviewers = checks.flatMap((check) =>
    typeof check !== 'string' && 'agent' in check ? `review by ${check.agent}` : [],
  );
  const checking = [
    ...(checks.length > reviewers.length ? [count(checks.length - reviewers.length, 'check')] : []),
    ...reviewers,
  ];
  if (kind === 'run') return list(checking);
  const judging = [
    'waive' in facts ? `facts waived (${facts.waive})` : 'facts',
    'waive' in quality ? `quality waived (${quality.waive})` : `quality of ${quality.min} or more`,
  ];
  return `${list([...checking, ...judging])}; up to ${count(repairs, 'repair')}`;
}

function describeAgent({ model, runtime, tools, approve, skills, mounts, network, secrets }: AgentPreview): Fact[] {
  const hasWeb = tools.some((tool) => tool.startsWith('Web'));
  return [
    ['model', `${model}, on ${runtime}`],
    ['tools', list(tools) || 'none'],
    ['asks for', list(approve)],
    ['skills', list(skills)],
    ['mounts', list(mounts.map(showPath))],
    ['network', list(network) || (hasWeb && !network && 'any public domain, with its web tools')],
    ['secrets', list(secrets)],
  ];
}
