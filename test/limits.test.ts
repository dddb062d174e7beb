import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appendEvents } from '../src/store/events.ts';
import { tally } from './bill.mjs';
import { createProject, RUN, withPrompt, withShell } from './project.ts';
import { bash, listTurns } from './replies.ts';

const HOUR = 3_600_000;
const listChildren = (pid) =>
  process.platform === 'linux' ? readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8') : '';

/** Brings every wait to its end, in place of waiting for hours. */
const skipAhead = (project) =>
  project.withBackend(async ({ store, queue }) => {
    await queue.start();
    await store.writeAlone(async (tx) => {
      await tx.deleteFrom('rate_limits').execute();
      await appendEvents(tx, 'r', [{ type: 'step.reopened' }]);
      const limited = await tx.selectFrom('steps').select(['run_id', 'id']).where('limited_until', '>', 0).execute();
      for (const { run_id, id } of limited)
        await queue.remove(tx, run_id, [id]).then(() => queue.enqueue(tx, run_id, [id]));
    });
  });

test('a 429 in a fan-out, with a reset hours away, holds no process, and the run resumes by itself after a restart', async () => {
  const project = createProject({
    'flow.yaml': withShell({ each: [0, 1, 2] }, { concurrency: 1 }),
    'other.yaml': withPrompt(),
  });
  const effect = bash(`echo {{ index }} >> ${project.path('effects')}`);
  const limited = { say: 'Done.', faultsFirst: 429, retryAfter: '5h' };
  const model = await project.serve({ steps: { a: [effect, 'Done.'], 'a[1]': [effect, limited] } });
  const first = project.start(RUN);
  await expect.poll(async () => (await project.status())?.status).toBe('queued');
  await expect.poll(() => listChildren(first.child.pid)).toBe('');
  const sent = model.calls.length;
  const { resumeAt } = await project.status();
  expect(Date.parse(resumeAt) - Date.now()).toBeGreaterThan(4.9 * HOUR);
  expect((await project.cli(['status', 'r'])).stdout).toContain(new Date(resumeAt).toLocaleString('sv-SE'));

  // Another run in another process has the same key, and so waits too.
  const second = project.start(['run', 'other.yaml', '--id', 'other']);
  await expect.poll(async () => (await project.status('other'))?.status).toBe('queued');
  for (const { child } of [first, second]) child.kill('SIGKILL');
  await project.cli(['cancel', 'other']);
  project.start(['serve', '--no-http']);
  expect(model.calls).toHaveLength(sent);
  await skipAhead(project);
  await expect.poll(async () => (await project.status()).status).toBe('passed');
  expect(project.read('effects').split('\n').sort()).toEqual(['', '0', '1', '2']);
  expect(listTurns(model, 'a[1]')).toEqual([0, 1, 1]);
  expect((await project.status()).steps['a[1]'].attempts).toBe(1);
});

test('a short 429 is waited out by every call, and uses up no attempt', async () => {
  const project = createProject();
  await project.serve({
    steps: { a: 'Done.', 'a[0]': { say: 'Done.', faultsFirst: Array(5).fill(429), retryAfter: '100ms' } },
  });
  const run = await project.run(withPrompt({ each: [0, 1], retry: { attempts: 1 } }, { concurrency: 1 }));
  expect(run.status).toBe('passed');
  const holds = run.eventsOf('call.held').filter(({ step }) => step === 'a[0]');
  expect(holds.slice(1).map(({ at }, before) => at - holds[before].at >= 100)).toEqual(Array(5).fill(true));
});

test('a five-hour window that is used up stops calls before any is refused', async () => {
  const project = createProject({ 'flow.yaml': withPrompt({ each: [0, 1] }, { concurrency: 1 }) });
  const reset = Math.round((Date.now() + 3 * HOUR) / 1000);
  const headers = { 'anthropic-ratelimit-unified-5h-utilization': 1, 'anthropic-ratelimit-unified-5h-reset': reset };
  const model = await project.serve({ steps: { a: { say: 'Done.', headers } } });
  project.start(RUN);
  await expect.poll(async () => (await project.status())?.resumeAt).toBe(new Date(reset * 1000).toISOString());
  expect(model.calls).toHaveLength(1);
});

test('calls are spaced out when few requests are left', async () => {
  const project = createProject();
  const headers = {
    'anthropic-ratelimit-requests-limit': 10_000,
    'anthropic-ratelimit-requests-remaining': 999,
    'anthropic-ratelimit-requests-reset': new Date(Date.now() + 300_000).toISOString(),
  };
  await project.serve({ steps: { first: { say: 'Done.', headers }, a: { say: 'Done.', headers } } });
  const workflow = withPrompt({ each: [0, 1, 2], needs: 'first' });
  workflow.steps.first = { prompt: 'Go.' };
  const holds = (await project.run(workflow)).eventsOf('call.held');
  expect(holds.slice(1).map(({ at }, before) => at - holds[before].at > 200)).toEqual([true, true, true]);
});

test('several processes on one run keep to its concurrency and its cap', async () => {
  const project = createProject({
    'flow.yaml': withPrompt({ each: Array(40).fill(0) }, { concurrency: 3, budget: 2 }),
  });
  const model = await project.serve({ steps: { a: { say: 'Done.', delay: '300ms', usage: { output_tokens: 8000 } } } });
  const workers = [0, 1, 2].map(() => project.start(['serve', '--no-http', '--concurrency', '2']));
  await project.cli(RUN);
  for (const { child } of workers) child.kill('SIGTERM');
  const run = await project.look();
  expect(run.status).toBe('over_budget');
  const billed = tally(model.calls);
  expect(billed).toBeLessThanOrEqual(2);
  expect(run.costUsd).toBeCloseTo(billed, 8);
  let running = 0;
  const heights = run.events
    .filter(({ step }) => step?.startsWith('a['))
    .map(({ type }) => (running += { 'step.started': 1, 'step.ended': -1, 'step.stopped': -1 }[type] ?? 0));
  expect(Math.max(...heights)).toBe(3);
  expect((await Promise.all(workers.map(({ done }) => done))).map(({ code }) => code)).toEqual([0, 0, 0]);
});
