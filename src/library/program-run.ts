import { randomUUID } from 'node:crypto';
import type { Options } from '@anthropic-ai/claude-agent-sdk/core';
import type { ClientOptions } from '@anthropic-ai/sdk';
import type { Client } from '@modelcontextprotocol/client';
import { untilAborted } from '../core/abort.ts';
import { messageOf, PolicyError } from '../core/errors.ts';
import { isObject, toText } from '../core/json.ts';
import { mayUseTool, nameMcpTool } from '../core/principal.ts';
import type { Finding, Verdict } from '../core/run.ts';
import { redactAll } from '../core/secret.ts';
import type { Gates } from '../core/workflow.ts';
import { type Admission, STAND_IN_KEY } from '../gateway/server.ts';
import type { RunView } from '../operations/view-run.ts';
import { buildToolbox } from '../steps/premises.ts';
import { Review } from '../steps/review.ts';
import { textOfResult } from '../tools/mcp-result.ts';
import { DEFAULT_QUALITY } from '../workflow/gates.ts';
import type { EventOf, EventType, Listeners } from './feed.ts';
import type { ProgramGrants } from './program-grants.ts';
import { buildSdkOptions, type SdkOptions } from './sdk-options.ts';
import type { Session } from './session.ts';
import { type SpawnOptions, type SpawnResult, spawnInRun } from './spawn.ts';

export type McpTools = Pick<Client, 'listTools' | 'callTool'>;

export interface GateOptions {
  /** What the text was meant to do, for the quality judge. */
  task?: string;
  facts?: { waive: string };
  /** `rubric` is the rubric's text. */
  quality?: { waive: string } | { rubric?: string; min: number };
}

export interface GateResult {
  passed: boolean;
  findings: Finding[];
  gates: Verdict[];
}

/** A run whose work a program does itself. Closing it ends every process and call that it started. */
export class OpenRun {
  readonly id: string;
  /** Where its agents and commands work. */
  readonly workspace: string;
  readonly artifactsDir: string;
  /** Aborts when the run is closed or cancelled. */
  readonly signal: AbortSignal;
  /** How it ended, once it has. */
  readonly ended: Promise<RunView>;
  readonly #session: Session;
  readonly #listeners: Listeners;
  #rounds = 0;

  /** Use `gatework.openRun`. */
  constructor(session: Session, listeners: Listeners, ended: Promise<RunView>) {
    const { run, workspace, signal } = session.attempt;
    this.id = run.id;
    this.workspace = workspace.path;
    this.artifactsDir = run.artifactsDir;
    this.signal = signal;
    this.ended = ended;
    this.#session = session;
    this.#listeners = listeners;
  }

  /** Returns a function that removes the listener. */
  on<T extends EventType | '*'>(type: T, listener: (event: EventOf<T>) => unknown): () => void {
    return this.#listeners.add(type, listener);
  }

