import type { Json, JsonObject } from './json.ts';
import type { Nanos } from './money.ts';
import { serverOf } from './principal.ts';
import type { Levels, Score } from './routing.ts';

/**
 * A validated workflow with its defaults filled in. Runs store it as JSON,
 * so a change to these types needs a migration.
 */
export interface Workflow {
  name: string;
  description?: string | undefined;
  inputs: Input[];
  capNanos: Nanos;
  concurrency: number;
  agents: Agent[];
  steps: Step[];
  mcp?: McpServer[] | undefined;
  /** `from` is the real path of the folder that every workspace starts from. The others are globs. */
  workspace?: { from?: string | undefined; protect: string[]; append: string[] } | undefined;
  judgeModel: string;
  /** The operator's additions to the built-in price table. */
  prices: Record<string, Price>;
}

/** What an agent with `memory` writes here is kept for later runs, and is no artifact. */
export const NOTE_FILE = 'gatework-memory.md';

export type InputType = 'string' | 'number' | 'boolean' | 'list' | 'object' | 'path';

export type Choice = string | number;

export interface Input {
  name: string;
  type: InputType;
  /** The only values that it may have. */
  enum?: Choice[] | undefined;
  description?: string | undefined;
  default?: Json | undefined;
}

export interface Agent {
  name: string;
  prompt: string;
  model: string;
  /** As a delegate it has its coordinator's model instead. */
  inheritsModel?: true | undefined;
  runtime: 'claude-code' | 'direct' | 'managed';
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max' | undefined;
  maxTurns?: number | undefined;
  maxTokens: number;
  tools: string[];
  /** Folder names under the agent's part of the snapshot. */
  skills: string[];
  /** Absolute paths that the agent may read. */
  mounts: string[];
  /** Domains, each perhaps with a port. With none, its web tools reach any public one and its commands reach nothing. */
  network?: string[] | undefined;
  env: Record<string, string>;
  secrets?: string[] | undefined;
  /** Patterns for the tools whose every call needs a person's approval. */
  approve?: string[] | undefined;
}

/** `args`, `env` and `url` are templates. `${NAME}` in `headers` is one of its secrets. */
export type McpServer = { name: string; secrets: string[]; timeoutMs: number } & (
  | { kind: 'stdio'; command: string; args: string[]; env: Record<string, string>; folder: string }
  | { kind: 'http'; url: string; headers: Record<string, string> }
  /** Its tools are functions of the program that defined the workflow. */
  | { kind: 'code' }
);

/** Which of a step's processes run under the operating system's sandbox. */
export interface Confinement {
  agents: string[];
  /** Its own command and its checks. Those of a confined agent are confined in any case, with that agent's grants. */
  commands: boolean;
  network: string[];
  mounts: string[];
}

export interface Need {
  step: string;
  allow: ('skipped' | 'failed')[];
}

export interface Retry {
  attempts: number;
  delayMs: number;
}

export interface Waiver {
  waive: string;
}

/** A file of the workspace, and the JSON Schema that it must fit. */
export interface FileCheck {
  file: string;
  schema: JsonObject;
}

/** A shell command, an agent that reviews, a file's schema, or a function of the program that defined the workflow. */
export type Check = string | { agent: string } | FileCheck | { function: string; source: string };

export interface Gates {
  checks: Check[];
  facts: Waiver | { files: string[]; votes: number };
  quality: Waiver | { rubric?: string | undefined; min: number };
  /** Why a managed coordinator may read its delegates' answers before any gate. */
  delegates?: Waiver | undefined;
  repairs: number;
  timeoutMs: number;
}

interface StepBase {
  name: string;
  needs: Need[];
  if?: string | undefined;
  each?: string | Json[] | undefined;
  output?: JsonObject | undefined;
  env: Record<string, string>;
  capNanos?: Nanos | undefined;
  timeoutMs: number;
  retry: Retry;
  artifacts?: string[] | undefined;
  gates: Gates;
  /** What may have been done is never done again without a person's say. */
  once?: boolean | undefined;
  secrets?: string[] | undefined;
  confinement?: Confinement | undefined;
  /** Why what would be confined is not. */
  sandboxWaiver?: string | undefined;
  /** Those of its agents that have `memory`. */
  remembering?: string[] | undefined;
  /** For a step of a nested workflow. */
  within?: Within | undefined;
  /** The step that fails when this one does. */
  whole?: string | undefined;
  /** For a round of a `prompt` or `run` step. It is skipped if `until` holds of the `previous` one. */
  repeat?: { until: string; previous?: string | undefined } | undefined;
}

export interface Within {
  /** What the names of that workflow's steps start with in the run. */
  prefix: string;
  /** Where the files beside that workflow are in the snapshot. */
  part: string;
}

/** An input of a nested workflow: what the template gives, or else the default. */
export interface Argument extends Input {
  template?: string | undefined;
}

/** Joins a nested workflow to the one around it. It does no work but to hand values on. */
export interface JointStep extends StepBase {
  kind: 'joint';
  joint:
    | {
        type: 'enter';
        arguments: Argument[];
        names: string[];
        previous?: string | undefined;
        until?: string | undefined;
      }
    | { type: 'leave'; prefix: string; names: string[] }
    | { type: 'conclude'; rounds: string[]; until: string };
}

/** An agent that a model may choose. In a nested workflow, it knows it by its `alias`. */
export interface Member {
  name: string;
  alias?: string;
  description: string;
}

