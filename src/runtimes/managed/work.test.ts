import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { costing, inspect, setUp, withManaged } from '../../../test/managed.ts';
import { createProject, HAS_SANDBOX, KEY, NO_JUDGES } from '../../../test/project.ts';
import { call, listToolResults, write } from '../../../test/replies.ts';
import { readTranscript } from '../../operations/read-transcript.ts';
import { validateWorkflow } from '../../operations/validate.ts';

const FACTS = { gates: { quality: { waive: 'test' } } };
const UNGATED = { gates: { delegates: { waive: 'They only search.' } } };
const DOCS = { inputs: { docs: { type: 'path', default: 'docs' } } };
const listFindings = (run) =>
  run.eventsOf('gate.ended').flatMap(({ findings }) => findings.map(({ message }) => message));
const listOrigins = (run) =>
  run.steps.a.gates.flatMap(({ claims = [] }) => claims.flatMap(({ evidence }) => evidence[0]?.origin.label ?? []));

describe('files', () => {
  test('what it reads of ours is evidence, what it wrote is not, and its repaired outputs are the artifacts', async () => {
    const project = createProject({
      'docs/report.md': 'Revenue was $48.2 million.',
      'docs/staff.md': 'Acme has 412 staff.',
    });
    const docs = project.path('docs');
    const model = await project.serve({
      steps: {
        a: [
          call('Read', { file_path: `${docs}/report.md` }),
          call('Grep', { pattern: 'staff', path: docs }),
          write('out/audit.md', 'Revenue was $48.2 million. Acme has 412 staff. Debt was $21.5 million.'),
          call('Read', { file_path: 'out/audit.md' }),
          'Written.',
          call('Edit', { file_path: 'out/audit.md', old_string: ' Debt was $21.5 million.', new_string: '' }),
          'Written.',
        ],
      },
    });
    const run = await project.run(withManaged({ tools: ['Read', 'Grep', 'Write', 'Edit'] }, {}, { ...FACTS, ...DOCS }));
    expect(listToolResults(model).filter(({ isError }) => isError)).toEqual([]);
    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1, files: ['out/audit.md'] });
    expect(listFindings(run)).toEqual([expect.stringContaining('$21.5 million')]);
    expect(listOrigins(run)).toEqual(['docs/report.md', 'docs/staff.md']);
    expect(project.read('artifacts/r/out/audit.md')).toBe('Revenue was $48.2 million. Acme has 412 staff.');
  });

  test('nothing private is uploaded, no upload is left behind, and it writes only among its outputs', async () => {
    const { project, model, api, collect, listSessions } = await setUp(
      [
        {
          tools: [
            write('/workspace/lost.txt', 'x'),
            write('../escape.txt', 'x'),
            write('.env', 'x'),
            write('/mnt/session/uploads/workspace/made.txt', 'x'),
            call('Bash', { command: 'true' }),
          ],
        },
        call('Grep', { pattern: 'key', path: '/mnt/session/uploads' }),
        'Done.',
      ],
      { 'a.txt': `key ${KEY}`, '.env': 'x', 'sub/id_rsa': 'x', '.git/config': 'x' },
    );
    symlinkSync(createProject({ 'far.txt': 'x' }).dir, project.path('away'));
    const run = await project.run(withManaged({ tools: ['Grep', 'Write'], mounts: '.' }));
    const [{ resources }] = await listSessions();
    expect(resources.map(({ mount_path }) => mount_path.split(project.dir)[1]).sort()).toEqual([
      '/a.txt',
      '/flow.yaml',
    ]);
    expect(await collect(api.files.list())).toEqual([]);
    expect(listToolResults(model).at(-1).text).toContain('key ***');
    expect([run.status, run.steps.a.files, run.eventsOf('policy.violation').length]).toEqual(['passed', [], 5]);
  });

  test("it gets an earlier step's files and its skills, and a protected file is put back for good", async () => {
    const { project } = await setUp(
      [
        { tools: [call('Read', { file_path: 'levy.txt' }), call('Skill', { skill: 'rates' })] },
        call('Edit', { file_path: 'levy.txt', old_string: '17', new_string: '18' }),
        'The levy is 17%, and the duty is 23%.',
      ],
      { 'rates/SKILL.md': '---\nname: rates\ndescription: Rates.\n---\nThe duty is 23%.' },
    );
    const workflow = withManaged({ tools: ['Read', 'Write'], skills: './rates' }, { needs: 'fetch' }, FACTS);
    workflow.steps.fetch = { run: 'echo "The levy is 17%." > levy.txt' };
    const run = await project.run({ ...workflow, workspace: { protect: 'levy.txt' } });
    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1, files: [] });
    expect(listFindings(run)).toEqual([expect.stringContaining('protected')]);
  });

  test('more than a session takes fails the step before any is uploaded', async () => {
    const many = Object.fromEntries(Array.from({ length: 501 }, (_, at) => [`docs/${at}.txt`, '']));
    const { project } = await setUp(['Done.'], many);
    const run = await project.run(withManaged({ tools: ['Read'] }, {}, DOCS));
    expect([run.steps.a.reason, run.costUsd]).toEqual([expect.stringContaining('at most 500 files'), 0]);
  });

  test.runIf(HAS_SANDBOX)("a command's files are downloaded, and what it only repeats is no evidence", async () => {
    const command =
      'mkdir bin; printf "\\0\\1" > bin/x.dat; find /mnt/session/uploads -name a.txt | xargs cat; echo 977 stores';
    const project = createProject({ 'docs/a.txt': 'Acme has 412 staff.', 'docs/b.txt': 'Acme has 58 vans.' });
    const commands = [command, `grep 58 /mnt/session/uploads/files${project.path('docs/b.txt')}`];
    const model = await project.serve({
      steps: {
        a: [...commands.map((command) => call('Bash', { command })), 'Acme has 412 staff, 58 vans and 977 stores.'],
      },
    });
    const { api, collect } = inspect(model);
    const step = { gates: { repairs: 0 } };
    const run = await project.run(withManaged({ tools: ['Bash'], network: 'sec.gov' }, step, { ...FACTS, ...DOCS }));
    expect([run.steps.a.files, listFindings(run)]).toEqual([['bin/x.dat'], [expect.stringContaining('977')]]);
    expect((await collect(api.environments.list()))[0].config.networking).toEqual({
      type: 'limited',
      allowed_hosts: ['sec.gov', '*.sec.gov'],
      allow_mcp_servers: false,
      allow_package_managers: false,
    });
  });
});

