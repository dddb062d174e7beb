import { isIP } from 'node:net';
import { finished } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Caller } from '../core/scopes.ts';
import type { Backend } from '../operations/host.ts';
import { findToken } from '../operations/tokens.ts';
import type { Serving } from '../workflow/serving.ts';

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    /** Aborts when the caller leaves, the server stops or the token stops being good. */
    signal: AbortSignal;
  };
}

const RECHECK_MS = 2000;

/**
 * Refuses a name that the operator has not given, which is how a page on another site reaches a local server, and any
 * request that such a page makes.
 */
export function guardOrigin({ url, hosts }: Serving['server'], listening: string): MiddlewareHandler {
  const home = url === undefined ? undefined : new URL(url);
  const names = new Set(['localhost', listening, home?.hostname, ...hosts].map((name) => name?.toLowerCase()));
  return async (context, next) => {
    const { host, hostname } = new URL(context.req.url);
    if (!names.has(hostname) && !isIP(hostname.replace(/^\[|\]$/g, '')))
      throw new HTTPException(403, {
        message: 'This server is not known by that name. Add it to server.hosts in gatework.yaml.',
      });
    const origin = context.req.header('origin');
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, home?.origin].includes(origin))
      throw new HTTPException(403, { message: 'Pages of another origin may not call this server.' });
    await next();
  };
}

/** The token goes in a header, never in a cookie, so a browser sends it nowhere by itself. */
export function requireToken(backend: Backend, stopping: AbortSignal): MiddlewareHandler<Env> {
  return async (context, next) => {
    const [, token] = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    const caller = token === undefined ? undefined : await findToken(backend, token);
    if (!token || !caller) {
      context.header('www-authenticate', 'Bearer realm="gatework"');
      const message = token
        ? 'That token is unknown, expired or revoked.'
        : 'Send a token, as Authorization: Bearer TOKEN.';
      throw new HTTPException(401, { message: `${message} To make one: gatework token create` });
    }
    const over = new AbortController();
    const end = (): void => over.abort();
    // A stream can outlast its token.
    const timer = setInterval(() => findToken(backend, token).then((found) => found || end(), end), RECHECK_MS);
    stopping.addEventListener('abort', end);
    finished(context.env.outgoing, () => {
      clearInterval(timer);
      stopping.removeEventListener('abort', end);
      end();
    });
    context.set('caller', caller);
    context.set('signal', over.signal);
    await next();
  };
}
