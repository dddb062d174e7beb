import { createMcpHandler } from '@modelcontextprotocol/server';
import type { Call } from '../api/action.ts';
import { createMcpServer } from './server.ts';

/** Each request has a server of its own, as its token's caller. With no session, any worker can answer. */
export async function answerOverHttp(
  call: Call,
  mayDecide: boolean,
  request: Request,
  body: unknown,
): Promise<Response> {
  if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });
  return createMcpHandler(() => createMcpServer(call, mayDecide)).fetch(request, { parsedBody: body });
}
