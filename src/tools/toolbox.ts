import { relative } from 'node:path';
import type { Consent } from '../core/checkpoint.ts';
import { ConsentNeeded } from '../core/errors.ts';
import type { Evidence } from '../core/evidence.ts';
import { toText } from '../core/json.ts';
import { matchesTool, serverOf, WRITING_TOOLS } from '../core/principal.ts';
import { redact, redactAll } from '../core/secret.ts';
import { clip } from '../core/text.ts';
import { isWithin } from '../sandbox/paths.ts';
import { hashOf } from '../store/blobs.ts';
import type { Journal } from '../store/journal.ts';
import { type Grants, type Ruling, ruleOnToolCall, type ToolInput } from './grants.ts';
import { type FindAuthor, listModelText, listToolEvidence, type ToolCall } from './tool-evidence.ts';
import { WebEvidence } from './web-evidence.ts';

/** What a person has said of the call with this subject, if anyone has been asked yet. */
export type FindConsent = (subject: string) => Consent | undefined;

export interface Circumstances {
  mayRun?: boolean;
  /** Why the one who calls may not, whatever the process was granted. */
  objection?: string | undefined;
  /** The name of the subagent that calls. */
  delegate?: string | undefined;
  /** Records the call in place of the toolbox's own, as part of a delegation. */
  journal?: Journal | undefined;
  /** For a tool that runs on another machine, whose paths are not this one's. */
  rule?: typeof ruleOnToolCall;
}

export type FindEvidence = (call: ToolCall, response: unknown) => Promise<Evidence[]>;

/** Stands between an agent and its tools: rules on each call, records it, and keeps what it showed. */
export class Toolbox {
  readonly grants: Grants;
  readonly web = new WebEvidence();
  readonly #journal: Journal;
  readonly #evidence: Evidence[];
  readonly #findAuthor: FindAuthor;
  readonly #findConsent: FindConsent;
  readonly #calls = new Map<string, ToolCall>();
  /** What records each call that has been ruled on. */
  readonly #seen = new Map<string, Journal>();

  /** Adds to `evidence` as the agent works. */
  constructor(
    grants: Grants,
    journal: Journal,
    evidence: Evidence[],
    findAuthor: FindAuthor,
    findConsent: FindConsent,
  ) {
    this.#findConsent = findConsent;
    this.grants = grants;
    this.#journal = journal;
    this.#evidence = evidence;
    this.#findAuthor = findAuthor;
  }

