import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject, NO_JUDGES, withAgent } from '../../../test/project.ts';
import { fillIn, hollowOut } from '../../testing/placeholders.ts';
import { rerun } from '../rerun.ts';
import { recordRun } from './record.ts';

const EXAMPLES = fileURLToPath(new URL('../../../examples', import.meta.url));

/** All that a replay must repeat. */
const outcomeOf = ({ status, steps, eventsOf }) => ({
  status,
  steps: Object.entries(steps).map(([id, { status, agent, output, draft, repairs, files, gates, delegations }]) => ({
    id,
    status,
    agent,
    output,
    draft,
    repairs,
    files,
    gates: gates?.map(({ gate, passed, marks, coverage, findings }) => [
      gate,
      passed,
      marks,
      coverage,
      findings.length,
    ]),
    delegations: delegations?.map(({ agent, description, status }) => `${agent} ${description} ${status}`).sort(),
  })),
  // The hash of each draft's output and files, with what each gate made of it.
  verdicts: eventsOf('gate.ended')
    .map(({ step, gate, subject, passed, score }) => [step, gate, subject, passed, score].join(' '))
    .sort(),
  tools: [...eventsOf('tool.call.post'), ...eventsOf('tool.call.error'), ...eventsOf('policy.violation')]
    .map(({ step, type, tool }) => [step, type, tool].join(' '))
    .sort(),
});

const record = (project) => project.withBackend((backend) => recordRun(project.host, backend, 'r'));

/** Runs, records, and replays in another folder. */
async function replay(workflow, script, { files = {}, inputs = {}, copy } = {}) {
  const [first, second] = [createProject(files), createProject(files)];
  if (copy) for (const { dir } of [first, second]) cpSync(copy.from, dir, { recursive: true });
  const run = await first.run(workflow, { script, inputs, ...copy?.request });
  const recording = await record(first);
  const again = await second.run(workflow, { inputs, ...copy?.request, script: recording.script, id: 'again' });
  expect(outcomeOf(again)).toEqual(outcomeOf(run));
  expect(JSON.stringify(recording.script)).not.toContain(first.dir);
  return { run, again, ...recording };
}

test('the command writes a script that replays the demo, with its repair and its derived figure', async () => {
  const project = createProject();
  cpSync(`${EXAMPLES}/demo`, project.path('my demo'), { recursive: true });
  project.write({ 'fast.yaml': { ...parse(project.read('my demo/script.yaml')), defaults: {} } });
  const run = await project.run(undefined, { file: 'my demo/workflow.yaml', script: 'fast.yaml' });
  expect((await project.cli(['record', 'r', '-o', './my demo/workflow.yaml'])).stderr).toContain("the run's workflow");
  const { stdout } = await project.cli(['record', 'r', '-o', 'replay.yaml']);
  expect(stdout).toContain("To replay it: gatework run 'my demo/workflow.yaml' --script replay.yaml\n");
  expect(project.read('replay.yaml')).toContain('{{ inputs.documents }}/annual-report.md');
  const again = await project.run(undefined, { file: 'my demo/workflow.yaml', script: 'replay.yaml', id: 'again' });
  expect(outcomeOf(again)).toEqual(outcomeOf(run));
  expect(again).toMatchObject({ status: 'passed', steps: { audit: { repairs: 1 } } });
  expect(project.read('artifacts/again/audit.md')).toBe(project.read('artifacts/r/audit.md'));
});

