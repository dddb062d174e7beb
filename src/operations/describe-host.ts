import { hostname, userInfo } from 'node:os';
import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { Host } from './host.ts';

const DEFAULT_BASE_URL = 'https://api.anthropic.com';

/** The host that these variables describe. */
export function describeHost(cwd: string, env: Host['env']): Host {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const baseUrl = read('ANTHROPIC_BASE_URL') ?? DEFAULT_BASE_URL;
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UsageError('ANTHROPIC_BASE_URL is not a URL that starts with http:// or https://.');
  }
  return {
    cwd,
    home: resolve(cwd, read('GATEWORK_HOME') ?? '.gatework'),
    databaseUrl: read('GATEWORK_DATABASE_URL'),
    user: read('GATEWORK_USER') ?? `${findAccountName()}@${hostname()}`,
    artifactsRoot: resolve(cwd, 'artifacts'),
    env,
    upstream: { baseUrl },
  };
}

/** A container may run as a number that has no name. */
function findAccountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}
