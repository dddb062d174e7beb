import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { AttemptError, messageOf } from '../core/errors.ts';
import { tryParseJson } from '../core/json.ts';
import { maskSecrets, redact, type Secret, stringifyRedacted } from '../core/secret.ts';
import { clip } from '../core/text.ts';
import { hashOf } from '../store/blobs.ts';
import { readRetryAfterMs } from './rate-headers.ts';

/** The API pings while it thinks, so a stream this quiet is dead. */
const DEFAULT_SILENCE_MS = 5 * 60_000;

export interface UpstreamOptions {
  baseUrl: string;
  apiKey?: Secret | undefined;
  authToken?: Secret | undefined;
  silenceMs?: number | undefined;
}

/** A request that got no answer at all. */
export class ConnectionError extends AttemptError {
  /** False when no connection was ever made, so that upstream cannot have billed for it. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, mayHaveArrived: boolean, cause: unknown) {
    super('transient', message, { cause });
    this.mayHaveArrived = mayHaveArrived;
  }
}

/** A reply that began and did not end. */
export class BrokenReply extends AttemptError {
  constructor(why: string, cause: unknown) {
    super('transient', `The model's reply broke off: ${why}.`, { cause });
  }
}

/** The Messages API and the credential for it. The credential leaves this object only on the wire. */
export class Upstream {
  /** The same for every worker that has this credential, and no help in finding it. */
  readonly fingerprint: string;
  readonly #baseUrl: string;
  readonly #credential: Record<string, string>;
  readonly #silenceMs: number;

  constructor({ baseUrl, apiKey, authToken, silenceMs = DEFAULT_SILENCE_MS }: UpstreamOptions) {
    this.#baseUrl = baseUrl.replace(/\/+$/, '');
    this.#credential = {
      ...(apiKey ? { 'x-api-key': apiKey.reveal() } : {}),
      ...(authToken ? { authorization: `Bearer ${authToken.reveal()}` } : {}),
    };
    this.#silenceMs = silenceMs;
    this.fingerprint = hashOf(JSON.stringify([this.#baseUrl, apiKey?.reveal(), authToken?.reveal()])).slice(0, 16);
  }

  /** Resolves with the response, whatever its status. Rejects with a `ConnectionError`. */
  async post(path: string, headers: IncomingHttpHeaders, body: object, signal: AbortSignal): Promise<IncomingMessage> {
    const json = serialize(body);
    const url = new URL(this.#baseUrl + path);
    const isSecure = url.protocol === 'https:';
    // An import would load all that these modules export, fetch's whole client included.
    const { request } = process.getBuiltinModule(isSecure ? 'node:https' : 'node:http') as typeof import('node:http');
    return new Promise((resolve, reject) => {
      let isConnected = false;
      let response: IncomingMessage | undefined;
      const outgoing = request(url, {
        method: 'POST',
        signal,
        timeout: this.#silenceMs,
        headers: {
          'anthropic-version': '2023-06-01',
          ...headers,
          ...this.#credential,
          'content-type': 'application/json',
          'accept-encoding': 'identity',
        },
      });
      outgoing.on('socket', (socket) => {
        isConnected = outgoing.reusedSocket;
        if (isConnected) return;
        socket.once(isSecure ? 'secureConnect' : 'connect', () => {
          isConnected = true;
        });
      });
      outgoing.on('timeout', () => {
        (response ?? outgoing).destroy(new Error(`it was silent for ${this.#silenceMs / 1000} s`));
      });
      outgoing.on('response', (incoming) => {
        response = incoming;
        resolve(incoming);
      });
      outgoing.on('error', (cause) => {
        reject(new ConnectionError(`No answer from ${url.origin}: ${messageOf(cause)}.`, isConnected, cause));
      });
      outgoing.end(json);
    });
  }

  /** For the official client, which then never holds the credential. `path` has its query. */
  fetch(path: string, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    for (const name of ['x-api-key', 'authorization']) headers.delete(name);
    for (const [name, value] of Object.entries(this.#credential)) headers.set(name, value);
    const body = typeof init.body === 'string' ? serialize(JSON.parse(init.body)) : init.body;
    // A redirect would take the key along.
    return fetch(this.#baseUrl + path, { ...init, headers, body, redirect: 'error' });
  }

  async readRejection(response: IncomingMessage): Promise<Rejection> {
    // Some proxies quote the credential in their errors.
    const body = redact(await text(response).catch(() => ''));
    return new Rejection(response.statusCode ?? 500, response.headers, body);
  }

  /** A reply's bytes as they come. Only an error inside it is ever changed. */
  async *readBody(response: IncomingMessage): AsyncGenerator<Buffer> {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      yield chunk.includes('"error"') ? maskSecrets(chunk) : chunk;
    }
  }
}

/** The API refuses half of a surrogate pair, which cutting a text can leave. Only such a half is written as an escape. */
function serialize(body: object): string {
  const json = stringifyRedacted(body);
  return json.includes('\\ud') ? json.replace(/(\\\\)|\\ud[\da-f]{3}/g, (_, backslash) => backslash ?? '\ufffd') : json;
}

/** Upstream answered with an error, which costs nothing. */
export class Rejection extends AttemptError {
  readonly status: number;
  readonly body: string;

  constructor(status: number, headers: IncomingHttpHeaders, body: string) {
    const advised = headers['x-should-retry'];
    const retryAfterMs = readRetryAfterMs(headers, Date.now());
    // A client is told not to retry a limit that is hours away, but it will end all the same.
    const isLimit = status === 429 && retryAfterMs !== undefined;
    const isTransient = isLimit || (advised ? advised === 'true' : [408, 409, 429].includes(status) || status >= 500);
    const detail = (tryParseJson(body) as { error?: { message?: string } } | undefined)?.error?.message ?? body;
    const advice = status === 401 ? ' Check ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.' : '';
    const message = `The model API answered ${status}: ${clip(String(detail).trim().replace(/\.$/, ''), 500)}.`;
    super(isTransient ? 'transient' : 'permanent', message + advice, {
      retryAfterMs,
    });
    this.status = status;
    this.body = body;
  }
}
