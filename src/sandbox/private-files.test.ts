import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { listPrivate } from './private-files.ts';

test('a file that others cannot read is private, and so is a folder that they cannot list or cannot enter', () => {
  const { dir, path, write } = createProject();
  write({ 'open/plain': '', 'open/own': '', 'open/a.env': '', 'unlisted/f': '', 'shut/f': '' });
  const modes = { open: 0o755, 'open/plain': 0o644, 'open/own': 0o640, unlisted: 0o711, shut: 0o744 };
  for (const [name, mode] of Object.entries(modes)) chmodSync(path(name), mode);
  expect(listPrivate(dir).sort()).toEqual(['open/a.env', 'open/own', 'shut', 'unlisted'].map(path));
});
