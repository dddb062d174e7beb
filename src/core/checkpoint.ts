import type { Report } from './delegation.ts';
import type { Changes, FileEntry } from './files.ts';
import type { Completion, Reply } from './reply.ts';
import type { Claim, Exemption, Finding } from './run.ts';

/** How far a step has got, by key. Runs store these as JSON, so a change to them needs a migration. */
export interface CheckpointParts {
  /** The message that the agent was last sent, after the first. */
  progress: Progress;
  /** The notes from its agent's memory that it began with. A delegation's are under its id. */
  [recalled: `recalled${string}`]: string;
  /** What delegates that passed have noted for later runs, by delegation. */
  notes: Record<string, { agent: string; note: FileEntry }>;
  /** A delegation that has a conversation of its own, under its id. */
  [delegation: `delegation ${string}`]: DelegationState;
  /** The claims in which delegates that passed worked figures out. */
  derived: Claim[];
  /** The ids of a coordinator's delegations so far. */
  delegated: string[];
  /** Each conversation: `thread agent`, and one for each review by an agent and each such delegation. */
  [thread: `thread ${string}`]: ThreadState;
  /** A reply that was paid for, under the hash of its request. */
  [paid: `paid ${string}`]: Completion;
  /** What a person said of a tool call, under its subject. */
  [consent: `consent ${string}`]: Consent;
  /** How much of its timeout the attempt has used. */
  workedMs: number;
  /** For a step with `once`: what has begun, and whose outcome is not stored yet. */
  begun: string[];
  /** A command that exited with 0. */
  command: { stdout: string; files: Changes };
}

/** TypeScript takes a computed key for any string, which fits no part. */
export function partOf<K extends keyof CheckpointParts>(key: K, value: CheckpointParts[K]): Partial<CheckpointParts> {
  const parts: Partial<CheckpointParts> = {};
  parts[key] = value;
  return parts;
}

export interface Consent {
  isGiven: boolean;
  by: string;
  reason?: string | undefined;
}

export interface Progress {
  /** Counts the messages sent to the agent, from 0. */
  exchange: number;
  message: string;
  repairs: number;
  /** The last message from a person that `message`, or one before it, passes on. */
  heard: number;
  /** What the facts judge has ruled so far. */
  rulings: [
    string,
    {
      assessment: { claim?: Claim; findings: Finding[]; exemptions?: Exemption[]; awaitsFigure?: boolean };
      evidenceLength: number;
      workedOut?: string | undefined;
    },
  ][];
}

export interface DelegationState extends Pick<Progress, 'exchange' | 'repairs'> {
  /** The coordinator's workspace as the delegation began, against what the step started with. */
  start: Changes;
  /** The last that it was sent, after its task. */
  message?: string;
  outcome?: { report: Report; changes: Changes };
}

export interface ThreadState {
  sessionId: string;
  /** One for each message that the agent has finished with. */
  replies: Reply[];
  /** Model replies that were paid for, and that the transcript has not got past. */
  paid: Completion[];
  /** Turns of tool use finished since the last message. */
  turns: number;
  /** The workspace as the transcript leaves it, against what the step started with. Absent until a tool changes it. */
  files?: Changes | undefined;
  /** Long tool results, which the runtime keeps in files of its own. */
  spilled: Changes;
  /** The folders that the transcript speaks of. The last is the current one. */
  folders: string[];
  /** The folder that its shell was left in. */
  shellDir?: string | undefined;
  /** The last message from a person that reached the agent between two turns. */
  heard: number;
  /** For a conversation that the Managed Agents service holds. */
  remote?: RemoteState | undefined;
}

export interface RemoteState {
  /** The service's id for the session. */
  id?: string | undefined;
  /** The saved agent that a session was asked for, whether or not the answer came. */
  askedOf?: string | undefined;
  /** How many messages the session had been sent by its last reply. */
  messages: number;
  /** The ledger's ids of the holds that were placed for it. */
  holds: string[];
  /** The hash of each output, as it was last copied to the workspace. */
  outputs: [path: string, hash: string][];
}
