import { expect, test } from 'vitest';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { approveStep } from './approve-step.ts';
import { rerun } from './rerun.ts';

const flow = (name = 'w', step = {}) => ({
  name,
  gates: { quality: NO_JUDGES.quality, repairs: 0 },
  agents: { default: { tools: 'Write', memory: true } },
  steps: { a: { prompt: 'Acme has 412 staff.', ...step } },
});
const note = (content, answer = 'Done.') => ({
  steps: { a: [{ tool: 'Write', input: { file_path: 'gatework-memory.md', content } }, answer] },
});

test('memory lasts across runs, for one principal and workflow, takes only what passed, and is no evidence', async () => {
  const project = createProject({ 'gatework.yaml': { principals: { bob: {} } } });
  await project.serve(note('Acme had 412 staff.'));
  expect((await project.run(flow('w', { artifacts: 'out' }), { id: 'first' })).steps.a).toMatchObject({
    status: 'passed',
    files: [],
  });
  await project.serve(note('Acme had 913 staff.'));
  expect((await project.run(flow(), { id: 'wrong' })).status).toBe('waiting');
  await project.cli(['prune', 'first']);

  const model = await project.serve({ steps: { a: 'It has 412 staff.' } });
  const later = await project.run(flow('w', { prompt: 'How many?' }), { id: 'later' });
  await project.run(flow('other'), { id: 'other' });
  await project.run(flow(), { id: 'bobs', principal: 'bob' });
  const recalled = model.calls
    .filter(({ role }) => role === 'agent')
    .map(({ request }) => JSON.stringify(request.system).match(/Acme had \d+/g));
  expect([later.status, recalled]).toEqual(['waiting', [['Acme had 412'], null, null]]);
});

test('a note goes with the step that is run again, and can be forgotten', async () => {
  const project = createProject();
  const read = async (...args) =>
    (await project.cli(['memory', 'w', '--json', ...args])).json().map(({ text }) => text);
  await project.serve(note('Old.'));
  await project.run(flow());
  await project.serve(note('New.'));
  await project.act(rerun, { from: ['a'] });
  expect([await read('--forget', '--agent', 'x'), await read('--forget'), await read()]).toEqual([[], ['New.'], []]);
});

test('a note is gated whatever the globs say, and a person who passes the step does not pass its note', async () => {
  const project = createProject();
  await project.serve(note('Acme had 913 staff.'));
  const narrow = { artifacts: '!*.md', gates: { facts: { files: 'out' } } };
  expect((await project.run(flow('w', narrow))).status).toBe('waiting');
  const { status, files } = (await project.act(approveStep, { step: 'a' })).steps.a;
  expect([status, files, await project.select('memories')]).toEqual(['passed', [], []]);
});

test("runs side by side each keep a note, by an agent file's own memory key", async () => {
  const project = createProject({
    'agent.md': '---\ndescription: Use it: often\ntools: Write\nmemory: project\n---\nWork.',
    'flow.yaml': { ...flow(), agents: { default: 'agent.md' } },
  });
  await project.serve(note('Be brief.'));
  await project.withBackend(() => {});
  await Promise.all(['x', 'y'].map((id) => project.run(undefined, { id })));
  expect((await project.select('memories')).map(({ run_id }) => run_id).sort()).toEqual(['x', 'y']);
});
