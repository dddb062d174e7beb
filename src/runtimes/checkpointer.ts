import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { SessionKey, SessionStore, SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { Bell } from '../core/bell.ts';
import { LostOutcome } from '../core/errors.ts';
import { toText } from '../core/json.ts';
import { serverOf } from '../core/principal.ts';
import { type Completion, listToolUses, type Reply } from '../core/reply.ts';
import { clip } from '../core/text.ts';
import { keepByRequest } from '../gateway/receipts.ts';
import type { MessagesRequest } from '../gateway/request.ts';
import type { Receipts } from '../gateway/services.ts';
import { captureFolder } from '../sandbox/capture.ts';
import { applyChanges } from '../sandbox/folder.ts';
import { quoteWord } from '../sandbox/process.ts';
import type { Work } from '../store/store.ts';
import { isSpilled, type Ruling, type ToolInput } from '../tools/grants.ts';
import { CUT_SHORT_CALL } from '../tools/mcp-result.ts';
import type { Circumstances } from '../tools/toolbox.ts';
import { isWebToolCall } from '../tools/web-evidence.ts';
import type { Inbox, Premises } from './runtime.ts';
import type { Thread } from './thread.ts';
import { dropFinished, isCompaction, listAnswered, trimTranscript, withoutThinking } from './transcript.ts';

const READERS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch', 'Agent'];
/** How the Bash tool says that a command timed out, or was killed by a signal. */
const CUT_SHORT = /^Exit code (?:129|13\d|14[0-3])\b|^Command timed out/m;

/**
 * Makes Claude Code's transcript write-ahead. The SDK mirrors entries late and carries on if that fails, so a tool's
 * result is stored here together with the files that it left, and the next call or change waits until that is on disk.
 */
export class Checkpointer implements Pick<SessionStore, 'append'>, Receipts {
  readonly #thread: Thread;
  readonly #premises: Premises;
  readonly #inbox: Inbox | undefined;
  readonly #stop: AbortController;
  readonly #signal: AbortSignal;
  readonly #sideCalls: Receipts;
  readonly #stored = new Bell();
  /** Tool calls that have begun, and whose results are not stored yet. */
  readonly #open = new Map<string, { changesFiles: boolean; hasEnded: boolean; command?: string | undefined }>();
  #replays: Completion[];
  #lastToolUses: string[] = [];
  #heard: number;
  #shellDir: string | undefined;
  /** Where the next command must run, if it is from a reply that was written for an earlier shell. */
  #replayDir: string | undefined;
  #isClosed = false;
  #appended: Promise<void> = Promise.resolve();

  constructor(
    thread: Thread,
    premises: Premises,
    inbox: Inbox | undefined,
    stop: AbortController,
    signal: AbortSignal,
  ) {
    this.#thread = thread;
    this.#premises = premises;
    this.#inbox = inbox;
    this.#stop = stop;
    this.#signal = signal;
    this.#sideCalls = keepByRequest(thread.checkpoint, thread.name);
    this.#replays = thread.state.paid;
    this.#heard = thread.state.heard;
    this.#shellDir = thread.state.paid.length > 0 ? thread.state.shellDir : undefined;
    this.#replayDir = this.#shellDir;
  }

  get isReplaying(): boolean {
    return this.#replays.length > 0;
  }

  /** Puts the stored conversation where the CLI will look for it. `isMidTurn` means that it needs no new message. */
  async restore(): Promise<{ hasHistory: boolean; isMidTurn: boolean; movedFrom: string | undefined }> {
    const thread = this.#thread;
    const { toolbox, workspace } = this.#premises;
    const entries = await thread.open((stored) => trimTranscript(stored, thread.promptId));
    const hasHistory = entries.some(({ type }) => type === 'assistant');
    const { overflow } = toolbox.grants;
    await applyChanges(workspace.store, overflow, thread.state.spilled);
    // Given the entries, the SDK would copy them to a temporary folder that a crash leaves behind.
    if (hasHistory)
      await writeFile(
        `${overflow}.jsonl`,
        entries.map((entry) => `${JSON.stringify(entry)}\n`),
      );
    const [folder, last] = [dirname(workspace.path), thread.state.folders.at(-1)];
    thread.moveTo(folder);
    const isMidTurn = entries.some(({ uuid }) => uuid === thread.promptId);
    return { hasHistory, isMidTurn, movedFrom: hasHistory && last !== folder ? last : undefined };
  }

  async append({ subpath }: SessionKey, entries: SessionStoreEntry[]): Promise<void> {
    if (this.#isClosed) return;
    this.#appended = this.#appended.then(() => this.#store(entries, subpath));
    this.#appended.catch((error) => this.#stop.abort(error));
  }

  /** Rules on the call once no earlier change to the workspace could be stored with part of this one. */
  async beginTool(
    id: string,
    tool: string,
    input: ToolInput,
    circumstances: Circumstances & { changesFiles?: boolean },
  ): Promise<Ruling> {
    const { toolbox, once } = this.#premises;
    const { changesFiles = !READERS.includes(tool) } = circumstances;
    const earlier = this.#lastToolUses.slice(0, this.#lastToolUses.indexOf(id));
    // A delegation's files can be handed back twice with no harm, so it need not wait.
    if (!READERS.includes(tool)) await this.#awaitResults(earlier.filter((other) => this.#open.get(other)?.hasEnded));
    const ruling = await toolbox.begin(id, tool, input, circumstances);
    const hasEffects = once && ruling.isAllowed && (tool === 'Bash' || serverOf(tool));
    const command = hasEffects ? clip(tool === 'Bash' ? toText(input.command) : tool, 200) : undefined;
    this.#open.set(id, { changesFiles, hasEnded: false, command });
    if (command !== undefined) await this.#thread.markBegun(this.#listBegun());
    return ruling;
  }

  /** The call as it must run here. A new shell starts in the workspace, whatever folder a reused reply takes it to be in. */
  relocate(tool: string, input: ToolInput): ToolInput {
    const moved = this.#thread.relocate(input);
    if (tool !== 'Bash' || this.#replayDir === undefined) return moved;
    const folder = this.#thread.relocate(this.#replayDir);
    this.#replayDir = undefined;
    if (folder === this.#premises.workspace.path) return moved;
    return { ...moved, command: `cd ${quoteWord(folder)} || exit\n${toText(moved.command)}` };
  }

  /** `error` is given for a call that failed. Throws if that leaves the outcome of a command with `once` unknown. */
  endTool(id: string, shellDir: string, error = ''): void {
    const call = this.#open.get(id);
    if (call?.command !== undefined && (CUT_SHORT.test(error) || error.startsWith(CUT_SHORT_CALL))) {
      this.#isClosed = true;
      throw new LostOutcome(`The agent's call \`${call.command}\``);
    }
    if (call) call.hasEnded = call.changesFiles;
    this.#shellDir = shellDir;
  }

  isSideCall(request: MessagesRequest): boolean {
    return isCompaction(request) || isWebToolCall(request);
  }

  async find(request: MessagesRequest): Promise<Completion | undefined> {
    this.#signal.throwIfAborted();
    if (this.isSideCall(request)) return this.#sideCalls.find(request);
    await this.#awaitResults(listAnswered(request.messages));
    const [paid, ...later] = this.#replays;
    this.#replays = later;
    if (paid) this.#lastToolUses = listToolUses(paid);
    else this.#replayDir = undefined;
    return paid && this.#thread.relocate(withoutThinking(paid));
  }

  keep(request: MessagesRequest, completion: Completion): Work<unknown> {
    if (this.isSideCall(request)) return this.#sideCalls.keep(request, completion);
    this.#lastToolUses = listToolUses(completion);
    this.#heard = this.#inbox?.heard ?? 0;
    return this.#thread.prepare({ paid: [...this.#thread.state.paid, completion] });
  }

  /** The SDK has mirrored all of a turn by the time that it reports its end. */
  async finish(reply: Reply): Promise<void> {
    await this.#appended;
    this.#replays = [];
    this.#thread.save({ replies: [...this.#thread.state.replies, reply], paid: [], turns: 0, heard: this.#heard });
  }

  /** Resolves when all that the SDK has handed over is on its way to the store. Nothing later is taken. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#appended.catch(() => {});
  }

  async #store(entries: SessionStoreEntry[], subpath: string | undefined): Promise<void> {
    const thread = this.#thread;
    const { toolbox, workspace, once } = this.#premises;
    const answered = subpath ? [] : listAnswered(entries.map(({ message }) => message));
    if (answered.length === 0) return thread.append(entries, subpath);

    const hasChanges = answered.some((id) => this.#open.get(id)?.changesFiles);
    const files = hasChanges ? await workspace.captureAll() : thread.state.files;
    const hasSpilled = JSON.stringify(entries).includes('/tool-results/');
    const spilled = hasSpilled
      ? [...(await captureFolder(workspace.store, toolbox.grants.overflow, isSpilled)).files]
      : thread.state.spilled;
    for (const id of answered) this.#open.delete(id);
    const paid = dropFinished(thread.state.paid, new Set(answered));
    const turns = thread.state.turns + thread.state.paid.length - paid.length;
    thread.save(
      { files, spilled, paid, turns, heard: this.#heard, shellDir: this.#shellDir },
      entries,
      once ? { begun: this.#listBegun() } : {},
    );
    this.#stored.ring();
  }

  /** Resolves when the results of these calls are on disk. */
  async #awaitResults(ids: string[]): Promise<void> {
    while (ids.some((id) => this.#open.has(id))) {
      await this.#stored.wait(this.#stored.rings, 1000, this.#signal);
      this.#signal.throwIfAborted();
    }
    await this.#thread.checkpoint.flush();
  }

  #listBegun(): string[] {
    return [...this.#open.values()].flatMap(({ command }) => command ?? []);
  }
}
