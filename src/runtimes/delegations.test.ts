import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { SERVER } from '../../test/mcp-server.mjs';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { callsOf, hand } from '../../test/replies.ts';
import { approveStep } from '../operations/approve-step.ts';
import { findObjection } from '../tools/grants.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/code-review/', import.meta.url));
const led = (helper = {}, step = {}, top = {}) => ({
  gates: { quality: NO_JUDGES.quality, repairs: 1 },
  agents: { lead: {}, helper: { model: 'haiku', ...helper }, slow: {}, stranger: {} },
  steps: { a: { agent: 'lead', prompt: 'Lead.', delegates: ['helper', 'slow'], retry: { attempts: 1 }, ...step } },
  ...top,
});
const sentBy = (model, agent) => JSON.stringify(callsOf(model, agent).map(({ request }) => request.messages));
const GLOB = { tool: 'Glob', input: { pattern: '*' } };

test.each([
  ['repairs it', {}, ['It has 91,377 staff.', 'It has many staff.'], 'passed', 'many staff'],
  ['is cut off', {}, [{ say: 'It has 91,377', stop: 'max_tokens' }, 'The whole of it.'], 'passed', 'The whole of it.'],
  ['says too much', {}, ['91,377 '.repeat(9000), 'In short.'], 'passed', 'In short.'],
  ['declines', {}, [{ say: 'Not 91,377.', stop: 'refusal' }], 'withheld', 'declined to answer'],
  ['never repairs it', {}, ['It has 91,377 staff.'], 'withheld', 'did not pass the facts gate'],
  [
    'runs out of turns',
    { maxTurns: 1, tools: 'Glob' },
    [{ say: 'It has 91,377 staff.', ...GLOB }],
    'withheld',
    'ran out of turns',
  ],
])(
  "a delegate's invented figure is in no request of its coordinator's when it %s",
  async (_, helper, replies, status, read) => {
    const project = createProject();
    const model = await project.serve({ steps: { 'a@lead': [hand('helper'), 'Done.'], 'a@helper': replies } });
    const { steps } = await project.run(led(helper));
    expect(steps.a).toMatchObject({ status: 'passed', delegations: [{ agent: 'helper', status }] });
    expect(Math.min(steps.a.delegations[0].costUsd, steps.a.delegations[0].tokens)).toBeGreaterThan(0);
    expect(sentBy(model, 'lead')).toContain(read);
    expect(sentBy(model, 'lead')).not.toContain('91,377');
  },
);

test('the model chooses no other agent, model or tool, and no more delegations than it has', async () => {
  const project = createProject({ log: '' });
  const lookup = { tool: 'mcp__crm__lookup', input: {} };
  const dear = hand('helper', { model: 'opus', run_in_background: true });
  const model = await project.serve({
    steps: {
      'a@lead': [hand('stranger'), GLOB, lookup, dear, hand('helper'), 'It has 412 staff.'],
      'a@helper': [lookup, 'It has 412 staff.'],
    },
  });
  const mcp = { crm: { command: process.execPath, args: [SERVER, project.path('log')] } };
  const run = await project.run(led({ tools: ['Glob', 'mcp__crm__look*'] }, { maxDelegations: 1 }, { mcp }));
  const toolsOf = (agent) =>
    callsOf(model, agent)[0]
      .request.tools.map(({ name }) => name)
      .sort();
  expect([run.steps.a.status, toolsOf('lead'), toolsOf('helper')]).toEqual([
    'passed',
    ['Agent'],
    ['Glob', 'mcp__crm__lookup'],
  ]);
  expect(callsOf(model, 'helper').map(({ request }) => request.model)).toEqual(
    Array(2).fill(expect.stringContaining('haiku')),
  );
  expect(run.steps.a.delegations).toMatchObject([{ id: 'helper.1', lastTool: 'mcp__crm__lookup {}' }]);
  expect(run.eventsOf('gate.ended').map(({ delegation }) => delegation)).toEqual([
    ...Array(3).fill('helper.1'),
    ...Array(3),
  ]);
  expect(run.events.filter(({ type }) => type === 'policy.violation').map(({ tool }) => tool)).toEqual([
    'Agent',
    'Glob',
    'mcp__crm__lookup',
    'Agent',
  ]);
});