test('instances, reviews, marks and changing rulings replay round by round', async () => {
  const workflow = {
    inputs: { fact: { default: 'Acme sells anvils to coyotes.' } },
    agents: { critic: {} },
    steps: {
      a: { each: ['x', 'y'], prompt: 'Go.', gates: { checks: [{ agent: 'critic' }] } },
      b: { fork: 'c', prompt: 'More.' },
      c: { prompt: 'Go.' },
    },
  };
  const { run } = await replay(workflow, {
    today: '2020-02-03',
    steps: {
      'a[0]': ['Acme sells anvils.', 'Acme sells anvils.', 'Acme sells anvils. Buy them.', 'Acme sells anvils.'],
      'a[1]': [{ say: 'Acme', stop: 'max_tokens' }, 'Write `{{ "{{" }} inputs.fact }}` on 3 February 2020.'],
      b: ['', '', 'Second.'],
      c: ['', 'First.'],
    },
    checks: {
      'a[0]@critic#1': { json: { passed: false, findings: ['No.'] } },
      'a[0]@critic#2': { json: { passed: true } },
      a: { json: { passed: true } },
    },
    facts: { 'a[0]': { rulings: [{ statement: 'Buy them.', verdict: 'unsupported', reason: 'Why?' }] } },
    quality: { 'a[0]': [{ mark: 3 }, { marks: [{ mark: 10, reason: 'Fine.' }, { mark: 7 }] }] },
  });
  expect(run.steps).toMatchObject({
    'a[0]': { status: 'passed', repairs: 3 },
    'a[1]': { repairs: 1, output: 'Write `{{ inputs.fact }}` on 3 February 2020.' },
    b: { output: 'Second.' },
    c: { repairs: 1 },
  });
});

test('paths in the workspace, in an input and in a mount move with the replay, and searches find what they found', async () => {
  const agent = { tools: ['Read', 'Write', 'WebSearch'], mounts: 'library' };
  const { run, script } = await replay(
    { ...withAgent(agent, { each: [0] }), inputs: { docs: { type: 'path' } }, gates: {} },
    {
      steps: {
        a: [
          {
            say: 'Reading.',
            tools: ['{{ inputs.docs }}/a.md', '{{ mounts.worker.0 }}/b.md'].map((file_path) => ({
              tool: 'Read',
              input: { file_path },
            })),
          },
          { tools: ['staff', 'ships'].map((query) => ({ tool: 'WebSearch', input: { query } })) },
          {
            tool: 'Write',
            input: { file_path: '{{ workspace }}/out.md', content: 'It has 17 depots and 31 vans.\r\n' },
          },
          'It has 412 employees and 58 ships.',
        ],
      },
      web: {
        searches: {
          staff: [{ url: 'https://news.example/a', title: 'Staff', quote: 'It has 412 employees.' }],
          ships: [{ url: 'https://news.example/b', title: 'Fleet', quote: 'It has 58 ships.' }],
        },
      },
    },
    {
      files: { 'my (docs)/a.md': 'It has 17 depots.', 'library/b.md': 'It has 31 vans.' },
      inputs: { docs: 'my (docs)' },
    },
  );
  expect(run.steps['a[0]']).toMatchObject({ status: 'passed', files: ['out.md'], repairs: 0 });
  expect(script.steps['a[0]'][2].input.file_path).toBe('{{ workspace }}/out.md');
});

test('the workspace of a step whose process was started ahead moves with the replay too', async () => {
  const project = createProject();
  const workflow = withAgent({ tools: 'Write' }, { needs: 'first' });
  workflow.steps.first = { run: 'until [ -d ../../a@1-*/agent-home ]; do sleep 0.02; done' };
  const write = { tool: 'Write', input: { file_path: '{{ workspace }}/out.md', content: 'Hello.' } };
  await project.run(workflow, { script: { steps: { a: [write, 'Done.'] } } });
  expect((await record(project)).script.steps.a).toEqual([write, 'Done.']);
});

test('each delegation replays its own conversation, and gets its own marks', async () => {
  const delegate = (subagent_type, prompt) => ({
    tool: 'Agent',
    input: { subagent_type, description: prompt, prompt },
  });
  const write = (name) => ({ tool: 'Write', input: { file_path: `{{ workspace }}/${name}.md`, content: 'Done.' } });
  const { run } = await replay(
    {
      agents: { lead: {}, thinker: { description: 'Thinks.' }, writer: { description: 'Writes.', tools: 'Write' } },
      steps: { a: { agent: 'lead', prompt: 'Go.', delegates: ['thinker', 'writer'] } },
    },
    {
      steps: {
        'a@lead': [
          { tools: [delegate('thinker', 'Think.'), delegate('thinker', 'Think. Hard.'), delegate('writer', 'Write.')] },
          delegate('writer', 'Write.'),
          'All done.',
        ],
        'a@thinker#1': [{ task: 'Think. Hard.', say: 'Hm.' }, 'Aha.'],
        'a@thinker#2': { task: 'Think.', say: 'Oh.' },
        'a@writer#1': [write('one'), 'Written.'],
        'a@writer#2': [write('two'), 'Written too.'],
      },
      quality: { 'a@thinker#1': [{ mark: 2 }, { mark: 8 }], 'a@thinker#2': { mark: 10 } },
    },
  );
  expect(run.steps.a).toMatchObject({ status: 'passed', files: ['one.md', 'two.md'] });
  expect(
    run
      .eventsOf('gate.ended')
      .flatMap(({ score }) => score ?? [])
      .sort((a, b) => a - b),
  ).toEqual([2, 8, 9, 9, 9, 10]);
});

