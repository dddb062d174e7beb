import { parseDurationMs } from '../core/duration.ts';
import { UsageError } from '../core/errors.ts';
import { DEFAULT_PORT } from '../core/network.ts';
import { SCOPES, type Scope } from '../core/scopes.ts';
import { createBackend, findBackend } from '../operations/host.ts';
import { createToken, listTokens, revokeToken } from '../operations/tokens.ts';
import { findPrincipal, readSettings } from '../workflow/settings.ts';
import { suggest } from '../workflow/suggest.ts';
import { withExistingBackend } from './backend.ts';
import { readHost } from './read-host.ts';
import { alignColumns } from './table.ts';
import { formatTime, oneLine, printJson } from './terminal.ts';

interface Options {
  json?: boolean;
}

interface CreateOptions extends Options {
  as?: string;
  scopes: string;
  expires?: string;
  everyPrincipal?: boolean;
}

/** After the `#`, which a browser sends to no server. */
export function formatSignIn(url: string, token: string): string {
  return `${url.replace(/\/$/, '')}/#token=${token}`;
}

function parseScopes(list: string): Scope[] {
  return list.split(',').map((word) => {
    const scope = SCOPES.find((known) => known === word.trim());
    if (!scope) throw new UsageError(`There is no scope named ${word}. ${suggest(word, [...SCOPES], '')}`);
    return scope;
  });
}

export async function create(name: string | undefined, options: CreateOptions): Promise<void> {
  const { expires, everyPrincipal = false } = options;
  const host = readHost();
  const settings = await readSettings(host.cwd);
  const lifeMs = expires === undefined ? undefined : parseDurationMs(expires);
  if (expires !== undefined && !lifeMs)
    throw new UsageError(`${expires} is no duration. Give a unit, such as 12h or 90d.`);
  const principal = findPrincipal(settings, options.as).id;
  const caller = { name: name?.trim() || host.user, principal, scopes: parseScopes(options.scopes), everyPrincipal };
  const backend = await createBackend(host);
  const made = await createToken(backend, caller, lifeMs && Date.now() + lifeMs).finally(() => backend.close());
  if (options.json) return printJson(made);
  const link = formatSignIn(settings.server.url ?? `http://127.0.0.1:${DEFAULT_PORT}`, made.token);
  // The token alone is on stdout, for a script to catch.
  process.stdout.write(`${made.token}\n`);
  process.stderr.write(
    `It acts as ${principal}, may ${made.scopes.join(', ')}, and is shown only once.\nTo sign in: ${link}\nTo revoke it: gatework token revoke ${made.id}\n`,
  );
}

export async function ls({ json }: Options): Promise<void> {
  const backend = await findBackend(readHost());
  const tokens = backend ? await listTokens(backend).finally(() => backend.close()) : [];
  if (json) return printJson(tokens);
  const rows = tokens.map(({ id, name, principal, everyPrincipal, scopes, expiresAt, revokedAt }) => [
    id,
    oneLine(name),
    everyPrincipal ? `${principal} (sees all)` : principal,
    scopes.join(','),
    revokedAt ? `revoked ${formatTime(revokedAt)}` : expiresAt ? `until ${formatTime(expiresAt)}` : '',
  ]);
  const lines =
    rows.length > 0
      ? alignColumns([['ID', 'NAME', 'PRINCIPAL', 'SCOPES', ''], ...rows])
      : ['There are none. To make one: gatework token create'];
  process.stdout.write(`${lines.join('\n')}\n`);
}

export async function revoke(id: string, { json }: Options): Promise<void> {
  const token = await withExistingBackend((backend) => revokeToken(backend, id));
  if (json) printJson(token);
  else process.stdout.write(`The token ${id} of ${oneLine(token.name)} is revoked.\n`);
}
