import type { Options } from '@anthropic-ai/claude-agent-sdk/core';
import type { Report } from '../core/delegation.ts';
import type { Reply } from '../core/reply.ts';
import type { Verdict } from '../core/run.ts';
import type { Agent } from '../core/workflow.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { PassHolder } from '../gateway/services.ts';
import type { Bounds, Walls } from '../sandbox/enclosure.ts';
import type { Environment } from '../sandbox/process.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { Journal } from '../store/journal.ts';
import type { Grants } from '../tools/grants.ts';
import type { ServedTools } from '../tools/served-tools.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import type { ClaudeCodeProcess } from './claude-code-process.ts';
import type { Thread } from './thread.ts';

/** One agent's conversation. It knows nothing of gates: findings arrive as the next message. */
export interface Conversation {
  /** It must be closed after one reply. Another can then be opened on the same thread. */
  readonly isSingleUse?: boolean;
  /**
   * Resolves when the agent has finished its turn, tools and all, and the reply is added to the thread.
   * If an earlier attempt began on this message, it carries on from there. Throws what the gateway throws.
   */
  send(text: string): Promise<Reply>;
  /** Ends every process and call that the conversation started. */
  close(): Promise<void>;
}

/** What an agent's process is given, as plain data. */
export interface Quarters {
  grants: Grants;
  /** A private, empty folder to be its home. */
  home: string;
  env: Environment;
  /** Absent for a process that has no way to the network but the gateway, or that is not held at all. */
  limits: Limits | undefined;
}

export interface Limits {
  domains: string[];
  walls: Walls | undefined;
}

/** What an agent needs that has tools, or runs as a process of its own. */
export interface Premises {
  toolbox: Toolbox;
  journal: Journal;
  /** Not yet open. Whoever opens them closes them. */
  served: ServedTools;
  workspace: Workspace;
  quarters: Quarters;
  /** What holds it to its `limits`. */
  bounds: Bounds | undefined;
  /** One that was started ahead of need, and may do. Whoever gets it closes it. */
  process: ClaudeCodeProcess | undefined;
  /** Those of the program that runs the workflow. They come after Gatework's own. */
  hooks: Options['hooks'];
  /** A command whose outcome is lost must not be run again. */
  once: boolean;
  team: Team | undefined;
}

/** Whom a coordinator may hand work to. The toolbox has the tools of all that share its process, and each caller is held to its own. */
export interface Team {
  ownTools: string[];
  delegates: Delegate[];
  most: number;
  repairs: number;
  journal: Journal;
  /** The id of the delegation that this call makes. It is the same in every attempt. */
  identify(toolUseId: string, agent: string): string;
  /** What the gates say of one answer. `round` is the same when a later attempt asks again. */
  judge(task: string, reply: Reply, round: string, journal?: Journal): Promise<Verdict[]>;
  /** For a delegate that `isApart`. */
  commission(order: Order): Commission;
}

export interface Delegate extends Agent {
  description: string;
  /** It has a conversation and a workspace of its own. The others are subagents in the coordinator's process. */
  isApart: boolean;
}

export interface Order {
  id: string;
  delegate: Delegate;
  task: string;
  /** Whom its calls are charged to. */
  subagent: string;
  journal: Journal;
  signal: AbortSignal;
}

export interface Commission {
  /** The id of its transcript. */
  session: string;
  /** Resolves once the answer has passed and its files are in the coordinator's workspace, or neither will be. */
  perform(): Promise<Report>;
}

/** What people say to the agent while it works. */
export interface Inbox {
  /** The number of the last message taken. */
  readonly heard: number;
  /** What has been said since, as one text. */
  take(): Promise<string | undefined>;
}

export interface ConversationOptions {
  agent: Agent;
  gateway: Gateway;
  holder: PassHolder;
  thread: Thread;
  inbox: Inbox | undefined;
  /** What its work will be marked against, for a runtime that has a grader of its own. */
  rubric?: string | undefined;
  /** It keeps notes across runs. */
  hasMemory?: boolean | undefined;
  /** Called only by a runtime that needs them. */
  preparePremises(): Promise<Premises>;
}
