import { dirname, join } from 'node:path';
import type { RunEvent } from '../../core/events.ts';
import { isObject, toText, tryParseJson, valueAt } from '../../core/json.ts';
import { serverOf } from '../../core/principal.ts';
import { NO_ANSWER } from '../../core/reply.ts';
import type { StepKey } from '../../core/run.ts';
import { folderStemOf } from '../../core/run.ts';
import type { Turn } from '../../core/turns.ts';
import type { Step } from '../../core/workflow.ts';
import { readThreadState } from '../../runtimes/thread.ts';
import { readStepEvents } from '../../store/events.ts';
import { readOwnEvidence } from '../../store/evidence.ts';
import { loadTranscripts } from '../../store/sessions.ts';
import type { Db } from '../../store/tables.ts';
import type { SearchResults, WrittenReply } from '../../testing/script.ts';
import { readConversation, type Trace, traceConversations } from '../read-transcript.ts';
import type { Hollow } from './record.ts';
import { recordJudges } from './record-judges.ts';

/** Lists of replies, by their keys in each part of a script. */
export type StepRecord = Record<'steps' | 'checks' | 'facts' | 'quality', Record<string, WrittenReply[]>> & {
  searches: Map<string, SearchResults>;
  notes: Set<string>;
};

const STOPS: Record<string, string> = { refused: 'refusal', cut_off: 'max_tokens', cut_by_cap: 'max_tokens' };

/** `home` is this machine's, which is where the step ran unless its conversation says otherwise. */
export async function recordStep(
  db: Db,
  key: StepKey,
  { step, home, hollow }: { step: Step; home: string; hollow: Hollow },
): Promise<StepRecord> {
  const all = await readStepEvents(db, key);
  const tries = listTries(all);
  const record: StepRecord = { steps: {}, checks: {}, facts: {}, quality: {}, searches: new Map(), notes: new Set() };
  for (const note of tries.flat().flatMap((event) => describeGap(event) ?? [])) record.notes.add(note);
  if (!all.some(({ type }) => type === 'agent.prompted')) return record;

  const stored = await loadTranscripts(db, key);
  const thread = await readThreadState(db, key);
  const stops = new Map((thread?.replies ?? []).map(({ text, ending }) => [text, STOPS[ending]]));
  const runFolders = [...new Set([join(home, 'runs', key.runId), ...(thread?.folders ?? []).map(dirname)])];
  const numbers = new Map<string, number>();
  const number = (stem: string): string => `${stem}#${numbers.set(stem, (numbers.get(stem) ?? 0) + 1).get(stem)}`;
  const tasks = new Map<string, string>();

  for (const events of tries) {
    const traces = traceConversations(events);
    for (const trace of traces.filter((one) => isChosen(one, traces))) {
      const { kind, agent, delegation, turns } = await readConversation(db, trace, stored);
      for (const { id, tool, arguments: input } of turns.flatMap(({ toolCalls }) => toolCalls))
        if (tool === 'Agent') tasks.set(id, toText(valueAt(input, ['prompt'])));
      const attempts = listFolders(key.stepId, runFolders, turns);
      const own = delegation ? attempts.map((folder) => join(folder, 'delegations', delegation)) : [];
      const folders = [...attempts, ...own].flatMap((folder): [string, string][] => [
        [folder, 'scratch'],
        [join(folder, 'workspace'), 'workspace'],
      ]);
      const stem = `${key.stepId}@${agent}`;
      const isAlone = step.kind === 'prompt' && !step.delegation && !step.fallback?.length;
      const name = kind !== 'agent' ? number(stem) : isAlone ? key.stepId : stem;
      const replies = toReplies(turns, stops);
      const [start] = trace.events;
      const task = start?.type === 'delegation.started' ? tasks.get(start.toolUseId) : undefined;
      if (task) replies[0] = { task, ...(typeof replies[0] === 'string' ? { say: replies[0] } : replies[0]) };
      record[kind === 'reviewer' ? 'checks' : 'steps'][name] = hollow(replies, folders);
      if (kind === 'reviewer') continue;
      const judged = delegation ? trace.events : events.filter((event) => !event.delegation);
      const { facts, quality, isWhole } = await recordJudges(db, judged);
      if (facts.length > 0) record.facts[name] = hollow(facts, folders);
      if (quality.length > 0) record.quality[name] = hollow(quality, folders);
      if (!isWhole) record.notes.add("the facts judge's rulings were not kept, so on replay it approves.");
    }
  }
  if (all.some((event) => event.type === 'tool.call.pre' && event.tool === 'WebSearch'))
    record.searches = await recordSearches(db, key);
  return record;
}

