import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { countPromptTokens } from '../budget/cost.ts';
import type { Quote } from '../budget/hold.ts';
import { type Call, foreseeSettlement, type Settlement, settleCall } from '../budget/ledger.ts';
import { blockKey, setPace } from '../budget/pace.ts';
import { backoffMs } from '../core/decisions.ts';
import { AttemptError, messageOf } from '../core/errors.ts';
import { mayUseModel } from '../core/principal.ts';
import type { Completion } from '../core/reply.ts';
import { appendUnderLease, foreseeAppend } from '../store/events.ts';
import { confirmLease, requireLease } from '../store/fence.ts';
import type { Work } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { markShared } from './breakpoints.ts';
import { type Clearance, clearCall, survey } from './clearance.ts';
import { Meter } from './meter.ts';
import { USUAL_BYTES_PER_TOKEN } from './prompt-blocks.ts';
import { boundCountedPrompt, boundPrompt, type KnownPrompt, measurePrompt, type PromptSize } from './prompt-size.ts';
import { listPasses, quoteRequest, requirePrice } from './quote.ts';
import { readPace } from './rate-headers.ts';
import { fitRequest, isWebSearch, type MessagesRequest } from './request.ts';
import { nameCaller, type PassHolder, type Services } from './services.ts';
import { decideSettlement } from './settlement.ts';
import { BrokenReply, ConnectionError, Rejection } from './upstream.ts';

/** A call that upstream turns away is sent again here, so that a hiccup does not cost an attempt. */
const RESENDS = { most: 3, delayMs: 500, longestWaitMs: 60_000 };
const COUNTED_FIELDS = ['model', 'messages', 'system', 'tools', 'tool_choice', 'thinking', 'output_config'];

/** How a caller on a socket wants its call sent, and where the reply's bytes go. A reply from a receipt sends none. */
export interface Relay {
  query: string;
  headers: IncomingHttpHeaders;
  signal: AbortSignal;
  onResponse(response: IncomingMessage): void;
  /** `isLast` marks the chunk that completes the reply. */
  onChunk(chunk: Buffer, isLast: boolean): void;
}

/** One caller's way through the gateway: hold, send with the real key, settle. */
export class Pass {
  readonly #services: Services;
  readonly #holder: PassHolder;
  #previous: KnownPrompt | undefined;

  constructor(services: Services, holder: PassHolder) {
    this.#services = services;
    this.#holder = holder;
  }

