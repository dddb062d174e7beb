import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { valueAt } from '../core/json.ts';
import { DEFAULT_MAX_TOKENS } from '../core/models.ts';
import { matchesTool, serverOf, TOOLS } from '../core/principal.ts';
import type { Agent } from '../core/workflow.ts';
import { parseAgentFile, splitTools } from './agent-file.ts';
import { mcpPattern } from './fields.ts';
import { resolvePath } from './inputs.ts';
import { type Loading, PATH_HINT, readEnv, readMounts, readNamedFile } from './loading.ts';
import { checkManagedAgent } from './managed.ts';
import type { AgentEntry } from './schema.ts';
import { DEFAULT_MODEL, resolveModel } from './settings.ts';
import { snapshotSkill } from './snapshot.ts';
import type { Path } from './source.ts';
import { suggest } from './suggest.ts';
import { quoteTemplate } from './templates.ts';

/** The tool-less agent of a step that names none. Defining an agent of this name replaces it. */
export const DEFAULT_AGENT = 'default';

export interface LoadedAgent {
  agent: Agent;
  sandbox: AgentEntry['sandbox'];
  capabilities: AgentEntry['capabilities'];
  description: AgentEntry['description'];
  hasMemory: boolean;
}

export async function loadAgent(loading: Loading, name: string, given: AgentEntry | string): Promise<LoadedAgent> {
  const { source, settings } = loading;
  const path = ['agents', name];
  const own: AgentEntry = typeof given === 'string' ? { file: given } : given;
  const entry = { ...(own.file ? await readAgentFile(loading, own.file, path, own) : {}), ...own };
  const tools = [...new Set(splitTools(entry.tools))];
  for (const tool of tools.filter((candidate) => !isGrantable(loading, candidate))) {
    const at = Array.isArray(entry.tools) ? [entry.tools.indexOf(tool)] : [];
    source.report([...path, 'tools', ...at], `${tool} is not a tool that Gatework can grant.`, suggestTool(tool));
  }
  const skills = await loadSkills(loading, name, entry.skills ?? []);
  const mounts = readMounts(loading, entry.mounts, path);
  const needsProcess = skills.length > 0 || tools.some((tool) => !serverOf(tool));
  if (entry.runtime === 'direct' && needsProcess) {
    const hint = 'Remove runtime, or the tools and skills.';
    source.report([...path, 'runtime'], 'The direct runtime has no built-in tools or skills.', hint);
  }
  const hasMemory = Boolean(entry.memory) && tools.includes('Write');
  if (own.memory && !hasMemory)
    source.report([...path, 'memory'], 'An agent keeps its notes with the Write tool.', 'Add Write to its tools.');
  else if (entry.memory && !hasMemory)
    source.warn(path, `${own.file} has memory, but no Write to keep notes with.`, 'Add Write to its tools.');
  if (hasMemory && valueAt(loading.raw, ['name']) === undefined)
    source.warn(
      path,
      'Its memory is shared with every workflow whose file has the same name.',
      'Give this workflow a name.',
    );
  // A mistyped name here would let every call through unasked.
  for (const pattern of entry.approve ?? []) {
    if (!matchesTool(tools, pattern) && !tools.some((tool) => matchesTool([pattern], tool)))
      source.report(
        [...path, 'approve'],
        `The agent has no tool ${pattern}.`,
        suggest(pattern, tools, 'List it under tools too.'),
      );
  }
  const inheritsModel = entry.model === 'inherit' || undefined;
  const model = inheritsModel ? DEFAULT_MODEL : (entry.model ?? DEFAULT_MODEL);
  const agent: Agent = {
    name,
    prompt: entry.prompt ?? '',
    model: resolveModel(model, settings, source, [...path, 'model']),
    inheritsModel,
    runtime: entry.runtime ?? (needsProcess ? 'claude-code' : 'direct'),
    effort: entry.effort,
    maxTurns: entry.maxTurns,
    maxTokens: entry.maxTokens ?? DEFAULT_MAX_TOKENS,
    tools,
    skills,
    mounts,
    network: entry.network,
    secrets: entry.secrets,
    approve: entry.approve,
    env: readEnv(loading, entry.env, [...path, 'env'], true),
  };
  if (agent.runtime === 'managed') checkManagedAgent(loading, agent, entry);
  return {
    agent,
    sandbox: entry.sandbox,
    capabilities: entry.capabilities,
    description: entry.description,
    hasMemory,
  };
}

