import { join, relative } from 'node:path';
import { isWithin } from '../../sandbox/paths.ts';
import { type Grants, isGranted, type Ruling, ruleOnToolCall, type ToolInput } from '../../tools/grants.ts';
import { MOUNTS, OUTPUTS } from './conventions.ts';
import { resolveRemote } from './mounts.ts';

/** As `ruleOnToolCall`, for the container's paths. */
export async function ruleOnRemoteCall(grants: Grants, tool: string, input: ToolInput): Promise<Ruling> {
  const isWriting = tool === 'Write' || tool === 'Edit';
  if (!isGranted(grants, tool) || !(isWriting || ['Read', 'Grep', 'Glob'].includes(tool)))
    return ruleOnToolCall(grants, tool, input);
  const path = resolveRemote(isWriting || tool === 'Read' ? input.file_path : input.path);
  if (isWithin(OUTPUTS, path)) {
    const local = join(grants.workspace, relative(OUTPUTS, path));
    const ruling = await ruleOnToolCall(grants, tool, { file_path: local, path: local, pattern: '*' });
    return ruling.isAllowed ? { isAllowed: true, path } : ruling;
  }
  // The container holds nothing of this machine's that was not granted.
  if (!isWriting) return { isAllowed: true, path };
  const hint = isWithin(MOUNTS.workspace, path)
    ? `write all of it to ${join(OUTPUTS, relative(MOUNTS.workspace, path))}`
    : `you may write only inside ${OUTPUTS}`;
  return { isAllowed: false, reason: `${path} is not allowed: ${hint}.` };
}
