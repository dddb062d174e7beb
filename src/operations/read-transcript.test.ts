import { expect, test } from 'vitest';
import { createProject, NO_JUDGES, withAgent } from '../../test/project.ts';
import { readTranscript } from './read-transcript.ts';

const read = async (project, query = {}) =>
  (await project.withBackend((backend) => readTranscript(backend, 'r', { step: 'a', ...query }))).conversations;
const WRITE = { tool: 'Write', input: { file_path: 'a.txt', content: 'Hello' } };

test('a transcript has each repair, and retells from the log an agent whose conversation was dropped', async () => {
  const project = createProject();
  await project.serve({ steps: { 'a@first': 'Bad.', 'a@second': ['Worse.', 'Good.'] } });
  await project.run({
    gates: { ...NO_JUDGES, checks: 'grep Good', repairs: 1 },
    agents: { first: {}, second: {} },
    steps: { a: { agent: 'first', fallback: 'second', prompt: 'Go.' } },
  });
  const [asked, repair] = [expect.stringMatching(/^Go\./), expect.stringContaining('Put these right')];
  expect((await read(project)).map((one) => [one.agent, one.isFromLog, one.turns.map(({ text }) => text)])).toEqual([
    ['first', true, [asked, 'Bad.', repair, 'Bad.']],
    ['second', false, [asked, 'Worse.', repair, 'Good.']],
  ]);
});

test("a transcript has a coordinator's tool calls with their results, and each delegate by itself", async () => {
  const project = createProject();
  const hand = { tool: 'Agent', input: { subagent_type: 'helper', description: 'Work', prompt: 'Help.' } };
  await project.serve({ steps: { 'a@worker': [{ say: 'First.', ...WRITE }, hand, 'Done.'], 'a@helper': 'Helped.' } });
  const workflow = withAgent({ tools: 'Write' }, { delegates: 'helper' });
  const run = await project.run({ ...workflow, agents: { ...workflow.agents, helper: {} } });
  const [lead, helper] = await read(project);
  expect(lead.turns.slice(1)).toMatchObject([
    { role: 'assistant', text: 'First.', toolCalls: [{ tool: 'Write', arguments: { content: 'Hello' } }] },
    { toolCalls: [{ tool: 'Agent', result: { isError: false, text: expect.stringContaining('Helped.') } }] },
    { text: 'Done.' },
  ]);
  const { id } = run.steps.a.delegations[0];
  expect(helper).toMatchObject({ kind: 'delegate', delegation: id, turns: [{ text: 'Help.' }, { text: 'Helped.' }] });
  expect(await read(project, { delegation: id })).toEqual([helper]);
  await expect(read(project, { delegation: 'nobody' })).rejects.toThrow('a has no delegation nobody');
  expect((await project.cli(['transcript', 'r', 'a', '--delegation', id])).stdout).toMatch(
    /Help\.\s+assistant:\s+Helped/,
  );
});