  get isFetching(): boolean {
    return [...this.#calls.values()].some(({ tool }) => tool === 'WebFetch');
  }

  get isWriting(): boolean {
    return [...this.#calls.values()].some(({ tool }) => WRITING_TOOLS.includes(tool));
  }

  /** The call may run only if this resolves and allows it, by when it is on the record. Throws if a person must be asked first. */
  async begin(
    toolUseId: string,
    tool: string,
    input: ToolInput,
    { mayRun = true, objection, delegate, journal = this.#journal, rule = ruleOnToolCall }: Circumstances = {},
  ): Promise<Ruling> {
    this.#seen.set(toolUseId, journal);
    const granted: Ruling = objection ? { isAllowed: false, reason: objection } : await rule(this.grants, tool, input);
    const ruling = (granted.isAllowed && mayRun && this.#askPerson(toolUseId, tool, input)) || granted;
    if (!ruling.isAllowed) {
      await journal.record({ type: 'policy.violation', toolUseId, tool, reason: ruling.reason });
      return ruling;
    }
    const call = { tool, input, path: ruling.path };
    this.#calls.set(toolUseId, call);
    this.#evidence.push(...listModelText(call));
    const excerpt = this.#journal.excerpt(JSON.stringify(input));
    const summary = this.#summarize(call);
    await journal.record({ type: 'tool.call.pre', toolUseId, tool, summary, input: excerpt, delegate });
    return ruling;
  }

  findBegun(toolUseId: string): ToolCall | undefined {
    return this.#calls.get(toolUseId);
  }

  noteProgress(toolUseId: string, message: string): void {
    const tool = this.#calls.get(toolUseId)?.tool;
    if (tool)
      this.#journalOf(toolUseId).note({
        type: 'tool.call.progress',
        toolUseId,
        tool,
        message: clip(redact(message), 200),
      });
  }

  /** Ends the record of each call that is still open. */
  abandon(): void {
    for (const [toolUseId, { tool }] of this.#calls)
      this.#journalOf(toolUseId).note({
        type: 'tool.call.error',
        toolUseId,
        tool,
        error: 'It was stopped before it had ended.',
      });
    this.#calls.clear();
  }

  /** `find` is for a result that is not in the form of Claude Code's. */
  async finish(toolUseId: string, given: unknown, find?: FindEvidence): Promise<void> {
    const response = redactAll(given);
    const call = this.#take(toolUseId);
    if (!call) return;
    const result = this.#journal.excerpt(toText(response));
    this.#journalOf(toolUseId).note({ type: 'tool.call.post', toolUseId, tool: call.tool, result });
    await this.#gather(toolUseId, call, response, find);
  }

  async findEvidence(call: ToolCall, response: unknown): Promise<Evidence[]> {
    return call.tool.startsWith('Web')
      ? this.web.list(call, response)
      : listToolEvidence(call, response, this.grants, this.#findAuthor);
  }

  /** Keeps a text that a model wrote, so that it is known again if a tool repeats it. */
  noteModelText(label: string, text: string): void {
    if (text) this.#evidence.push({ kind: 'model', origin: { label }, text });
  }

  /** Also takes calls that the runtime turned down by itself, for a tool that is not there or a bad input. */
  async fail(toolUseId: string, tool: string, input: ToolInput, error: string): Promise<void> {
    if (!this.#seen.has(toolUseId)) await this.begin(toolUseId, tool, input, { mayRun: false });
    const call = this.#take(toolUseId);
    if (!call) return;
    const message = redact(error).replace(/<\/?tool_use_error>/g, '');
    this.#journalOf(toolUseId).note({ type: 'tool.call.error', toolUseId, tool, error: clip(message, 1000) });
    // A failing test or linter has told the truth all the same.
    if (tool === 'Bash') await this.#gather(toolUseId, call, { stdout: message });
  }

  /** `undefined` if the call needs no approval, or has it. */
  #askPerson(toolUseId: string, tool: string, input: ToolInput): Ruling | undefined {
    if (!matchesTool([...this.grants.approve, ...this.grants.principal.approve], tool)) return undefined;
    const subject = hashOf(JSON.stringify([toolUseId, tool, input]));
    const consent = this.#findConsent(subject);
    if (!consent)
      throw new ConsentNeeded(subject, `May the agent call ${tool} with ${JSON.stringify(input, undefined, 2)}`);
    return consent.isGiven
      ? undefined
      : {
          isAllowed: false,
          reason: `${consent.by} did not approve this call${consent.reason ? `: ${consent.reason}` : '.'}`,
        };
  }

  async #gather(toolUseId: string, call: ToolCall, response: unknown, find?: FindEvidence): Promise<void> {
    const found = await (find ? find(call, response) : this.findEvidence(call, response));
    const how = { tool: call.tool, arguments: clip(JSON.stringify(call.input), 500), at: new Date().toISOString() };
    for (const evidence of found.filter(({ text }) => text)) {
      const delegation = evidence.kind === 'computed' ? this.#journalOf(toolUseId).delegation : undefined;
      this.#evidence.push({ ...evidence, origin: { ...evidence.origin, ...how, ...(delegation && { delegation }) } });
    }
  }

  #journalOf(toolUseId: string): Journal {
    return this.#seen.get(toolUseId) ?? this.#journal;
  }

  #take(toolUseId: string): ToolCall | undefined {
    const call = this.#calls.get(toolUseId);
    this.#calls.delete(toolUseId);
    return call;
  }

  #summarize({ tool, input, path }: ToolCall): string {
    const root = [this.grants.workspace, ...this.grants.readable].find((folder) => path && isWithin(folder, path));
    const file = root && path ? relative(root, path) || path : path;
    if (serverOf(tool)) return clip(JSON.stringify(input), 200);
    return clip(
      toText(input.pattern ?? input.command ?? input.skill ?? input.subagent_type ?? input.url ?? input.query ?? file),
      200,
    );
  }
}
