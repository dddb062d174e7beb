import { symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { serveBrief, serveWaiting } from '../../test/api.ts';
import { BRIEF } from '../../test/server.ts';
import { SCOPES } from '../core/scopes.ts';
import { createToken, revokeToken } from '../operations/tokens.ts';

test('no token, a bad one, a wrong scope or another principal gets nothing, on every route', async () => {
  const { server, alice, run, operations } = await serveWaiting();
  const caller = { name: 'x', principal: 'alice', scopes: SCOPES, everyPrincipal: false };
  const [revoked, expired] = [
    await createToken(server.backend, caller),
    await createToken(server.backend, caller, Date.now()),
  ];
  await revokeToken(server.backend, revoked.id);
  const strangers = [undefined, 'gw_guess', revoked.token, expired.token].map(server.connect);
  const lacking = {};
  for (const scope of SCOPES)
    lacking[scope] = await server.signIn(
      'alice',
      SCOPES.filter((other) => other !== scope),
    );
  const bob = await server.signIn('bob');
  expect(operations.length).toBeGreaterThan(35);

  for (const { method, path, scope, template } of [
    ...operations,
    { method: 'GET', path: '/openapi.json', template: '' },
  ]) {
    for (const stranger of strangers) expect([path, (await stranger.call(method, path)).status]).toEqual([path, 401]);
    if (scope) expect([path, (await lacking[scope].call(method, path)).status]).toEqual([path, 403]);
    const answer = await bob.call(method, path);
    if (/\{(run|id)\}/.test(template)) {
      const absent = await bob.call(method, path.replace(run.id, 'absent-run'));
      expect([path, answer.status, answer.text.replace(run.id, 'absent-run')]).toEqual([path, 404, absent.text]);
    } else expect(answer.text).not.toMatch(/secret-run|alice/);
  }
  expect((await bob.get('/spend?scripted=true&by=run')).json).toEqual({ rows: [], costUsd: 0, caps: [] });
  const streams = await Promise.all([strangers[0], lacking.read, bob].map((client) => client.follow(run.id)));
  expect(streams.map(({ status }) => status)).toEqual([401, 403, 404]);
  expect((await fetch(`${server.url}/mcp`, { method: 'POST' })).status).toBe(401);
  expect((await alice.get(`/runs/${run.id}`)).json).toEqual(run);

  const taken = await bob.post('/runs', { workflow: 'brief', id: run.id });
  expect([taken.status, taken.text.includes('alice')]).toEqual([409, false]);
  const overseer = await server.signIn('bob', ['read'], { everyPrincipal: true });
  expect((await overseer.get('/runs')).json.runs).toMatchObject([{ id: run.id, principal: 'alice' }]);
});

test('a text is served only under a run that has it', async () => {
  const { server, hash } = await serveWaiting();
  const bob = await server.signIn('bob');
  await server.backend.store.writeAlone((tx) =>
    tx
      .insertInto('runs')
      .values({
        id: 'own',
        workflow_name: 'w',
        status: 'passed',
        scripted: 0,
        payer: 'bob',
        cap_nanos: 0,
        started_at: 0,
        ended_at: 0,
      })
      .execute(),
  );
  expect((await bob.get(`/runs/own/texts/${hash}`)).status).toBe(404);
});

test('other host names and origins are refused, unless the operator names them', async () => {
  const { server, alice } = await serveBrief({
    'gatework.yaml': { server: { url: 'https://runs.example', hosts: 'worker' } },
  });
  const ask = (headers) =>
    new Promise((resolve) =>
      get(`${server.url}/api/me`, { headers: { ...alice.headers, ...headers } }, (answer) =>
        resolve(answer.resume().statusCode),
      ),
    );
  const refused = [
    { host: 'other.example' },
    { host: 'localhost.other.example' },
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
  ];
  const allowed = [
    { host: 'localhost:80' },
    { host: 'worker:4477' },
    { origin: server.url },
    { host: 'runs.example', origin: 'https://runs.example' },
  ];
  expect(await Promise.all([...refused, ...allowed].map(ask))).toEqual([
    ...refused.map(() => 403),
    ...allowed.map(() => 200),
  ]);
});

test('tokens are stored hashed, hand on no more than they have, and take their streams with them', async () => {
  const { project, server, alice } = await serveBrief({ 'brief.yaml': { steps: { write: { run: 'sleep 60' } } } });
  const clerk = await server.signIn('alice', ['read', 'admin']);
  expect((await clerk.post('/tokens', { name: 'more', scopes: ['run'] })).status).toBe(403);
  const { id, token, principal } = (await clerk.post('/tokens', { name: 'reader', scopes: ['read'], expiresIn: '1h' }))
    .json;
  expect([principal, JSON.stringify(await project.select('tokens')).includes(token.slice(3))]).toEqual([
    'alice',
    false,
  ]);

  await alice.post('/runs', { workflow: 'brief', id: 'r' });
  const stream = await fetch(`${server.url}/api/runs/r/events`, {
    headers: { authorization: `Bearer ${token}`, accept: 'text/event-stream' },
  });
  await clerk.call('DELETE', `/tokens/${id}`);
  expect(await stream.text()).toContain('run.started');
  expect((await alice.get('/runs/r')).json.status).toBe('running');
});

test('a caller starts only what is registered, with paths only where the operator allows', async () => {
  const { project, server, alice } = await serveBrief({ 'docs/a.txt': 'a', 'private/b.txt': 'b' });
  symlinkSync(project.path('private'), project.path('docs/link'));
  const start = (body, client = alice) => client.post('/runs', { workflow: 'brief', ...body });
  for (const workflow of ['brief.yaml', './brief.yaml', 'demo', 'constructor'])
    expect((await start({ workflow })).status).toBe(404);
  for (const field of ['file', 'script', 'principal', 'steps'])
    expect((await start({ [field]: 'x' })).status).toBe(400);
  for (const docs of [
    'private',
    'docs/../private',
    'docs/link',
    'docs/link/absent',
    '/absent',
    '~',
    '.',
    project.path('docs-too'),
  ])
    expect([docs, (await start({ inputs: { docs } })).json]).toEqual([
      docs,
      { error: 'The input docs must lead into docs.' },
    ]);
  expect((await start({ inputs: { docs: 'docs/a.txt' } })).status).toBe(201);

  project.write({ 'artifacts/pruned/report.md': 'Kept.' });
  for (const id of ['pruned', 'weekly-21000101T060000Z']) expect((await start({ id })).status).toBe(409);

  const runner = await server.signIn('alice', ['run']);
  expect([
    (await start({ budget: 3 }, runner)).status,
    (await start({ budget: '$1', id: 'r' }, runner)).status,
  ]).toEqual([403, 201]);
  expect((await runner.post('/runs/r/resume', { budget: 3 })).status).toBe(403);
});

test("Gatework's own folders are not offered by allowing a folder around them", async () => {
  const { alice } = await serveBrief({
    'gatework.yaml': {
      ...BRIEF['gatework.yaml'],
      workflows: { brief: { file: 'brief.yaml', script: 'script.yaml', paths: '.' } },
    },
  });
  const answers = await Promise.all(
    ['.', '.gatework/runs', 'artifacts', 'brief.yaml'].map((docs) =>
      alice.post('/runs', { workflow: 'brief', inputs: { docs } }),
    ),
  );
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 201]);
});

