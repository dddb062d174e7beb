import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { admit, type Call, Download, invoke, type Service } from '../api/action.ts';
import { GROUPS } from '../api/actions.ts';
import { startRun } from '../api/control.ts';
import { listEvents } from '../api/runs.ts';
import { UsageError } from '../core/errors.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { readLog, toPublicEvent } from '../operations/read-log.ts';
import { summarizeRun } from '../operations/view-run.ts';
import { readJson } from './body.ts';
import type { Env } from './guards.ts';

/** Proxies close a connection that is silent for long. */
const KEEP_ALIVE_MS = 15_000;

/** A route for each action. */
export function routeActions(service: Service): Hono<Env> {
  const routes = new Hono<Env>();
  for (const action of Object.values(GROUPS).flatMap((group) => Object.values(group))) {
    const { properties = {} } = z.toJSONSchema(action.input, { io: 'input', unrepresentable: 'any' });
    routes.on(action.method, action.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      const call = { ...service, caller: context.get('caller'), signal: context.get('signal') };
      const given = {
        ...(action.method === 'post' ? await readBody(context) : readQuery(context, properties)),
        ...context.req.param(),
      };
      if (action === listEvents && context.req.header('accept')?.includes('text/event-stream'))
        return streamEvents(context, call, given);
      if (action !== startRun) return answer(context, await invoke(action, call, given));
      const started = await invoke(startRun, call, { idempotencyKey: context.req.header('idempotency-key'), ...given });
      return context.json(started, started.isNew ? 201 : 200, { location: `/api/runs/${started.run.id}` });
    });
  }
  return routes;
}

async function readBody(context: Context<Env>): Promise<object> {
  const body = await readJson(context);
  if (!isObject(body)) throw new UsageError('The body is not a JSON object.');
  if (Object.keys(context.req.query()).length > 0)
    throw new UsageError('This takes its fields in the body, not in the address.');
  return body;
}

/** A query is all text, so each value is read as the type that its field has. A list is repeated, or has commas. */
function readQuery({ req }: Context, fields: Record<string, z.core.JSONSchema._JSONSchema>): object {
  const entries = Object.entries(req.queries()).map(([name, values = []]) => {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    const type = isObject(field) ? field.type : undefined;
    const value = values.at(-1) ?? '';
    if (type === 'array') return [name, values.flatMap((one) => one.split(','))];
    return [name, type === 'integer' || type === 'boolean' ? (tryParseJson(value) ?? value) : value];
  });
  return Object.fromEntries(entries);
}

function answer(context: Context, output: unknown): Response {
  if (!(output instanceof Download)) return context.json(output);
  const { type, name, content } = output;
  const escaped = encodeURIComponent(name).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const headers = {
    'content-type': type.startsWith('text/') ? `${type}; charset=utf-8` : type,
    'content-disposition': `attachment; filename*=UTF-8''${escaped}`,
  };
  if (typeof content === 'string') return context.body(content, 200, headers);
  return context.body(Readable.toWeb(Readable.from(content, { objectMode: false })) as ReadableStream, 200, headers);
}

/** Ends with the run. Asked again after that, it answers 204, which tells an `EventSource` to stop. */
async function streamEvents(context: Context, call: Call, given: Record<string, unknown>): Promise<Response> {
  const lastId = context.req.header('last-event-id');
  const asked = lastId ? { ...given, after: tryParseJson(lastId) ?? lastId } : given;
  const { run, step, after } = await admit(listEvents, call, asked);
  const { endedAt } = await summarizeRun(call.backend, run);
  if (endedAt && (await invoke(listEvents, call, { ...asked, limit: 1 })).events.length === 0)
    return context.body(null, 204);
  context.header('x-accel-buffering', 'no');
  return streamSSE(context, async (stream) => {
    let wroteAt = 0;
    for await (const page of readLog(call.backend, run, { afterSeq: after, follow: true, isPatient: true })) {
      if (call.signal.aborted) return;
      const events = page.filter((event) => step === undefined || event.step === step);
      if (events.length === 0 && Date.now() - wroteAt < KEEP_ALIVE_MS) continue;
      await stream.write(
        events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(toPublicEvent(event))}\n\n`).join('') ||
          ':\n\n',
      );
      wroteAt = Date.now();
    }
  });
}
