import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Container } from './container.ts';
import { buildRoutes } from './routes.ts';
import { Session, type Surroundings } from './session.ts';
import type { SessionState, State } from './state.ts';

export interface ManagedService {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

/**
 * A stand-in for the Managed Agents service, whose sessions ask the scripted model at `modelUrl`.
 * Given a folder to keep them in, they outlast this process, as the service's outlast their worker.
 */
export async function startManagedService(modelUrl: string, kept: string | undefined): Promise<ManagedService> {
  const folder = kept ?? (await realpath(await mkdtemp(join(tmpdir(), 'gatework-managed-'))));
  mkdirSync(folder, { recursive: true });
  const file = join(folder, 'state.json');
  const state: State = await readFile(file, 'utf8').then(JSON.parse, () => ({
    agents: [],
    environments: [],
    stores: [],
    memories: [],
    sessions: [],
  }));
  const around: Surroundings = {
    modelUrl,
    credential: {},
    save() {
      if (!kept) return;
      writeFileSync(`${file}.${process.pid}`, JSON.stringify(state));
      renameSync(`${file}.${process.pid}`, file);
    },
  };
  const live = new Map<SessionState, Session>();
  const open = (stored: SessionState): Session => {
    const session = live.get(stored) ?? new Session(stored, new Container(join(folder, stored.session.id)), around);
    live.set(stored, session);
    return session;
  };
  const routes = buildRoutes(state, open);
  const answer = getRequestListener(
    async (request) => {
      for (const name of ['x-api-key', 'authorization']) {
        const value = request.headers.get(name);
        if (value) around.credential[name] = value;
      }
      const response = await routes.fetch(request);
      if (request.method !== 'GET') around.save();
      return response;
    },
    { overrideGlobalObjects: false },
  );
  return {
    answer,
    async close() {
      await Promise.all([...live.values()].map((session) => session.close()));
      if (!kept) await rm(folder, { recursive: true, force: true });
    },
  };
}
