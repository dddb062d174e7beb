import { type Changes, writtenPaths } from './files.ts';
import type { Json } from './json.ts';
import { type Finding, formatFinding, type Verdict } from './run.ts';

/** Levels from 0 to 1, by the name of the capability. */
export type Levels = Record<string, number>;

export interface Score {
  agent: string;
  score: number;
}

export type FailureKind = 'gates' | 'gate_broken' | 'out_of_turns' | 'error';

/** How one agent failed at a step. Runs store these as JSON. */
export interface Trial {
  agent: string;
  kind: FailureKind;
  reason: string;
  findings: Finding[];
  /** Its unchecked answer, and its files with the folder that they are kept in. */
  draft?: Json | undefined;
  files: string[];
  reviewDir?: string | undefined;
}

/** What a person needs when every agent has failed. */
export interface Handoff {
  step: string;
  /** How the last agent failed. */
  kind: FailureKind;
  tried: Trial[];
  next: string;
}

/** What an agent left. */
export interface Work {
  output: Json | undefined;
  changes: Changes;
  verdicts: Verdict[];
  reviewDir?: string | undefined;
}

export const OUT_OF_TURNS = 'The agent used all of its maxTurns before it had finished.';
const MOST_FINDINGS_TOLD = 20;
/** Means that are equal on paper must tie, whatever order they were added in. */
const PLACES = 1e9;

/** Every agent, best first. Ties go to the higher raw level, and then to the name. */
export function rankAgents(agents: Map<string, Levels>, required: Levels): Score[] {
  const needs = Object.entries(required);
  const mean = (levels: Levels, rate: (level: number, need: number) => number): number =>
    Math.round(
      (PLACES *
        needs.reduce(
          (sum, [name, need]) => sum + rate(Object.hasOwn(levels, name) ? (levels[name] ?? 0) : 0, need),
          0,
        )) /
        needs.length,
    ) / PLACES;
  return [...agents]
    .map(([agent, levels]) => ({
      agent,
      score: mean(levels, (level, need) => Math.min(1, level / need)),
      raw: mean(levels, (level) => level),
    }))
    .sort((a, b) => b.score - a.score || b.raw - a.raw || (a.agent < b.agent ? -1 : 1))
    .map(({ agent, score }) => ({ agent, score }));
}

/** What the next agent is told. It is not shown the drafts, which it might only copy. */
export function describeTrials(tried: Trial[]): string {
  const accounts = tried.map(({ agent, reason, findings }) =>
    [
      `The agent ${agent} tried this before you, and its work was thrown away. ${reason}`,
      ...findings.slice(0, MOST_FINDINGS_TOLD).map((finding) => `- ${formatFinding(finding)}`),
    ].join('\n'),
  );
  return accounts.join('\n\n');
}

export function suggestNext({ kind, draft }: Trial): string {
  if (kind === 'error') return 'Put the cause right, and resume the run.';
  if (kind === 'gate_broken')
    return 'Put the gate right and rerun with a reload. Or check the work yourself, and approve it.';
  if (kind === 'out_of_turns' || draft === undefined) return 'To give the agent more turns, tell it to go on.';
  return 'If a finding is for want of a fact, tell the agent that fact. Or approve the work with your corrections.';
}

/** `error` is why it failed, if it was not for its gates. `undefined` if it has not failed: it may only have asked something. */
export function toTrial(
  agent: string,
  { output, changes, verdicts, reviewDir }: Work,
  error?: string,
): Trial | undefined {
  const failed = verdicts.filter(({ passed }) => !passed);
  if (error === undefined && failed.length === 0) return undefined;
  const findings = failed.flatMap((verdict) => verdict.findings);
  const gateKind = failed.every(({ broken }) => broken)
    ? 'gate_broken'
    : findings[0]?.message === OUT_OF_TURNS
      ? 'out_of_turns'
      : 'gates';
  const reason = error ?? `It did not pass ${failed.map(({ gate }) => `the ${gate} gate`).join(' or ')}.`;
  return {
    agent,
    kind: error === undefined ? gateKind : 'error',
    reason,
    findings,
    draft: output,
    files: writtenPaths(changes),
    reviewDir,
  };
}
