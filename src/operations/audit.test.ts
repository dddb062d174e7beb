import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { verifyStore } from './audit.ts';

const WORKFLOW = { steps: { a: { run: 'seq 2000' }, b: { needs: 'a', run: 'echo "é 😀"' } } };

test.each([
  [`update events set body_json = '{"attempt":2}' where seq = 2`, 'Event 2 has been edited.'],
  ['update events set at = at + 1 where seq = 4', 'Event 4 has been edited.'],
  [`update events set step_id = 'b' where seq = 3`, 'Event 3 has been edited.'],
  ['delete from events where seq = 5', 'Event 5 has been removed or moved.'],
  ['delete from events where seq > 7', 'Event 8 has been removed.'],
  ['delete from blobs', 'The full text of event 3 has been edited or removed.'],
])('after "%s", verifying says: %s', async (statement, fault) => {
  const project = createProject();
  const { lastEvent } = await project.run(WORKFLOW);
  await project.withBackend(async (backend) => {
    expect(await verifyStore(backend, [], new Set())).toEqual([
      { id: 'r', events: lastEvent, head: expect.any(String) },
    ]);
    await sql.raw(statement).execute(backend.store.db);
    expect(await verifyStore(backend, [], new Set())).toMatchObject([{ fault }]);
  });
});

test('an export can be verified without the store, and a noted head shows that its end is gone', async () => {
  const project = createProject();
  await project.run(WORKFLOW);
  const [{ head }] = (await project.cli(['audit', 'verify', '--json'])).json().runs;
  const { stdout } = await project.cli(['audit', 'export', 'r']);
  const verify = (text) => {
    project.write({ 'log.jsonl': text });
    return project.cli(['audit', 'verify', '--file', 'log.jsonl', '--head', head]);
  };
  expect((await verify(`\ufeff${stdout.replaceAll('\n', '\r\n')}`)).code).toBe(0);
  expect(await verify(stdout.replace('"exitCode":0', '"exitCode":1'))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Event 3 has been edited'),
  });
  expect(await verify(stdout.replace(/.*\n$/, ''))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No sound chain has the head'),
  });
});
