import type { AgentDefinition } from '@anthropic-ai/claude-agent-sdk/core';
import { Bell } from '../core/bell.ts';
import { partOf } from '../core/checkpoint.ts';
import { NO_TURNS_LEFT, type Report, weighAnswer } from '../core/delegation.ts';
import { AttemptError } from '../core/errors.ts';
import type { DelegationEnd } from '../core/events.ts';
import { toText } from '../core/json.ts';
import { matchesTool } from '../core/principal.ts';
import { type Completion, endingOf, textOf } from '../core/reply.ts';
import { clip } from '../core/text.ts';
import type { Pass } from '../gateway/pass.ts';
import { keepByRequest } from '../gateway/receipts.ts';
import type { Listener, Way } from '../gateway/server.ts';
import type { Journal } from '../store/journal.ts';
import type { ToolInput } from '../tools/grants.ts';
import type { Circumstances, Toolbox } from '../tools/toolbox.ts';
import { isWebToolCall } from '../tools/web-evidence.ts';
import type { Commission, ConversationOptions, Delegate, Team } from './runtime.ts';
import { isCompaction, withoutThinking } from './transcript.ts';

interface Delegation {
  toolUseId: string;
  agent: Delegate;
  task: string;
  description: string;
  repairs: number;
  /** Set once it has started. */
  journal?: Journal;
  commission?: Commission;
  last?: Completion;
  /** Nothing else of a delegate's reaches the coordinator. */
  report?: Report;
  failure?: unknown;
}

