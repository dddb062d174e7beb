import { expect, onTestFinished, test, vi } from 'vitest';
import { createProject } from '../../test/project.ts';
import { createBackend } from '../operations/host.ts';
import { CLAIM_MS, HEARTBEAT_MS } from './queue.ts';

/** Two workers with a connection each, and two runs. */
async function setUp(...stepIds) {
  const { host, ageClaims } = createProject();
  const [one, other] = [await connect(host), await connect(host)];
  const row = { workflow_name: 'w', status: 'running', scripted: 0, cap_nanos: 0, started_at: 0 };
  await one.write((tx) =>
    tx
      .insertInto('runs')
      .values(['r', 'beside'].map((id) => ({ id, ...row })))
      .execute(),
  );
  await one.write((tx, queue) => queue.enqueue(tx, 'beside', ['of another run']));
  for (const id of stepIds) await one.write((tx, queue) => queue.enqueue(tx, 'r', [id]));
  return { one, other, passTime: ageClaims };
}

async function connect(host) {
  const { store, queue, close } = await createBackend(host);
  onTestFinished(close);
  await queue.start();
  const write = (work) => store.forRun('r').write((tx) => work(tx, queue));
  return {
    write,
    claim: (limits) => write((tx) => queue.claim(tx, 'r', { concurrency: 9, room: 9, except: [], ...limits })),
    inspect: () => queue.inspect(store.db, 'r'),
  };
}

const ids = (jobs) => jobs.map((job) => job.stepId).sort();

test('hands each job to one worker, oldest first, within the concurrency of them all and the room of each', async () => {
  const { one, other } = await setUp('a', 'b', 'c', 'd', 'e');
  expect(ids(await one.claim({ concurrency: 2 }))).toEqual(['a', 'b']);
  expect(ids(await other.claim({ concurrency: 3 }))).toEqual(['c']);
  expect(await one.claim({ concurrency: 3 })).toEqual([]);
  expect(ids(await one.claim({ room: 1 }))).toEqual(['d']);
});

test('workers that claim at the same instant never go past the concurrency', async () => {
  const { one, other } = await setUp(...'abcdefgh');
  const claimed = await Promise.all(
    [one, other, one, other].map((worker) => worker.claim({ concurrency: 3, room: 2 })),
  );
  expect(ids(claimed.flat())).toEqual(['a', 'b', 'c']);
});

test('leaves the steps that a worker cannot do, and their instances, to others', async () => {
  const { one, other } = await setUp('a', 'a[0]', 'ab');
  expect(ids(await one.claim({ except: ['a'] }))).toEqual(['ab']);
  expect(ids(await other.claim())).toEqual(['a', 'a[0]']);
});

test('enqueues with the transaction, or not at all', async () => {
  const { one } = await setUp();
  const failing = one.write((tx, queue) =>
    queue.enqueue(tx, 'r', ['undone']).then(() => Promise.reject(new Error('no'))),
  );
  const beside = one.write((tx, queue) => queue.enqueue(tx, 'r', ['kept']));
  await expect(failing).rejects.toThrow('no');
  await beside;
  expect(ids(await one.claim())).toEqual(['kept']);
});

test('holds a delayed job until it is due', async () => {
  const { one } = await setUp();
  const [soon, late] = [Date.now() + 200, Date.now() + 3_600_000];
  await one.write((tx, queue) => queue.enqueue(tx, 'r', ['late'], late));
  await one.write((tx, queue) => queue.enqueue(tx, 'r', ['soon'], soon));
  await expect.poll(async () => ids(await one.claim())).toEqual(['soon']);
  expect(Date.now()).toBeGreaterThanOrEqual(soon);
  expect(await one.inspect()).toEqual({ held: [expect.any(String)], nextDueAt: late });
});

test('keeps a job with a worker that beats, and takes it from one that stops', async () => {
  const { one, other, passTime } = await setUp('a');
  const [job] = await one.claim();
  for (let beats = 0; beats < 4; beats++) {
    await passTime(CLAIM_MS / 3);
    expect(await one.write((tx, queue) => queue.heartbeat(tx, [job]))).toEqual([job]);
    expect(await other.claim()).toEqual([]);
  }
  await passTime(CLAIM_MS + 1);
  const claimed = [];
  // A server that has only just started spares every claim for a moment.
  await expect.poll(async () => claimed.push(...(await other.claim()))).toBe(1);
  const [taken] = claimed;
  expect(await one.write((tx, queue) => queue.heartbeat(tx, [job]))).toEqual([]);
  expect(await one.write((tx, queue) => queue.complete(tx, job))).toBe(false);
  expect(await other.write((tx, queue) => queue.complete(tx, taken))).toBe(true);
  expect(await one.inspect()).toEqual({ held: [], nextDueAt: undefined });
});

test('a job that is removed is gone, even from the worker that holds it', async () => {
  const { one, other } = await setUp('a', 'b', 'c');
  const [job] = await one.claim({ room: 1 });
  await other.write((tx, queue) => queue.remove(tx, 'r', ['a', 'b']));
  expect(await one.write((tx, queue) => queue.complete(tx, job))).toBe(false);
  expect(ids(await one.claim())).toEqual(['c']);
});

test('a worker that was itself out of touch gives a silent one time to be heard', async () => {
  const { one, other, passTime } = await setUp('a');
  await one.claim();
  await other.claim();
  await passTime(CLAIM_MS + 1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + CLAIM_MS });
  onTestFinished(() => vi.useRealTimers());
  expect(await other.claim()).toEqual([]);
  vi.advanceTimersByTime(2 * HEARTBEAT_MS);
  await expect.poll(async () => ids(await other.claim())).toEqual(['a']);
});

test("a new run's first job can be claimed though a write that shared its transaction threw", async () => {
  const { write, claim } = await connect(createProject().host);
  const run = { id: 'r', workflow_name: 'w', status: 'running', scripted: 0, cap_nanos: 0, started_at: 0 };
  const started = write(async (tx, queue) => {
    await tx.insertInto('runs').values(run).execute();
    await queue.enqueue(tx, 'r', ['a']);
  });
  await expect(write(() => Promise.reject(new Error('No.')))).rejects.toThrow('No.');
  await started;
  expect(ids(await claim())).toEqual(['a']);
});
