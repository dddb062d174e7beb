import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../budget/cost.ts';
import { messageOf } from '../core/errors.ts';
import { type MessagesRequest, parseRequest } from '../gateway/request.ts';
import { toEvent, toStream } from '../gateway/stream.ts';
import type { ManagedService } from './managed/service.ts';
import { buildMessage, countTokens } from './message.ts';
import type { Values } from './placeholders.ts';
import { PromptCache } from './prompt-cache.ts';
import { Prompter } from './prompter.ts';
import type { Script } from './script.ts';

/** The API pings through a long wait, which is how a slow reply differs from a dead one. */
const PING_MS = 15_000;

const MANAGED_PATHS = /^\/v1\/(agents|environments|sessions|files|memory_stores)\b/;

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export interface ScriptedCall {
  /** The step that called, or `*` for a caller that is not Gatework. */
  step: string;
  /** `agent`, `checks`, `facts` or `quality`. */
  role: string;
  headers: IncomingHttpHeaders;
  request: MessagesRequest;
  /** What a real API would have billed. `undefined` for a call that was turned away. */
  usage: Usage | undefined;
}

export interface ScriptedModel {
  /** For `ANTHROPIC_BASE_URL`. Any key is accepted. */
  url: string;
  close(): Promise<void>;
}

/**
 * A Messages API on loopback that answers from a script, and a Managed Agents service whose sessions ask it. `values`
 * fill the script's placeholders. Those sessions outlast the server if they are given a `folder`.
 */
export async function serveScript(
  script: Script,
  values: Values,
  onCall: (call: ScriptedCall) => void = () => {},
  folder?: string,
): Promise<ScriptedModel> {
  const prompter = new Prompter(script, values);
  const cache = new PromptCache();
  let managed: Promise<ManagedService> | undefined;
  const serveManaged = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    managed ??= import('./managed/service.ts').then(({ startManagedService }) => startManagedService(url, folder));
    await (await managed).answer(request, response);
  };
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const isManaged = MANAGED_PATHS.test(request.url ?? '');
    (isManaged ? serveManaged(request, response) : answer(prompter, cache, request, response, onCall)).catch(
      (error) => {
        if (!response.headersSent) reject(response, 400, messageOf(error));
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    async close() {
      await (await managed)?.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

async function answer(
  prompter: Prompter,
  cache: PromptCache,
  incoming: IncomingMessage,
  response: ServerResponse,
  record: (call: ScriptedCall) => void,
): Promise<void> {
  const body = await text(incoming);
  const path = incoming.url?.split('?')[0];
  if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: countTokens(body) });
  if (path !== '/v1/messages') return reject(response, 404, 'The scripted model serves only the Messages API.');

  const { headers } = incoming;
  const request = parseRequest(JSON.parse(body));
  const step = decodeURI(String(headers['x-gatework-step'] ?? '*'));
  const call: ScriptedCall = {
    step,
    role: String(headers['x-gatework-role'] ?? 'agent'),
    headers,
    request,
    usage: undefined,
  };
  record(call);
  const agent = decodeURI(String(headers['x-gatework-agent'] ?? ''));
  const cue = JSON.parse(decodeURI(String(headers['x-gatework-cue'] ?? '{}')));
  const reply = prompter.pick({ step, role: call.role, agent, cue }, request);
  if (!reply)
    return reject(
      response,
      400,
      `The script has no replies for ${step} under ${call.role === 'checks' ? 'checks' : 'steps'}`,
    );
  for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
  if (reply.revise) response.setHeader('x-scripted-revise', encodeURI(reply.revise));
  if (typeof reply.fault === 'number') {
    if (reply.retryAfter !== undefined) response.setHeader('retry-after', reply.retryAfter / 1000);
    return reject(response, reply.fault, 'A scripted fault');
  }

  const bill = cache.bill(request, countTokens(body));
  const scriptsInput = Object.keys(reply.usage ?? {}).some((field) => field.endsWith('input_tokens'));
  const usage = { ...(scriptsInput ? {} : bill.usage), ...reply.usage };
  const message = buildMessage({ ...reply, usage }, request.model, request.max_tokens, countTokens(body));
  const stream = request.stream ? toStream(message) : undefined;
  call.usage = message.usage;
  if (reply.latency) await keepWaiting(response, reply.latency);
  if (reply.fault === 'drop') return void response.destroy();
  if (stream) {
    bill.commit();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(stream.start);
  }
  if (reply.delay) {
    const pings = stream && setInterval(() => response.write(toEvent('ping')), PING_MS);
    await keepWaiting(response, reply.delay).finally(() => clearInterval(pings));
  }
  if (reply.fault === 'stall') return;
  if (!stream && !reply.fault) bill.commit();
  if (!stream) return reply.fault ? void response.destroy() : sendJson(response, 200, message);
  if (reply.fault === 'cut') response.write(stream.body, () => response.destroy());
  else if (reply.fault === 'error')
    response.end(toEvent('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }));
  else response.end(stream.body + stream.end);
}

/** Rejects if the caller hangs up. */
function keepWaiting(response: ServerResponse, ms: number): Promise<void> {
  const hungUp = new AbortController();
  response.on('close', () => hungUp.abort());
  return sleep(ms, undefined, { signal: hungUp.signal });
}

function reject(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } });
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
