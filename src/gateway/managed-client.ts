import Anthropic, { APIError } from '@anthropic-ai/sdk';
import { AttemptError, messageOf } from '../core/errors.ts';
import { redact } from '../core/secret.ts';
import { Rejection, type Upstream } from './upstream.ts';

export type ManagedApi = Pick<Anthropic['beta'], 'agents' | 'environments' | 'sessions' | 'files' | 'memoryStores'>;

/** Only upstream knows the real address, as only it knows the key. */
const PLACEHOLDER = { baseURL: 'https://upstream.invalid', apiKey: 'placeholder' };

/** The official client, less the parts that call a model, which would have no hold. */
export function connectManaged(upstream: Upstream, defaultHeaders: Record<string, string>): ManagedApi {
  const { agents, environments, sessions, files, memoryStores } = new Anthropic({
    ...PLACEHOLDER,
    defaultHeaders,
    // Nothing that it creates or sends takes an idempotency key, so its caller looks before trying again.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
    fetch: (url, init = {}) =>
      String(url).startsWith(`${PLACEHOLDER.baseURL}/`)
        ? upstream.fetch(String(url).slice(PLACEHOLDER.baseURL.length), init)
        : Promise.reject(new Error('The client may call only upstream.')),
  }).beta;
  return { agents, environments, sessions, files, memoryStores };
}

/** `undefined` for an error that is not the client's. */
export function readFailure(error: unknown): AttemptError | undefined {
  // This is how fetch says that a body broke off.
  const isCut = error instanceof TypeError && error.message === 'terminated';
  if (!(error instanceof APIError || isCut)) return undefined;
  if (error instanceof APIError && error.status)
    return new Rejection(
      error.status,
      Object.fromEntries(error.headers ?? []),
      redact(error.error ? JSON.stringify(error.error) : error.message),
    );
  let cause: unknown = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  const reason = messageOf(cause).replace(/\.$/, '');
  return new AttemptError('transient', `No answer from the Managed Agents API: ${reason}.`, { cause: error });
}
