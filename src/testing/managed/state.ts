import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import type { BetaManagedAgentsMemory } from '@anthropic-ai/sdk/resources/beta/memory-stores/memories';
import type { BetaManagedAgentsMemoryStore } from '@anthropic-ai/sdk/resources/beta/memory-stores/memory-stores';
import type {
  BetaManagedAgentsAgentToolResultEvent,
  BetaManagedAgentsSessionEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type {
  BetaManagedAgentsSession,
  BetaManagedAgentsSessionAgent,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import type { Nanos } from '../../core/money.ts';
import type { Block } from '../../core/reply.ts';

export type SessionEvent = BetaManagedAgentsSessionEvent;
export type StopReason = BetaManagedAgentsSessionStatusIdleEvent['stop_reason'];
export type Result = Pick<BetaManagedAgentsAgentToolResultEvent, 'content' | 'is_error'>;

/** All that the stand-in keeps but its containers. It is plain JSON, so that another process can carry on from it. */
export interface State {
  agents: BetaManagedAgentsAgent[];
  environments: BetaEnvironment[];
  stores: BetaManagedAgentsMemoryStore[];
  memories: BetaManagedAgentsMemory[];
  sessions: SessionState[];
}

export interface SessionState {
  session: BetaManagedAgentsSession;
  /** Those that tell the script who calls. */
  headers: Record<string, string>;
  /** The first is the session's own. */
  threads: [ThreadState, ...ThreadState[]];
  /** How its last turn ended. */
  ending: StopReason;
  outcome?: { id: string; iteration: number; most: number } | undefined;
}

export interface ThreadState {
  id: string;
  agent: BetaManagedAgentsSessionAgent;
  events: SessionEvent[];
  /** As the scripted model sees them, with the tools named as scripts name them. */
  messages: { role: 'user' | 'assistant'; content: Block[] }[];
  /** Those of its last reply. */
  calls: Call[];
  isWorking: boolean;
  costNanos: Nanos;
}

export interface Call {
  /** The model's own id for it. */
  useId: string;
  /** Of its event, or for a delegation of its thread. */
  id: string;
  kind: 'built-in' | 'custom' | 'thread';
  name: string;
  input: Record<string, unknown>;
  isAllowed?: boolean;
  result?: Result;
}

/** The service turns the request down. */
export class Refusal extends Error {
  readonly status: 400 | 404 | 409;

  constructor(status: Refusal['status'], message: string) {
    super(message);
    this.status = status;
  }
}

export const now = (): string => new Date().toISOString();

export const toFailure = (text: string): Result => ({ is_error: true, content: [{ type: 'text', text }] });

export function findById<T extends { id: string }>(items: T[], id: string): T {
  const found = items.find((item) => item.id === id);
  if (!found) throw new Refusal(404, `There is no ${id}`);
  return found;
}

export function tell(thread: ThreadState, content: Block[]): void {
  const last = thread.messages.at(-1);
  if (last?.role === 'user') last.content.push(...content);
  else thread.messages.push({ role: 'user', content: [...content] });
}
