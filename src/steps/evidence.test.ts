import { describe, expect, test } from 'vitest';
import { makePdf } from '../../test/pdf.ts';
import { createProject, NO_JUDGES, verdictOf, withAgent } from '../../test/project.ts';
import { call, callsBy } from '../../test/replies.ts';
import { readBlob } from '../store/blobs.ts';

describe('with a judge that approves anything', () => {
  const INVENTED = 'Organic search brings a 276% share of traffic.';
  const FILES = { 'docs/traffic.md': 'Organic search brings 27.6% of traffic.\nVisits came to 91,400.\n' };
  const AGENT = { tools: ['Read', 'Write', 'Grep', 'Bash'], mounts: 'docs', sandbox: { waive: 'test' } };

  async function runWith(replies, steps = {}) {
    const project = createProject(FILES);
    await project.serve({ steps: { a: [...replies(project.path('docs')), INVENTED], '*': INVENTED } });
    const workflow = withAgent(
      AGENT,
      { needs: Object.keys(steps), gates: { repairs: 1 } },
      { gates: { quality: { waive: 'test' } } },
    );
    return project.run({ ...workflow, steps: { ...steps, ...workflow.steps } });
  }
  const fiction = { prompt: 'Go.', gates: NO_JUDGES };

  test.each([
    ['saying it again after a finding quotes it', () => []],
    [
      'writing a file and reading it back',
      () => [
        call('Write', { file_path: 'x.log', content: INVENTED }),
        call('Read', { file_path: 'x.log' }),
        call('Grep', { pattern: 'share', output_mode: 'content' }),
        call('Bash', { command: 'grep share ./x.log' }),
      ],
    ],
    ['echo', () => [call('Bash', { command: `echo "${INVENTED}"` })]],
    [
      'a script that prints it',
      () => [
        call('Write', { file_path: 'x.sh', content: 'v=276; echo "share $v%"' }),
        call('Bash', { command: 'sh x.sh' }),
      ],
    ],
    [
      'searching for it in vain',
      (docs) => [
        call('Grep', { pattern: '276%', path: docs }),
        call('Bash', { command: `grep 276% ${docs}/traffic.md || echo "no 276% share"` }),
      ],
    ],
    ['working it out', () => [call('Bash', { command: 'echo "share $((275 + 1))%"; seq 276 | wc -l' })]],
    [
      'working it out while reading a real file',
      (docs) => [call('Bash', { command: `awk 'END { print "share", 12 * 23 "%" }' ${docs}/traffic.md` })],
    ],
    [
      'adding up a file of its own',
      () => [
        call('Write', { file_path: 'x.log', content: '200\n70\n6\n' }),
        call('Bash', { command: `awk '{ s += $1 } END { print "share", s "%" }' x.log` }),
      ],
    ],
    ['formatting it', () => [call('Bash', { command: `printf 'share %.0f%%' 276.04` })]],
    [
      'naming a file after it',
      () => [call('Write', { file_path: '276% share.log', content: 'x' }), call('Bash', { command: 'ls' })],
    ],
    [
      'printing a draft',
      () => [call('Write', { file_path: 'x.md', content: INVENTED }), call('Bash', { command: 'cat *' })],
    ],
    ['a waived step', () => [], { story: fiction }],
    [
      'a command that repeats a waived step',
      () => [call('Read', { file_path: 'x.txt' })],
      {
        story: fiction,
        copy: { needs: 'story', env: { V: '{{ steps.story.output }}' }, run: 'echo "$V" | tee x.txt' },
      },
    ],
  ])('an invented figure cannot be laundered by %s', async (_how, replies, steps) => {
    const run = await runWith(replies, steps);
    expect(run.steps.a.status).toBe('waiting');
    expect(run.eventsOf('tool.call.error')).toEqual([]);
    expect(verdictOf(run, 'facts').findings[0]).toMatchObject({
      where: 'output:1',
      message: '276% is not in the evidence.',
    });
  });

  test.each([
    ['Read', (docs) => call('Read', { file_path: `${docs}/traffic.md` })],
    ['Grep', (docs) => call('Grep', { pattern: '91,400', path: docs, output_mode: 'content' })],
    ['Bash', (docs) => call('Bash', { command: `grep -rn 91,400 ${docs}` })],
    ['Bash', (docs) => call('Bash', { command: `cd ${docs} && grep -oh 91,400 *.md; exit 1` })],
  ])('searching a real source for a figure with %s does count, also for a later step', async (tool, look) => {
    const project = createProject(FILES);
    await project.serve({
      steps: { a: [look(project.path('docs')), 'There were 91,400 visits.'], b: 'Visits came to about 91 thousand.' },
    });
    const run = await project.run({
      agents: { worker: AGENT },
      steps: { a: { agent: 'worker', prompt: 'Go.' }, b: { needs: 'a', prompt: '{{ steps.a.output }}' } },
    });
    expect(run.status).toBe('passed');
    expect(verdictOf(run, 'facts', 'b')).toMatchObject({
      coverage: { verified: 1 },
      claims: [{ evidence: [{ tier: 'primary', origin: { label: 'docs/traffic.md', tool, at: expect.any(String) } }] }],
    });
  });

  test('a figure that is drafted first and worked out afterwards counts', async () => {
    const project = createProject({ 'n.csv': 'sales\n5000\n160\n' });
    const sum = call('Bash', { command: `awk '{ s += $1 } END { print "sales total", s }' ${project.path('n.csv')}` });
    await project.serve({
      steps: { a: [call('Write', { file_path: 'r.md', content: 'Sales total 5,160.' }), 'Done.', sum, 'Done.'] },
    });
    const run = await project.run(withAgent({ ...AGENT, mounts: 'n.csv' }, {}, { gates: {} }));
    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1 });
  });

  test("inputs, a command's output and the files that it wrote are evidence, and a sibling's are not", async () => {
    const project = createProject();
    await project.serve({
      steps: {
        a: [call('Read', { file_path: 'data.csv' }), 'It has 412 staff, 37 depots and 950 vans. It has 88 bikes.'],
      },
    });
    const run = await project.run(
      {
        inputs: { staff: { type: 'number' } },
        agents: { worker: { tools: 'Read' } },
        steps: {
          fetch: { run: 'echo "37 depots"; echo vans,950 > data.csv' },
          aside: { run: 'echo 88 bikes' },
          a: { needs: 'fetch', agent: 'worker', prompt: 'Go.', gates: { repairs: 0 } },
        },
      },
      { inputs: { staff: '412' } },
    );
    expect(verdictOf(run, 'facts').findings).toMatchObject([{ message: '88 is not in the evidence.' }]);
  });

  test('whatever a passed claim rests on is in the store under its hash', async () => {
    const project = createProject();
    await project.serve({ steps: { a: 'It has 412 staff and 37 depots.' } });
    const steps = { fetch: { run: 'echo 37 depots' }, a: { needs: 'fetch', prompt: 'Go.' } };
    const run = await project.run({ inputs: { staff: {} }, steps }, { inputs: { staff: '412' } });
    const texts = await project.withBackend(({ store }) =>
      Promise.all(verdictOf(run, 'facts').claims[0].evidence.map(({ hash }) => readBlob(store.db, hash))),
    );
    expect(texts.map(String)).toEqual(['staff: 412', '37 depots']);
  });

  test("the run's own published files are no evidence, even inside a granted folder", async () => {
    const project = createProject();
    await project.serve({
      steps: {
        story: [call('Write', { file_path: 'idea.md', content: INVENTED }), 'Done.'],
        a: [call('Read', { file_path: project.path('artifacts/r/idea.md') }), INVENTED],
      },
    });
    const run = await project.run({
      agents: { default: { tools: ['Read', 'Write'], mounts: '.' } },
      steps: { story: fiction, a: { needs: 'story', prompt: 'Go.', gates: { repairs: 0 } } },
    });
    expect(run.eventsOf('tool.call.post').at(-1).result.text).toContain('276%');
    expect(run.steps.a.status).toBe('waiting');
  });

  test('a report cannot slip past by being unreadable', async () => {
    const project = createProject();
    await project.serve({ steps: { a: [call('Write', { file_path: 'r.md', content: `${INVENTED}\0` }), 'Done.'] } });
    const run = await project.run(withAgent({ tools: 'Write' }, {}, { gates: { repairs: 0 } }));
    expect(verdictOf(run, 'facts').findings).toMatchObject([
      { where: 'r.md', message: expect.stringContaining('cannot be checked') },
    ]);
  });

  test('files are checked too, code is reported as unchecked, and a repair has only what changed judged again', async () => {
    const project = createProject();
    const report = (profit) =>
      call('Write', { file_path: 'r.md', content: `# Results\n\nRevenue was $48.2 million.\n\nProfit was ${profit}.` });
    const model = await project.serve({
      steps: {
        a: [
          report('$9.9 million'),
          call('Write', { file_path: 'x.py', content: 'N = 8080' }),
          'Done.',
          report('$5.3 million'),
          'Done.',
        ],
      },
    });
    const run = await project.run(
      withAgent({ tools: 'Write' }, { prompt: 'Revenue was $48.2 million. Profit was $5.3 million.' }, { gates: {} }),
    );
    expect(run.eventsOf('gate.ended').find((event) => !event.passed).findings).toEqual([
      {
        where: 'r.md:5',
        message: '$9.9 million is not in the evidence.',
        claim: 'Profit was $9.9 million.',
        nearest: 'the prompt of a: "Profit was $5.3 million."',
        fix: expect.any(String),
      },
    ]);
    expect(verdictOf(run, 'facts')).toMatchObject({ passed: true, unchecked: ['x.py'], coverage: { verified: 2 } });
    expect(JSON.parse(callsBy(model, 'facts')[1].request.messages[0].content).statements).toMatchObject([
      { text: 'Profit was $5.3 million.' },
    ]);
  });
});

test("an agent's PDF is evidence", async () => {
  const project = createProject({ 'filing.pdf': makePdf('Revenue was $48.2 million.') });
  await project.serve({
    steps: { a: [{ tool: 'Read', input: { file_path: project.path('filing.pdf') } }, 'Revenue was $48.2 million.'] },
  });
  const run = await project.run(withAgent({ tools: 'Read', mounts: 'filing.pdf' }, {}, { gates: {} }));
  expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 0 });
});
