import { renameSync } from 'node:fs';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { CLAIM_MS } from '../src/queue/queue.ts';
import { query, startPostgres } from './postgres.mjs';
import { createProject, NO_JUDGES, RUN, withShell } from './project.ts';
import { bash, listTurns } from './replies.ts';

const QUEUE = [...RUN, '--detach'];

test('a second worker with an empty disk takes over by itself from one that has vanished in the seventh turn', async () => {
  const project = createProject({ 'flow.yaml': withShell() });
  const turns = [...Array(9).keys()].map((turn) =>
    bash(
      `echo ${turn} >> own.log; echo ${turn} >> ${project.path('effects')}`,
      turn === 6 ? { faultsFirst: 'stall' } : {},
    ),
  );
  const model = await project.serve({ steps: { a: [...turns, 'Done.'] } });
  const first = project.start(['serve', '--no-http'], { GATEWORK_HOME: project.path('first') });
  await project.cli(QUEUE);
  await expect.poll(() => model.calls.length).toBe(7);
  // A process that is stopped looks as one on a lost machine does: not known dead, only silent.
  first.child.kill('SIGSTOP');
  project.start(['serve', '--no-http'], { GATEWORK_HOME: project.path('second') });
  await project.ageClaims(CLAIM_MS - 2000);

  await expect.poll(async () => (await project.status()).status).toBe('passed');
  expect(listTurns(model)).toEqual([0, 1, 2, 3, 4, 5, 6, 6, 7, 8, 9]);
  expect([project.read('effects'), project.read('artifacts/r/own.log')]).toEqual(
    Array(2).fill('0\n1\n2\n3\n4\n5\n6\n7\n8\n'),
  );
  expect(JSON.stringify(model.calls[7].request.messages)).toContain(`is now under ${project.path('second')}`);
});

test('two plans grow side by side under two workers, and each task is done once', async () => {
  const step = { plan: { goal: 'Go.', agents: 'default', replan: 1 } };
  const project = createProject({ 'flow.yaml': { gates: NO_JUDGES, steps: { a: step, b: step } } });
  const first = JSON.stringify({ replan: true, tasks: [...'pqrstu'].map((id) => ({ id, prompt: 'Look.' })) });
  const second = JSON.stringify({ tasks: [{ id: 'end', prompt: 'Sum up.', inputs: ['p'] }] });
  const model = await project.serve({
    steps: {
      'a--plan': first,
      'b--plan': first,
      'a--plan-2': second,
      'b--plan-2': second,
      '*': { say: 'Done.', delay: '200ms' },
    },
  });
  for (const name of ['one', 'two'])
    project.start(['serve', '--no-http', '--concurrency', '2'], { GATEWORK_HOME: project.path(name) });
  await project.cli(QUEUE);
  await expect.poll(async () => (await project.status()).status).toBe('passed');
  expect([model.calls.length, new Set(model.calls.map((call) => call.step)).size]).toEqual([18, 18]);
});

