import { z } from 'zod';
import { PolicyError } from '../core/errors.ts';
import { horizonOf, SCOPES } from '../core/scopes.ts';
import { prune } from '../operations/prune.ts';
import * as tokens from '../operations/tokens.ts';
import { age } from '../workflow/fields.ts';
import { defineAction, requireScope } from './action.ts';
import { run } from './fields.ts';
import { number, text, time } from './run-schemas.ts';

const scopes = z.array(z.enum(SCOPES));
const caller = z.object({ name: text, principal: text, scopes, everyPrincipal: z.boolean() });
const token = caller.extend({ id: text, createdAt: time, expiresAt: time.optional(), revokedAt: time.optional() });

export const getCaller = defineAction({
  summary: 'Whose token this is, and what it may do',
  method: 'get',
  path: '/me',
  scope: undefined,
  input: z.strictObject({}),
  output: caller,
  perform: async ({ caller: { name, principal, scopes, everyPrincipal } }) => ({
    name,
    principal,
    scopes,
    everyPrincipal,
  }),
});

export const listTokens = defineAction({
  summary: "The principal's tokens",
  method: 'get',
  path: '/tokens',
  scope: 'admin',
  input: z.strictObject({}),
  output: z.object({ tokens: z.array(token) }),
  perform: async ({ backend, caller }) => ({ tokens: await tokens.listTokens(backend, horizonOf(caller)) }),
});

export const createToken = defineAction({
  summary: 'Make a token for the same principal, which can do no more and lasts no longer than the one that asks',
  method: 'post',
  path: '/tokens',
  scope: 'admin',
  input: z.strictObject({
    name: text.trim().min(1).max(100).describe('Whose it is. The log names them.'),
    scopes: scopes.min(1),
    expiresIn: age('How long it lasts.').optional(),
  }),
  output: token.extend({ token: text.describe('It is shown only this once.') }),
  perform({ backend, caller }, { name, scopes, expiresIn }) {
    for (const scope of scopes) requireScope(caller, scope, 'Handing a scope on');
    const ends = [
      expiresIn === undefined ? [] : Date.now() + expiresIn,
      caller.expiresAt ? Date.parse(caller.expiresAt) : [],
    ].flat();
    return tokens.createToken(
      backend,
      { name, scopes, principal: caller.principal, everyPrincipal: false },
      ends.length > 0 ? Math.min(...ends) : undefined,
      caller.id,
    );
  },
});

export const revokeToken = defineAction({
  summary: 'Revoke a token, and those that it made',
  method: 'delete',
  path: '/tokens/{id}',
  scope: 'admin',
  input: z.strictObject({ id: text }),
  output: token,
  perform: ({ backend, caller }, { id }) => tokens.revokeToken(backend, id, horizonOf(caller)),
});

export const pruneRun = defineAction({
  summary: 'Remove a stopped run from the store. Published artifacts stay',
  method: 'delete',
  path: '/runs/{run}',
  scope: 'admin',
  input: z.strictObject({ run }),
  output: z.object({ freedBytes: number }),
  async perform({ host, backend }, { run }) {
    const { freedBytes } = await prune(host, backend, { ids: [run], olderThanMs: 0, isDryRun: false });
    return { freedBytes };
  },
});

export const diagnose = defineAction({
  summary: 'What the machine lacks, as gatework doctor says. It needs a token for every principal',
  method: 'get',
  path: '/doctor',
  scope: 'admin',
  input: z.strictObject({}),
  output: z.object({ checks: z.array(z.object({ name: text, isSound: z.boolean(), detail: text })) }),
  async perform({ host, caller }) {
    if (!caller.everyPrincipal)
      throw new PolicyError('This tells of every principal, so it needs a token for them all.');
    return { checks: await (await import('../operations/doctor.ts')).diagnose(host) };
  },
});
