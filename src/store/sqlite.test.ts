import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, POSTGRES_URL, statusesOf } from '../../test/project.ts';
import { StoreError } from '../core/errors.ts';
import { openSqlite } from './sqlite.ts';

test.skipIf(POSTGRES_URL)('when SQLite rolls a transaction back by itself, no part of a pass is kept', async () => {
  const project = createProject();
  const execute = (text) => project.withBackend(({ store }) => sql.raw(text).execute(store.db));
  await execute("create trigger refuse before delete on jobs begin select raise(rollback, 'the disk is full'); end");
  const steps = { a: { run: 'true' }, b: { needs: 'a', run: 'true' } };
  await expect(project.run({ steps })).rejects.toThrow('the disk is full');
  expect(statusesOf(await project.status())).toEqual({ a: 'running', b: 'pending' });
  expect(await project.select('results')).toEqual([]);
});

async function openTemporaryStore() {
  const store = await openSqlite(createProject().path('store.db'));
  onTestFinished(() => store.close());
  return store;
}

test.for([
  ['journal_mode', 'wal'],
  ['synchronous', 2],
  ['busy_timeout', 30_000],
  ['foreign_keys', 1],
  ['cache_size', -16_000],
])('pragma %s is %s', async ([pragma, expected]) => {
  const store = await openTemporaryStore();
  const { rows } = await sql.raw(`pragma ${pragma}`).execute(store.db);
  expect(Object.values(rows[0])).toEqual([expected]);
});

test('integers are read as numbers, also above 2^53, and blobs as Buffers', async () => {
  const store = await openTemporaryStore();
  const expected = { integer: 2 ** 60, blob: Buffer.from([0, 255]), empty: Buffer.alloc(0), text: 'a\0é' };
  const { rows } = await sql`select cast(${expected.integer} as integer) as integer, ${expected.blob} as blob,
    ${expected.empty} as empty, ${expected.text} as text`.execute(store.db);
  expect({ ...rows[0] }).toStrictEqual(expected);
});

test('a closed store rejects writes with a StoreError, and can be closed again', async () => {
  const store = await openTemporaryStore();
  await store.close();
  await expect(store.writeAlone(async () => {})).rejects.toBeInstanceOf(StoreError);
  await expect(store.close()).resolves.toBeUndefined();
});
