import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { explainError, type Service } from '../api/action.ts';
import type { Serving } from '../workflow/serving.ts';
import { readJson } from './body.ts';
import { type Env, guardOrigin, requireToken } from './guards.ts';
import { routeActions } from './routes.ts';

const CONSOLE_DIR = fileURLToPath(new URL('../../dist/console', import.meta.url));

const CONSOLE_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/** Whatever an answer holds, a browser that is made to show it runs none of it. */
const API_POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox";

export interface AppOptions extends Service {
  settings: Serving['server'];
  /** The address that the server listens on. */
  address: string;
  /** Ends the streams. */
  stopping: AbortSignal;
}

export function createApp({ settings, address, stopping, ...service }: AppOptions): Hono<Env> {
  const { host, backend } = service;
  const app = new Hono<Env>();

  app.use(
    async ({ req, env: { outgoing } }, next) => {
      const isApi = /^\/(api|mcp)\b/.test(req.path);
      outgoing.setHeader('content-security-policy', isApi ? API_POLICY : CONSOLE_POLICY);
      outgoing.setHeader('cache-control', isApi ? 'no-store' : 'no-cache');
      outgoing.setHeader('x-content-type-options', 'nosniff');
      outgoing.setHeader('referrer-policy', 'no-referrer');
      outgoing.setHeader('cross-origin-resource-policy', 'same-origin');
      await next();
    },
    guardOrigin(settings, address),
  );
  app.get('/api/health', (context) =>
    backend.store.db
      .selectFrom('runs')
      .select('id')
      .limit(1)
      .execute()
      .then(
        () => context.json({ status: 'ok' }),
        () => context.json({ status: 'unavailable' }, 503),
      ),
  );
  for (const path of ['/api/*', '/mcp']) app.use(path, requireToken(backend, stopping));
  app.get('/api/openapi.json', async (context) => context.json((await import('./openapi.ts')).describeApi()));
  app.route('/api', routeActions(service));
  app.all('/mcp', async (context) => {
    const { answerOverHttp } = await import('../mcp/over-http.ts');
    const call = { ...service, caller: context.get('caller'), signal: context.get('signal') };
    return answerOverHttp(call, settings.mcpApproval, context.req.raw, await readJson(context));
  });
  app.get('*', serveStatic({ root: CONSOLE_DIR }));

  app.notFound((context) => context.json({ error: 'There is no such route. /api/openapi.json lists them.' }, 404));
  app.onError((error, context) => {
    const { status, message } = error instanceof HTTPException ? error : explainError(host, error);
    return context.json({ error: message }, status);
  });
  return app;
}
