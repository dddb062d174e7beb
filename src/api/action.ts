import type { z } from 'zod';
import { payersOf } from '../budget/payer.ts';
import { ConflictError, messageOf, NotFoundError, PolicyError, UsageError } from '../core/errors.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { type Caller, horizonOf, type Scope } from '../core/scopes.ts';
import type { Backend, Host } from '../operations/host.ts';
import { readSettings, SETTINGS_FILE } from '../workflow/settings.ts';

const STATUSES = [
  [NotFoundError, 404],
  [ConflictError, 409],
  [UsageError, 400],
  [PolicyError, 403],
] as const;

/** What a server has to answer with. */
export interface Service {
  host: Host;
  backend: Backend;
  /** Sees that a run which may have work to do is worked on. */
  wake(runId: string): Promise<void> | void;
}

export interface Call extends Service {
  caller: Caller;
  /** Aborts when the caller leaves. */
  signal: AbortSignal;
}

/** Bytes that are not JSON. A browser is told to save them, never to show them. */
export class Download {
  readonly type: string;
  readonly name: string;
  readonly content: string | AsyncIterable<string | Buffer>;

  constructor(type: string, name: string, content: Download['content']) {
    this.type = type;
    this.name = name;
    this.content = content;
  }
}

/** One operation as a remote caller sees it. HTTP routes, their OpenAPI document and MCP tools are made from these. */
export interface Action<Input extends z.ZodObject = z.ZodObject, Output = unknown> {
  summary: string;
  method: 'get' | 'post' | 'delete';
  /** Each `{name}` is a field of the input. */
  path: string;
  /** Without one, any good token will do. */
  scope: Scope | undefined;
  /** A field named `run` is checked to be the caller's before `perform` is called. */
  input: Input;
  /** A schema, or the media types of a `Download`. */
  output: z.ZodType<Output> | string[];
  perform(call: Call, input: z.output<Input>): Promise<Output>;
}

/** What every action that only looks has in common. */
export const reading = { method: 'get', scope: 'read' } as const;

export function defineAction<Input extends z.ZodObject, Output>(action: Action<Input, Output>): Action<Input, Output> {
  return action;
}

export function requireScope({ scopes }: Caller, scope: Scope, what = 'This'): void {
  if (!scopes.includes(scope)) throw new PolicyError(`${what} needs the ${scope} scope, which the token lacks.`);
}

async function requireKnownPrincipal({ host, caller: { principal } }: Call): Promise<void> {
  if (principal !== DEFAULT_PRINCIPAL.id && !(await readSettings(host.cwd)).principals.has(principal))
    throw new PolicyError(`The principal ${principal} is no longer defined, so its tokens can only read.`);
}

/** Another principal's run is answered for exactly as one that does not exist. */
async function requireOwnRun({ backend, caller }: Call, id: string): Promise<void> {
  const principal = horizonOf(caller);
  const run = await backend.store.db.selectFrom('runs').select('payer').where('id', '=', id).executeTakeFirst();
  if (!run || (principal !== undefined && !payersOf(principal).includes(run.payer)))
    throw new NotFoundError(`There is no run named ${id}.`);
}

/** Throws unless the caller may do what has this scope, with this input. */
export async function authorize(scope: Scope | undefined, call: Call, input: Record<string, unknown>): Promise<void> {
  if (scope) requireScope(call.caller, scope);
  if (scope && scope !== 'read') await requireKnownPrincipal(call);
  // Postgres cannot store or compare one.
  if (JSON.stringify(input).replaceAll('\\\\', '').includes('\\u0000'))
    throw new UsageError('The request holds a NUL character.');
  if (typeof input.run === 'string') await requireOwnRun(call, input.run);
}

/** Returns the input as it parses, if the caller may do this with it. */
export async function admit<Input extends z.ZodObject>(
  action: Pick<Action<Input>, 'scope' | 'input'>,
  call: Call,
  given: Record<string, unknown>,
): Promise<z.output<Input>> {
  await authorize(action.scope, call, given);
  const parsed = action.input.safeParse(given);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new UsageError(faults.slice(0, 10).join('\n'));
}

/** The checks are made here, so that no action can leave one out. */
export async function invoke<Input extends z.ZodObject, Output>(
  action: Action<Input, Output>,
  call: Call,
  given: Record<string, unknown>,
): Promise<Output> {
  return action.perform({ ...call, host: { ...call.host, user: call.caller.name } }, await admit(action, call, given));
}

/** What a caller is told of an error. One that is not its own doing goes to the operator instead, since it may quote anything. */
export function explainError(
  { warn }: Host,
  error: unknown,
): { status: 400 | 403 | 404 | 409 | 500 | 503; message: string } {
  const problems = error instanceof UsageError ? error.problems : [];
  const isInSettings = problems.some(({ file }) => file === SETTINGS_FILE);
  const status = isInSettings ? undefined : STATUSES.find(([kind]) => error instanceof kind)?.[1];
  // A problem's hint is for whoever has the file.
  if (status) return { status, message: problems.map(({ message }) => message).join('\n') || messageOf(error) };
  warn?.(`A request failed: ${messageOf(error)}`);
  return isInSettings
    ? { status: 503, message: `The server's ${SETTINGS_FILE} has a mistake in it. Its log says what.` }
    : { status: 500, message: 'The server failed. Its log says why.' };
}
