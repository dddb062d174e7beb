import { expect, test } from 'vitest';
import { setUp, withManaged } from '../../../test/managed.ts';
import { call, listToolResults, write } from '../../../test/replies.ts';
import { forgetMemory } from '../../operations/memory.ts';

test("a session's memory store is read-only, takes only the notes that passed, and forgets with Gatework", async () => {
  const { project, model, api, collect, listSessions } = await setUp({
    steps: {
      good: [write('gatework-memory.md', 'Ask Ada.'), 'Done.'],
      bad: [write('gatework-memory.md', 'Ask nobody.'), { say: 'No.', stop: 'refusal' }],
      later: [call('Grep', { pattern: 'Ask', path: '/mnt/memory' }), 'Done.'],
    },
  });
  const runStep = (name, id) =>
    project.run(
      {
        ...withManaged({ tools: ['Write', 'Grep'], memory: true }),
        steps: { [name]: { agent: 'worker', prompt: 'Go.', gates: { repairs: 0 } } },
      },
      { id },
    );
  const listNotes = async () => {
    const [store, ...others] = await collect(api.memoryStores.list());
    expect(others).toEqual([]);
    return (await collect(api.memoryStores.memories.list(store.id, { view: 'full' }))).map(({ content }) => content);
  };
  expect([(await runStep('good', 'r1')).status, (await runStep('bad', 'r2')).status]).toEqual(['passed', 'waiting']);
  await runStep('later', 'r3');
  expect(await listNotes()).toEqual(['Ask Ada.']);
  expect(listToolResults(model)[0].text).toContain('Ask Ada.');
  expect((await listSessions())[0].resources).toMatchObject([{ type: 'memory_store', access: 'read_only' }]);
  await project.withBackend((backend) => forgetMemory(backend, 'flow', {}));
  await runStep('later', 'r4');
  expect(await listNotes()).toEqual([]);
});
