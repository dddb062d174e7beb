import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { rankAgents } from '../core/routing.ts';
import { tellStep } from '../operations/tell-step.ts';

const AGENTS = {
  best: { prompt: 'best', tools: 'Write', capabilities: { research: 0.9, finance: 0.8 } },
  second: { prompt: 'second', capabilities: { research: 0.9 } },
  third: { prompt: 'third', capabilities: { poetry: 1 } },
};
const routed = (step = {}) => ({
  gates: { quality: NO_JUDGES.quality, repairs: 1 },
  agents: AGENTS,
  steps: { a: { prompt: 'Acme has 412 staff. Say so.', requires: { research: 0.7, finance: 0.5 }, ...step } },
});
const listCallers = (model) =>
  model.calls
    .filter(({ role }) => role === 'agent')
    .map(({ request }) => /best|second|third/.exec(JSON.stringify(request.system))[0]);
const WRONG = [{ tool: 'Write', input: { file_path: 'draft.md', content: 'A draft.' } }, 'It has 913 staff.'];

test('when the best agent fails its gates, the second is told why and passes from clean files, and the third is never called', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { 'a@best': WRONG, 'a@second': 'It has 412 staff.' } });
  const run = await project.run(routed());
  expect(run.steps.a).toMatchObject({ status: 'passed', agent: 'second', tried: ['best'], files: [], repairs: 0 });
  expect(listCallers(model)).toEqual(['best', 'best', 'best', 'second']);
  expect(model.calls.findLast(({ role }) => role === 'agent').request.messages[0].content).toMatch(
    /best tried this.*913 is not in the evidence/s,
  );
  const scores = [
    { agent: 'best', score: 1 },
    { agent: 'second', score: 0.5 },
    { agent: 'third', score: 0 },
  ];
  expect(run.eventsOf('step.routed')).toMatchObject([{ chain: ['best', 'second'], scores }]);
  expect(run.eventsOf('step.rerouted')).toMatchObject([{ from: 'best', to: 'second', kind: 'gates' }]);
});

test('when the chain ends there is a handoff, and a person goes on with the last agent', async () => {
  const project = createProject();
  await project.serve({
    steps: {
      'a@third': { fault: 400 },
      'a@best': WRONG,
      'a@second': ['It has 7,777 staff.', 'It has 7,777 staff.', 'It has 412 staff.'],
    },
  });
  const { handoff } = (await project.run(routed({ requires: undefined, agent: 'third', fallback: ['best', 'second'] })))
    .steps.a;
  expect(handoff).toMatchObject({
    step: 'a',
    kind: 'gates',
    next: expect.stringContaining('tell the agent'),
    tried: [
      { agent: 'third', kind: 'error', reason: expect.stringContaining('400') },
      {
        agent: 'best',
        kind: 'gates',
        draft: 'It has 913 staff.',
        files: ['draft.md'],
        findings: [{ claim: 'It has 913 staff.' }],
      },
      { agent: 'second', kind: 'gates', draft: 'It has 7,777 staff.' },
    ],
  });
  expect(project.read(`${handoff.tried[1].reviewDir.slice(project.dir.length)}/draft.md`)).toBe('A draft.');
  const told = await project.act((host, backend) => tellStep(host, backend, 'r', 'a', 'Look again.'));
  expect(told.steps.a).toMatchObject({ status: 'passed', agent: 'second' });
});

test.each([
  ['a gate that cannot decide', { steps: { a: 'It has 412 staff.' }, facts: { a: 'Nonsense.' } }],
  ['a question for a person', { steps: { a: 'NEEDS A PERSON: Which Acme?' } }],
])('%s is no reason to pay another agent', async (_, script) => {
  const project = createProject();
  const model = await project.serve(script);
  expect([(await project.run(routed())).status, listCallers(model)]).toEqual(['waiting', ['best']]);
});

test('a step at which every agent failed resumes with its first', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: { say: 'It has 412 staff.', faultsFirst: [401, 401] } } });
  const agents = { ...AGENTS, best: { ...AGENTS.best, tools: [] } };
  expect((await project.run({ ...routed(), agents })).steps.a.handoff.kind).toBe('error');
  expect([(await project.resume()).status, listCallers(model)]).toEqual(['passed', ['best', 'second', 'best']]);
});

test.each([
  [{ requires: { reserch: 0.5 } }, /No agent has reserch.*Did you mean research/s],
  [{ requires: { research: 1, poetry: 1 }, minScore: 0.6 }, /The best is third, with 0.5/],
  [{ agent: 'best' }, /both requires and agent/],
  [{ requires: undefined, fallback: 'secnd' }, /Did you mean second/],
])('%j is refused before anything runs', async (step, message) => {
  await expect(createProject().run(routed(step))).rejects.toThrow(message);
});

test('agents are ranked by score, then raw level, then name, whatever order they are given in', () => {
  const levels = fc.dictionary(
    fc.constantFrom('x', 'y', 'z'),
    fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10),
  );
  fc.assert(
    fc.property(fc.array(levels, { maxLength: 6 }), (all) => {
      const agents = all.map((own, at) => [`a${at}`, own]);
      // In twentieths, so that this is exact.
      const key = ([, { x = 0, y = 0 }]) => [
        Math.min(10, Math.round(x * 20)) + Math.round(y * 10),
        Math.round((x + y) * 10),
      ];
      const expected = agents
        .toSorted((a, b) => key(b)[0] - key(a)[0] || key(b)[1] - key(a)[1])
        .map((agent) => ({ agent: agent[0], score: key(agent)[0] / 20 }));
      expect(rankAgents(new Map(agents.toReversed()), { x: 0.5, y: 1 })).toEqual(expected);
    }),
  );
});
