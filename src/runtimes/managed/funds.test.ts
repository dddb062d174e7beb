import { describe, expect, test } from 'vitest';
import { costing, setUp, touch, withManaged } from '../../../test/managed.ts';

describe("a session's cap", () => {
  test("is raised a dollar at a time, each held first with a margin, until the run's is spent", async () => {
    const { project, model, listEvents } = await setUp([touch('a.txt', costing(60))]);
    const run = await project.run(withManaged({ tools: ['Write'] }, {}, { budget: 3.2 }));
    expect([run.status, run.costUsd, model.calls.length]).toEqual(['over_budget', 3, 5]);
    expect(run.eventsOf('call.held').map(({ holdNanos }) => holdNanos / 1e9)).toEqual([1.451, 1.451, 0.791]);
    expect((await listEvents('session.updated')).map(({ budget }) => budget.max_list_cost.amount)).toEqual([
      '220',
      '274',
    ]);
  });

  test('with no room for the margin, nothing is made', async () => {
    const { project, listSessions } = await setUp(['Done.']);
    const run = await project.run(withManaged({}, { budget: 0.4 }));
    expect([run.status, await listSessions()]).toEqual(['over_budget', []]);
  });

  test('instances with room for one take turns, and share one saved agent and environment', async () => {
    const { project, api, collect } = await setUp([{ say: 'Done.', ...costing(2) }]);
    const run = await project.run(withManaged({}, { each: [1, 2, 3] }, { budget: 2 }));
    expect([run.status, run.costUsd]).toEqual(['passed', 0.06]);
    const turns = run.events.flatMap(({ type }) => /^call\.(held|settled)/.exec(type)?.[1] ?? []);
    expect(turns).toEqual(Array(3).fill(['held', 'settled']).flat());
    expect([(await collect(api.agents.list())).length, (await collect(api.environments.list())).length]).toEqual([
      1, 1,
    ]);
  });
});