test('the web tools are held to their domains, and their pages and snippets are evidence', async () => {
  const fetchPage = (url) => call('WebFetch', { url });
  const { project, listSessions } = await setUp({
    web: {
      summary: 'Revenue was $48.2 million.',
      results: [{ url: 'https://acme.example/n', title: 'News', quote: 'Acme has 412 staff.' }],
    },
    steps: {
      a: [
        {
          tools: [
            fetchPage('https://acme.example/a'),
            fetchPage('https://other.example/'),
            call('WebSearch', { query: 'acme' }),
          ],
        },
        'Revenue was $48.2 million. Acme has 412 staff.',
      ],
    },
  });
  const run = await project.run(withManaged({ tools: ['WebFetch', 'WebSearch'], network: 'acme.example' }, {}, FACTS));
  expect(listOrigins(run)).toEqual(['https://acme.example/a', 'https://acme.example/n']);
  expect(run.eventsOf('policy.violation')).toMatchObject([{ reason: expect.stringContaining('other.example') }]);
  const held = { allowed_domains: ['acme.example'], permission_policy: { type: 'always_ask' } };
  expect((await listSessions())[0].agent.tools).toMatchObject([
    { default_config: { enabled: false }, configs: [held, held] },
  ]);
});

describe('a rubric', () => {
  const gates = { ...NO_JUDGES, quality: { rubric: './rubric.md' } };

  test("is the session's outcome, and our own judge still decides", async () => {
    const { project, listEvents } = await setUp(
      {
        steps: { a: [{ say: 'First.', revise: 'Too thin.' }, 'Second.', 'Third.'] },
        quality: { a: [{ mark: 3 }, { mark: 9 }] },
      },
      { 'rubric.md': 'Be thorough.' },
    );
    const run = await project.run(withManaged({}, { gates }));
    expect(await listEvents('user.define_outcome')).toMatchObject([
      { description: 'Go.', rubric: { content: 'Be thorough.' } },
    ]);
    expect(run.eventsOf('session.graded').map(({ result }) => result)).toEqual(['needs_revision', 'satisfied']);
    expect(run.eventsOf('agent.replied').map(({ text }) => text)).toEqual(['Second.', 'Third.']);
    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1 });
  });

  test("that the service's grader gives up on leaves the answer, and not the agent's word to the grader", async () => {
    const drafts = ['One.', 'Two.', 'Three.'].map((say) => ({ say, revise: 'No.' }));
    const { project } = await setUp([...drafts, 'Understood.'], { 'rubric.md': 'Be thorough.' });
    expect((await project.run(withManaged({}, { gates }))).steps.a.output).toBe('Three.');
  });
});

