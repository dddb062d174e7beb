import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { LiveView } from './live-view.ts';

test("replaying a run's log shows each step's state, tool, gate, time and spend, within the terminal's size", async () => {
  const project = createProject();
  await project.serve({ steps: { read: [{ tool: 'Glob', input: { pattern: '*.md' } }, 'Done.'] } });
  const run = await project.run({
    budget: 2,
    agents: { x: { tools: 'Glob' } },
    steps: { read: { agent: 'x', prompt: 'Go.' }, many: { needs: 'read', each: Array(30).fill(0), run: 'true' } },
  });
  const pending = { status: 'pending', costUsd: 0 };
  const live = new LiveView({ ...run, costUsd: 0, steps: { read: pending, many: pending } }, new PassThrough());
  const frames = run.events.map((event) => {
    live.update([event]);
    return stripVTControlCharacters(live.render(60, 16, event.at));
  });
  live.close();

  for (const seen of [
    /read +running +\d+\.\ds +\$0\.\d+ +Glob \*\.md\n· many +pending/,
    /gate: facts, quality/,
    /of \$2\.00, \$0\.\d+ held/,
    /\d+ of 30 passed/,
    /and \d+ more steps/,
  ]) {
    expect(frames).toContainEqual(expect.stringMatching(seen));
  }
  expect(frames.at(-1)).toContain(`$${run.costUsd.toFixed(4)} of $2.00`);
  expect(frames.filter((frame) => frame.split('\n').length >= 16 || /.{60}/.test(frame))).toEqual([]);
});
