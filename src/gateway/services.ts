import type { Bell } from '../core/bell.ts';
import type { Deadline } from '../core/deadline.ts';
import type { PriceList } from '../core/models.ts';
import type { Completion } from '../core/reply.ts';
import type { Lease, Role } from '../core/run.ts';
import type { Journal } from '../store/journal.ts';
import type { RunStore, Work } from '../store/store.ts';
import type { Shared } from './breakpoints.ts';
import type { MessagesRequest } from './request.ts';
import type { Upstream } from './upstream.ts';
import type { Warmer } from './warmer.ts';

/** What all of a gateway's passes share. */
export interface Services {
  store: RunStore;
  upstream: Upstream;
  prices: PriceList;
  /** Rings when a hold is released, for calls that are waiting for room. */
  settlements: Bell;
  /** Whose rate limits the calls count against. */
  limitKey: string;
  warmer: Warmer;
}

/** What a worker and the gateway tell each other of one attempt's calls. */
export interface Traffic {
  /** Set by the worker: calls in flight may finish, and no more may start. */
  isDraining: boolean;
  inFlight: number;
}

/** Keeps replies, so that one which was paid for is not bought again. */
export interface Receipts {
  /** The reply that this request has already had. The call waits for this, and fails if it throws. */
  find(request: MessagesRequest): Promise<Completion | undefined>;
  /** The write that keeps the reply. It shares a transaction with the settlement, and is fenced. */
  keep(request: MessagesRequest, completion: Completion): Work<unknown>;
}

/** What a scripted model is told of a call, to find its place in the script. No other upstream gets it. */
export interface Cue {
  workspace: string;
  /** Tells a step's delegations apart, and its reviews. */
  conversation: string | undefined;
  /** For a judge: the agent whose work it is. */
  author?: string | undefined;
}

export interface PassHolder {
  lease: Lease;
  role: Role;
  agent?: string | undefined;
  /** For a delegate with a conversation of its own: the subagent that its calls are charged to. */
  subagent?: string | undefined;
  signal: AbortSignal;
  /** Its clock stops while a call waits for money or for upstream. */
  deadline: Deadline;
  /** Absent outside a worker, where there is no queue to wait in. */
  traffic?: Traffic | undefined;
  receipts?: Receipts | undefined;
  /** For a holder in this process that acts only once its journal is on disk. A reply's settlement is left to that. */
  journal?: Pick<Journal, 'adopt'> | undefined;
  /** What its requests share with its siblings', and so is worth caching. */
  shared?: Shared | undefined;
  /** The only models that it may call. Judges are the operator's choice, so they have no list. */
  models?: string[] | undefined;
  /** An agent's commands can reach the gateway too, and a search would take them past their network grant. */
  mayNotSearch?: boolean | undefined;
  cue?: Cue | undefined;
}

/** The headers that tell upstream who calls. */
export function nameCaller({ lease, role, agent, cue }: PassHolder): Record<string, string> {
  return {
    'x-gatework-step': encodeURI(lease.stepId),
    'x-gatework-role': role,
    ...(agent ? { 'x-gatework-agent': encodeURI(agent) } : {}),
    ...(cue ? { 'x-gatework-cue': encodeURI(JSON.stringify(cue)) } : {}),
  };
}
