import type { Options } from '@anthropic-ai/claude-agent-sdk/core';
import { McpServer } from '@modelcontextprotocol/server';
import { nameMcpTool, serverOf } from '../core/principal.ts';
import { clipResult } from '../tools/mcp-result.ts';
import type { ServedTools } from '../tools/served-tools.ts';

/** In-process servers that show Claude Code the granted tools, and pass on only the calls that its hook has allowed. */
export function buildMcpServers(served: ServedTools, signal: AbortSignal): Options['mcpServers'] {
  const names = new Set([...served.granted.keys()].flatMap((name) => serverOf(name) ?? []));
  const servers = [...names].map((name) => {
    const prefix = nameMcpTool(name, '');
    const tools = [...served.granted]
      .filter(([full]) => serverOf(full) === name)
      .map(([full, { description, inputSchema }]) => ({ name: full.slice(prefix.length), description, inputSchema }));
    const instance = new McpServer({ name, version: '1' }, { capabilities: { tools: {} } });
    instance.server.setRequestHandler('tools/list', () => ({ tools }));
    instance.server.setRequestHandler('tools/call', ({ params }) =>
      served
        .call(String(params._meta?.['claudecode/toolUseId']), signal)
        .then((result) => (served.canReadFiles ? result : clipResult(result))),
    );
    return [name, { type: 'sdk', name, instance }];
  });
  return Object.fromEntries(servers);
}
