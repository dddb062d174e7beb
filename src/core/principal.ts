import { withoutDate } from './models.ts';
import type { Nanos } from './money.ts';

export const PERIODS = ['total', 'daily', 'monthly'] as const;
export type Period = (typeof PERIODS)[number];

/** Who a run acts as, and the most that its workflow may grant. It names secrets, and holds none. Runs store it as JSON. */
export interface Principal {
  id: string;
  /** The variable that holds its model credential. Without one it uses the worker's own. */
  credential?: { kind: 'apiKey' | 'authToken'; variable: string } | undefined;
  caps: Partial<Record<Period, Nanos | undefined>>;
  /** A program defined it and named no budget. */
  keepsCaps?: true | undefined;
  /** Model ids. Without a list, any. */
  models?: string[] | undefined;
  /** Built-in tools. Without a list, any. */
  tools?: string[] | undefined;
  /** Patterns, such as `mcp__crm__read_*`. */
  mcpTools: string[];
  /** The variable that holds each secret, by the secret's name. Without a map, any variable under its own name. */
  secrets?: Record<string, string> | undefined;
  /** Patterns for the tools whose every call needs a person's approval. */
  approve: string[];
}

export const DEFAULT_PRINCIPAL: Principal = { id: 'default', caps: {}, mcpTools: ['*'], approve: [] };

export const PRINCIPAL_ID = /^[\w.@-]{1,64}$/;

const MCP_TOOL = /^mcp__(.+?)__(.+)$/;

/** As the API and Claude Code name a server's tool. */
export function nameMcpTool(server: string, tool: string): string {
  return `mcp__${server}__${tool.replace(/[^\w*-]/g, '_')}`;
}

/** `undefined` for a built-in tool. */
export function serverOf(tool: string): string | undefined {
  return MCP_TOOL.exec(tool)?.[1];
}

/** A pattern is a name, or the start of one followed by `*`. */
export function matchesTool(patterns: string[], tool: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? tool.startsWith(pattern.slice(0, -1)) : pattern === tool));
}

export function mayUseTool({ tools, mcpTools }: Principal, tool: string): boolean {
  if (serverOf(tool)) return matchesTool(mcpTools, tool);
  // A skill is only text until it uses a tool, and structured output is only an answer.
  return tool === 'Skill' || tool === 'StructuredOutput' || !tools || tools.includes(tool);
}

export function mayUseModel({ models }: Pick<Principal, 'models'>, model: string): boolean {
  return !models || models.includes(model) || models.includes(withoutDate(model));
}

export const TOOLS = ['Read', 'Grep', 'Glob', 'Write', 'Edit', 'NotebookEdit', 'Bash', 'WebFetch', 'WebSearch'];

export const WRITING_TOOLS = ['Write', 'Edit', 'NotebookEdit', 'Bash'];
/** Those with which an agent can see what a file holds, or that it is there. */
export const READING_TOOLS = ['Read', 'Grep', 'Glob', 'Bash'];

/** Besides those that a workflow lists, the ones that a skill or a program's own query can bring. */
export const PRINCIPAL_TOOLS = [...TOOLS, 'Skill', 'Agent', 'TodoWrite'];

/** A mistyped name in a list of approvals would let every call through unasked. */
export function fitsNoTool(pattern: string): boolean {
  return !/^mcp(__|_?\*)/.test(pattern) && !PRINCIPAL_TOOLS.some((tool) => matchesTool([pattern], tool));
}