  /** Options for the Agent SDK's `query`. The agent has only the `tools` that are listed. A spent cap throws `BudgetError`. */
  sdkOptions(options: SdkOptions = {}, grants: ProgramGrants = {}): Options {
    return buildSdkOptions(this.#session, options, grants);
  }

  /** Options for `new Anthropic()`. A spent cap throws `BudgetError`. */
  clientOptions(): Pick<ClientOptions, 'baseURL' | 'apiKey' | 'authToken' | 'middleware'> {
    const session = this.#session;
    const middleware: ClientOptions['middleware'] = [
      async (request, next) => {
        const response = await next(request);
        if (response.status === 402 && session.spent) throw session.spent;
        return response;
      },
    ];
    return { baseURL: this.#admitClient().baseUrl, apiKey: STAND_IN_KEY, authToken: null, middleware };
  }

  /** Variables that put any program which honours them behind this run's caps. */
  env(): { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string } {
    return { ANTHROPIC_BASE_URL: this.#admitClient().baseUrl, ANTHROPIC_API_KEY: STAND_IN_KEY };
  }

  /** The client's tools, as far as the principal has them. A call of any other throws `PolicyError`, and is never sent. */
  wrapMcp(server: string, client: McpTools): McpTools {
    const session = this.#session;
    const { attempt, evidence, published } = session;
    const grants = {
      tools: [nameMcpTool(server, '*')],
      approve: [],
      skills: undefined,
      overflow: session.home,
      readable: [],
      published,
      network: undefined,
    };
    const toolbox = buildToolbox(attempt, evidence, grants);
    return {
      async listTools(...args) {
        const page = await client.listTools(...args);
        return {
          ...page,
          tools: page.tools.filter(({ name }) => mayUseTool(attempt.run.principal, nameMcpTool(server, name))),
        };
      },
      callTool: (request, options) =>
        session.serve(async () => {
          const [id, tool, input] = [randomUUID(), nameMcpTool(server, request.name), request.arguments ?? {}];
          const ruling = await toolbox.begin(id, tool, input);
          if (!ruling.isAllowed) throw new PolicyError(ruling.reason);
          try {
            const result = redactAll(await untilAborted(attempt.signal, () => client.callTool(request, options)));
            await (result.isError ? toolbox.fail(id, tool, input, textOfResult(result)) : toolbox.finish(id, result));
            return result;
          } catch (error) {
            await toolbox.fail(id, tool, input, messageOf(error));
            throw error;
          }
        }),
    };
  }

  /** Runs a program in the workspace. If it exits with 0, what it wrote is published, and that and its output are evidence. */
  spawn(command: string, args: string[] = [], options: SpawnOptions = {}): Promise<SpawnResult> {
    return this.#session.serve(() => spawnInRun(this.#session, command, args, options));
  }

  /** Adds text from outside the models to the evidence. */
  addSource(label: string, text: string): void {
    this.signal.throwIfAborted();
    this.#session.evidence.push({ kind: 'source', origin: { label, at: new Date().toISOString() }, text });
  }

  /** Puts the text through the gates, with the files that agents have written. If they pass, the files are published. */
  gate(text: string, { task = 'Answer the request.', ...chosen }: GateOptions = {}): Promise<GateResult> {
    const session = this.#session;
    const { attempt, settings } = session;
    return session.serve(async () => {
      const gates: Gates = {
        ...attempt.step.gates,
        facts: chosen.facts ?? attempt.step.gates.facts,
        quality: chosen.quality ?? attempt.step.gates.quality,
      };
      const narrowed = [
        chosen.facts && 'facts',
        chosen.quality && ('waive' in chosen.quality || chosen.quality.min < DEFAULT_QUALITY.min) && 'quality',
      ];
      const forbidden = settings.forbidWaivers.find((gate) => narrowed.includes(gate));
      if (forbidden) throw session.refuse(forbidden, `${forbidden} may not be waived or narrowed here.`);
      const review = new Review({ ...attempt, step: { ...attempt.step, gates } }, task);
      const judged = await review.judge(
        { text, ending: 'complete' },
        this.#rounds++,
        (change) => !session.isCleared(change),
      );
      session.judged = judged;
      const passed = judged.verdicts.every((verdict) => verdict.passed);
      if (passed) await session.publish(judged.changes);
      return { passed, findings: judged.verdicts.flatMap(({ findings }) => findings), gates: judged.verdicts };
    });
  }

  /** With a `failure`, the run ends as failed. */
  close(failure?: unknown): Promise<RunView> {
    this.#session.end(failure);
    return this.ended;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  #admitClient(): Admission {
    const session = this.#session;
    const textsIn = (content: unknown): string[] =>
      [content ?? []]
        .flat()
        .flatMap((block) =>
          isObject(block)
            ? textsIn(
                block.text ??
                  block.content ??
                  (isObject(block.source) && block.source.type === 'text' ? block.source.data : undefined),
              )
            : toText(block),
        );
    const seen = new Set<string>();
    return session.admit({
      wantsWhole: false,
      onCompletion({ system, messages }) {
        // Each request repeats the conversation so far.
        for (const text of textsIn([...[system].flat(), ...messages.filter(({ role }) => role !== 'assistant')])) {
          if (!seen.has(text)) session.noteGiven(text);
          seen.add(text);
        }
      },
    });
  }
}
