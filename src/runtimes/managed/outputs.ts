import { basename, join, posix, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BetaFileMetadata } from '@anthropic-ai/sdk/resources/beta/files';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import type { RemoteState } from '../../core/checkpoint.ts';
import type { Changes } from '../../core/files.ts';
import { toText } from '../../core/json.ts';
import { maskSecrets } from '../../core/secret.ts';
import { applyChanges } from '../../sandbox/folder.ts';
import { isWithin } from '../../sandbox/paths.ts';
import { hashOf, putBlob } from '../../store/blobs.ts';
import { findObjection } from '../../tools/grants.ts';
import { type Context, remoteOf } from './context.ts';
import { OUTPUTS } from './conventions.ts';
import type { ToolUse } from './history.ts';
import { resolveRemote } from './mounts.ts';

/** How long the service may take to list a file, once its session is idle. */
const LISTING_LAG_MS = 3000;
/** The list takes `scope_id` only with this. */
const BETA = 'managed-agents-2026-04-01';

/**
 * Brings the workspace up to the session's outputs, for the gates to judge. Only those that have changed are copied,
 * so that a protected file which was put back stays so. Returns what to store with the reply.
 */
export async function copyOutputs(
  context: Context,
  session: BetaManagedAgentsSession,
): Promise<RemoteState['outputs']> {
  const { history, workspace, toolbox, journal } = context;
  const { store } = workspace;
  const written = replayWrites(history.succeeded);
  const outputs = history.hasRunCommands ? download(context, session, [...written.keys()]) : written;
  const before = new Map(remoteOf(context).outputs);
  const after = new Map<string, string>();
  const changes: Changes = [];
  for await (const [path, content] of outputs) {
    const objection = findObjection(toolbox.grants, join(workspace.path, path), 'write');
    if (objection || path === '.' || path.endsWith('/')) {
      journal.note({ type: 'artifact.skipped', path, reason: objection ?? 'it is not the name of a file' });
      continue;
    }
    const bytes = maskSecrets(Buffer.from(content));
    const hash = hashOf(bytes);
    after.set(path, hash);
    if (before.get(path) === hash) continue;
    await store.write((tx) => putBlob(tx, store.runId, bytes, hash));
    const old = workspace.base.get(path);
    changes.push([path, { kind: 'file', hash, size: bytes.length, mode: old?.kind === 'file' ? old.mode : 0o644 }]);
  }
  for (const path of before.keys()) if (!after.has(path)) changes.push([path, workspace.base.get(path) ?? null]);
  await applyChanges(store, workspace.path, changes);
  return [...after];
}

/** Until a command has run, the calls themselves say what each output holds. They have no lag, and keep its folder. */
function replayWrites(succeeded: ToolUse[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const { name, input } of succeeded) {
    const remote = resolveRemote(input.file_path);
    if (!isWithin(OUTPUTS, remote)) continue;
    const path = relative(OUTPUTS, remote);
    if (name === 'write') files.set(path, toText(input.content));
    if (name !== 'edit') continue;
    const edit = input.replace_all ? 'replaceAll' : 'replace';
    files.set(
      path,
      (files.get(path) ?? '')[edit](toText(input.old_string), () => toText(input.new_string)),
    );
  }
  return files;
}

async function* download(
  { api, signal }: Context,
  { id, resources }: BetaManagedAgentsSession,
  written: string[],
): AsyncGenerator<[string, Buffer]> {
  await sleep(LISTING_LAG_MS, undefined, { signal });
  const mounted = new Set(resources.map((resource) => resource.type === 'file' && resource.file_id));
  const newest = new Map<string, BetaFileMetadata>();
  for await (const file of api.files.list({ scope_id: id, betas: [BETA] }, { signal })) {
    if (mounted.has(file.id) || file.downloadable === false) continue;
    const path = placeOutput(file.filename, written);
    const rival = newest.get(path);
    if (!rival || Date.parse(rival.created_at) < Date.parse(file.created_at)) newest.set(path, file);
  }
  for (const [path, file] of newest) {
    const response = await api.files.download(file.id, {}, { signal });
    yield [path, Buffer.from(await response.arrayBuffer())];
  }
}

/** The service does not promise that a name keeps its folder. A call that wrote the file may tell. */
function placeOutput(filename: string, written: string[]): string {
  const name = posix.relative(OUTPUTS, posix.resolve(OUTPUTS, filename)) || '.';
  const [only, other] = written.filter((path) => basename(path) === name);
  return only && !other ? only : name;
}
