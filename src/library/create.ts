import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describeHost } from '../operations/describe-host.ts';
import { createBackend, type Host } from '../operations/host.ts';
import { Gatework } from './gatework.ts';
import { Lifetime } from './lifetime.ts';
import type { GateworkOptions } from './options.ts';

export async function createGatework(options: GateworkOptions = {}): Promise<Gatework> {
  const { database, env = process.env, baseUrl = env.ANTHROPIC_BASE_URL } = options;
  const described = describeHost(resolve(options.cwd ?? '.'), { ...env, ANTHROPIC_BASE_URL: baseUrl });
  const { cwd } = described;
  const isTransient = database === ':memory:';
  const scratch = isTransient && !options.home ? await mkdtemp(join(tmpdir(), 'gatework-')) : undefined;
  const host: Host = {
    ...described,
    home: scratch ?? resolve(cwd, options.home ?? described.home),
    artifactsRoot: resolve(cwd, options.artifacts ?? described.artifactsRoot),
    databaseUrl: isTransient ? undefined : (database ?? described.databaseUrl),
    isTransient,
    user: options.user ?? described.user,
    warn: (message) => process.emitWarning(message),
  };
  return new Gatework(host, new Lifetime(await createBackend(host), scratch), options);
}
