import { UsageError } from '../core/errors.ts';
import { DEFAULT_PRINCIPAL, type Principal } from '../core/principal.ts';
import { Secret, SHORTEST_SECRET } from '../core/secret.ts';
import type { UpstreamOptions } from '../gateway/upstream.ts';
import type { Host } from './host.ts';

/** A shorter key is a stand-in such as `test-key`, and redacting it would garble ordinary words. */
export const SHORTEST_KEY = 12;

const OWN_CREDENTIALS = [
  { kind: 'apiKey', variable: 'ANTHROPIC_API_KEY' },
  { kind: 'authToken', variable: 'ANTHROPIC_AUTH_TOKEN' },
] as const;

/** `undefined` when this machine does not have the principal's credential. One that has its own never uses the worker's. */
export function findUpstream(
  host: Host,
  { id, credential }: Principal = DEFAULT_PRINCIPAL,
): UpstreamOptions | undefined {
  const found = (credential ? [credential] : OWN_CREDENTIALS).flatMap(({ kind, variable }) => {
    const value = (host.given?.get(`${id} ${variable}`)?.reveal() ?? host.env[variable])?.trim();
    if (value && /[^!-~]/.test(value))
      throw new UsageError(`${variable} holds a space or an unusual character. Copy it again.`);
    return value ? [[kind, new Secret(variable, value, SHORTEST_KEY)]] : [];
  });
  return found.length > 0 ? { ...host.upstream, ...Object.fromEntries(found) } : undefined;
}

export function requireUpstream(host: Host, principal: Principal = DEFAULT_PRINCIPAL): UpstreamOptions {
  const upstream = findUpstream(host, principal);
  if (upstream) return upstream;
  if (principal.credential)
    throw new UsageError(
      `The principal ${principal.id} has its key in ${principal.credential.variable}, which is not set.`,
    );
  throw new UsageError(
    'This calls Claude, and no API key is set. Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.',
    'Or try it for free:  gatework demo\nOr script the model: gatework run FILE --script SCRIPT',
  );
}

/** Those of the secrets that the principal may use and this machine has. One that is too short to be redacted is not had. */
export function findSecrets(host: Host, { id, secrets }: Principal, names: string[]): Map<string, Secret> {
  const found = new Map<string, Secret>();
  for (const name of new Set(names)) {
    const variable = secrets ? Object.hasOwn(secrets, name) && secrets[name] : name;
    const value = variable && (host.given?.get(`${id} ${variable}`)?.reveal() ?? host.env[variable]);
    if (value && value.length >= SHORTEST_SECRET) found.set(name, new Secret(name, value));
  }
  return found;
}