test('delegations overlap, and after kill -9 one that had passed is not bought again', async () => {
  const project = createProject({ 'flow.yaml': led() });
  const script = (slow) => ({
    steps: { 'a@lead': [{ tools: [hand('slow'), hand('helper')] }, 'Done.'], 'a@helper': 'Early.', 'a@slow': slow },
  });
  await project.serve(script({ fault: 'stall' }));
  const readStatuses = async () => (await project.status())?.steps.a.delegations?.map(({ status }) => status).sort();
  await project.killWhen(async () => String(await readStatuses()) === 'passed,running');
  const model = await project.serve(script('Late.'));
  expect((await project.resume()).steps.a).toMatchObject({
    status: 'passed',
    delegations: [{ status: 'passed' }, { status: 'passed' }],
  });
  expect(model.calls.map(({ headers }) => headers['x-gatework-agent']).filter(Boolean)).toEqual(['slow', 'lead']);
  expect(sentBy(model, 'lead')).toMatch(/Late\..*Early\.|Early\..*Late\./);
});

test.each([
  ['the cap', { ...GLOB, say: 'It has 91,377 staff.', usage: { output_tokens: 'max' } }, 'over_budget'],
  ['the API', [{ ...GLOB, say: 'It has 91,377 staff.' }, { fault: 400 }], 'failed'],
])('when %s stops a delegate, the step stops at once, and a resume delegates again', async (_, replies, status) => {
  const project = createProject();
  const lead = [hand('helper'), 'Done.'];
  const first = await project.serve({ steps: { 'a@lead': lead, 'a@helper': replies } });
  const run = await project.run(led({ tools: 'Glob', model: 'sonnet' }, {}, { budget: 0.5 }));
  expect([run.status, run.steps.a.delegations[0].status, callsOf(first, 'lead').length]).toEqual([
    status,
    'stopped',
    1,
  ]);
  const model = await project.serve({ steps: { 'a@lead': lead, 'a@helper': 'Fine.' } });
  expect((await project.resume({ capNanos: 5e9 })).status).toBe('passed');
  expect(sentBy(model, 'lead')).toMatch(/^(?!.*91,377).*Fine\./);
});

test("a coordinator cannot search its delegates' transcripts, and its conversation can be continued", async () => {
  const project = createProject();
  const model = await project.serve({
    steps: { 'a@lead': [hand('helper'), 'Done.'], 'a@helper': 'It has 91,377 staff.', b: 'More.' },
  });
  const workflow = led();
  workflow.steps.b = { continue: 'a', prompt: 'Go on.' };
  expect((await project.run(workflow)).steps.b.status).toBe('passed');
  expect(sentBy(model, 'lead')).not.toContain('91,377');
  const grants = { workspace: '/w', overflow: '/h/session', readable: [], home: '/h' };
  const paths = ['', '/subagents/agent-1.jsonl', '/tool-results/1.txt'];
  expect(paths.map((path) => findObjection(grants, `/h/session${path}`, 'read') === undefined)).toEqual([
    false,
    false,
    true,
  ]);
});

test('each approved call of a delegate is made once, however often its step waits', async () => {
  const project = createProject({ log: '' });
  const calls = ['lookup', 'echo'].map((tool) => ({ tool: `mcp__crm__${tool}`, input: {} }));
  await project.serve({ steps: { 'a@lead': [hand('helper'), 'Done.'], 'a@helper': [...calls, 'Called.'] } });
  project.write({ 'gatework.yaml': { principals: { default: { approve: 'mcp__crm__*' } } } });
  const mcp = { crm: { command: process.execPath, args: [SERVER, project.path('log')] } };
  await project.run(led({ tools: 'mcp__crm__*' }, {}, { mcp }));
  await project.act(approveStep, { step: 'a' });
  expect([(await project.act(approveStep, { step: 'a' })).status, project.read('log')]).toEqual([
    'passed',
    'lookup\necho\n',
  ]);
});

test('a skill that forks fails the step at once, and says why', async () => {
  const project = createProject({ 'deep/SKILL.md': '---\nname: deep\ndescription: Digs.\ncontext: fork\n---\nDig.' });
  await project.serve({ steps: { 'a@lead': [{ tool: 'Skill', input: { skill: 'deep' } }, 'Done.'] } });
  const workflow = led({}, { retry: { attempts: 3 } });
  workflow.agents.lead.skills = 'deep';
  expect((await project.run(workflow)).steps.a).toMatchObject({
    status: 'failed',
    attempts: 1,
    reason: expect.stringContaining('context: fork'),
  });
});

test('the code-review example starts one analyzer for each file', async () => {
  const args = ['run', `${EXAMPLE}coordinated.yaml`, '--script', `${EXAMPLE}coordinated.script.yaml`, '--json'];
  const { delegations } = (await createProject().cli(args)).json().steps.review;
  expect(delegations.map(({ agent, status }) => `${agent} ${status}`)).toEqual(
    ['explorer', 'analyzer', 'analyzer', 'synthesizer'].map((agent) => `${agent} passed`),
  );
});

test('a delegate that is not defined is refused', async () => {
  await expect(createProject().run(led({}, { delegates: 'helpr' }))).rejects.toThrow('Did you mean helper');
});