test('a managed agent can review the files of another runtime, and changes none', async () => {
  const { project, model } = await setUp({
    steps: { a: 'Done.' },
    checks: { a: [call('Read', { file_path: 'a.txt' }), write('a.txt', 'changed'), { json: { passed: true } }] },
  });
  const run = await project.run({
    gates: NO_JUDGES,
    agents: { reviewer: { runtime: 'managed', tools: ['Read', 'Write'] } },
    steps: {
      make: { run: 'echo needle > a.txt' },
      a: { needs: 'make', prompt: 'Go.', gates: { checks: [{ agent: 'reviewer' }] } },
    },
  });
  expect([run.status, run.steps.a.files, project.read('artifacts/r/a.txt')]).toEqual(['passed', [], 'needle\n']);
  expect(JSON.stringify(model.calls.at(-1).request.messages)).toContain('needle');
});

test("threads are the step's delegations: their tools give evidence, and their words do not", async () => {
  const delegate = (prompt) => call('Agent', { subagent_type: 'analyzer', description: 'x', prompt });
  const { project, listSessions } = await setUp({
    steps: {
      a: [
        { tools: [delegate('Staff?'), delegate('Debt?')] },
        delegate('More?'),
        'Acme has 412 staff. Debt was $21.5 million.',
        'Acme has 412 staff.',
      ],
      'a@analyzer': [
        {
          tools: [call('Read', { file_path: 'a.txt' }), call('Glob', { pattern: '*' })],
          ...costing(0),
        },
        { say: 'Acme has 412 staff. Debt was $21.5 million.', ...costing(4) },
      ],
    },
  });
  const workflow = withManaged(
    { tools: ['Glob'] },
    { needs: 'make', delegates: 'analyzer', maxDelegations: 2, ...UNGATED },
    FACTS,
  );
  workflow.agents.analyzer = { runtime: 'managed', tools: ['Read'] };
  workflow.steps.make = { run: 'echo "Acme has 412 staff." > a.txt' };
  const run = await project.run(workflow);
  expect(run.steps.a).toMatchObject({
    status: 'passed',
    repairs: 1,
    delegations: [
      { agent: 'analyzer', description: 'Staff?', status: 'unchecked', costUsd: 0.04 },
      { description: 'Debt?', status: 'unchecked', costUsd: 0.04 },
      { description: 'More?', status: 'stopped', reason: expect.stringContaining('all of its delegations') },
    ],
  });
  expect(run.eventsOf('gate.ended').flatMap(({ findings }) => findings)).toMatchObject([
    { claim: 'Debt was $21.5 million.' },
  ]);
  expect(run.eventsOf('tool.call.pre')).toMatchObject(Array(2).fill({ tool: 'Read', delegate: 'analyzer' }));
  expect(
    run
      .eventsOf('policy.violation')
      .map(({ tool }) => tool)
      .slice(0, 3),
  ).toEqual(['Glob', 'Glob', 'Agent']);
  expect((await listSessions())[0].agent.multiagent).toMatchObject({
    workflows: { type: 'disabled' },
    subagents: { inline_agents: { type: 'disabled' } },
  });
  const { conversations } = await project.withBackend((backend) => readTranscript(backend, 'r', { step: 'a' }));
  expect(conversations[1].turns.map(({ text, toolCalls }) => text || toolCalls[0].tool)).toEqual([
    'Staff?',
    'Read',
    'Acme has 412 staff. Debt was $21.5 million.',
  ]);
  expect(run.steps.a.delegatesWaived).toBe('They only search.');
  const shown = await Promise.all([
    project.cli(['status', 'r']),
    project.cli(['report', 'r', '-o', 'r.md', '--format', 'markdown']),
  ]);
  expect(shown[0].stdout).toMatch(/Waived +gates on delegates: They only search/);
  expect(project.read('r.md')).toMatch(/gates on delegates \| They only search/);
  project.write({ 'gatework.yaml': { forbidWaivers: 'delegates' } });
  await expect(validateWorkflow(project.host, 'flow.yaml')).rejects.toThrow('delegates may not be waived');
});

