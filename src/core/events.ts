import type { Nanos } from './money.ts';
import type { FailureKind, Score } from './routing.ts';
import type { Decision, GateName, Role, RunStatus, StepStatus, Verdict } from './run.ts';

/** The start of a text. When that is not all of it, `blob` is the hash of the whole. */
export interface Excerpt {
  text: string;
  blob?: string;
}

/** How a call was charged: by its usage, by a bound on it, or not at all. */
export type Charge = 'exact' | 'estimated' | 'rejected';

/**
 * Whether the coordinator got the delegate's answer, was only told that there is none, or was stopped first.
 * A managed coordinator gets the answer from the service, `unchecked`.
 */
export type DelegationEnd = 'passed' | 'withheld' | 'stopped' | 'unchecked';

export type EventBody =
  | {
      type: 'run.started';
      workflow: string;
      principal?: string;
      by?: string | undefined;
      capNanos: Nanos;
      scripted: boolean;
    }
  | { type: 'run.resumed'; capNanos: Nanos }
  | { type: 'run.paused' | 'run.cancelled'; by: string }
  | { type: 'run.revised'; by: string; steps: string[]; reloaded: boolean }
  | { type: 'run.ended'; status: RunStatus; costNanos: Nanos; reason?: string | undefined }
  | { type: 'step.started'; attempt: number; agent?: string | undefined }
  | { type: 'step.routed'; chain: string[]; scores: Score[] }
  | { type: 'step.rerouted'; from: string; to: string; kind: FailureKind; reason: string }
  | { type: 'step.continued' }
  | { type: 'step.told'; by: string; text: string }
  | ({ type: 'step.decided' } & Decision)
  | { type: 'step.expanded'; instances: number }
  | { type: 'step.planned'; steps: string[] }
  /** `blob` holds a `Draft`. One that passes at its first showing is only the step's result. */
  | { type: 'step.drafted'; exchange: number; blob: string }
  | { type: 'step.repairing'; repair: number; of: number }
  | { type: 'step.retrying'; reason: string; retryAt: number }
  | { type: 'step.stopped'; reason: string }
  | { type: 'step.reopened' }
  | { type: 'step.capped'; capNanos: Nanos }
  | { type: 'step.ended'; status: StepStatus; reason?: string | undefined }
  /** `session` is the id of the conversation's transcript. */
  | ({ type: 'agent.prompted'; agent: string; role?: Role; session?: string } & Excerpt)
  | ({ type: 'agent.replied'; agent: string } & Excerpt)
  /** `subagent` is as in `call.held`. A delegation that is taken up again after a crash starts again, as another. */
  | {
      type: 'delegation.started';
      toolUseId: string;
      agent: string;
      description: string;
      subagent: string;
      /** For a delegate with a conversation of its own: the id of its transcript. */
      session?: string | undefined;
    }
  | {
      type: 'delegation.ended';
      toolUseId: string;
      agent: string;
      status: DelegationEnd;
      reason?: string | undefined;
      /** For a managed session's thread: its part of what the session is charged. */
      costNanos?: Nanos | undefined;
      tokens?: number | undefined;
    }
  /** `session` is the Managed Agents service's own id. */
  | { type: 'session.attached'; session: string; isNew: boolean }
  | { type: 'session.interrupted'; session: string }
  /** What the service's grader said of the rubric. It decides nothing. */
  | { type: 'session.graded'; result: string; explanation: string }
  | ({ type: 'command.started' } & Excerpt)
  | { type: 'command.exited'; exitCode: number; stdout: Excerpt; stderr: Excerpt }
  | {
      type: 'call.waiting';
      role: Role;
      /** The end of a rate limit. Without it, the wait is for money. */
      retryAt?: number | undefined;
    }
  | {
      type: 'call.held';
      callId: string;
      role: Role;
      subagent?: string | undefined;
      model: string;
      holdNanos: Nanos;
      maxTokens: number;
      askedTokens: number;
    }
  | {
      type: 'call.settled';
      callId: string;
      charge: Charge;
      costNanos: Nanos;
      /** Read and written, cached ones included. */
      tokens?: number | undefined;
      /** An earlier estimate for the same call, which this settlement replaces. */
      replacesNanos?: Nanos | undefined;
      error?: string | undefined;
    }
  | { type: 'call.reused'; role: Role }
  | {
      type: 'tool.call.pre';
      toolUseId: string;
      tool: string;
      summary: string;
      input: Excerpt;
      delegate?: string | undefined;
    }
  | { type: 'tool.call.post'; toolUseId: string; tool: string; result: Excerpt }
  | { type: 'tool.call.error'; toolUseId: string; tool: string; error: string }
  | { type: 'tool.call.progress'; toolUseId: string; tool: string; message: string }
  /** `tool` is `model` for a call to one, and `network` for a connection. Neither has a `toolUseId`. */
  | { type: 'policy.violation'; toolUseId?: string; tool: string; reason: string }
  | { type: 'sandbox.waived'; reason: string }
  | { type: 'gate.started'; gate: GateName }
  | { type: 'gate.retrying'; gate: GateName; reason: string }
  /** `subject` is the hash of the output and files that were judged, and `rulings` that of the judge's `GivenRuling`s. */
  | ({ type: 'gate.ended'; subject: string; rulings?: string | undefined } & Omit<Verdict, 'claims'>)
  | { type: 'artifact.skipped'; path: string; reason: string }
  | { type: 'artifacts.published'; files: number }
  | { type: 'artifacts.copied'; by: string; to: string; files: number };

/** `delegation` is the id of the one that the event is part of, such as `analyzer.2`. */
export type NewEvent = EventBody & { step?: string | undefined; delegation?: string | undefined };

/** A delegation that was given no id goes by that of its tool call. */
export function delegationIdOf(event: { delegation?: string | undefined; toolUseId: string }): string {
  return event.delegation ?? event.toolUseId;
}

/** An entry in a run's log. `seq` counts from 1 with no gaps. */
export type RunEvent = NewEvent & { seq: number; at: number };