/**
 * The events of each agent's try, as they led to the step's end. A try takes in the attempts that carried it on.
 * Left out is what came before a fresh start, as after a timeout or a rerun.
 */
function listTries(events: RunEvent[]): RunEvent[][] {
  const attempts: RunEvent[][] = [];
  for (const event of events) {
    if (event.type === 'step.started') attempts.push([]);
    attempts.at(-1)?.push(event);
    if (event.type === 'step.continued' && attempts.length > 1) attempts.push(attempts.splice(-2).flat());
  }
  const tries = attempts.splice(-1);
  for (const earlier of attempts.reverse()) {
    const next = tries[0]?.find((event) => event.type === 'step.started')?.agent;
    if (earlier.some((event) => event.type === 'step.rerouted' && event.to === next)) tries.unshift(earlier);
  }
  return tries;
}

/** A delegation that a crash cut short starts again under the same id. The last start that the gates saw counts. */
function isChosen(trace: Trace, traces: Trace[]): boolean {
  if (!trace.delegation) return true;
  const starts = traces.filter(({ delegation }) => delegation === trace.delegation);
  return trace === (starts.findLast(({ events }) => events.some(({ type }) => type === 'gate.ended')) ?? starts.at(-1));
}

/** The attempts' folders that the turns may name. One that was made for a head start has a random end. */
function listFolders(stepId: string, runFolders: string[], turns: Turn[]): string[] {
  const stem = RegExp.escape(folderStemOf(stepId));
  const names = new Set(JSON.stringify(turns).match(new RegExp(String.raw`(?<=/)${stem}\d+(-[\da-f]+\b)?`, 'g')));
  return runFolders.flatMap((folder) => [...names].map((name) => join(folder, name)));
}

function toReplies(turns: Turn[], stops: Map<string, string | undefined>): WrittenReply[] {
  const replies = turns.flatMap(({ role, text, toolCalls }): WrittenReply[] => {
    if (role === 'user') return [];
    const say = text === NO_ANSWER ? '' : text;
    const stop = stops.get(say);
    const calls = toolCalls.map(({ tool, arguments: input }) => ({ tool, input: isObject(input) ? input : {} }));
    if (calls.length === 0) return [stop ? { say, stop } : say];
    return [{ ...(text && { say: text }), ...(calls.length === 1 ? calls[0] : { tools: calls }) }];
  });
  // The last reply repeats, which for a conversation that never ended would be for ever.
  const last = turns.at(-1);
  return last?.role === 'assistant' && last.toolCalls.length === 0 ? replies : [...replies, { fault: 400 }];
}

/** The titles and quotations that each search gave as evidence. */
async function recordSearches(db: Db, key: StepKey): Promise<Map<string, SearchResults>> {
  const searches = new Map<string, SearchResults>();
  for (const { origin, tier, text } of await readOwnEvidence(db, key)) {
    const query = valueAt(tryParseJson(origin.arguments ?? ''), ['query']);
    if (tier !== 'snippet' || typeof query !== 'string') continue;
    const results = searches.get(query) ?? [];
    searches.set(query, results);
    const known = results.find(({ url }) => url === origin.url);
    if (!known) results.push({ url: origin.url ?? '', title: text });
    else if (known.quote === undefined) known.quote = text;
    else results.push({ ...known, quote: text });
  }
  return searches;
}

/** What a script cannot stand in for. */
function describeGap(event: RunEvent): string | undefined {
  if (event.type === 'step.decided') return 'a person decided on it, so a replay waits there.';
  if (event.type === 'step.told') return 'a person sent it a message, which a replay does not get.';
  if (event.type === 'delegation.ended' && event.status === 'unchecked')
    return "a managed agent's delegations are not replayed.";
  if (event.type !== 'tool.call.pre') return undefined;
  if (event.tool === 'WebFetch') return 'WebFetch fetches its pages again.';
  const server = serverOf(event.tool);
  return server && `the tools of the MCP server ${server} are really called again.`;
}