test('a plan is written, routed and done by managed agents, whose files and findings flow as any others', async () => {
  const tasks = [
    { id: 'count', prompt: 'Count the staff.', requires: { counting: 0.5 } },
    { id: 'sum-up', prompt: 'Sum up.', agent: 'worker', needs: ['count'], inputs: ['count'] },
  ];
  const { project, listSessions } = await setUp({
    steps: {
      'a--plan': [{ json: { tasks: [{ ...tasks[0], needs: ['nothing'] }] } }, { json: { tasks } }],
      'a--count': [call('Read', { file_path: 'a.txt' }), write('staff.md', 'Acme has 412 staff.'), 'It has 412 staff.'],
      'a--sum-up': [call('Read', { file_path: 'staff.md' }), 'Acme has 977 staff.', 'Acme has 412 staff.'],
    },
  });
  const run = await project.run({
    ...withManaged({ tools: ['Read', 'Write'], capabilities: { counting: 1 } }, {}, FACTS),
    steps: {
      make: { run: 'echo "Acme has 412 staff." > a.txt' },
      a: { needs: 'make', plan: { goal: 'How big is Acme?', agent: 'worker', agents: 'worker' } },
    },
  });
  expect(run.steps).toMatchObject({
    a: { status: 'passed', output: 'Acme has 412 staff.' },
    'a--plan': { repairs: 1 },
    'a--count': { files: ['staff.md'], repairs: 0 },
    'a--sum-up': { repairs: 1 },
  });
  expect(await listSessions()).toHaveLength(3);
});

test("as the delegate of another runtime's coordinator, its answer and files are gated first", async () => {
  const { project, model } = await setUp({
    steps: {
      a: [call('Agent', { subagent_type: 'remote', description: 'x', prompt: 'Write.' }), 'Done.'],
      'a@remote': [write('a.txt', 'Hello.'), { say: 'Debt was $21.5 million.', ...costing(2) }, 'Written.'],
    },
  });
  const workflow = withManaged({ runtime: 'claude-code', tools: ['Write'] }, { delegates: 'remote' }, FACTS);
  workflow.agents.remote = { runtime: 'managed', tools: ['Write'] };
  const run = await project.run(workflow);
  expect(run.steps.a).toMatchObject({ files: ['a.txt'], delegations: [{ status: 'passed', costUsd: 0.02 }] });
  expect(JSON.stringify(model.calls.filter(({ headers }) => headers['x-gatework-agent'] === 'worker'))).not.toContain(
    '21.5',
  );
});