test('what was taken from a principal, or decided by a person, is not got back by running again', async () => {
  const { project, server, alice } = await serveBrief();
  await alice.post('/runs', { workflow: 'brief', id: 'r' }).then(() => alice.settle('r'));
  await alice.post('/runs/r/steps/ok/reject').then(() => alice.settle('r'));
  const rerun = async (client) => (await client.post('/runs/r/rerun', { from: ['ok'] })).json.error;
  expect(await rerun(await server.signIn('alice', ['run']))).toMatch(/approve scope/);
  project.write({
    'gatework.yaml': {
      principals: { alice: {} },
      workflows: { brief: { file: './brief.yaml', principals: 'default' } },
    },
  });
  expect(await rerun(alice)).toMatch(/not registered for alice/);
  project.write({ 'gatework.yaml': 'workflows:\nschedules:\n' });
  expect([await rerun(alice), (await alice.get('/workflows')).json]).toEqual([
    expect.stringMatching(/no longer defined/),
    { workflows: [] },
  ]);
  project.write({ 'gatework.yaml': { webhooks: { chat: { url: 'hooks.example/hidden', format: 'slack' } } } });
  expect(await alice.get('/workflows')).toMatchObject({ status: 503, text: expect.not.stringContaining('hidden') });

  const admin = await server.signIn();
  const child = server.connect((await admin.post('/tokens', { name: 'child', scopes: ['admin'] })).json.token);
  await revokeToken(server.backend, admin.made.id);
  expect((await child.get('/me')).status).toBe(401);
});
