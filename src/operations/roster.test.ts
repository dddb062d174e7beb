import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { startReceiver } from '../../test/server.ts';
import { readSettings } from '../workflow/settings.ts';
import { updateRoster } from './roster.ts';
import { advanceSchedule } from './schedules.ts';

const at = (hours, minutes = 0, seconds = 0) => Date.UTC(2100, 0, 1, hours, minutes, seconds);
const FLOW = { steps: { a: { run: 'true' } } };
const every = (cron) => ({ schedules: { s: { cron, workflow: 'flow.yaml', missed: 'all', overlap: 'allow' } } });
const HOURLY = every('0 * * * *');

test.each([
  ['was there all along', [], ['01', '02', '03']],
  ['was taken out', [[at(0, 40), {}]], []],
  ['had another cron meanwhile', [[at(0, 40), every('0 0 1 6 *')]], []],
  ['was gone for the moment of a save', [[at(3, 29, 59), {}]], ['01', '02', '03']],
  ['is unknown to another folder', [[at(0, 40), {}, '/other']], ['01', '02', '03']],
  [
    'moved to another folder',
    [
      [at(0, 35), HOURLY, '/other'],
      [at(0, 40), {}],
    ],
    ['01', '02', '03'],
  ],
])('a schedule that %s catches up on the right ticks', async (_how, meanwhile, caughtUp) => {
  const project = createProject({ 'flow.yaml': FLOW });
  /** As a worker that starts at that time. */
  const serve = (now, written, folder = project.dir) =>
    project.withBackend(async (backend) => {
      project.write({ 'gatework.yaml': written });
      const settings = await readSettings(project.dir);
      await updateRoster(backend.store, folder, settings, now);
      const advance = async (schedule) => {
        const tick = schedule && (await advanceSchedule(project.host, backend, settings, schedule, now));
        return tick ? [tick.dueAt.slice(11, 13), ...(await advance(schedule))] : [];
      };
      return advance(settings.schedules[0]);
    });
  await serve(at(0, 30), HOURLY);
  for (const visit of meanwhile) await serve(...visit);
  expect([await serve(at(3, 30), HOURLY), await serve(at(4), HOURLY)]).toEqual([caughtUp, ['04']]);
});

test('a webhook that is put back hears nothing of the runs that it was not there for', async () => {
  const { url, requests } = await startReceiver();
  const project = createProject();
  const run = (id, webhooks) => {
    project.write({ 'gatework.yaml': { webhooks } });
    return project.run(FLOW, { id });
  };
  await run('before', { chat: { url, format: 'slack' } });
  await run('meanwhile', {});
  // In place of waiting.
  await project.withBackend(({ store }) =>
    store.writeAlone((tx) =>
      tx
        .updateTable('listeners')
        .set((eb) => ({ since: eb('since', '-', 60_000) }))
        .execute(),
    ),
  );
  await run('after', { chat: { url, format: 'slack' } });
  expect(requests.map(({ body }) => /before|meanwhile|after/.exec(body)[0])).toEqual(['before', 'after']);
});