/** All that the CLI hears from a subagent whose real answer is dealt with here. */
const STAND_IN: Completion = {
  message: {
    id: 'msg_stand_in',
    role: 'assistant',
    type: 'message',
    content: [{ type: 'text', text: '(no answer)' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 0, output_tokens: 0 },
  } as Completion['message'],
  wasCutByCap: false,
};

/** The subagent of a delegate that works apart calls no model. It only holds the Agent call open. */
const NO_MODEL: Way['pass'] = { send: async () => STAND_IN, countTokens: async () => ({ input_tokens: 0 }) };

type Subagent = Way & { delegation: Delegation };

/** A coordinator's calls of the Agent tool: rules on each, gates its answer, and records how it ended. */
export class Delegations {
  readonly #team: Team;
  readonly #options: ConversationOptions;
  readonly #toolbox: Toolbox;
  readonly #signal: AbortSignal;
  readonly #stop: (error: unknown) => void;
  readonly #open = new Map<string, Delegation>();
  readonly #subagents = new Map<string, Subagent>();
  readonly #started = new Bell();
  readonly #counted: Set<string>;
  readonly #working: Promise<unknown>[] = [];

  /** `stop` ends the conversation, and must store no more of its transcript. */
  constructor(
    team: Team,
    options: ConversationOptions,
    toolbox: Toolbox,
    signal: AbortSignal,
    stop: (error: unknown) => void,
  ) {
    this.#team = team;
    this.#options = options;
    this.#toolbox = toolbox;
    this.#signal = signal;
    this.#stop = stop;
    this.#counted = new Set(options.thread.checkpoint.get('delegated'));
  }

  define(): Record<string, AgentDefinition> {
    return Object.fromEntries(
      this.#team.delegates.map(({ name, description, prompt, model, effort, maxTurns, tools, isApart }) => {
        const shared = isApart ? [] : tools;
        // The CLI refuses tools that its process lacks, and tells the coordinator that an agent with none listed has them all.
        const truth = shared.length > 0 ? '' : ` (Whatever follows, its tools are: ${tools.join(', ') || 'none'}.)`;
        const about = `${description || name}${truth}`;
        return [name, { description: about, prompt, model, effort, maxTurns, tools: shared }];
      }),
    );
  }

  isOwnTool(tool: string): boolean {
    return matchesTool(this.#team.ownTools, tool);
  }

  /** Rules on any tool call. Of a delegation's input, the model chooses only the agent and the task. */
  async rule(
    toolUseId: string,
    tool: string,
    given: ToolInput,
    subagentId: string | undefined,
  ): Promise<Circumstances & { input: ToolInput; changesFiles?: boolean }> {
    const { agent: caller, journal } =
      (subagentId ? (await this.findSubagent(subagentId)).delegation : undefined) ?? {};
    const circumstances = { input: given, delegate: caller?.name, journal };
    if (!matchesTool(caller?.tools ?? this.#team.ownTools, tool))
      return { ...circumstances, objection: `${tool} was not granted.` };
    if (tool !== 'Agent') return circumstances;

    const { delegates, most } = this.#team;
    const { subagent_type, description, prompt } = given;
    const agent = delegates.find(({ name }) => name === subagent_type);
    if (!agent)
      return {
        ...circumstances,
        objection: `You may delegate only to ${delegates.map(({ name }) => name).join(', ')}.`,
      };
    if (!this.#counted.has(toolUseId) && this.#counted.size >= most)
      return { ...circumstances, objection: 'You have used all of your delegations.' };
    this.#options.thread.checkpoint.save({ delegated: [...this.#counted.add(toolUseId)] });
    this.#open.set(toolUseId, {
      toolUseId,
      agent,
      task: toText(prompt),
      description: clip(toText(description), 200),
      repairs: 0,
    });
    return { input: { subagent_type, description, prompt }, changesFiles: agent.isApart };
  }

  /** The CLI has said which call a subagent is for. */
  start(subagent: string, toolUseId: string | undefined): void {
    const delegation = this.#open.get(toolUseId ?? '');
    if (!delegation) return;
    const { agent, description, task } = delegation;
    const id = this.#team.identify(delegation.toolUseId, agent.name);
    const journal = this.#team.journal.within(id);
    delegation.journal = journal;
    if (agent.isApart)
      delegation.commission = this.#team.commission({
        id,
        delegate: agent,
        task,
        subagent,
        journal,
        signal: this.#signal,
      });
    journal.note({
      type: 'delegation.started',
      toolUseId: delegation.toolUseId,
      agent: agent.name,
      description,
      subagent,
      session: delegation.commission?.session,
    });
    this.#subagents.set(subagent, {
      delegation,
      pass: agent.isApart ? NO_MODEL : this.#openPass(delegation),
      listener: this.#listenTo(delegation),
    });
    this.#started.ring();
  }

  /** Its first call can arrive before the word that it has started. */
  async findSubagent(id: string): Promise<Subagent> {
    for (;;) {
      this.#signal.throwIfAborted();
      const found = this.#subagents.get(id);
      if (found) return found;
      if ([...this.#open.values()].every(({ journal }) => journal))
        this.#stop(
          new AttemptError(
            'permanent',
            'A subagent was started that is no delegate, as a skill with context: fork does. A coordinator cannot use that skill.',
          ),
        );
      else await this.#started.wait(this.#started.rings, 1000, this.#signal);
    }
  }

  /** Gates what a subagent has just said, or has its work done apart. Resolves to what it must put right, if it gets another go. */
  async review(id: string): Promise<string | undefined> {
    const { delegation } = await this.findSubagent(id);
    const { toolUseId, agent, task, last, repairs, commission, journal } = delegation;
    if (delegation.report || !last) return undefined;
    if (commission) {
      const working = commission.perform();
      this.#working.push(working.catch(() => {}));
      delegation.report = await working;
      return undefined;
    }
    const { checkpoint } = this.#options.thread;
    const reply = { text: textOf(last), ending: endingOf(last) };
    const key = `paid answer ${toolUseId}` as const;
    const verdicts = checkpoint.get(key)
      ? []
      : await this.#team.judge(`${agent.prompt}\n\n${task}`, reply, `${toolUseId} ${repairs}`, journal);
    const next = weighAnswer(reply, verdicts, repairs, this.#team.repairs);
    if ('message' in next) {
      delegation.repairs = next.repairs;
      return next.message;
    }
    delegation.report = next;
    if ('answer' in next) checkpoint.save(partOf(key, last));
    return undefined;
  }

  /** What the coordinator reads. It must not throw. */
  finish(toolUseId: string): string {
    const delegation = this.#open.get(toolUseId);
    const { report = { fault: NO_TURNS_LEFT }, failure } = delegation ?? {};
    const fault = 'fault' in report ? report.fault : undefined;
    if (failure) this.#stop(failure);
    else if (delegation && !this.#signal.aborted) this.#end(delegation, fault ? 'withheld' : 'passed', fault);
    return 'answer' in report ? report.answer : `There is no result. ${fault}`;
  }

  /** The text of an error cannot be replaced, and may hold a subagent's words. So the coordinator does not get to read it. */
  fail(toolUseId: string, error: string): void {
    const { agent, failure } = this.#open.get(toolUseId) ?? {};
    if (agent)
      this.#stop(failure ?? new AttemptError('transient', `The agent ${agent.name} failed: ${clip(error, 300)}`));
  }

  /** For a call that was refused after `rule` had allowed it. */
  forget(toolUseId: string): void {
    this.#open.delete(toolUseId);
  }

  /** The signal must have aborted. Resolves when no delegate has a process or a call left. */
  async abandon(): Promise<void> {
    await Promise.all(this.#working);
    for (const delegation of [...this.#open.values()]) this.#end(delegation, 'stopped', undefined);
  }

  #end({ toolUseId, agent, journal }: Delegation, status: DelegationEnd, reason: string | undefined): void {
    this.#open.delete(toolUseId);
    journal?.note({ type: 'delegation.ended', toolUseId, agent: agent.name, status, reason });
  }

  /** An answer that passed in an earlier attempt is the subagent's first and only reply. */
  #openPass({ toolUseId, agent, journal }: Delegation): Pass {
    const { gateway, holder, thread } = this.#options;
    const passed = thread.checkpoint.get(`paid answer ${toolUseId}`);
    const kept = keepByRequest(thread.checkpoint, toolUseId);
    const receipts = passed ? { ...kept, find: async () => withoutThinking(passed) } : kept;
    return gateway.openPass({
      ...holder,
      agent: agent.name,
      receipts,
      cue: holder.cue && { ...holder.cue, conversation: journal?.delegation },
      mayNotSearch: !agent.tools.includes('WebSearch'),
    });
  }

  #listenTo(delegation: Delegation): Listener {
    return {
      wantsWhole: true,
      onCompletion: (request, completion) => {
        this.#toolbox.web.observe(request, completion);
        if (isCompaction(request) || isWebToolCall(request)) return;
        delegation.failure = undefined;
        delegation.last = completion;
      },
      // The CLI would make an error of a refusal, and continue a reply that was cut off. So it is told that either is the end.
      replace: (completion) => {
        const { message } = completion;
        const isPlain = message.stop_reason === 'tool_use' || endingOf(completion) === 'complete';
        if (completion !== delegation.last || isPlain) return undefined;
        const content = textOf(completion).trim()
          ? [{ type: 'text', text: textOf(completion) }]
          : STAND_IN.message.content;
        return { ...completion, message: { ...message, content, stop_reason: 'end_turn' } };
      },
      onFailure: (error) => {
        delegation.failure = error;
        // To the CLI, a cap that stops a subagent is only a tool's error.
        if (!(error instanceof AttemptError)) this.#stop(error);
      },
    };
  }
}
