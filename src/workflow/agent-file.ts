import { isObject, toText } from '../core/json.ts';
import { type AgentEntry, agentSchema } from './schema.ts';
import { parseYaml, tryToData } from './yaml.ts';

/** The front matter keys that Gatework acts on. The rest describe the agent to Claude Code. */
const fileSchema = agentSchema.pick({ model: true, effort: true, maxTurns: true, tools: true }).strip();

const USED_KEYS = [...Object.keys(fileSchema.shape), 'disallowedTools', 'skills', 'memory'];

/** Claude Code's say where the notes are kept. Here they all belong to one principal and workflow. */
const MEMORY_SCOPES: unknown[] = ['user', 'project', 'local', true];

export interface AgentFile {
  entry: AgentEntry;
  disallowed: string[];
  /** By name. */
  skills: string[];
  /** Whether it defines or names MCP servers. */
  hasServers: boolean;
}

/** Reads a Claude Code agent file. Returns the rest of a sentence about its fault if it has one. */
export function parseAgentFile(text: string): AgentFile | { fault: string } {
  const { fields, unreadable, body } = readFrontMatter(text);
  if (!text.trim()) return { fault: 'is empty' };
  if (body === text && /^\s*---\s*\n[\w-]+:/.test(text))
    return { fault: 'has front matter with no --- line to end it' };
  const lost = unreadable.find((key) => USED_KEYS.includes(key));
  if (lost) return { fault: `has a value for ${lost} that is not valid YAML` };
  const { data, error } = fileSchema.safeParse(fields);
  if (error) return { fault: `has a value for ${String(error.issues[0]?.path[0])} that cannot be used` };
  const description = fields.description === undefined ? undefined : toText(fields.description).trim();
  return {
    entry: { ...data, description, memory: MEMORY_SCOPES.includes(fields.memory), prompt: body.trim() },
    disallowed: splitTools(fields.disallowedTools),
    skills: splitTools(fields.skills),
    hasServers: fields.mcpServers !== undefined,
  };
}

export function splitTools(tools: unknown): string[] {
  return [tools ?? []].flat().flatMap((entry) => String(entry).match(/[^\s,(]+(\([^)]*\))?/g) ?? []);
}

/**
 * Published files often have a description that is not valid YAML, so each key is read by itself.
 * `unreadable` has the other keys that are not.
 */
export function readFrontMatter(text: string): { fields: Record<string, unknown>; unreadable: string[]; body: string } {
  const [, frontMatter = '', body = text] = /^\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)/ms.exec(text) ?? [];
  const unreadable: string[] = [];
  const entries = frontMatter.split(/^(?=[\w-]+ *:)/m).flatMap((block): [string, unknown][] => {
    const fields = tryToData(parseYaml(block));
    if (isObject(fields)) return Object.entries(fields);
    const [, key, rest] = /^([\w-]+) *:(.*)/s.exec(block) ?? [];
    if (key === 'description') return [[key, rest]];
    if (key) unreadable.push(key);
    return [];
  });
  return { fields: Object.fromEntries(entries.filter(([, value]) => value !== null)), unreadable, body };
}
