import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { listTicks } from '../workflow/cron.ts';
import { readSettings } from '../workflow/settings.ts';
import { createBackend } from './host.ts';
import { advanceSchedule, listSchedules } from './schedules.ts';
import { workOnRun } from './work-on-run.ts';

const HOUR = 3_600_000;
/** In the future, so that no run seems to have ended after a tick. */
const START = Date.UTC(2100, 0, 1, 0, 30);
const at = (hours, seconds = 0) => Date.UTC(2100, 0, 1, hours, 0, seconds);

async function setUp(rules) {
  const project = createProject({
    'flow.yaml': { inputs: { n: { type: 'number' } }, steps: { a: { run: 'true' } } },
    'gatework.yaml': {
      schedules: { hourly: { cron: '0 * * * *', workflow: 'flow.yaml', inputs: { n: 1 }, ...rules } },
    },
  });
  const { host } = project;
  const backend = await createBackend(host);
  onTestFinished(() => backend.close());
  const advance = async (now) => {
    const settings = await readSettings(host.cwd);
    const tick = await advanceSchedule(host, backend, settings, settings.schedules[0], now);
    return tick ? [`${tick.dueAt.slice(11, 13)} ${tick.outcome}`, ...(await advance(now))] : [];
  };
  const finish = (hour) => workOnRun(host, backend, `hourly-21000101T0${hour}0000Z`, {});
  await advance(START);
  return { project, backend, advance, finish };
}

test('a tick starts one run, as the schedule, and none before it is due', async () => {
  const { project, advance } = await setUp({ budget: '$2' });
  expect([await advance(at(1, -1)), await advance(at(1)), await advance(at(1, 5))]).toEqual([[], ['01 started'], []]);
  expect(await project.look('hourly-21000101T010000Z')).toMatchObject({
    budgetUsd: 2,
    events: [{ by: 'the schedule hourly' }],
  });
});

test.each([
  ['skip', ['02 skipped'], [], 'running'],
  ['allow', ['02 started'], [], 'running'],
  ['replace', ['02 started'], [], 'cancelled'],
  ['queue', [], ['02 started'], 'running'],
])('with overlap: %s, a run that outlasts its interval', async (overlap, during, after, status) => {
  const { project, advance, finish } = await setUp({ overlap });
  await advance(at(1));
  expect([await advance(at(2)), (await project.status('hourly-21000101T010000Z')).status]).toEqual([during, status]);
  await finish(1);
  expect(await advance(at(2, 30))).toEqual(after);
});

test.each([
  ['latest', ['02 missed', '03 started']],
  ['skip', ['03 missed']],
  ['all', ['01 started', '02 started', '03 started']],
])('with missed: %s, after three hours with no worker', async (missed, outcomes) => {
  const { advance } = await setUp({ missed, overlap: 'allow' });
  expect([await advance(at(3, 600)), await advance(at(4))]).toEqual([outcomes, ['04 started']]);
});

test('a year away starts one run, and a changed rule catches up on nothing', async () => {
  const { project, advance } = await setUp({ overlap: 'allow' });
  const yearOn = START + 365 * 24 * HOUR;
  expect((await advance(yearOn)).filter((tick) => tick.endsWith('started'))).toEqual(['00 started']);
  project.write({
    'gatework.yaml': { schedules: { hourly: { cron: '15 * * * *', workflow: 'flow.yaml', inputs: { n: 1 } } } },
  });
  expect([await advance(yearOn + 5 * HOUR), await advance(yearOn + 5 * HOUR + 1000)]).toEqual([[], []]);
});

test('a tick that cannot start is on the record, and the next is tried', async () => {
  const { project, backend, advance } = await setUp({ inputs: {} });
  expect([await advance(at(1)), await advance(at(2))]).toEqual([['01 failed'], ['02 failed']]);
  const [{ ticks }] = await listSchedules(project.host, backend);
  expect(ticks[0].reason).toContain('The input n is required.');
});

test('an input is taken as it was typed, or refused', async () => {
  const settings = (inputs) => ({
    'gatework.yaml': `schedules:\n  s: { cron: '@daily', workflow: x, inputs: ${inputs} }`,
  });
  const { schedules } = await readSettings(createProject(settings('{ version: 3.10, zip: 01234, on: true }')).dir);
  expect(schedules[0].inputs).toEqual({ version: '3.10', zip: '01234', on: 'true' });
  await expect(readSettings(createProject(settings('{ o: { version: 3.10 } }')).dir)).rejects.toThrow(
    'YAML reads 3.10 as the number 3.1.',
  );
});

test('three workers start each tick exactly once', async () => {
  const project = createProject({
    'flow.yaml': { steps: { a: { run: 'true' } } },
    'gatework.yaml': { schedules: { often: { cron: '* * * * * *', workflow: 'flow.yaml', overlap: 'allow' } } },
  });
  const workers = [0, 1, 2].map(() => project.start(['serve', '--no-http']));
  await expect.poll(async () => (await project.select('runs')).length).toBeGreaterThan(3);
  const said = await Promise.all(workers.map(({ child, done }) => child.kill() && done));
  const started = said.flatMap(({ stdout }) => stdout.match(/(?<=Schedule often started )\S+/g) ?? []).sort();
  expect(started).toEqual((await project.select('runs')).map(({ id }) => id).sort());
  const due = (await project.select('ticks'))
    .filter(({ run_id }) => run_id)
    .map(({ due_at }) => due_at)
    .sort();
  expect(due).toEqual(started.map((_, second) => due[0] + second * 1000));
});

test('a daily time comes once on each local day, through the changes of the clocks', () => {
  const zones = fc.constantFrom('Europe/Paris', 'America/New_York', 'Australia/Lord_Howe', 'Asia/Kolkata');
  const property = fc.property(
    zones,
    fc.integer({ min: 1, max: 3 }),
    fc.constantFrom(0, 15, 30),
    fc.constantFrom(2, 9),
    (timezone, hour, minute, month) => {
      const ticks = listTicks({ cron: `${minute} ${hour} * * *`, timezone }, Date.UTC(2027, month, 1));
      const days = Array.from({ length: 40 }, () =>
        Date.parse(new Date(ticks.next().value).toLocaleDateString('sv-SE', { timeZone: timezone })),
      );
      expect(days).toEqual(days.map((_, day) => days[0] + day * 24 * HOUR));
    },
  );
  fc.assert(property, { numRuns: 25 });
});

test.each([
  [{ cron: '61 * * * *' }, /gatework.yaml:\d+:\d+: It cannot be read/],
  [{ cron: '0 0 30 2 *' }, /never due/],
  [{ timezone: 'Paris' }, /no time zone Paris/],
  [{ as: 'alcie' }, /no principal named alcie/],
])('%o is refused at its line', async (rules, message) => {
  const project = createProject({ 'gatework.yaml': { schedules: { s: { cron: '@daily', workflow: 'x', ...rules } } } });
  await expect(readSettings(project.dir)).rejects.toThrow(message);
});