  /**
   * Resolves once the call is settled, or the holder's journal has taken the settlement on.
   * Throws an `AttemptError`, an error that `isStop`, or the reason for an abort.
   */
  async send(asked: MessagesRequest, relay?: Relay): Promise<Completion> {
    const { store, limitKey, warmer } = this.#services;
    const { lease, role, deadline, receipts, shared } = this.#holder;
    const request = markShared(asked, shared);
    await this.#requireGranted(request);
    const paid = await receipts?.find(request);
    if (paid) {
      await store.write((tx) => appendUnderLease(tx, lease, [{ type: 'call.reused', role }]));
      return paid;
    }
    const signal = relay ? AbortSignal.any([this.#holder.signal, relay.signal]) : this.#holder.signal;
    const size = measurePrompt(request);
    for (let failures = 0, limits = 0; ;) {
      try {
        const subagent = this.#holder.subagent ?? relay?.headers['x-claude-code-agent-id']?.toString();
        const call = { ...this.#describe(request, await this.#quote(request, size, signal, relay)), subagent };
        const go = async (onBegin?: () => void): Promise<Completion> => {
          const clearance = await clearCall(this.#services, this.#holder, call, signal);
          return this.#exchange(request, size, clearance, signal, relay, onBegin);
        };
        // A conversation's later calls read what its first one cached.
        return await (this.#previous ? go() : warmer.inTurn(request, deadline, signal, go));
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Rejection || error instanceof ConnectionError) || error.kind === 'permanent')
          throw error;
        const waitMs = error.retryAfterMs ?? backoffMs(RESENDS.delayMs, failures + 1, Math.random());
        if (error instanceof Rejection && error.status === 429) {
          // A limit that keeps saying "come back now" is met with growing waits all the same.
          const leastMs = Math.min(backoffMs(RESENDS.delayMs / 10, ++limits, Math.random()), RESENDS.longestWaitMs);
          await store.write((tx) => blockKey(tx, limitKey, Date.now() + Math.max(waitMs, leastMs)));
          // One that names no end may never have one, so it counts as a failure.
          if (error.retryAfterMs === undefined && ++failures > RESENDS.most) throw error;
          continue;
        }
        if (++failures > RESENDS.most || waitMs > RESENDS.longestWaitMs) throw error;
        await deadline.pauseDuring(() => sleep(waitMs, undefined, { signal })).catch(() => signal.throwIfAborted());
      }
    }
  }

  /** Throws what `send` would, if a cap, a pause or a long rate limit rules this request out. Returns the wait for a short one. */
  async requireRoom(request: MessagesRequest, size = measurePrompt(request)): Promise<number> {
    const { store, prices } = this.#services;
    const quote = quoteRequest(request, listPasses(request, prices), size, boundPrompt(size, this.#previous));
    const { turn } = await survey(store.db, this.#services, this.#holder, this.#describe(request, quote));
    return Math.max(0, turn.at - Date.now());
  }

  /** Counting is free, so it needs no hold. */
  async countTokens(body: object, signal: AbortSignal, relay?: Pick<Relay, 'query' | 'headers'>): Promise<unknown> {
    return json(await this.#post('/v1/messages/count_tokens', body, signal, relay));
  }

  async #requireGranted({ model, fallbacks, tools }: MessagesRequest): Promise<void> {
    const { lease, models, mayNotSearch } = this.#holder;
    const asked = [model, ...(fallbacks === 'default' ? ['any fallback'] : (fallbacks ?? []).map((one) => one.model))];
    const refused =
      mayNotSearch && tools?.some(isWebSearch) ? 'Web search' : asked.find((one) => !mayUseModel({ models }, one));
    if (refused === undefined) return;
    const reason = `${refused} was not granted.`;
    await this.#services.store.write((tx) =>
      appendUnderLease(tx, lease, [{ type: 'policy.violation', tool: 'model', reason }]),
    );
    throw new AttemptError('permanent', reason);
  }

  #describe({ model }: MessagesRequest, quote: Quote): Call {
    return { lease: this.#holder.lease, role: this.#holder.role, model, quote };
  }

  async #post(
    path: string,
    body: object,
    signal: AbortSignal,
    relay: Pick<Relay, 'query' | 'headers'> | undefined,
  ): Promise<IncomingMessage> {
    const { upstream } = this.#services;
    const headers = { ...relay?.headers, ...nameCaller(this.#holder) };
    const response = await upstream.post(path + (relay?.query ?? ''), headers, body, signal);
    if (response.statusCode !== 200) throw await upstream.readRejection(response);
    return response;
  }

  async #quote(request: MessagesRequest, size: PromptSize, signal: AbortSignal, relay?: Relay): Promise<Quote> {
    const passes = listPasses(request, this.#services.prices);
    if (!size.hasDocuments) return quoteRequest(request, passes, size, boundPrompt(size, this.#previous));

    // With no money, or under a rate limit, upstream is not even asked to count.
    const waitMs = await this.requireRoom(request, size);
    await this.#holder.deadline.pauseDuring(() => sleep(waitMs, undefined, { signal }));
    const countable = Object.fromEntries(COUNTED_FIELDS.map((field) => [field, request[field]]));
    const { input_tokens: tokens } = (await this.countTokens(countable, signal, relay)) as { input_tokens?: unknown };
    if (typeof tokens !== 'number') throw new AttemptError('transient', 'The model API could not count a PDF.');
    return quoteRequest(request, passes, size, boundCountedPrompt(tokens));
  }

  async #exchange(
    request: MessagesRequest,
    size: PromptSize,
    clearance: Clearance,
    signal: AbortSignal,
    relay: Relay | undefined,
    onBegin: (() => void) | undefined,
  ): Promise<Completion> {
    const { store, upstream, prices } = this.#services;
    const { lease, receipts, traffic, journal } = this.#holder;
    const { hold } = clearance;
    let meter: Meter | undefined;
    let failure: unknown;
    if (traffic) traffic.inFlight++;
    try {
      await confirmLease(store, lease, clearance.at);
      const response = await this.#post('/v1/messages', fitRequest(request, hold), signal, relay);
      this.#notePace(request, size, response, clearance);
      meter = new Meter(response.headers['content-type']?.includes('event-stream') ?? false, onBegin);
      relay?.onResponse(response);
      await readReply(upstream.readBody(response), meter, relay);
    } catch (error) {
      failure = error;
    }
    if (traffic) traffic.inFlight--;
    const settlement = decideSettlement(hold, meter, failure, requirePrice(prices, request.model), prices);
    if (failure || !meter) {
      await this.#settle(hold.callId, { ...settlement, error: messageOf(signal.aborted ? signal.reason : failure) });
      throw failure;
    }

    const { message } = meter;
    const { usage } = message;
    const usedAll = message.stop_reason === 'max_tokens' && (usage?.output_tokens ?? 0) >= hold.maxTokens;
    const completion = { message, wasCutByCap: usedAll && hold.maxTokens < request.max_tokens };
    const settled = this.#settle(hold.callId, settlement, receipts?.keep(request, completion));
    if (journal && !relay) journal.adopt(settled);
    else await settled;
    const tokens = countPromptTokens(usage ?? {});
    // What upstream compacts or clears is not in its count, though it stays in the request.
    this.#previous = tokens > 0 && !usage?.iterations?.[1] ? { size, tokens } : undefined;
    return completion;
  }

  /** Two writes in one transaction: a worker that has lost the step still settles, and keeps nothing. */
  async #settle(callId: string, settlement: Settlement, keep?: Work<unknown>): Promise<void> {
    const { store, settlements } = this.#services;
    const { lease } = this.#holder;
    const foresee = (tx: Db): void => {
      foreseeSettlement(tx, callId);
      foreseeAppend(tx, lease);
    };
    const settled = store.write((tx) => settleCall(tx, callId, settlement), foresee).then(() => settlements.ring());
    const kept = keep && store.write((tx) => requireLease(tx, lease).then(() => keep(tx)), foresee);
    await Promise.all([settled, kept]);
  }

  /** Noted as the reply starts, since it may stream for longer than a limit lasts. */
  #notePace({ model }: MessagesRequest, size: PromptSize, { headers }: IncomingMessage, { isPaced }: Clearance): void {
    const { store, limitKey } = this.#services;
    // What the cache already holds does not count towards a limit.
    const newTokens = (boundPrompt(size, this.#previous) - (this.#previous?.tokens ?? 0)) / USUAL_BYTES_PER_TOKEN;
    const pace = readPace(headers, newTokens, Date.now());
    // A store that cannot take this will fail the settlement too.
    if (pace || isPaced) store.write((tx) => setPace(tx, limitKey, model, pace)).catch(() => {});
  }
}

async function readReply(body: AsyncIterable<Buffer>, meter: Meter, relay: Relay | undefined): Promise<void> {
  let cause: unknown;
  try {
    for await (const chunk of body) {
      meter.write(chunk);
      relay?.onChunk(chunk, meter.isComplete);
    }
    meter.end();
  } catch (error) {
    cause = error;
  }
  if (meter.isComplete) return;
  throw new BrokenReply(
    meter.error ?? (cause ? messageOf(cause) : 'it ended early, or was no Messages API reply'),
    cause,
  );
}
