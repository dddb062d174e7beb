import Anthropic from '@anthropic-ai/sdk';
import { SERVER } from './mcp-server.mjs';
import { createProject, KEY, withAgent } from './project.ts';
import { write } from './replies.ts';

/** Of Sonnet's tokens: this many cents' worth. */
export const costing = (cents) => ({ usage: { input_tokens: cents * 5000, output_tokens: 0 } });

export const withManaged = (agent, step, top) => withAgent({ runtime: 'managed', ...agent }, step, top);

export const withCrm = (project, agent = {}, step = {}) =>
  withManaged({ tools: ['mcp__crm__lookup', 'Write'], ...agent }, step, {
    mcp: { crm: { command: process.execPath, args: [SERVER, project.path('log')] } },
  });

export const touch = (name, more) => write(name, name, more);

export const listCharges = (run) =>
  run.eventsOf('call.settled').map(({ charge, costNanos }) => [charge, costNanos / 1e9]);

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A project on the stand-in, with ways to look at the service through the official client. */
export async function setUp(script, files = {}) {
  const project = createProject(files);
  const model = await project.serve(Array.isArray(script) ? { steps: { a: script } } : script);
  return { project, model, ...inspect(model) };
}

export function inspect(model) {
  const api = new Anthropic({ baseURL: model.url, apiKey: KEY }).beta;
  const listSessions = () => collect(api.sessions.list());
  const listEvents = async (type) =>
    (await collect(api.sessions.events.list((await listSessions())[0].id))).filter((event) => event.type === type);
  return { api, collect, listSessions, listEvents };
}