function isGrantable({ raw }: Loading, tool: string): boolean {
  const server = serverOf(tool);
  return server
    ? mcpPattern.safeParse(tool).success && valueAt(raw, ['mcp', server]) !== undefined
    : TOOLS.includes(tool);
}

function suggestTool(tool: string): string {
  if (tool.startsWith('mcp__')) return 'Write mcp__server__tool or mcp__server__*, and define that server under mcp.';
  return tool === 'Skill' ? 'List skill folders under skills, which grants it.' : suggest(tool, TOOLS, '');
}

/** An agent file is used unchanged, so a tool in it that cannot be granted is left out with a warning. */
async function readAgentFile(loading: Loading, file: string, path: Path, own: AgentEntry): Promise<AgentEntry> {
  const { source } = loading;
  const text = await readNamedFile(loading, file, path);
  if (text === undefined) return {};
  const parsed = parseAgentFile(text);
  if ('fault' in parsed) {
    source.report(path, `The file ${file} ${parsed.fault}.`, 'Correct its front matter.');
    return {};
  }
  const { disallowed, hasServers } = parsed;
  const prompt = quoteTemplate(parsed.entry.prompt ?? '');
  const takesSkills = !own.skills && own.runtime !== 'direct';
  const entry = { ...parsed.entry, prompt, skills: takesSkills ? findSkills(loading, file, parsed.skills, path) : [] };
  if (own.tools !== undefined) return entry;
  if (hasServers)
    source.warn(path, `The mcpServers of ${file} are not started.`, 'Define them under mcp, and list their tools.');
  const named = splitTools(entry.tools).filter((tool) => !disallowed.some((banned) => banned.split('(')[0] === tool));
  const unknown = named.filter((tool) => !isGrantable(loading, tool));
  if (entry.tools === undefined)
    source.warn(path, `${file} lists no tools, so the agent gets none.`, 'Add tools to its front matter.');
  if (unknown.length > 0)
    source.warn(
      path,
      `The agent does not get ${unknown.join(', ')}.`,
      `Gatework grants ${TOOLS.join(', ')}, and the tools of servers under mcp.`,
    );
  const banned = disallowed.find((tool) => named.some((pattern) => pattern !== tool && matchesTool([pattern], tool)));
  if (banned)
    source.report(
      path,
      `${file} disallows ${banned}, which a pattern in its tools would grant.`,
      'List its tools one by one.',
    );
  const tools = named.filter((tool) => isGrantable(loading, tool));
  return { ...entry, tools };
}

/** Claude Code keeps `skills/` beside `agents/`, in a project as in a plugin. */
function findSkills({ source, folder }: Loading, file: string, names: string[], path: Path): string[] {
  return names.flatMap((name) => {
    const skill = join(dirname(file), '..', 'skills', basename(name.split(':').at(-1) ?? ''));
    if (existsSync(join(resolvePath(skill, folder), 'SKILL.md'))) return skill;
    source.warn(path, `The agent does not get the skill ${name}, which is not in ${skill}.`, 'List it under skills.');
    return [];
  });
}

async function loadSkills(loading: Loading, agent: string, skills: string[]): Promise<string[]> {
  const names: string[] = [];
  for (const [at, skill] of skills.entries()) {
    const path = ['agents', agent, 'skills', at];
    const folder = resolvePath(skill, loading.folder);
    const name = basename(folder);
    if (!existsSync(join(folder, 'SKILL.md'))) {
      loading.source.report(path, `${skill} is not a folder with a SKILL.md.`, PATH_HINT);
    } else if (names.includes(name)) {
      loading.source.report(path, `The agent has two skills named ${name}.`, 'Rename one of the folders.');
    } else await snapshotSkill(loading, agent, folder, path);
    names.push(name);
  }
  return names;
}
