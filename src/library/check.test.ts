import { expect, test } from 'vitest';
import { openGatework } from '../../test/library.ts';
import { UsageError } from '../index.ts';

test('check accepts named sources, returns a status, and rejects an invalid source', async () => {
  const { gatework } = await openGatework({ steps: {} });
  const text = 'Revenue was $48.2 million.';
  expect(await gatework.check(text, [{ name: 'notes.md', text }], { offline: true })).toMatchObject({
    status: 'passed',
    claims: [{ evidence: [{ origin: { label: 'notes.md' } }] }],
  });
  await expect(gatework.check(text, [{ text }], { offline: true })).rejects.toEqual(
    new UsageError('sources[0].name must be a non-empty string.'),
  );
});
