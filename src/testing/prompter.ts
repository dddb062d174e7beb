import { dirname } from 'node:path';
import { mapTexts, tryParseJson } from '../core/json.ts';
import { splitPart } from '../core/parts.ts';
import { toBlocks } from '../core/reply.ts';
import { isWebSearch, type MessagesRequest } from '../gateway/request.ts';
import type { Cue } from '../gateway/services.ts';
import { findPagePrompt } from '../tools/web-evidence.ts';
import { answerFacts, isFollowUp } from './facts-judge.ts';
import { fillIn, type Values } from './placeholders.ts';
import { answerQuality } from './quality-judge.ts';
import type { Script, ScriptedReply } from './script.ts';

const PARTS: Record<string, 'checks' | 'facts' | 'quality'> = { checks: 'checks', facts: 'facts', quality: 'quality' };

/** How Claude Code's search tool starts its own call. */
const SEARCH_LEAD = 'Perform a web search for the query: ';

export interface Caller {
  step: string;
  role: string;
  agent: string;
  /** Empty unless the script is the run's own. */
  cue: Partial<Cue>;
}

const readOpening = ({ messages }: MessagesRequest): string =>
  toBlocks(messages[0]?.content)
    .map(({ text }) => text)
    .join('');

/** Picks each call's reply from the script. */
export class Prompter {
  readonly #script: Script;
  readonly #values: Values;
  readonly #counts = new Map<string, number>();
  /** The numbered key that each conversation has taken. */
  readonly #taken = new Map<string, string>();

  constructor(script: Script, values: Values) {
    this.#script = script;
    this.#values = values;
  }

  /** `undefined` when the script has nothing for an agent. Its `fault` is set only if this very call is to fail. */
  pick(caller: Caller, request: MessagesRequest): ScriptedReply | undefined {
    const browsed = this.#browse(request);
    if (browsed) return browsed;

    const { step, role, cue } = caller;
    const lists = this.#script[PARTS[role] ?? 'steps'] ?? {};
    const [, name = step, index] = /^(.*)\[(\d+)\]$/.exec(step) ?? [];
    const values = new Map(this.#values);
    if (index) values.set('index', index);
    if (cue.workspace) values.set('workspace', cue.workspace).set('scratch', dirname(cue.workspace));
    const isJudge = role === 'facts' || role === 'quality';
    const part = splitPart(step);
    const whole = part && /^\d+$/.test(part.id) ? part.of : name;
    const agent = cue.author ?? caller.agent;
    const numbered = isJudge
      ? this.#taken.get(`${step} ${cue.conversation}`)
      : this.#takeNumbered(caller, [`${step}@${agent}`, `${whole}@${agent}`], lists, request, values);
    const keys = [numbered ?? [], `${step}@${agent}`, step, `${whole}@${agent}`, whole, '*'].flat();
    const key = keys.find((one) => Object.hasOwn(lists, one));
    const replies = key === undefined ? (isJudge ? [{}] : undefined) : lists[key];
    if (!replies) return undefined;

    // An agent's place is its conversation's length, so that a new attempt starts from the top. A judge has no conversation.
    const place = `${role} ${step} ${key}`;
    const material = isJudge ? ((tryParseJson(readOpening(request)) as object | undefined) ?? {}) : {};
    const isSameTurn = role === 'facts' && isFollowUp(request, material);
    const turn = isJudge
      ? Math.max(0, (this.#counts.get(place) ?? 0) - Number(isSameTurn))
      : request.messages.filter((message) => message.role === 'assistant').length;
    const at = Math.min(turn, replies.length - 1);
    const reply: ScriptedReply = mapTexts({ ...this.#script.defaults, ...replies[at] }, (text) => fillIn(text, values));
    const fault = reply.faultsFirst?.[this.#count(`${place} ${at}`)] ?? reply.fault;
    if (!isJudge) return { ...reply, fault };

    if (fault === undefined && !isSameTurn) this.#count(place);
    if (reply.say !== undefined || reply.json !== undefined) return { ...reply, fault };
    if (role === 'quality') return { ...reply, fault, json: answerQuality(material, reply) };
    const countUses = (statementKey: string, isNew: boolean): number => {
      const counterKey = `${place} ${statementKey}`;
      return isNew && !fault ? this.#count(counterKey) + 1 : (this.#counts.get(counterKey) ?? 1);
    };
    return { ...reply, fault, ...answerFacts(request, material, reply, countUses) };
  }

  /** For a call that a web tool makes. */
  #browse(request: MessagesRequest): ScriptedReply | undefined {
    const { summary: say = 'A scripted summary.', results = [], searches = {} } = this.#script.web ?? {};
    if (!request.tools?.some(isWebSearch)) return findPagePrompt(request) ? { say } : undefined;
    const query = readOpening(request).split(SEARCH_LEAD)[1] ?? '';
    const found = Object.hasOwn(searches, query) ? searches[query] : results;
    return { say, results: found, usage: { server_tool_use: { web_search_requests: 1 } } };
  }

  /** A new conversation takes the next of `STEM#1`, `STEM#2` and so on whose task it was given. The last repeats. */
  #takeNumbered(
    { step, agent, cue }: Caller,
    stems: string[],
    lists: Record<string, ScriptedReply[]>,
    request: MessagesRequest,
    values: Values,
  ): string | undefined {
    const stem = stems.find((one) => Object.hasOwn(lists, `${one}#1`));
    if (stem === undefined) return undefined;
    const opening = readOpening(request);
    const conversation = `${step} ${cue.conversation ?? `${agent} ${opening}`}`;
    if (this.#taken.has(conversation)) return this.#taken.get(conversation);
    const tasks: { key: string; task: string }[] = [];
    for (let number = 1; lists[`${stem}#${number}`]; number++)
      tasks.push({
        key: `${stem}#${number}`,
        task: fillIn(lists[`${stem}#${number}`]?.[0]?.task ?? '', values).trim(),
      });
    // One task may be the start of another.
    const [closest] = tasks.filter(({ task }) => opening.includes(task)).sort((a, b) => b.task.length - a.task.length);
    if (!closest) return undefined;
    const alike = tasks.filter(({ task }) => task === closest.task);
    const { key } = alike[Math.min(this.#count(`${step} ${closest.key}`), alike.length - 1)] ?? closest;
    this.#taken.set(conversation, key);
    return key;
  }

  /** How many times this key has been counted before. */
  #count(key: string): number {
    const before = this.#counts.get(key) ?? 0;
    this.#counts.set(key, before + 1);
    return before;
  }
}
