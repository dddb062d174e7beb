import { runSessionStoreConformance } from '@anthropic-ai/claude-agent-sdk/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { createBackend } from '../operations/host.ts';
import { createSessionStore } from './sessions.ts';

async function makeStore() {
  const { store, close } = await createBackend(createProject().host);
  onTestFinished(close);
  return createSessionStore(store.forRun('r'));
}

// The SDK's suite asserts by throwing.
runSessionStoreConformance(makeStore, {
  test: (name, check) => test(name, () => expect(check()).resolves.toBeUndefined()),
});

test('an entry comes back exactly, with characters that a database cannot hold as text', async () => {
  const sessions = await makeStore();
  const key = { projectKey: 'p', sessionId: 's' };
  const entries = [{ type: 'user', text: 'nul \0, half a pair \ud83d, a whole one 😀' }];
  await sessions.append(key, entries);
  expect(await sessions.load(key)).toEqual(entries);
});
