import { expect, test } from 'vitest';
import { createProject, NO_JUDGES, RUN } from '../../test/project.ts';
import { prune } from './prune.ts';

const DAY = 86_400_000;
const TABLES = 'runs definitions steps results events calls evidence blobs blob_uses checkpoints session_entries'.split(
  ' ',
);

test('removes old finished runs whole, and nothing that another run or a person still needs', async () => {
  const project = createProject();
  await project.serve({ steps: { a: 'Done.' } });
  const steps = (word) => ({ a: { prompt: 'Go.' }, b: { run: `echo shared > f; echo ${word} > g` } });
  await project.run({ gates: NO_JUDGES, steps: steps('old') }, { id: 'old' });
  await project.run({ gates: NO_JUDGES, steps: { ...steps('asks'), ok: { approval: 'Fine?' } } }, { id: 'asks' });
  await project.withBackend(({ store }) =>
    store.db
      .updateTable('runs')
      .set({ ended_at: Date.now() - 31 * DAY })
      .execute(),
  );
  await project.run({ gates: NO_JUDGES, steps: steps('new') }, { id: 'new' });
  const listRuns = async () => (await project.select('runs')).map(({ id }) => id).sort();

  expect((await project.cli(['prune', '--dry-run'])).stdout).toMatch(/^old +passed.*\nThis would remove 1 run /);
  expect(await listRuns()).toEqual(['asks', 'new', 'old']);
  expect((await project.cli(['prune', '--json'])).json()).toMatchObject({ removed: [{ id: 'old' }], freedBytes: 4 });
  expect([await listRuns(), project.read('artifacts/old/g')]).toEqual([['asks', 'new'], 'old\n']);
  await project.cli(['artifacts', 'new', '--to', 'copy']);
  expect(project.read('copy/f')).toBe('shared\n');

  await project.withBackend((backend) => prune(project.host, backend, { ids: ['asks', 'new'], olderThanMs: 0 }));
  for (const table of TABLES) expect([table, await project.select(table)]).toEqual([table, []]);
  expect(project.exists('.gatework/runs/new')).toBe(false);
});

test('refuses a run that has not stopped', async () => {
  const project = createProject({ 'flow.yaml': { steps: { a: { run: 'sleep 60' } } } });
  project.start(RUN);
  await expect.poll(async () => (await project.status())?.status).toBe('running');
  expect(await project.cli(['prune', 'r'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has not stopped'),
  });
});

test('serve prunes by the retention that the operator has set', async () => {
  const project = createProject({ 'gatework.yaml': 'retention: 90d' });
  for (const [id, days] of Object.entries({ old: 91, kept: 89 })) {
    await project.run({ steps: { a: { run: 'true' } } }, { id });
    const aged = { ended_at: Date.now() - days * DAY };
    await project.withBackend(({ store }) => store.db.updateTable('runs').set(aged).where('id', '=', id).execute());
  }
  project.start(['serve', '--no-http']);
  await expect.poll(() => project.select('runs')).toMatchObject([{ id: 'kept' }]);
});
