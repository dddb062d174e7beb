import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject, POSTGRES_URL } from '../../test/project.ts';

test("a step starts with its ancestors' files, and what it adds, changes or deletes is published", async () => {
  const project = createProject();
  const run = await project.run({
    steps: {
      a: {
        run: 'mkdir empty d; echo 1 > "d/é x"; echo 1 > gone; echo "echo hi" > tool; chmod +x tool; ln -s "d/é x" link',
      },
      aside: { run: 'echo 1 > other' },
      b: { needs: 'a', run: 'rm gone; echo 2 >> link' },
      c: { needs: 'b', run: 'test ! -e other; test ! -e gone; ./tool > empty/out' },
    },
  });
  expect(run.status).toBe('passed');
  expect(readdirSync(project.path('artifacts/r'), { recursive: true }).sort()).toEqual([
    'd',
    'd/é x',
    'empty',
    'empty/out',
    'link',
    'other',
    'tool',
  ]);
  expect(project.read('artifacts/r/link')).toBe('1\n2\n');
  expect(run.steps.b.files).toEqual(['d/é x']);
});

test('a private file stays private, as does the store, and what a ! glob leaves out is never stored', async () => {
  const project = createProject();
  const run = await project.run({
    steps: {
      a: { run: 'umask 077; echo 1 > f; echo left-$((6*7)) > cache', artifacts: '!cache', gates: { checks: 'true' } },
    },
  });
  expect(run.status).toBe('passed');
  for (const path of ['artifacts/r/f', ...(POSTGRES_URL ? [] : ['.gatework/gatework.db'])])
    expect(statSync(project.path(path)).mode & 0o777).toBe(0o600);
  expect((await project.select('blobs')).map(({ data }) => String(data))).toEqual(['1\n']);
});

test('a file of several parts comes through whole', async () => {
  const project = createProject();
  const run = await project.run({
    steps: { a: { run: 'head -c 9000000 /dev/urandom > big; cksum < big' }, b: { needs: 'a', run: 'cksum < big' } },
  });
  expect(run.steps.b.output).toBe(run.steps.a.output);
  expect(statSync(project.path('artifacts/r/big')).size).toBe(9_000_000);
});

test('artifacts globs narrow what is kept, and a link out of the workspace is never followed', async () => {
  const project = createProject({ secret: 'hidden' });
  const run = await project.run({
    steps: {
      a: {
        run: `mkdir out; touch out/a out/b.tmp scratch; ln -s ${project.path('secret')} out/leak`,
        artifacts: ['./out/', '!**/*.tmp'],
      },
    },
  });
  expect(run.steps.a.files).toEqual(['out/a']);
  expect(run.eventsOf('artifact.skipped')).toMatchObject([{ path: 'out/leak' }]);
});

test('the files of a step that did not pass are kept, unpublished and unseen', async () => {
  const project = createProject();
  const run = await project.run({
    steps: { a: { run: 'echo draft > f; false' }, b: { needs: [{ step: 'a', allow: 'failed' }], run: 'ls' } },
  });
  expect(run.steps.b.output).toBe('');
  expect(existsSync(project.path('artifacts/r'))).toBe(false);
  expect(readdirSync(run.steps.a.reviewDir)).toEqual(['f']);
});

test('unordered steps that write one path differently fail their join, naming both', async () => {
  const run = await createProject().run({
    steps: {
      a: { run: 'echo a > f; echo 1 > same' },
      b: { run: 'echo b > f; echo 1 > same' },
      c: { needs: ['a', 'b'], run: 'true' },
    },
  });
  expect(run.steps.c).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/^a and b both wrote f, differently\. Give/),
  });
});

test('with no join the run fails, and neither version is published or lost', async () => {
  const project = createProject();
  const run = await project.run({ steps: { a: { each: ['x', 'y'], env: { V: '{{ item }}' }, run: 'echo $V > f' } } });
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('a[0] and a[1] both wrote f') });
  expect(existsSync(project.path('artifacts/r/f'))).toBe(false);
  expect(project.read('.gatework/runs/r/conflicts/a[1]/f')).toBe('y\n');
});

test('a run whose artifacts cannot be published fails, and resume publishes them', async () => {
  const project = createProject({ artifacts: 'a file in the way' });
  const run = await project.run({ steps: { a: { run: `echo $RANDOM > f; echo x >> ${project.path('count')}` } } });
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('Cannot publish') });
  rmSync(project.path('artifacts'));
  expect((await project.resume()).status).toBe('passed');
  expect(project.read('artifacts/r/f')).toMatch(/^\d+\n$/);
  expect(project.read('count')).toBe('x\n');
});
