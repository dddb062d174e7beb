import type { BetaManagedAgentsAgentToolConfigParams } from '@anthropic-ai/sdk/resources/beta/agents/agents';

/** The service keeps what an agent leaves here. */
export const OUTPUTS = '/mnt/session/outputs';
/** The service mounts files below this, read-only. */
export const UPLOADS = '/mnt/session/uploads';
/** Where a relative path starts from. */
export const WORKING_FOLDER = '/workspace';

/** Where Gatework mounts each kind of file. A granted path goes below `granted` whole. */
export const MOUNTS = { workspace: `${UPLOADS}/workspace`, skills: `${UPLOADS}/skills`, granted: `${UPLOADS}/files` };

/** The service does not say why a reply ended, so an answer that was not cut off says so itself. */
export const END_MARK = '<end-of-answer/>';

/** The service's name for each of Gatework's built-in tools. */
export const TOOL_NAMES = new Map<string, BetaManagedAgentsAgentToolConfigParams['name']>([
  ['Read', 'read'],
  ['Grep', 'grep'],
  ['Glob', 'glob'],
  ['Write', 'write'],
  ['Edit', 'edit'],
  ['Bash', 'bash'],
  ['WebFetch', 'web_fetch'],
  ['WebSearch', 'web_search'],
]);

export function toOwnName(name: string): string {
  return [...TOOL_NAMES].find(([, remote]) => remote === name)?.[0] ?? name;
}
