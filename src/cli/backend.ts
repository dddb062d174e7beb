import { UsageError } from '../core/errors.ts';
import { type Backend, findBackend, type Host } from '../operations/host.ts';
import { readHost } from './read-host.ts';

async function withFound<T>(host: Host, whenNone: string, use: (backend: Backend) => Promise<T>): Promise<T> {
  const backend = await findBackend(host);
  if (!backend) throw new UsageError(`${whenNone} has been run in ${host.home}. Is GATEWORK_HOME right?`);
  return use(backend).finally(() => backend.close());
}

/** For a command on one run. It makes no store. */
export function withBackendOf<T>(host: Host, id: string, use: (backend: Backend) => Promise<T>): Promise<T> {
  return withFound(host, `There is no run named ${id}: nothing`, use);
}

/** For a command on the whole store. It makes none. */
export function withExistingBackend<T>(use: (backend: Backend) => Promise<T>): Promise<T> {
  return withFound(readHost(), 'Nothing', use);
}
