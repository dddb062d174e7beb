import { readFile, stat } from 'node:fs/promises';
import type { BetaFileMetadata } from '@anthropic-ai/sdk/resources/beta/files';
import type { EventSendParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { SessionCreateParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import type { BetaManagedAgentsSessionThread } from '@anthropic-ai/sdk/resources/beta/sessions/threads/threads';
import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { OUTPUTS } from '../../runtimes/managed/conventions.ts';
import { makeId } from '../message.ts';
import { buildAgent, buildEnvironment, buildMemory, buildSession, buildStore } from './resources.ts';
import { type Session, toAmount } from './session.ts';
import { findById, now, Refusal, type SessionEvent, type SessionState, type State } from './state.ts';

/** Small, so that any client that reads only a first page is found out. */
const PAGE_SIZE = 20;
const ERROR_TYPES = { 400: 'invalid_request_error', 404: 'not_found_error', 409: 'conflict_error' };

function page(c: Context, items: object[]): Response {
  const from = Number(c.req.query('page') ?? 0);
  const to = from + PAGE_SIZE;
  return c.json({ data: items.slice(from, to), next_page: to < items.length ? String(to) : null });
}

/** The part of the Managed Agents API that Gatework uses. `open` brings a stored session to life, once. */
export function buildRoutes(state: State, open: (stored: SessionState) => Session): Hono {
  const app = new Hono().basePath('/v1');
  const uploads = new Map<string, Buffer>();
  const outputs = new Map<string, string>();
  const add = <T extends object>(c: Context, items: T[], item: T): Response => c.json(items[items.push(item) - 1]);
  const findSession = (id: string | undefined): Session => {
    const stored = state.sessions.find(({ session }) => session.id === id);
    if (!stored) throw new Refusal(404, `There is no session ${id}`);
    return open(stored);
  };
  const sessionOf = (c: Context): Session => findSession(c.req.param('id'));

  app.onError((error, c) => {
    const status = error instanceof Refusal ? error.status : 400;
    return c.json({ type: 'error', error: { type: ERROR_TYPES[status], message: error.message } }, status);
  });
  app.get('/agents', (c) => page(c, state.agents));
  app.post('/agents', async (c) => add(c, state.agents, buildAgent(await c.req.json())));
  app.get('/environments', (c) => page(c, state.environments));
  app.post('/environments', async (c) => add(c, state.environments, buildEnvironment(state, await c.req.json())));

  app.get('/memory_stores', (c) => page(c, state.stores));
  app.post('/memory_stores', async (c) => add(c, state.stores, buildStore(await c.req.json())));
  const memoriesOf = (id: string): State['memories'] => state.memories.filter((one) => one.memory_store_id === id);
  app.get('/memory_stores/:id/memories', (c) => page(c, memoriesOf(c.req.param('id'))));
  app.post('/memory_stores/:id/memories', async (c) =>
    add(c, state.memories, buildMemory(state, c.req.param('id'), await c.req.json())),
  );
  app.delete('/memory_stores/:store/memories/:id', (c) => {
    const memory = findById(state.memories, c.req.param('id'));
    state.memories.splice(state.memories.indexOf(memory), 1);
    return c.json({ id: memory.id, type: 'memory_deleted' });
  });

  const describeFile = (filename: string, size_bytes: number, id = makeId('file')): BetaFileMetadata => ({
    id,
    type: 'file',
    filename,
    size_bytes,
    mime_type: 'application/octet-stream',
    created_at: now(),
  });
  app.post('/files', async (c) => {
    const file = (await c.req.formData()).get('file') as File;
    const made = describeFile(file.name, file.size);
    uploads.set(made.id, Buffer.from(await file.arrayBuffer()));
    return c.json(made);
  });
  app.delete('/files/:id', (c) => {
    uploads.delete(c.req.param('id'));
    return c.json({ id: c.req.param('id'), type: 'file_deleted' });
  });
  app.get('/files', async (c) => {
    const scope = c.req.query('scope_id');
    if (!scope)
      return page(
        c,
        [...uploads].map(([id, bytes]) => describeFile('upload', bytes.length, id)),
      );
    const {
      container,
      state: { session },
    } = findSession(scope);
    const files = session.resources.flatMap((one) =>
      one.type === 'file' ? describeFile(one.mount_path, 0, one.file_id) : [],
    );
    for (const name of (await container.listOutputs()).sort()) {
      const path = container.locate(`${OUTPUTS}/${name}`);
      const file = { ...describeFile(name, (await stat(path)).size), downloadable: true };
      outputs.set(file.id, path);
      files.push(file);
    }
    return page(c, files);
  });
  app.get('/files/:id/content', async (c) => {
    const path = outputs.get(c.req.param('id'));
    if (!path) throw new Refusal(400, 'That file cannot be downloaded');
    return c.body(new Uint8Array(await readFile(path)));
  });

  app.get('/sessions', (c) => {
    const agent = c.req.query('agent_id');
    const sessions = state.sessions.map(({ session }) => session);
    return page(c, sessions.filter((one) => !agent || one.agent.id === agent).reverse());
  });
  app.post('/sessions', async (c) => {
    const given = await c.req.json<SessionCreateParams>();
    const session = buildSession(state, given);
    const headers = Object.fromEntries(
      Object.entries(c.req.header()).filter(([name]) => name.startsWith('x-gatework')),
    );
    const own = { id: makeId('sthr'), agent: session.agent, events: [], messages: [], calls: [] };
    const stored: SessionState = {
      session,
      headers,
      threads: [{ ...own, isWorking: false, costNanos: 0 }],
      ending: { type: 'end_turn' },
    };
    const { container } = open(stored);
    for (const [at, one] of (given.resources ?? []).entries()) {
      const path = session.resources[at]?.mount_path ?? '';
      if (one.type === 'memory_store')
        for (const memory of memoriesOf(one.memory_store_id)) container.put(path + memory.path, memory.content ?? '');
      if (one.type !== 'file') continue;
      const bytes = uploads.get(one.file_id);
      if (!bytes) throw new Refusal(404, `There is no file ${one.file_id}`);
      container.put(path, bytes);
    }
    state.sessions.push(stored);
    return c.json(session);
  });
  app.get('/sessions/:id', (c) => c.json(sessionOf(c).state.session));
  app.post('/sessions/:id', async (c) => {
    sessionOf(c).update(await c.req.json());
    return c.json(sessionOf(c).state.session);
  });
  app.post('/sessions/:id/archive', async (c) => {
    await sessionOf(c).archive();
    return c.json(sessionOf(c).state.session);
  });
  app.get('/sessions/:id/events', (c) => page(c, sessionOf(c).state.threads[0].events));
  app.post('/sessions/:id/events', async (c) => {
    await sessionOf(c).receive((await c.req.json<EventSendParams>()).events);
    return c.json({});
  });
  app.get('/sessions/:id/events/stream', (c) => {
    const session = sessionOf(c);
    return streamSSE(c, async (stream) => {
      const send = (event: SessionEvent): void =>
        void stream.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      session.on('event', send);
      void stream.write('event: ping\ndata: {}\n\n');
      await new Promise<void>((resolve) => stream.onAbort(resolve));
      session.off('event', send);
    });
  });
  app.get('/sessions/:id/threads/:thread/events', (c) =>
    page(c, findById(sessionOf(c).state.threads, c.req.param('thread')).events),
  );
  app.get('/sessions/:id/threads/:thread', (c) => {
    const { session, threads } = sessionOf(c).state;
    const { id, agent, isWorking, costNanos } = findById(threads, c.req.param('thread'));
    return c.json({
      id,
      type: 'session_thread',
      agent,
      session_id: session.id,
      parent_thread_id: id === threads[0].id ? null : threads[0].id,
      status: isWorking ? 'running' : 'idle',
      usage: { list_cost: toAmount(costNanos) },
      stats: null,
      archived_at: null,
      workflow_run_id: null,
      created_at: session.created_at,
      updated_at: now(),
    } satisfies BetaManagedAgentsSessionThread);
  });
  return app;
}
