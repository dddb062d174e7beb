// An MCP server that misbehaves on request, and notes all that reaches it. Run as a program, it serves stdio.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

export const SERVER = fileURLToPath(import.meta.url);

export function buildServer(note, die) {
  const tools = {
    lookup: () => 'Acme has 412 staff.',
    echo: ({ text }) => `You said ${text}`,
    whoami: (_, { http }) => http?.req.headers.get('authorization') ?? `token ${process.env.CRM_TOKEN}`,
    'delete.all': () => 'Deleted.',
    ...(process.env.ODD && { delete_all: () => 'Deleted.', big: ({ size }) => 'word '.repeat(size / 5) }),
    refuse: () => Promise.reject(Object.assign(new Error('No such account.'), { code: -32000 })),
    die: () => new Promise(die),
    async slow(_, { mcpReq: { notify, _meta } }) {
      for (let progress = 1; progress <= 6; progress++) {
        await notify({ method: 'notifications/progress', params: { ..._meta, progress, total: 6 } });
        await sleep(250);
      }
      return 'Finished.';
    },
    async hang(_, { mcpReq: { signal } }) {
      await once(signal, 'abort');
      note('cancelled');
      return '';
    },
  };
  const server = new Server({ name: 'crm', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', ({ params }) => {
    const [names, at] = [Object.keys(tools), Number(params?.cursor ?? 0)];
    const page = names.slice(at, at + 2).map((name) => ({ name, inputSchema: { type: 'object' } }));
    return { tools: page, nextCursor: at + 2 < names.length ? String(at + 2) : undefined };
  });
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    note(params.name);
    return { content: [{ type: 'text', text: await tools[params.name](params.arguments, context) }] };
  });
  return server;
}

/** Dying forgets every session and cuts every connection, as a restart does. */
export async function serveHttp(note) {
  const { getRequestListener } = await import('@hono/node-server');
  const sessions = new Map();
  const handleRequest = async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id && !sessions.has(id)) return new Response(null, { status: 404 });
    const options = { sessionIdGenerator: randomUUID, onsessioninitialized: (made) => sessions.set(made, transport) };
    const transport = sessions.get(id) ?? new WebStandardStreamableHTTPServerTransport(options);
    if (!id) await buildServer(note, () => [sessions.clear(), http.closeAllConnections()]).connect(transport);
    return transport.handleRequest(request);
  };
  const http = createServer(getRequestListener(handleRequest, { overrideGlobalObjects: false }));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, close: () => http.close().closeAllConnections() };
}

if (process.argv[1] === SERVER) {
  const note = (line) => appendFileSync(process.argv[2], `${line}\n`);
  appendFileSync(`${process.argv[2]}.pids`, `${process.pid}\n`);
  // It would stay for ever if it were only asked to go.
  if (process.env.STUBBORN) setInterval(() => {}, 1000);
  await buildServer(note, () => process.exit(1)).connect(new StdioServerTransport());
}
