import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { PostgresQueue } from '../src/queue/postgres-queue.ts';
import { MIGRATIONS } from '../src/store/migrations.ts';
import { parseAddress } from '../src/store/postgres.ts';
import { query } from './postgres.mjs';
import { createProject, POSTGRES_URL } from './project.ts';

const STORES = new URL(POSTGRES_URL ? './stores/postgres/' : './stores/', import.meta.url);
const VERSIONS = MIGRATIONS.map((_, at) => at + 1).filter((version) => version >= (POSTGRES_URL ? 2 : 1));

async function restore(project, dump) {
  if (!POSTGRES_URL) {
    using sqlite = new DatabaseSync(project.path('.gatework/gatework.db'));
    return sqlite.exec(dump);
  }
  const database = `stored_${randomBytes(6).toString('hex')}`;
  await query(POSTGRES_URL, `create database ${database}`);
  project.host.databaseUrl = new URL(database, POSTGRES_URL).href;
  const queue = new PostgresQueue(parseAddress(project.host.databaseUrl));
  await queue.start().finally(() => queue.close());
  await query(project.host.databaseUrl, dump);
}

test('there is a stored run for every version of the store', () => {
  const files = readdirSync(STORES).filter((name) => name.endsWith('.sql'));
  expect(files.sort()).toEqual(VERSIONS.map((version) => `version-${version}.sql`).sort());
});

test.each(VERSIONS)(
  'the half-finished run of version %i is opened and finished, from the store alone',
  async (version) => {
    const project = createProject({ '.gatework/.keep': '' });
    await restore(project, readFileSync(new URL(`version-${version}.sql`, STORES), 'utf8'));
    const before = (await project.cli(['status', 'half', '--json'])).json();
    expect(before).toMatchObject({
      status: 'paused',
      steps: { 'region[0]': { status: 'passed' }, 'region[1]': { status: 'pending' } },
    });

    // The steps that were interrupted wait unless TZ is set.
    const after = (await project.cli(['resume', 'half', '--json'], { TZ: 'UTC' })).json();
    expect(after).toMatchObject({ status: 'passed', steps: { read: before.steps.read } });
    expect(after.steps.sum.gates[1]).toMatchObject({ gate: 'facts', coverage: { verified: 1 } });
    if (POSTGRES_URL) await project.cli(['artifacts', 'half']);
    expect(project.read('artifacts/half/all.log')).toBe('Revenue was $48.2 million.\nnorth\nsouth\n');

    if (version >= 2) {
      expect([project.read('artifacts/half/turns.log'), after.steps.ok.decision.by]).toEqual(['1\n2\n', 'operator']);
      const holds = (await project.look('half')).eventsOf('call.held');
      expect(holds.filter(({ step, role }) => step === 'turns' && role === 'agent')).toHaveLength(3);
    }
    expect((await project.cli(['audit', 'verify'])).code).toBe(0);
    expect((await project.cli(['spend', '--scripted', '--json'])).json().rows).toMatchObject([
      { workflow: 'half', costUsd: after.costUsd },
    ]);
    expect((await project.cli(['prune', 'half'])).code).toBe(0);
    expect(await project.select('blobs')).toEqual([]);
  },
);

test('what runs that were pruned under version 3 had spent still counts', async () => {
  const project = createProject({ '.gatework/.keep': '' });
  const table = POSTGRES_URL ? 'gatework.spending' : 'spending';
  const pruned = `insert into ${table} values ('default (scripted)', 1, 'gone', 2000000000);
    update ${table} set nanos = nanos + 1000000000 where run_id = 'half';`;
  await restore(project, readFileSync(new URL('version-3.sql', STORES), 'utf8') + pruned);
  const { costUsd } = (await project.cli(['status', 'half', '--json'])).json();
  expect((await project.cli(['spend', '--scripted', '--json'])).json().rows).toMatchObject([
    { workflow: null, costUsd: 3 },
    { workflow: 'half', costUsd },
  ]);
});
