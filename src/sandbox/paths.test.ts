import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { followLinks } from './paths.ts';

test('a link to a file that is not there yet leads where the system would write it', async () => {
  const { path } = createProject({ 'inside/.keep': '', 'outside/deep/.keep': '' });
  symlinkSync(path('outside/deep'), path('inside/away'));
  symlinkSync('away/../new', path('inside/link'));
  symlinkSync(path('inside/link'), path('inside/absolute'));
  for (const name of ['link', 'absolute']) expect(await followLinks(path(`inside/${name}`))).toBe(path('outside/new'));
});

test('a link that leads to itself through a missing folder is left out, and does not hang its step', async () => {
  const run = await createProject().run({ steps: { a: { run: 'ln -s build/../out out' } } });
  expect([run.status, run.eventsOf('artifact.skipped')]).toMatchObject(['passed', [{ path: 'out' }]]);
});
