import { Graph } from '../core/graph.ts';
import type { JsonObject } from '../core/json.ts';
import { toUsd } from '../core/money.ts';
import type { Score } from '../core/routing.ts';
import { type Agent, findAgentsOf, findServersOf, type Gates, type Need, type Step } from '../core/workflow.ts';
import type { Host } from './host.ts';
import { findLacks } from './lacks.ts';
import type { PreparedRun } from './start-run.ts';

export interface StepPreview
  extends Pick<Step, 'name' | 'kind' | 'if' | 'each' | 'timeoutMs' | 'once' | 'sandboxWaiver'> {
  needs: Need[];
  /** In the order in which they would try. For a plan, its planner. */
  agents: string[];
  scores?: Score[] | undefined;
  /** Those that its agent may call, or that a plan may give tasks to, and how many times. */
  team?: { agents: string[]; most: number } | undefined;
  /** For a round of a repeated step: what ends the rounds. */
  until?: string | undefined;
  budgetUsd?: number | undefined;
  attempts: number;
  /** For a step that does work of its own. */
  gates?: Gates | undefined;
  secrets: string[];
  /** Its agents that are confined, and whether its commands are, with what they are granted. */
  sandbox?: Step['confinement'];
  /** What this machine would need, to do it. */
  lacks?: string | undefined;
}

export type AgentPreview = Omit<Agent, 'prompt' | 'env'>;

/** What a run would be. */
export interface Preview {
  workflow: string;
  principal: string;
  scripted: boolean;
  budgetUsd: number;
  principalBudgetUsd: Record<string, number>;
  concurrency: number;
  judge: string;
  inputs: JsonObject;
  /** Each after all that it needs. */
  steps: StepPreview[];
  /** Those that some step uses. */
  agents: AgentPreview[];
  mcp: { name: string; kind: string; target: string; secrets: string[] }[];
}

export function previewRun(host: Host, prepared: PreparedRun): Preview {
  const { workflow, principal, inputs, script, capNanos } = prepared;
  const { ordered } = new Graph(workflow.steps);
  const lacks = findLacks(host, prepared, ordered);
  const caps = Object.entries(principal.caps).flatMap(([period, cap]) =>
    cap === undefined ? [] : [[period, toUsd(cap)]],
  );
  return {
    workflow: workflow.name,
    principal: principal.id,
    scripted: script !== undefined,
    budgetUsd: toUsd(capNanos),
    principalBudgetUsd: Object.fromEntries(caps),
    concurrency: workflow.concurrency,
    judge: workflow.judgeModel,
    inputs,
    steps: ordered.map((step) => ({ ...previewStep(step), lacks: lacks.get(step.name) })),
    agents: [...new Set(ordered.flatMap((step) => findAgentsOf(workflow, step)))].map(
      ({ prompt, env, ...agent }) => agent,
    ),
    mcp: [...new Set(ordered.flatMap((step) => findServersOf(workflow, step)))].map((server) => ({
      name: server.name,
      kind: server.kind,
      target:
        server.kind === 'stdio' ? [server.command, ...server.args].join(' ') : server.kind === 'http' ? server.url : '',
      secrets: server.secrets,
    })),
  };
}

export function previewStep(step: Step): StepPreview {
  const { name, kind, needs, each, timeoutMs, once, sandboxWaiver, secrets = [], capNanos } = step;
  const prompt = step.kind === 'prompt' ? step : undefined;
  const members = step.kind === 'plan' ? { agents: step.team, most: step.maxTasks } : prompt?.delegation;
  return {
    name,
    kind,
    needs,
    if: step.if,
    each,
    until: step.repeat?.until,
    agents: step.kind === 'plan' ? [step.planner] : prompt ? [prompt.agent, ...(prompt.fallback ?? [])] : [],
    scores: prompt?.scores,
    team: members && { agents: members.agents.map((member) => member.name), most: members.most },
    budgetUsd: capNanos === undefined ? undefined : toUsd(capNanos),
    timeoutMs,
    attempts: step.retry.attempts,
    once,
    gates: kind === 'joint' || kind === 'approval' ? undefined : step.gates,
    secrets,
    sandbox: step.confinement,
    sandboxWaiver,
  };
}
