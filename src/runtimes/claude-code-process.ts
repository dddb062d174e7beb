import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { basename } from 'node:path';
import { PassThrough } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import {
  type HookCallback,
  type Options,
  type Query,
  query,
  type SDKMessage,
  type SDKUserMessage,
  type SessionStore,
  type SpawnOptions,
} from '@anthropic-ai/claude-agent-sdk/core';
import { redact } from '../core/secret.ts';
import type { Agent } from '../core/workflow.ts';
import type { Pass } from '../gateway/pass.ts';
import type { Admission, GatewayServer, Listener, Reservation } from '../gateway/server.ts';
import type { Reach } from '../sandbox/enclosure.ts';
import type { Started } from '../sandbox/start.ts';
import { routeHooks } from './claude-code-hooks.ts';
import { buildOptions, startClaudeCode } from './claude-code-options.ts';
import type { Quarters } from './runtime.ts';

const STDERR_TAIL_LENGTH = 1000;

/** Where the SDK found its program. It would look again at every start, by making a diagnostic report on this whole process. */
let executable: string | undefined;

/** All that is fixed as a process starts. Two that have equal launches are alike. */
export interface Launch {
  agent: Agent;
  quarters: Quarters;
  sessionId: string;
  /** Absent for a conversation with no history. */
  resume: 'turn' | 'conversation' | undefined;
  maxTurns: number | undefined;
  /** Its delegates, its MCP servers and a program's hooks. */
  extras: Pick<Options, 'agents' | 'mcpServers' | 'hooks'>;
}

/** The conversation that a process works for. */
export interface Owner {
  pass: Pass;
  listener: Listener;
  store: Pick<SessionStore, 'append'>;
  onHook: HookCallback;
  reach: Reach | undefined;
}

/** A Claude Code process. Until it has an owner it gets no prompt, its token is void, and its hook and its proxy refuse all. */
export class ClaudeCodeProcess {
  readonly #launch: Launch;
  readonly #reservation: Reservation;
  readonly #prompts = new PassThrough({ objectMode: true });
  readonly #query: Query;
  #owner: Owner | undefined;
  #admission: Admission | undefined;
  #started: Started | undefined;
  #stderr = '';
  #isSpoilt = false;
  #isMidTurn = false;
  #closed: Promise<void> | undefined;

  constructor(launch: Launch, server: GatewayServer) {
    const { agent, quarters, sessionId, resume, maxTurns, extras } = launch;
    const { skills } = quarters.grants;
    this.#launch = launch;
    this.#reservation = server.reserve();
    this.#isMidTurn = resume === 'turn';
    const options = buildOptions(quarters, this.#reservation);
    this.#query = query({
      prompt: this.#prompts,
      options: {
        ...options,
        ...extras,
        pathToClaudeCodeExecutable: executable,
        model: agent.model,
        systemPrompt: agent.prompt,
        effort: agent.effort,
        maxTurns,
        skills: skills ? agent.skills.map((skill) => `${basename(skills)}:${skill}`) : [],
        ...(resume ? { resume: sessionId } : { sessionId }),
        env: {
          ...options.env,
          CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(agent.maxTokens),
          ...(resume === 'turn' ? { CLAUDE_CODE_RESUME_INTERRUPTED_TURN: '1' } : {}),
        },
        sessionStore: {
          load: async () => null,
          append: async (key, entries) => this.#requireOwner().store.append(key, entries),
        },
        sessionStoreFlush: 'eager',
        hooks: routeHooks(async (...call) => this.#requireOwner().onHook(...call), extras.hooks),
        spawnClaudeCodeProcess: (spawning) => this.#spawn(spawning),
      },
    });
  }

  /** The end of what it has printed. */
  get stderr(): string {
    return this.#stderr;
  }

  /** Whether it is just what would be started now for this launch. */
  async fits(launch: Launch): Promise<boolean> {
    return isDeepStrictEqual(launch, this.#launch) && Boolean(await this.#started?.isCurrent()) && !this.#isSpoilt;
  }

  workFor(owner: Owner): void {
    this.#owner = owner;
    this.#admission = this.#reservation.admit(owner.pass, owner.listener);
  }

  prompt(message: SDKUserMessage): void {
    this.#isMidTurn = true;
    this.#prompts.write(message);
  }

  /** Its next message, or `undefined` once it has ended. */
  async read(): Promise<SDKMessage | undefined> {
    const { done, value } = await this.#query.next();
    if (!done && value.type === 'result') this.#isMidTurn = false;
    return done ? undefined : value;
  }

  /** Resolves once it can do nothing more, and its calls are settled. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    const { grants, limits } = this.#launch.quarters;
    this.#isSpoilt = true;
    const revoked = this.#admission?.revoke();
    // Between turns, only a command or a skill can have left something running.
    const isAlone = !this.#isMidTurn && !limits?.walls && !grants.skills && !grants.tools.includes('Bash');
    // Killed outright: asked politely, the CLI goes on calling tools for two seconds.
    await (isAlone ? this.#started?.stopAlone() : this.#started?.stop());
    this.#prompts.end();
    this.#query.close();
    await revoked;
  }

  #requireOwner(): Owner {
    if (this.#owner) return this.#owner;
    this.#isSpoilt = true;
    throw new Error('Its step has not started.');
  }

  #spawn(spawning: SpawnOptions): ChildProcessWithoutNullStreams {
    if (this.#isSpoilt) throw new Error('The conversation has ended.');
    executable = spawning.command;
    const { limits } = this.#launch.quarters;
    const bounds = limits && {
      walls: limits.walls,
      reach: {
        domains: limits.domains,
        isShut: () => !this.#owner,
        isFetching: () => this.#owner?.reach?.isFetching?.() ?? false,
        onRefusal: (address: string) => {
          this.#isSpoilt = true;
          this.#owner?.reach?.onRefusal(address);
        },
      },
    };
    this.#started = startClaudeCode(spawning, bounds, this.#reservation);
    const { child } = this.#started;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = redact(this.#stderr + text).slice(-STDERR_TAIL_LENGTH);
    });
    for (const event of ['exit', 'error'])
      child.once(event, () => {
        this.#isSpoilt = true;
      });
    return child;
  }
}