export interface PromptStep extends StepBase {
  kind: 'prompt';
  /** The first to try. In an attempt, the one whose turn it is. */
  agent: string;
  /** Those that try next, in order. */
  fallback?: string[] | undefined;
  /** With `requires`: how every agent scored. */
  scores?: Score[] | undefined;
  prompt: string;
  /** The step whose conversation this one goes on from. */
  follows?: string | undefined;
  /** The agents that its own may hand work to, and how many times in all. */
  delegation?: { agents: Member[]; most: number } | undefined;
  /** Why one of its coordinators, a managed one, reads their answers ungated. */
  delegatesWaiver?: string | undefined;
  /** For a part of the plan step `of`: the planner that added it, if one did, and for a planner its round. */
  part?: { of: string; by?: string | undefined; round?: number | undefined } | undefined;
}

/** It needs its planners and their tasks, which take their settings from it. Its output is the last task's. */
export interface PlanStep extends StepBase {
  kind: 'plan';
  goal: string;
  planner: string;
  team: (Member & { capabilities: Levels })[];
  maxTasks: number;
  /** How many plans there may be in all. */
  rounds: number;
  /** The inputs and earlier steps that a task may be shown. */
  offers: { inputs: string[]; steps: string[] };
}

export interface RunStep extends StepBase {
  kind: 'run';
  command: string;
}

export interface ApprovalStep extends StepBase {
  kind: 'approval';
  question: string;
}

/** The one step of a run that a program has opened, and does the work of itself. */
export interface ProgramStep extends StepBase {
  kind: 'program';
}

export type Step = PromptStep | PlanStep | JointStep | RunStep | ApprovalStep | ProgramStep;

/** What the step is to do, as its author wrote it. */
export function taskOf(step: Step): string {
  if (step.kind === 'program' || step.kind === 'joint') return '';
  if (step.kind === 'approval') return step.question;
  if (step.kind === 'plan') return step.goal;
  return step.kind === 'run' ? step.command : step.prompt;
}

/** A step's checks and rubric describe its result, so they are not for the work that leads to it. */
export function toInterimGates(gates: Gates): Gates {
  return { ...gates, checks: [], quality: 'waive' in gates.quality ? gates.quality : { min: gates.quality.min } };
}

/**
 * The step and its `context` as they would be stored, to be compared. Caps, time limits, retries and repairs decide
 * whether a step finishes, not what comes of it, so they are left out.
 */
export function describeWork(step: Step, context: unknown[] = []): unknown {
  const { capNanos, timeoutMs, retry, once, gates, ...work } = step;
  return JSON.parse(JSON.stringify([work, gates.checks, gates.facts, gates.quality, context]));
}

/** Whose turn it is, once `failed` agents have had theirs. */
export function agentAfter(step: Step, failed: number): string | undefined {
  return step.kind === 'prompt' ? [step.agent, ...(step.fallback ?? [])][failed] : undefined;
}

/** The names of the step's own agents, if it has any, and of those that review it. */
export function listAgentsOf(step: Step): string[] {
  const reviewers = step.gates.checks.flatMap((check) =>
    typeof check !== 'string' && 'agent' in check ? check.agent : [],
  );
  if (step.kind === 'plan') return [step.planner, ...step.team.map(({ name }) => name), ...reviewers];
  if (step.kind !== 'prompt') return reviewers;
  const delegates = step.delegation?.agents.map(({ name }) => name) ?? [];
  return [step.agent, ...(step.fallback ?? []), ...delegates, ...reviewers];
}

/** The names of the agents that work for the step by themselves, and not only as delegates. */
export function listLeadsOf(step: Step): string[] {
  return listAgentsOf(step.kind === 'prompt' ? { ...step, delegation: undefined } : step);
}

/** Every template that is rendered for the step, its agents' included. */
export function listTemplates(workflow: Workflow, step: Step): string[] {
  const joint = step.kind === 'joint' ? step.joint : undefined;
  const expressions = [
    step.if,
    step.each,
    step.repeat?.until,
    joint?.type === 'leave' ? undefined : joint?.until,
  ].flatMap((expression) => (typeof expression === 'string' ? `{{ ${expression} }}` : []));
  return [
    ...expressions,
    ...(joint?.type === 'enter' ? joint.arguments.flatMap(({ template }) => template ?? []) : []),
    ...Object.values(step.env),
    ...(step.kind === 'run' ? [] : [taskOf(step)]),
    ...findAgentsOf(workflow, step).flatMap((agent) => [agent.prompt, ...Object.values(agent.env)]),
    ...findServersOf(workflow, step).flatMap(listServerTemplates),
  ];
}

export function findAgentsOf({ agents }: Pick<Workflow, 'agents'>, step: Step): Agent[] {
  const names = listAgentsOf(step);
  return agents.filter(({ name }) => names.includes(name));
}

export function listServerTemplates(server: McpServer): string[] {
  if (server.kind === 'stdio') return [...server.args, ...Object.values(server.env)];
  return server.kind === 'http' ? [server.url] : [];
}

/** The MCP servers that the step's agents have a tool of. */
export function findServersOf(workflow: Pick<Workflow, 'agents' | 'mcp'>, step: Step): McpServer[] {
  if (!workflow.mcp) return [];
  const names = findAgentsOf(workflow, step).flatMap(({ tools }) => tools.map(serverOf));
  return workflow.mcp.filter(({ name }) => names.includes(name));
}

/** The names of the secrets that anything in the step is given. */
export function listSecretsOf(workflow: Workflow, step: Step): string[] {
  const holders = [step, ...findAgentsOf(workflow, step), ...findServersOf(workflow, step)];
  return [...new Set(holders.flatMap(({ secrets = [] }) => secrets))];
}

/** Dollars per million tokens, as price lists state them. */
export interface Rates {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

export interface Price extends Rates {
  /** Rates for the whole call once its prompt is longer than `aboveTokens`. */
  long?: (Rates & { aboveTokens: number }) | undefined;
}