test('agents that failed fail again, in the same order', async () => {
  const { run } = await replay(
    {
      agents: { x: {}, y: {}, z: { tools: 'Write' } },
      steps: {
        a: { prompt: 'Go.', agent: 'x', fallback: ['y', 'z'], gates: { repairs: 1 } },
        b: { prompt: 'Go.' },
        c: { prompt: 'Go.' },
      },
    },
    {
      steps: {
        'a@x': ['Meh.', 'Still meh.'],
        'a@y': { fault: 401 },
        'a@z': [{ tool: 'Write', input: { file_path: '{{ workspace }}/z.md', content: 'Good.' } }, 'Good.'],
        b: { fault: 401 },
        c: 'Good.',
      },
      quality: { 'a@x': { mark: 2 }, c: { fault: 401 } },
    },
  );
  expect(run.steps).toMatchObject({
    a: { status: 'passed', agent: 'z' },
    b: { status: 'failed' },
    c: { status: 'waiting' },
  });
});

test('a plan replays with its tasks', async () => {
  const request = { file: 'code-review/planned.yaml', script: 'code-review/planned.script.yaml' };
  const { run } = await replay(undefined, undefined, { copy: { from: EXAMPLES, request } });
  expect(run.status).toBe('passed');
});

test('a managed agent replays', async () => {
  const { run } = await replay(withAgent({ runtime: 'managed', tools: ['Write'] }), {
    steps: { a: [{ tool: 'Write', input: { file_path: 'out.md', content: 'Hello.' } }, 'Done.'] },
  });
  expect(run.steps.a).toMatchObject({ status: 'passed', files: ['out.md'] });
});

test('a real upstream is told no path, and of a step that ran twice the last time is recorded', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: 'First.' } });
  await project.run({ gates: NO_JUDGES, steps: { a: { prompt: 'Go.' } } });
  expect(JSON.stringify(model.calls.map(({ headers }) => headers))).not.toMatch(/cue|workspace/);
  await project.serve({ steps: { a: { say: 'Second.', faultsFirst: 'cut' } } });
  project.write({ 'flow.yaml': { gates: NO_JUDGES, steps: { a: { prompt: 'Again.', retry: { delay: '1ms' } } } } });
  await project.act(rerun, { reload: true });
  expect((await record(project)).script.steps).toEqual({ a: ['Second.'] });
});

test("what a script cannot replay is named, such as a person's decision", async () => {
  const project = createProject();
  await project.run({ steps: { ok: { approval: 'Go?' } } });
  await project.cli(['approve', 'r', 'ok']);
  expect((await project.cli(['record', 'r', '--json'])).json().notes).toEqual([
    'ok: a person decided on it, so a replay waits there.',
  ]);
});

test('filling in gives back any text that was hollowed out', () => {
  const path = '/tmp/é (a)+$&';
  const pieces = ['{{', '}}', '{', ' ', '"{{"', '"', 'index', 'workspace', 'inputs.a', path, '/', 'x', '$&'];
  const values = new Map([
    ['workspace', path],
    ['index', '3'],
    ['inputs.a', 'A'],
  ]);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      expect(fillIn(hollowOut(parts.join(''), [[path, 'workspace']]), values)).toBe(parts.join(''));
    }),
    { numRuns: 5000 },
  );
  expect(hollowOut('/data /database https://a.example/data /data/x.', [['/data', 'inputs.a']])).toBe(
    '{{ inputs.a }} /database https://a.example/data {{ inputs.a }}/x.',
  );
});
