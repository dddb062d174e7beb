import { type Changes, writtenPaths } from '../core/files.ts';
import type { Json } from '../core/json.ts';
import { type CapName, type Nanos, toUsd } from '../core/money.ts';
import { type Handoff, suggestNext, toTrial } from '../core/routing.ts';
import type { Decision, StepStatus, Verdict } from '../core/run.ts';
import { toTime } from '../core/text.ts';
import { agentAfter, type Step } from '../core/workflow.ts';
import { subjectOf } from '../store/results.ts';
import { readTried, type StepRow } from '../store/tables.ts';
import type { DelegationView } from './view-delegations.ts';

export interface StepView {
  status: StepStatus;
  /** `null` unless the step passed. */
  output: Json;
  /** What a step that did not pass had to show. It is unchecked. */
  draft?: Json | undefined;
  reason?: string | undefined;
  /** The cap that stopped it. */
  overBudget?: CapName | undefined;
  agent?: string | undefined;
  /** The agents that failed before that one. */
  tried?: string[] | undefined;
  /** For a step at which every agent has failed. */
  handoff?: Handoff | undefined;
  costUsd: number;
  /** The part of `costUsd` that its judges spent. */
  gateCostUsd: number;
  budgetUsd?: number | undefined;
  attempts: number;
  repairs: number;
  gates: Verdict[];
  /** Some process of it runs under the sandbox. */
  sandboxed?: true | undefined;
  sandboxWaived?: string | undefined;
  /** Why its managed coordinator may read its delegates' answers ungated. */
  delegatesWaived?: string | undefined;
  files: string[];
  /** Where the files of a step that did not pass are kept. */
  reviewDir?: string | undefined;
  /** For a waiting step: the hash of what is to be decided on. */
  subject?: string | undefined;
  /** For a waiting `approval` step, or a step that asks whether a tool may be called. */
  question?: string | undefined;
  /** The question is about a tool call. */
  isCall?: true | undefined;
  /** How a person settled it. */
  decision?: Decision | undefined;
  /** When the rate limit that it waits for ends. */
  resumeAt?: string | undefined;
  /** What a coordinator has handed on, in order. */
  delegations?: DelegationView[] | undefined;
  /** For an `each` step: how many instances it has. */
  instances?: number | undefined;
  startedAt?: string | undefined;
  endedAt?: string | undefined;
}

export interface ResultColumns {
  output_json: string | null;
  changes_json: string | null;
  verdicts_json: string | null;
  repairs: number | null;
  review_dir: string | null;
  subject: string | null;
}

export function viewStep(step: Step, row: StepRow & ResultColumns, gateNanos: Nanos): StepView {
  const output: Json | undefined = row.output_json === null ? undefined : JSON.parse(row.output_json);
  const changes: Changes = JSON.parse(row.changes_json ?? '[]');
  const hasPassed = row.status === 'passed';
  const isWaiting = row.status === 'waiting';
  const verdicts: Verdict[] = JSON.parse(row.verdicts_json ?? '[]');
  const tried = readTried(row);
  const agent = agentAfter(step, tried.length);
  const error = row.status === 'failed' && row.failures > 0 && !row.decision_json ? (row.reason ?? '') : undefined;
  const last =
    agent && (isWaiting || error !== undefined)
      ? toTrial(agent, { output, changes, verdicts, reviewDir: row.review_dir ?? undefined }, error)
      : undefined;
  return {
    status: row.status,
    output: hasPassed ? (output ?? null) : null,
    draft: hasPassed ? undefined : output,
    reason: row.reason ?? undefined,
    overBudget: row.over_cap ?? undefined,
    agent,
    tried: tried.length > 0 ? tried.map((trial) => trial.agent) : undefined,
    handoff: last && {
      step: row.id,
      kind: last.kind,
      tried: [...tried, last],
      next: suggestNext(last),
    },
    costUsd: toUsd(row.spent_nanos),
    gateCostUsd: toUsd(gateNanos),
    budgetUsd: row.cap_nanos === null ? undefined : toUsd(row.cap_nanos),
    attempts: row.failures + (['running', 'passed', 'waiting'].includes(row.status) ? 1 : 0),
    repairs: row.repairs ?? 0,
    gates: verdicts,
    sandboxed: step.confinement && true,
    sandboxWaived: step.sandboxWaiver,
    delegatesWaived: step.kind === 'prompt' ? step.delegatesWaiver : undefined,
    files: writtenPaths(changes),
    reviewDir: row.review_dir ?? undefined,
    subject: isWaiting ? subjectOf({ output, changes, subject: row.subject ?? undefined }) : undefined,
    question: isWaiting && row.subject !== null ? (row.reason ?? undefined) : undefined,
    isCall: (isWaiting && row.subject !== null && step.kind !== 'approval') || undefined,
    decision: row.decision_json === null ? undefined : JSON.parse(row.decision_json),
    resumeAt: row.status === 'pending' ? toTime(row.limited_until) : undefined,
    startedAt: toTime(row.started_at),
    endedAt: toTime(row.ended_at),
  };
}
