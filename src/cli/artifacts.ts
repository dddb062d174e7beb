import { join, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import { copyArtifacts } from '../operations/copy-artifacts.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { printJson, showPath } from './terminal.ts';

interface Options {
  json?: boolean;
}

export function artifacts(id: string, { json, to, step }: Options & { to?: string; step?: string }): Promise<void> {
  if (step !== undefined && to === undefined)
    throw new UsageError('--step needs --to, since its files may not have passed.');
  const host = readHost();
  const folder = to === undefined ? join(host.artifactsRoot, id) : resolve(to);
  return withBackendOf(host, id, async (backend) => {
    const files = await copyArtifacts(host, backend, id, folder, step);
    if (json) printJson({ folder, files });
    else process.stdout.write(`Copied ${count(files.length, 'file')} to ${showPath(folder) || '.'}\n`);
  });
}
