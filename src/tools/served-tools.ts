import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { untilAborted } from '../core/abort.ts';
import type { CodeTool } from '../core/code.ts';
import { AttemptError, messageOf } from '../core/errors.ts';
import { toText } from '../core/json.ts';
import { matchesTool, nameMcpTool, serverOf } from '../core/principal.ts';
import { redactAll } from '../core/secret.ts';
import { suggest } from '../workflow/suggest.ts';
import { isGranted, type ToolInput } from './grants.ts';
import { textOfResult, toFailure } from './mcp-result.ts';
import type { Toolbox } from './toolbox.ts';

const PROGRESS_MS = 1000;

export interface ToolRequest {
  /** As its server names it. */
  tool: string;
  input: ToolInput;
  idempotencyKey: string;
  signal: AbortSignal;
  onProgress(message: string): void;
}

export interface ToolServer {
  listTools(signal: AbortSignal): Promise<Tool[]>;
  /** A call that fails resolves with `isError`. It rejects only if the signal aborts, or the server cannot be started. */
  callTool(request: ToolRequest): Promise<CallToolResult>;
  close(): Promise<void>;
}

/** The granted tools of an agent's servers. Gatework makes each call itself, so the agent never holds a server's secrets. */
export class ServedTools {
  /** By their full names, such as `mcp__crm__lookup`. */
  readonly granted = new Map<string, Tool>();
  readonly #servers: Map<string, ToolServer>;
  readonly #toolbox: Toolbox;
  readonly #idempotencyKey: string;

  constructor(servers: Map<string, ToolServer>, toolbox: Toolbox, idempotencyKey: string) {
    this.#servers = servers;
    this.#toolbox = toolbox;
    this.#idempotencyKey = idempotencyKey;
  }

  /** Whether the agent could read a result that its runtime has put in a file. */
  get canReadFiles(): boolean {
    return ['Read', 'Bash'].some((tool) => isGranted(this.#toolbox.grants, tool));
  }

  /** Starts the servers. A grant or an approval that fits none of their tools is a mistake, and throws. */
  async open(signal: AbortSignal): Promise<void> {
    const { grants } = this.#toolbox;
    const lists = [...this.#servers].map(async ([name, server]) =>
      (await server.listTools(signal)).map((tool): [string, Tool] => [nameMcpTool(name, tool.name), tool]),
    );
    const all = (await Promise.all(lists)).flat();
    const offered = new Map(all);
    for (const [name, { name: own }] of all) {
      const other = offered.get(name)?.name;
      if (other !== own && isGranted(grants, name))
        throw new AttemptError('permanent', `${name} could mean either ${own} or ${other}, so it cannot be granted.`);
    }
    for (const pattern of [...grants.tools, ...grants.approve].filter(serverOf)) {
      if ([...offered.keys()].some((name) => matchesTool([pattern], name))) continue;
      throw new AttemptError(
        'permanent',
        `The MCP server ${serverOf(pattern)} has no tool ${pattern}. ${suggest(pattern, [...offered.keys()], '')}`,
      );
    }
    for (const [name, tool] of offered) if (isGranted(grants, name)) this.granted.set(name, tool);
  }

  /** Makes a call that the toolbox has begun and allowed, and records how it ended. No other reaches a server. */
  async call(toolUseId: string, signal: AbortSignal): Promise<CallToolResult> {
    const toolbox = this.#toolbox;
    const call = toolbox.findBegun(toolUseId);
    if (!call) return toFailure('This call was not allowed.');
    const tool = this.granted.get(call.tool);
    const server = this.#servers.get(serverOf(call.tool) ?? '');
    let notedAt = 0;
    const onProgress = (message: string): void => {
      if (Date.now() - notedAt < PROGRESS_MS) return;
      notedAt = Date.now();
      toolbox.noteProgress(toolUseId, message);
    };
    const request = { input: call.input, idempotencyKey: `${this.#idempotencyKey}/${toolUseId}`, signal, onProgress };
    const answer =
      tool &&
      (await server
        ?.callTool({ ...request, tool: tool.name })
        .catch((error) => (signal.aborted ? Promise.reject(error) : toFailure(messageOf(error)))));
    const result = redactAll(answer ?? toFailure(`There is no tool named ${call.tool}.`));
    if (result.isError) await toolbox.fail(toolUseId, call.tool, call.input, textOfResult(result));
    else await toolbox.finish(toolUseId, result);
    return result;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }
}

/** A program's own functions, as a server. */
export function serveCode(tools: Record<string, CodeTool>, workspace: string): ToolServer {
  return {
    listTools: async () =>
      Object.entries(tools).map(([name, { description, inputSchema }]) => ({ name, description, inputSchema })),
    async callTool({ tool, input, idempotencyKey, signal }) {
      try {
        const value = await untilAborted(signal, async () =>
          tools[tool]?.run(input, { workspace, idempotencyKey, signal }),
        );
        return { content: [{ type: 'text', text: toText(value) }] };
      } catch (error) {
        signal.throwIfAborted();
        return toFailure(messageOf(error));
      }
    },
    async close() {},
  };
}
