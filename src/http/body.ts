import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import readRawBody from 'raw-body';
import { UsageError } from '../core/errors.ts';
import { findInexactInteger, isDeeperThan, type Json, tryParseJson } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import type { Env } from './guards.ts';

const DEEPEST = 100;

/** An empty body is an empty object. */
export async function readJson({ req, env }: Context<Env>): Promise<Json> {
  const options = { limit: LIMITS.requestBytes, length: req.header('content-length'), encoding: 'utf-8' };
  const text = await readRawBody(env.incoming, options).catch((error) => {
    const isTooLarge = error.status === 413;
    const message = isTooLarge
      ? `A request can have at most ${formatBytes(options.limit)}.`
      : 'The body was cut short.';
    throw new HTTPException(isTooLarge ? 413 : 400, { message });
  });
  const body = text.trim() ? tryParseJson(text) : {};
  if (body === undefined) throw new UsageError('The body is not JSON.');
  if (isDeeperThan(body, DEEPEST)) throw new UsageError(`The body is nested more than ${DEEPEST} deep.`);
  const inexact = findInexactInteger(text);
  if (inexact) throw new UsageError(`${inexact} is too long to be read as a number. Send it as text.`);
  return body;
}
