import { basename, isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isGrantedHost, isPublicName } from '../core/network.ts';
import { matchesTool, mayUseTool, type Principal } from '../core/principal.ts';
import { ENV_FILE_GLOBS } from '../core/secret-files.ts';
import { followLinks, isWithin } from '../sandbox/paths.ts';

export type ToolInput = Record<string, unknown>;

/** All paths are real ones, with no links in them. */
export interface Grants {
  /** Names, and patterns such as `mcp__crm__*`. */
  tools: string[];
  principal: Principal;
  /** Patterns for the tools whose every call a person must approve, besides the principal's. */
  approve: string[];
  workspace: string;
  /** The plugin folder that holds its skills, if it has any. */
  skills: string | undefined;
  /** Its runtime's folder for the session. Of that it may read only the tool results that were too long to show. */
  overflow: string;
  /** Path inputs and mounts. */
  readable: string[];
  /** Gatework's home: the store and other steps' workspaces. */
  home: string;
  /** Where runs publish. Models wrote what is there. */
  published: string;
  /** Domains for the web tools. With none, any public one. */
  network: string[] | undefined;
}

export type Ruling =
  | { isAllowed: false; reason: string }
  | {
      isAllowed: true;
      /** The real path that a file tool reaches. */
      path?: string;
      /** A narrowed input, to be used in place of the model's. */
      input?: ToolInput;
    };

const FILE_TOOLS = new Map<string, { field: string; access: 'read' | 'write' }>([
  ['Read', { field: 'file_path', access: 'read' }],
  ['Grep', { field: 'path', access: 'read' }],
  ['Glob', { field: 'path', access: 'read' }],
  ['Write', { field: 'file_path', access: 'write' }],
  ['Edit', { field: 'file_path', access: 'write' }],
  ['NotebookEdit', { field: 'notebook_path', access: 'write' }],
]);

/** Beside these lie the transcripts of subagents, which no gate has passed. */
export function isSpilled(path: string): boolean {
  return path.split('/').includes('tool-results');
}

const isEnvName = picomatch(ENV_FILE_GLOBS, { dot: true, nocase: true });

const deny = (reason: string): Ruling => ({ isAllowed: false, reason });

/** Why the real path is out of the agent's reach, or `undefined` when it is not. */
export function findObjection(grants: Grants, path: string, access: 'read' | 'write'): string | undefined {
  const isIn = (folder: string): boolean => isWithin(folder, path);
  if (isEnvName(basename(path))) return '.env files are never available to an agent';
  if (isIn(grants.workspace)) return undefined;
  if (access === 'write') return `you may write only inside your workspace, ${grants.workspace}`;
  if (
    (isIn(grants.overflow) && isSpilled(relative(grants.overflow, path))) ||
    (grants.skills && isIn(grants.skills)) ||
    (grants.readable.some(isIn) && !isIn(grants.home))
  )
    return undefined;
  return `you may read only ${[grants.workspace, ...grants.readable].join(', ')} and your skills`;
}

export function isGranted({ tools, principal }: Pick<Grants, 'tools' | 'principal'>, tool: string): boolean {
  return matchesTool(tools, tool) && mayUseTool(principal, tool);
}

export async function ruleOnToolCall(grants: Grants, tool: string, input: ToolInput): Promise<Ruling> {
  if (!isGranted(grants, tool)) return deny(`${tool} was not granted.`);
  if (tool === 'WebFetch') return ruleOnFetch(grants, String(input.url));
  if (tool === 'WebSearch' && grants.network)
    return {
      isAllowed: true,
      input: { query: input.query, allowed_domains: grants.network.map((entry) => entry.split(':')[0]) },
    };
  const fileTool = FILE_TOOLS.get(tool);
  if (!fileTool) return { isAllowed: true };

  // The tool trims a path and expands ~, so its reading of one must not differ from ours.
  const written = String(input[fileTool.field] ?? '').trim();
  const given = grants.skills ? written.replace(/^~\/\.claude(?=\/skills\b)/, () => String(grants.skills)) : written;
  if (given.startsWith('~')) return deny(`${given} is not allowed: give the path without ~.`);
  let named = resolve(grants.workspace, given);
  const narrowed: ToolInput = {};
  if (tool === 'Glob') {
    const pattern = String(input.pattern);
    const { base, glob } = picomatch.scan(pattern);
    if (pattern.includes('..')) return deny(`${pattern} is not allowed: give the folder to search as path.`);
    if (isAbsolute(pattern)) {
      named = glob ? base : resolve(base, '..');
      narrowed.pattern = glob || basename(base);
    }
  }
  const path = await followLinks(named).catch(() => undefined);
  if (!path) return deny(`${named} cannot be resolved to a file or folder.`);
  const objection = findObjection(grants, path, fileTool.access);
  if (objection) return deny(`${named} is not allowed: ${objection}.`);

  if (tool === 'Grep') narrowed.glob = [input.glob ?? '', ...listExclusions(grants, path)].join(' ').trim();
  // The tool gets the very path that was checked.
  return { isAllowed: true, path, input: { ...input, ...narrowed, [fileTool.field]: path } };
}

function ruleOnFetch({ network }: Grants, url: string): Ruling {
  const { hostname = '', port, protocol } = URL.parse(url) ?? {};
  const host = hostname.replace(/\.$/, '');
  if (network ? isGrantedHost(network, host, Number(port || (protocol === 'http:' ? 80 : 443))) : isPublicName(host))
    return { isAllowed: true };
  return deny(
    `${host || url} is not allowed: you may fetch only from ${network?.join(', ') ?? 'public sites, by name'}.`,
  );
}

/** Globs that keep a search of a granted folder out of what may lie inside it. Later globs win over the model's. */
function listExclusions(grants: Grants, root: string): string[] {
  const anyCase = (glob: string): string => glob.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  // Its globs cannot make exceptions, so the examples are left out too.
  const exclusions = ENV_FILE_GLOBS.map((glob) => `!${anyCase(glob.replace(/!\(.*\)/, '*'))}`);
  if (!isWithin(root, grants.home)) return exclusions;
  // The tool splits globs at spaces and commas, so every unusual character becomes a wildcard.
  return [...exclusions, `!**/${relative(root, grants.home).replace(/[^\w./-]/g, '*')}`];
}
