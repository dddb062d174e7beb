import { expect, test } from 'vitest';
import { createProject, HAS_SANDBOX, NO_JUDGES, RUN } from '../../test/project.ts';
import { bash, callsOf, hand, listToolResults, read, write } from '../../test/replies.ts';
import { approveStep } from '../operations/approve-step.ts';
import { readTranscript } from '../operations/read-transcript.ts';

const led = (agents, step = {}, top = {}) => ({
  name: 'w',
  gates: { quality: NO_JUDGES.quality, repairs: 1 },
  agents: { lead: { tools: 'Read' }, ...agents },
  steps: {
    a: { agent: 'lead', prompt: 'Lead.', delegates: Object.keys(agents).filter((name) => name !== 'lead'), ...step },
  },
  ...top,
});
const sentBy = (model, agent) => JSON.stringify(callsOf(model, agent).map(({ request }) => request));
const resultsOf = (model, agent) => listToolResults({ calls: callsOf(model, agent) });
const WRITER = { tools: ['Read', 'Write'] };

test("a delegate's files reach its coordinator once they have passed, and otherwise never", async () => {
  const project = createProject();
  const draft = (name) => [write(name, 'It has 91,377 staff.'), 'Written.'];
  const model = await project.serve({
    steps: {
      'a@lead': [
        { tools: [hand('good'), hand('bad'), hand('shy')] },
        read('good.md'),
        read('bad.md'),
        read('../delegations/bad.2/workspace/bad.md'),
        'Done.',
      ],
      'a@good': [...draft('good.md'), read('good.md'), write('good.md', 'It has many staff.'), 'Mended.'],
      'a@bad': draft('bad.md'),
      'a@shy': { say: 'Not 91,377.', stop: 'refusal' },
    },
  });
  const run = await project.run(led({ good: WRITER, bad: WRITER, shy: { env: { A: 'b' } } }));
  expect(run.steps.a).toMatchObject({ status: 'passed', files: ['good.md'] });
  expect(run.steps.a.delegations.map(({ agent, status, tokens }) => [agent, status, tokens > 0]).sort()).toEqual([
    ['bad', 'withheld', true],
    ['good', 'passed', true],
    ['shy', 'withheld', true],
  ]);
  expect(resultsOf(model, 'lead').map(({ text }) => text)).toEqual(
    ['Mended.', 'did not pass the facts', 'declined', 'many staff', 'does not exist', 'not allowed'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(sentBy(model, 'lead')).not.toContain('91,377');
  const { id } = run.steps.a.delegations.find(({ agent }) => agent === 'good');
  const { conversations } = await project.withBackend((one) => readTranscript(one, 'r', { step: 'a', delegation: id }));
  expect(conversations.map(({ isFromLog, turns }) => [isFromLog, turns.at(-1).text])).toEqual([[false, 'Mended.']]);
});

test("each holds its own grants, and a coordinator's file is no evidence for its delegate", async () => {
  const project = createProject({
    'leads/l.txt': 'Of the lead.',
    'own/o.txt': 'Of the helper.',
    'dig/SKILL.md': '---\nname: dig\ndescription: Digs deep.\n---\nDig.',
  });
  const reads = ['leads/l.txt', 'own/o.txt'].map((name) => read(project.path(name)));
  const model = await project.serve({
    steps: {
      'a@lead': [...reads, write('n.js', '// It has 91,377 staff.'), hand('helper'), 'Done.'],
      'a@helper': [...reads, read('n.js'), 'It has 91,377 staff.'],
    },
  });
  const helper = { tools: 'Read', mounts: 'own', skills: 'dig', model: 'haiku', prompt: 'Be brief.' };
  const run = await project.run(led({ lead: { ...WRITER, mounts: 'leads' }, helper }));
  const reached = (agent) => resultsOf(model, agent).map(({ isError }) => !isError);
  expect([reached('lead'), reached('helper')]).toEqual([
    [true, false, true, true],
    [false, true, true],
  ]);
  expect(['lead', 'helper'].map((agent) => sentBy(model, agent).includes('Digs deep'))).toEqual([false, true]);
  expect(sentBy(model, 'helper')).toMatch(/claude-haiku.*Be brief/);
  expect(run.steps.a.delegations[0].status).toBe('withheld');
});

test('of two delegates that change one file, the later is withheld, unless both add to a shared one', async () => {
  const project = createProject();
  const work = (name, more) => [write('log.txt', `From ${name}.`), ...more, 'Written.'];
  const slow = (name) => ({ ...write('x.txt', name), delay: '300ms' });
  await project.serve({
    steps: {
      'a@lead': [{ tools: [hand('one'), hand('two'), hand('other')] }, 'Done.'],
      'a@one': work('x', [slow('Left')]),
      'a@two': work('x', [slow('Right')]),
      'a@other': work('other', []),
    },
  });
  const run = await project.run(
    led({ one: WRITER, two: WRITER, other: WRITER }, {}, { workspace: { append: 'log.txt' } }),
  );
  expect(run.steps.a.delegations.flatMap(({ reason }) => reason ?? [])).toEqual([
    expect.stringContaining('x.txt changed while it worked'),
  ]);
  expect(project.read('artifacts/r/log.txt').split('\n').sort()).toEqual(['From other.', 'From x.']);
});

test.runIf(HAS_SANDBOX)(
  "a coordinator's commands find only what passed, and none of a delegate's secrets",
  async () => {
    const project = createProject({ 'repo/old.txt': 'Old.' });
    project.host.env.TOKEN = 'a-secret-of-the-helper';
    const model = await project.serve({
      steps: {
        'a@lead': [
          { tools: [hand('helper'), hand('reader')] },
          bash('cat out/*; ls; echo "[$(printf %s $TOKEN | wc -c | xargs)]"; grep -rhs "91,3[7]7" .. ~/ || true'),
          'It has 500 staff.',
          'Done.',
        ],
        'a@helper': [
          bash(
            'echo "It has 91,377 staff."; mkdir out; echo "Got [$(printf %s $TOKEN | wc -c | xargs)]" > out/a.log; rm old.txt',
          ),
          'Made.',
        ],
        'a@reader': 'It has 91,377 staff.',
      },
    });
    const agents = { lead: { tools: 'Bash' }, helper: { tools: 'Bash', secrets: 'TOKEN' }, reader: {} };
    const run = await project.run(led(agents, {}, { workspace: { from: 'repo' } }));
    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1, files: ['out/a.log'] });
    expect(resultsOf(model, 'lead').at(-1).text).toBe('Got [22]\nout\n[0]');
    expect(sentBy(model, 'lead')).not.toContain('91,377');
  },
);

