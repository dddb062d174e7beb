import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionStoreEntry } from '@anthropic-ai/claude-agent-sdk/core';
import { BadRequestError, NotFoundError } from '@anthropic-ai/sdk';
import type { BetaManagedAgentsEventParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import { backoffMs } from '../../core/decisions.ts';
import { AttemptError, messageOf } from '../../core/errors.ts';
import type { Reply } from '../../core/reply.ts';
import { readFailure } from '../../gateway/managed-client.ts';
import type { Conversation, ConversationOptions } from '../runtime.ts';
import { type Context, remoteOf } from './context.ts';
import { Follower } from './follower.ts';
import { Funds } from './funds.ts';
import { History } from './history.ts';
import { bringToRest, isTakenOver } from './leave.ts';
import { decideMove, START_AFRESH, toMessage } from './moves.ts';
import { copyOutputs } from './outputs.ts';
import { startSession } from './start.ts';

/** How soon a pause is noticed. */
const POLL_MS = 250;
/** A failure that follows new events or a calm spell is the first again. */
const RETRIES = { most: 3, delayMs: 250, calmMs: 30_000, longestWaitMs: 60_000 };

/** A conversation that Anthropic's Managed Agents service holds, in one session. */
export async function openManaged(options: ConversationOptions): Promise<Conversation> {
  const { gateway, holder, thread } = options;
  const pass = await gateway.openSessionPass(holder);
  const stored = await thread.open();
  const premises = await options.preparePremises();
  thread.moveTo(dirname(premises.workspace.path));
  const context = { ...options, ...premises, pass, api: pass.api, history: new History(), signal: holder.signal };
  try {
    await premises.served.open(holder.signal);
    return new ManagedConversation(context, stored);
  } catch (error) {
    await premises.served.close();
    throw error;
  }
}

/** Each move follows from the session's history alone, so a lost connection and a lost worker are put right alike. */
class ManagedConversation implements Conversation {
  readonly #context: Context;
  readonly #follower: Follower;
  readonly #funds: Funds;
  /** How many messages the session has, counting one of ours that it has not echoed yet. */
  #posted = 0;
  #isSettled = false;

  constructor(context: Context, stored: SessionStoreEntry[]) {
    this.#context = context;
    this.#follower = new Follower(context, stored);
    this.#funds = new Funds(context);
    const { id } = remoteOf(context);
    if (id) context.journal.note({ type: 'session.attached', session: id, isNew: false });
  }

  async send(text: string): Promise<Reply> {
    const { signal, holder } = this.#context;
    this.#isSettled = false;
    for (let last = { failures: 0, at: 0, taken: 0 }; ;) {
      try {
        return await this.#drive(text);
      } catch (error) {
        signal.throwIfAborted();
        const failure = readFailure(error);
        if (!failure) throw error;
        if (error instanceof NotFoundError && remoteOf(this.#context).id)
          throw new AttemptError('permanent', `${failure.message} ${START_AFRESH}`);
        this.#follower.hangUp();
        const { taken } = this.#follower;
        const isFirst = taken > last.taken || Date.now() - last.at > RETRIES.calmMs;
        const failures = isFirst ? 1 : last.failures + 1;
        const waitMs = failure.retryAfterMs ?? backoffMs(RETRIES.delayMs, failures, Math.random());
        if (failure.kind === 'permanent' || failures > RETRIES.most || waitMs > RETRIES.longestWaitMs) throw failure;
        await holder.deadline
          .pauseDuring(() => sleep(waitMs, undefined, { signal }))
          .catch(() => signal.throwIfAborted());
        last = { failures, at: Date.now(), taken };
      }
    }
  }

  async close(): Promise<void> {
    const { served, toolbox } = this.#context;
    try {
      if (!this.#isSettled) await this.#leave();
    } finally {
      this.#follower.close();
      await served.close();
      toolbox.abandon();
    }
  }

  async #drive(text: string): Promise<Reply> {
    const context = this.#context;
    const { agent, history, pass, signal } = context;
    const { calls } = this.#follower;
    const id = remoteOf(context).id ?? (await this.#start());
    const { messages: answered } = remoteOf(context);
    for (let waitMs = 0; ;) {
      await this.#follower.catchUp(id, waitMs);
      signal.throwIfAborted();
      const move = decideMove(history, { answered, posted: this.#posted, maxTurns: agent.maxTurns });
      if (move.kind === 'reply') return this.#conclude(id, move.reply);
      if (move.kind === 'fail') throw new AttemptError(move.failure, move.reason);
      await pass.requireRunning();
      waitMs = 0;
      if (move.kind === 'raise') await this.#funds.settle(await bringToRest(context, id, false));
      const use = move.kind === 'serve' ? calls.findNext() : undefined;
      if (move.kind === 'serve' && !use && calls.question && history.isAtRest) throw calls.question;
      await this.#funds.ensure(id);
      if (move.kind === 'raise') history.stop = undefined;
      else if (move.kind === 'prompt' || move.kind === 'nudge') {
        await this.#post(id, toMessage(context, move.kind === 'prompt' ? text : undefined));
        this.#posted = history.messages + 1;
        history.stop = undefined;
      } else if (use) {
        const answer = await calls.answer(use);
        if (answer) await this.#answer(id, use.id, answer);
      } else waitMs = POLL_MS;
    }
  }

  async #start(): Promise<string> {
    const session = await this.#funds.open((budget) => startSession(this.#context, budget));
    this.#context.journal.note({ type: 'session.attached', session, isNew: true });
    return session;
  }

  async #post(id: string, event: BetaManagedAgentsEventParams): Promise<void> {
    const { api, journal, signal } = this.#context;
    await journal.clear();
    await api.sessions.events.send(id, { events: [event] }, { signal });
  }

  /** The call's thread may have been stopped since the history was read, and then the service refuses an answer. */
  async #answer(id: string, call: string, answer: BetaManagedAgentsEventParams): Promise<void> {
    const { waiting } = this.#context.history;
    try {
      await this.#post(id, answer);
      waiting.delete(call);
    } catch (error) {
      if (!(error instanceof BadRequestError)) throw error;
      this.#follower.hangUp();
      await this.#follower.catchUp(id, 0);
      if (waiting.has(call)) throw error;
    }
  }

  /** The hold is released before the gates run, since their judges may need the room. */
  async #conclude(id: string, reply: Reply): Promise<Reply> {
    const context = this.#context;
    const { thread, workspace, history } = context;
    const session = await bringToRest(context, id, !history.isAtRest || history.waiting.size > 0);
    await this.#funds.settle(session);
    const outputs = await copyOutputs(context, session);
    thread.save({
      replies: [...thread.state.replies, reply],
      files: await workspace.captureAll(),
      remote: { ...remoteOf(context), messages: history.messages, outputs },
    });
    this.#isSettled = true;
    return reply;
  }

  /** Leaves the session idle and paid for. One that only waits for us is not interrupted, and so loses nothing. */
  async #leave(): Promise<void> {
    const context = this.#context;
    const { id } = remoteOf(context);
    if (await isTakenOver(context).catch(() => false)) return;
    if (!id) return this.#funds.release('Its session was never started.');
    const mustInterrupt = !context.history.isOver && !(this.#follower.isCurrent && context.history.isAtRest);
    await bringToRest(context, id, mustInterrupt).then(
      (session) => this.#funds.settle(session),
      (error) => this.#funds.estimate(`Its session could not be stopped: ${messageOf(readFailure(error) ?? error)}`),
    );
  }
}
