import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import type { Action } from '../api/action.ts';
import { GROUPS } from '../api/actions.ts';
import { startRun } from '../api/control.ts';
import { listEvents } from '../api/runs.ts';
import { VERSION } from '../core/version.ts';

const REFUSALS = {
  400: 'The request is at fault.',
  401: 'The token is missing, unknown, expired or revoked.',
  403: 'The token lacks a scope, or the operator has not allowed this.',
  404: "It is not there, or is another principal's.",
  409: 'It cannot be done to the run as it now stands.',
};

const error = { 'application/json': { schema: z.object({ error: z.string() }).meta({ id: 'Error' }) } };

const HEADERS = new Map<Action, z.ZodObject>([
  [startRun, z.object({ 'Idempotency-Key': startRun.input.shape.idempotencyKey })],
  [listEvents, z.object({ 'Last-Event-ID': z.string().optional().describe('For a stream, in place of after.') })],
]);

function describeOperation(tag: string, operationId: string, action: Action): ZodOpenApiOperationObject {
  const { summary, method, path, scope, input, output } = action;
  const pick = (isInPath: boolean): z.ZodObject =>
    z.strictObject(
      Object.fromEntries(Object.entries(input.shape).filter(([name]) => path.includes(`{${name}}`) === isInPath)),
    );
  const hasBody = method === 'post' && Object.keys(pick(false).shape).length > 0;
  const content = Array.isArray(output)
    ? Object.fromEntries(output.map((type) => [type, {}]))
    : { 'application/json': { schema: output }, ...(action === listEvents && { 'text/event-stream': {} }) };
  return {
    operationId,
    summary,
    tags: [tag],
    security: [{ token: scope ? [scope] : [] }],
    requestParams: {
      path: pick(true),
      header: HEADERS.get(action) ?? z.object(),
      ...(method !== 'post' && { query: pick(false) }),
    },
    requestBody: hasBody ? { content: { 'application/json': { schema: pick(false) } } } : undefined,
    responses: {
      200: { description: action === startRun ? 'That run had already been started.' : 'Done.', content },
      ...(action === startRun && { 201: { description: 'Started.', content } }),
      ...(action === listEvents && {
        204: { description: 'For a stream: the run has stopped, and there is no more.' },
      }),
      ...Object.fromEntries(
        Object.entries(REFUSALS).map(([status, description]) => [status, { description, content: error }]),
      ),
    },
  };
}

export function describeApi(): object {
  const health = { 'application/json': { schema: z.object({ status: z.enum(['ok', 'unavailable']) }) } };
  const paths: ZodOpenApiPathsObject = {
    '/api/health': {
      get: {
        operationId: 'getHealth',
        summary: 'Whether the server can reach its store. It needs no token',
        security: [],
        responses: {
          200: { description: 'It can.', content: health },
          503: { description: 'It cannot.', content: health },
        },
      },
    },
  };
  for (const [tag, group] of Object.entries(GROUPS)) {
    for (const [name, action] of Object.entries(group))
      paths[`/api${action.path}`] = {
        ...paths[`/api${action.path}`],
        [action.method]: describeOperation(tag, name, action),
      };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Gatework', version: VERSION },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  });
}
