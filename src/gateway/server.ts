import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BudgetError, messageOf } from '../core/errors.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { OWN_PORTS } from '../core/network.ts';
import type { Completion } from '../core/reply.ts';
import { Outlet } from './outlet.ts';
import type { Pass, Relay } from './pass.ts';
import { type MessagesRequest, parseRequest } from './request.ts';
import { toStream } from './stream.ts';
import { BrokenReply, Rejection } from './upstream.ts';

/** Anything else could carry a credential, or describe a connection that ends here. */
const REQUEST_HEADERS = /^(anthropic-|x-claude-code-|x-stainless-|x-app$|user-agent$|accept$)/;
const RESPONSE_HEADERS = /^(anthropic-|request-id$|content-type$)/;

/** Hears how each call on a socket ended, since the caller's own account of that cannot be trusted. */
export interface Listener {
  /** Whether the caller gets a reply only once all of it is settled. If not, only its end is kept back. */
  readonly wantsWhole: boolean;
  onCompletion(request: MessagesRequest, completion: Completion): void;
  onFailure(error: unknown): void;
  /** A reply for the caller to get in place of this one. It needs `wantsWhole`. */
  replace?(completion: Completion): Completion | undefined;
  /** The request as it is to be sent. */
  adapt?(request: MessagesRequest): MessagesRequest;
  /** The way of a subagent that has one of its own. */
  findSubagent?(id: string): Promise<Way> | undefined;
}

export interface Way {
  pass: Pick<Pass, 'send' | 'countTokens'>;
  listener: Listener;
}

export const STAND_IN_KEY = 'gatework-stand-in';

export interface Admission {
  /** It holds the caller's token, so the caller may send any key. */
  baseUrl: string;
  /** Voids the token, ends its calls, and resolves once they are settled. */
  revoke(): Promise<void>;
}

/** An address for a caller that is yet to be let in. Until then its token is void. */
export interface Reservation {
  baseUrl: string;
  admit(pass: Pass, listener: Listener): Admission;
}

export interface GatewayServer {
  reserve(): Reservation;
  admit(pass: Pass, listener: Listener): Admission;
  close(): Promise<void>;
}

interface Guest {
  pass: Pass;
  listener: Listener;
  calls: Map<AbortController, Promise<void>>;
}

export async function startGatewayServer(): Promise<GatewayServer> {
  const guests = new Map<string, Guest>();
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const [, token = '', path = ''] = /^\/([^/]*)(.*)$/s.exec(request.url ?? '') ?? [];
    const guest = guests.get(token);
    if (!guest) return refuse(response, 401, 'This token is not valid at the Gatework gateway.');
    const call = new AbortController();
    response.on('close', () => call.abort(new Error('The caller hung up.')));
    guest.calls.set(
      call,
      serve(guest, path, request, response, call.signal).finally(() => guest.calls.delete(call)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  OWN_PORTS.add(port);

  function reserve(): Reservation {
    const token = `gatework-${randomBytes(24).toString('base64url')}`;
    const baseUrl = `http://127.0.0.1:${port}/${token}`;
    const admit = (pass: Pass, listener: Listener): Admission => {
      const guest: Guest = { pass, listener, calls: new Map() };
      guests.set(token, guest);
      const revoke = async (): Promise<void> => {
        guests.delete(token);
        for (const call of guest.calls.keys()) call.abort(new Error('The attempt ended.'));
        await Promise.all(guest.calls.values());
      };
      return { baseUrl, revoke };
    };
    return { baseUrl, admit };
  }

  return {
    reserve,
    admit: (pass, listener) => reserve().admit(pass, listener),
    async close() {
      OWN_PORTS.delete(port);
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

async function serve(
  guest: Guest,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const { pathname, search } = new URL(`http://gateway/${path.replace(/^\/+/, '')}`);
  if (request.method !== 'POST' || !/^\/v1\/messages(\/count_tokens)?$/.test(pathname)) {
    return refuse(response, 404, 'The Gatework gateway serves only the Messages API.');
  }
  if (!(Number(request.headers['content-length']) <= LIMITS.requestBytes)) {
    return refuse(response, 413, 'The request is too large, or does not state its length.');
  }
  const body = await request.toArray().then(
    (chunks) => tryParseJson(Buffer.concat(chunks).toString()),
    () => undefined,
  );
  if (!isObject(body)) return refuse(response, 400, 'The request body is not JSON.');

  const isCount = pathname.endsWith('count_tokens');
  const subagent = request.headers['x-claude-code-agent-id']?.toString();
  const { pass, listener } =
    (subagent && (await guest.listener.findSubagent?.(subagent)?.catch(() => undefined))) || guest;
  if (signal.aborted) return void response.destroy();
  const outlet = new Outlet(response, listener.wantsWhole);
  const relay: Relay = {
    query: search,
    headers: pickHeaders(request.headers, REQUEST_HEADERS),
    signal,
    onResponse: ({ headers }) => {
      for (const [name, value = ''] of Object.entries(pickHeaders(headers, RESPONSE_HEADERS)))
        response.setHeader(name, value);
    },
    onChunk: (chunk, isLast) => outlet.write(chunk, isLast),
  };
  try {
    if (isCount) return answer(response, 200, JSON.stringify(await pass.countTokens(body, signal, relay)));
    const asked = parseRequest(body);
    const parsed = listener.adapt?.(asked) ?? asked;
    const completion = await pass.send(parsed, relay);
    listener.onCompletion(parsed, completion);
    const replacement = listener.replace?.(completion);
    const { message } = replacement ?? completion;
    if (response.headersSent || !(outlet.isEmpty || replacement)) outlet.end();
    else if (!parsed.stream) answer(response, 200, JSON.stringify(message));
    else
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(Object.values(toStream(message)).join(''));
  } catch (error) {
    if (!isCount && !signal.aborted) listener.onFailure(error);
    if (response.headersSent) outlet.breakOff();
    else if (error instanceof Rejection) answer(response, error.status, error.body);
    else refuse(response, error instanceof BudgetError ? 402 : 502, messageOf(error), error instanceof BrokenReply);
  }
}

function pickHeaders(headers: IncomingHttpHeaders, allowed: RegExp): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => allowed.test(name)));
}

function refuse(response: ServerResponse, status: number, message: string, mayRetry = false): void {
  answer(response, status, JSON.stringify({ type: 'error', error: { type: 'api_error', message } }), mayRetry);
}

/** The gateway has already resent what was worth resending, so the client is told not to, unless a reply broke off. */
function answer(response: ServerResponse, status: number, body: string, mayRetry = false): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': String(mayRetry) }).end(body);
}