test('after kill -9 a delegate carries on from its last turn, and the files of one that had passed are still there', async () => {
  const project = createProject({ 'flow.yaml': led({ quick: WRITER, slow: WRITER }) });
  const script = (last) => ({
    steps: {
      'a@lead': [{ tools: [hand('slow'), hand('quick')] }, 'Done.'],
      'a@quick': [write('q.txt', 'Q'), 'Early.'],
      'a@slow': [write('s.txt', 'S'), last],
    },
  });
  const first = await project.serve(script({ fault: 'stall' }));
  const { child, done } = project.start(RUN);
  const look = async () => (await project.status())?.steps.a.delegations?.map(({ status }) => status).sort();
  await expect.poll(async () => [await look(), callsOf(first, 'slow').length]).toEqual([['passed', 'running'], 2]);
  child.kill('SIGKILL');
  await done;
  const model = await project.serve(script('Late.'));
  expect((await project.resume()).steps.a).toMatchObject({ status: 'passed', files: ['q.txt', 's.txt'] });
  expect(await look()).toEqual(['passed', 'passed']);
  expect(model.calls.map(({ headers }) => headers['x-gatework-agent']).filter(Boolean)).toEqual(['slow', 'lead']);
});

test("a delegate's call waits for approval, and its note is its own memory", async () => {
  const project = createProject();
  await project.serve({
    steps: { 'a@lead': [hand('helper'), 'Done.'], 'a@helper': [write('gatework-memory.md', 'Be brief.'), 'Noted.'] },
  });
  const waiting = await project.run(led({ helper: { tools: 'Write', approve: 'Write', memory: true } }));
  expect(waiting.steps.a).toMatchObject({ isCall: true, delegations: [{ status: 'stopped' }] });
  expect((await project.act(approveStep, { step: 'a' })).steps.a).toMatchObject({ status: 'passed', files: [] });
  expect(await project.select('memories')).toMatchObject([{ agent: 'helper', text: 'Be brief.' }]);
});

test("with once, a delegate's lost command waits for a person, though another's has ended since", async () => {
  const shell = { tools: 'Bash', sandbox: { waive: 'test' } };
  const project = createProject({ 'flow.yaml': led({ slow: shell, quick: shell }, { once: true }) });
  const begun = project.path('begun');
  await project.serve({
    steps: {
      'a@lead': [{ tools: [hand('slow'), hand('quick')] }, 'Done.'],
      'a@slow': bash(`echo x >> ${begun}; sleep 60`),
      'a@quick': [bash(`until [ -e ${begun} ]; do sleep 0.05; done`), 'Early.'],
    },
  });
  await project.killWhen(async () =>
    (await project.status())?.steps.a.delegations?.some(({ status }) => status === 'passed'),
  );
  expect((await project.resume()).steps.a).toMatchObject({
    status: 'waiting',
    reason: expect.stringContaining('sleep 60'),
  });
  expect(project.read('begun')).toBe('x\n');
});

test("model: inherit is the coordinator's model, in its process or apart, and needs no grant of the default", async () => {
  const file = (tools) => `---\nmodel: inherit\ntools: ${tools}\n---\nHelp.`;
  const project = createProject({
    'near.md': file('Read'),
    'apart.md': file('Write'),
    'gatework.yaml': { judge: 'haiku', principals: { thrifty: { models: 'haiku' } } },
  });
  const model = await project.serve({
    steps: { 'a@lead': [{ tools: [hand('near'), hand('apart')] }, 'Done.'], a: 'Helped.' },
  });
  const workflow = led({ lead: { model: 'haiku' }, near: 'near.md', apart: 'apart.md' });
  expect((await project.run(workflow, { principal: 'thrifty' })).status).toBe('passed');
  expect(['near', 'apart'].map((agent) => callsOf(model, agent)[0].request.model)).toEqual(
    Array(2).fill('claude-haiku-5-5'),
  );
  workflow.steps.alone = { agent: 'near', prompt: 'Go.' };
  await expect(project.run(workflow, { principal: 'thrifty', id: 's' })).rejects.toThrow('may not use claude-sonnet');
});
