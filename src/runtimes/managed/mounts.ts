import { readFile, stat } from 'node:fs/promises';
import { basename, join, posix, relative } from 'node:path';
import { toFile } from '@anthropic-ai/sdk';
import type { BetaManagedAgentsFileResourceParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { convertPathToPattern, globbyStream } from 'globby';
import pMap from 'p-map';
import picomatch from 'picomatch';
import { AttemptError } from '../../core/errors.ts';
import { READING_TOOLS } from '../../core/principal.ts';
import { maskSecrets } from '../../core/secret.ts';
import { SECRET_FILE_GLOBS } from '../../core/secret-files.ts';
import { isWithin } from '../../sandbox/paths.ts';
import { findObjection, type Grants } from '../../tools/grants.ts';
import type { Context } from './context.ts';
import { MOUNTS, UPLOADS, WORKING_FOLDER } from './conventions.ts';

/** The service's limit for one session. */
const MOST_FILES = 500;
/** A container lasts 30 days. This clears away the uploads of a worker that died before it could. */
const EXPIRY_SECONDS = 31 * 24 * 60 * 60;
const UPLOADS_AT_ONCE = 8;

/** An upload leaves this machine whether or not it is ever read, so it spares more than a local agent is denied. */
const PRIVATE_GLOBS = [...SECRET_FILE_GLOBS, '.git/**'].map((glob) => `**/${glob}`);
const isPrivate = picomatch(PRIVATE_GLOBS, { dot: true, nocase: true });

export interface Mount {
  local: string;
  remote: string;
}

/** The files and folders that the container gets copies of. */
export function listMounts({ tools, workspace, skills, readable }: Grants): Mount[] {
  if (!tools.some((tool) => READING_TOOLS.includes(tool))) return [];
  return [
    { local: workspace, remote: MOUNTS.workspace },
    ...(skills ? [{ local: join(skills, 'skills'), remote: MOUNTS.skills }] : []),
    ...readable.map((local) => ({ local, remote: posix.join(MOUNTS.granted, local) })),
  ];
}

export function resolveRemote(path: unknown): string {
  return posix.resolve(WORKING_FOLDER, String(path ?? ''));
}

/** What this path in the container is a copy of, if anything. */
export function findOriginal(grants: Grants, path: string): string | undefined {
  const mount = listMounts(grants).find(({ remote }) => isWithin(remote, path));
  const original = mount && join(mount.local, relative(mount.remote, path));
  if (!mount || !original || findObjection(grants, original, 'read')) return undefined;
  return isPrivate(join(basename(mount.local), relative(mount.local, original))) ? undefined : original;
}

/** Adds each file to `resources` as it goes, so that its caller can delete them however this ends. */
export async function uploadMounts(
  { api, toolbox: { grants }, signal }: Context,
  resources: BetaManagedAgentsFileResourceParams[],
): Promise<void> {
  const upload = async ([remote, local]: [string, string]): Promise<void> => {
    const file = await toFile(maskSecrets(await readFile(local)), basename(local));
    const { id } = await api.files.upload({ file, expires_in_seconds: EXPIRY_SECONDS }, { signal });
    resources.push({ type: 'file', file_id: id, mount_path: remote.slice(UPLOADS.length) });
  };
  await pMap(await listFiles(grants), upload, { concurrency: UPLOADS_AT_ONCE });
}

/** By their paths in the container. Links are not followed. */
async function listFiles(grants: Grants): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const { local, remote } of listMounts(grants)) {
    const ignore = [...PRIVATE_GLOBS];
    if (local !== grants.home && isWithin(local, grants.home))
      ignore.push(convertPathToPattern(relative(local, grants.home)));
    const options = { cwd: local, dot: true, followSymbolicLinks: false, ignore };
    for await (const name of (await stat(local)).isFile() ? [''] : globbyStream('**', options)) {
      const path = posix.join(remote, String(name));
      const original = findOriginal(grants, path);
      if (original && files.set(path, original).size > MOST_FILES)
        throw new AttemptError(
          'permanent',
          `A managed session takes at most ${MOST_FILES} files, and with ${local} it would have more. Grant it fewer, or use another runtime.`,
        );
    }
  }
  return files;
}