test('a worker takes only the steps whose key and paths it has, and status says what is lacking', async () => {
  const steps = {
    free: { run: 'true' },
    a: { prompt: 'Go.' },
    b: { env: { DOCS: '{{ inputs.docs }}' }, run: 'cat "$DOCS/f"' },
  };
  const project = createProject({
    'flow.yaml': { gates: NO_JUDGES, inputs: { docs: { type: 'path' } }, steps },
    'docs/f': 'text',
  });
  await project.serve({ steps: { a: 'Done.' } });
  expect((await project.cli([...QUEUE, '-i', 'docs=docs'], { ANTHROPIC_API_KEY: '' })).code).toBe(0);
  renameSync(project.path('docs'), project.path('away'));
  project.start(['serve', '--no-http'], { ANTHROPIC_API_KEY: '' });
  await expect.poll(async () => (await project.status()).steps.free.status).toBe('passed');
  expect((await project.cli(['status', 'r'])).stdout).toMatch(
    /No worker has taken it.*lacks an API key.*lacks \S+docs \(the input docs\)/s,
  );
  expect(await project.cli(['resume', 'r'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('The step b needs'),
  });

  renameSync(project.path('away'), project.path('docs'));
  project.start(['serve', '--no-http']);
  await expect.poll(async () => (await project.status()).status).toBe('passed');
});

test("a run from another machine publishes nothing on the worker's, and is spared until its files are fetched", async () => {
  const project = createProject({ 'flow.yaml': { steps: { a: { run: 'echo made > f' } } } });
  await project.cli(QUEUE);
  await project.withBackend(({ store }) =>
    store.db.updateTable('definitions').set({ origin_json: '{"host":"elsewhere"}' }).execute(),
  );
  expect(await project.resume()).toMatchObject({ status: 'passed', unpublished: true });
  expect(project.exists('artifacts')).toBe(false);
  const prune = async () => (await project.cli(['prune', '--older-than', '0', '--json'])).json();
  expect(await prune()).toMatchObject({ removed: [], spared: ['r'] });
  await project.cli(['artifacts', 'r', '--to', 'fetched']);
  expect(project.read('fetched/f')).toBe('made\n');
  expect(await prune()).toMatchObject({ removed: [{ id: 'r' }] });
});

/** For a test that crashes its database. */
async function createOnOwnServer() {
  const server = await startPostgres();
  onTestFinished(server.remove);
  const project = createProject();
  project.host.databaseUrl = server.url;
  return { project, server };
}

test('a run rides out a crash of the database', async () => {
  const { project, server } = await createOnOwnServer();
  const model = await project.serve({ steps: { a: { say: 'Done.', delay: '100ms' } } });
  const running = project.run({
    gates: NO_JUDGES,
    concurrency: 2,
    steps: { a: { prompt: 'Go.', each: Array(12).fill(0) } },
  });
  await expect.poll(() => model.calls.length).toBeGreaterThan(2);
  await server.stop();
  await server.start();
  expect(await running).toMatchObject({ status: 'passed', estimatedUsd: 0 });
  expect(model.calls).toHaveLength(12);
});

test.each([
  ['has not been given out again', 0],
  ['has since gone to one that committed', 5],
])('a write that a crash of the database lost is made again, when its id %s', async (_, others) => {
  const { project, server } = await createOnOwnServer();
  let tries = 0;
  await project.withBackend(({ store }) =>
    store.writeAlone(async (tx) => {
      await tx.insertInto('listeners').values({ name: 'kept', since: 0 }).execute();
      if (tries++ > 0) return;
      await server.stop();
      await server.start();
      for (let at = 0; at < others; at++) await query(server.url, 'select pg_current_xact_id()');
    }),
  );
  expect(await project.select('listeners')).toMatchObject([{ name: 'kept' }]);
});

test('a write that committed just before a crash of the database is not made again', async () => {
  const { project, server } = await createOnOwnServer();
  let tries = 0;
  await project.withBackend(({ store }) =>
    store.writeAlone(async (tx) => {
      await tx
        .insertInto('listeners')
        .values({ name: `try ${++tries}`, since: 0 })
        .execute();
      if (tries > 1) return;
      // As if the store's own commit had arrived, and its answer had not.
      await sql`commit`.execute(tx);
      await server.stop();
      await server.start();
    }),
  );
  expect(await project.select('listeners')).toMatchObject([{ name: 'try 1' }]);
});

test('a schema from a newer version is refused untouched', async () => {
  const project = createProject({ 'flow.yaml': { steps: { a: { run: 'true' } } } });
  const url = project.host.databaseUrl;
  const schema = new URL(url).searchParams.get('schema');
  await query(url, `create schema ${schema}; create table ${schema}.store_version as select 999 as version`);
  expect(await project.cli(['run', 'flow.yaml'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('newer Gatework'),
  });
  const { rows } = await query(url, 'select tablename from pg_tables where schemaname like $1', [`${schema}%`]);
  expect(rows).toEqual([{ tablename: 'store_version' }]);
});

test.each([
  ['is no URL', () => 'host=db user=me password=hunter2', /not a URL such as/],
  [
    'names no database',
    (url) => url.replace('gatework@', 'gatework:hunter2@').replace('/postgres?', '/nope?'),
    /"nope" does not exist/,
  ],
])('an address that %s is refused, without its password', async (_, spoil, message) => {
  const project = createProject();
  const { code, stderr } = await project.cli(['ls'], { GATEWORK_DATABASE_URL: spoil(project.host.databaseUrl) });
  expect([code, stderr, stderr.includes('hunter2')]).toEqual([2, expect.stringMatching(message), false]);
});
