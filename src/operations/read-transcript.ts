import { UsageError } from '../core/errors.ts';
import { delegationIdOf, type Excerpt, type RunEvent } from '../core/events.ts';
import { tryParseJson } from '../core/json.ts';
import type { StepKey } from '../core/run.ts';
import { type Turn, toTurns } from '../core/turns.ts';
import { readBlob } from '../store/blobs.ts';
import { readStepEvents } from '../store/events.ts';
import { loadTranscripts } from '../store/sessions.ts';
import type { Db } from '../store/tables.ts';
import { suggest } from '../workflow/suggest.ts';
import type { Backend } from './host.ts';
import { requireRun, requireStep } from './lookup.ts';

export interface ConversationView {
  kind: 'agent' | 'delegate' | 'reviewer';
  agent: string;
  /** For a delegate: the `id` of its delegation, as in the step's view. */
  delegation?: string | undefined;
  /** The attempt in which it began. Later ones may have taken it further. */
  attempt: number;
  /** Only the log has it now, which lacks what the agent said between its tool calls. */
  isFromLog: boolean;
  turns: Turn[];
}

export interface Transcript {
  run: string;
  step: string;
  /** In the order in which they began. They hold drafts that no gate has passed. */
  conversations: ConversationView[];
}

export interface TranscriptQuery {
  /** A step, or an instance such as `profile[0]`. */
  step: string;
  /** Only the conversations of this delegation. */
  delegation?: string | undefined;
}

/** A conversation as the log tells of it. `key` is that of its stored transcript. */
export type Trace = Omit<ConversationView, 'isFromLog' | 'turns'> & { key: string; events: RunEvent[] };

/** A step's conversations so far, whatever runtime held them. */
export function readTranscript({ store }: Backend, id: string, query: TranscriptQuery): Promise<Transcript> {
  return store.read(async (db) => {
    await requireRun(db, id);
    const step: StepKey = { runId: id, stepId: (await requireStep(db, id, query.step)).id };
    const events = await readStepEvents(db, step);
    if (events.findLast(({ type }) => type === 'step.expanded'))
      throw new UsageError(`${step.stepId} has instances. Name one, such as '${step.stepId}[0]'.`);
    const stored = await loadTranscripts(db, step);
    const traces = traceConversations(events);
    // A program that has opened a run holds its conversations itself, so the log does not name them.
    if (traces.length === 0)
      for (const key of stored.keys()) traces.push({ kind: 'agent', agent: key, attempt: 1, key, events: [] });
    const wanted = traces.filter(({ delegation }) => query.delegation === undefined || delegation === query.delegation);
    if (query.delegation !== undefined && wanted.length === 0) {
      const known = [...new Set(traces.flatMap(({ delegation }) => delegation ?? []))];
      const hint = suggest(query.delegation, known, 'It has made none.');
      throw new UsageError(`${step.stepId} has no delegation ${query.delegation}. ${hint}`);
    }
    const conversations: ConversationView[] = [];
    for (const trace of wanted) conversations.push(await readConversation(db, trace, stored));
    return { run: id, step: step.stepId, conversations: conversations.filter(({ turns }) => turns.length > 0) };
  });
}

export async function readConversation(
  db: Db,
  { key, events, ...about }: Trace,
  stored: Awaited<ReturnType<typeof loadTranscripts>>,
): Promise<ConversationView> {
  const turns = toTurns((stored.get(key) ?? []).map(({ message }) => message));
  const isFromLog = turns.length === 0;
  return { ...about, isFromLog, turns: isFromLog ? await retell(db, events) : turns };
}

export function traceConversations(events: RunEvent[]): Trace[] {
  const traces = new Map<string, Trace>();
  /** Who is speaking: in each delegation, and outside any. */
  const current = new Map<string | undefined, Trace>();
  let attempt = 1;
  const enter = (begun: Omit<Trace, 'attempt' | 'events'>): void => {
    const trace = traces.get(begun.key) ?? { ...begun, attempt, events: [] };
    traces.set(begun.key, trace);
    current.set(begun.delegation, trace);
  };
  for (const event of events) {
    const { delegation } = event;
    if (event.type === 'step.started') attempt = event.attempt;
    if (event.type === 'delegation.started') {
      const key = event.session ?? `subagents/agent-${event.subagent}`;
      enter({ kind: 'delegate', agent: event.agent, delegation: delegationIdOf(event), key });
    }
    if (event.type === 'agent.prompted' && !delegation)
      enter({
        kind: event.role === 'checks' ? 'reviewer' : 'agent',
        agent: event.agent,
        key: event.session ?? event.agent,
      });
    current.get(delegation)?.events.push(event);
  }
  return [...traces.values()];
}

/** An attempt that takes up a conversation logs its last messages and calls again. They count once. */
async function retell(db: Db, events: RunEvent[]): Promise<Turn[]> {
  const read = async ({ text, blob }: Excerpt): Promise<string> => (blob ? String(await readBlob(db, blob)) : text);
  const turns: Turn[] = [];
  const calls = new Map<string | undefined, Turn['toolCalls'][0]>();
  for (const event of events) {
    if (event.type === 'agent.prompted' || event.type === 'agent.replied') {
      const turn: Turn = {
        role: event.type === 'agent.prompted' ? 'user' : 'assistant',
        text: await read(event),
        toolCalls: [],
      };
      const last = turns.findLast(({ toolCalls }) => toolCalls.length === 0);
      if (last?.role !== turn.role || last.text !== turn.text) turns.push(turn);
    } else if (event.type === 'tool.call.pre' && !calls.has(event.toolUseId)) {
      const input = await read(event.input);
      const call = { id: event.toolUseId, tool: event.tool, arguments: tryParseJson(input) ?? input };
      calls.set(call.id, call);
      turns.push({ role: 'assistant', text: '', toolCalls: [call] });
    } else if (event.type === 'tool.call.post' || event.type === 'tool.call.error') {
      const call = calls.get(event.toolUseId);
      const isError = event.type === 'tool.call.error';
      if (call) call.result = { text: isError ? event.error : await read(event.result), isError };
    }
  }
  return turns;
}
