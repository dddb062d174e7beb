import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { holdReplies } from '../../test/loopback.ts';
import { createProject, NO_JUDGES, verdictOf } from '../../test/project.ts';
import { call, callsBy } from '../../test/replies.ts';

const withNext = (step) => ({
  steps: { a: { prompt: 'Revenue was $48.2 million.', ...step }, next: { needs: 'a', run: 'true' } },
});
const HELD = { status: 'waiting', steps: { a: { status: 'waiting', output: null }, next: { status: 'pending' } } };

test('all four gates run without being asked for, and each verdict is of the same work', async () => {
  const project = createProject();
  await project.serve({ steps: { a: 'Revenue was $48.2 million.' } });
  const run = await project.run(withNext({ gates: { checks: 'grep -q Revenue' } }));
  expect(run.steps.a.gates.map((verdict) => [verdict.gate, verdict.passed])).toEqual(
    ['output', 'checks', 'facts', 'quality'].map((name) => [name, true]),
  );
  expect(
    new Set(
      run
        .eventsOf('gate.ended')
        .filter((event) => event.step === 'a')
        .map((event) => event.subject),
    ).size,
  ).toBe(1);
});

test('a waived gate calls no judge, and shows its reason', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: 'There were 276 dragons.' } });
  const run = await project.run(withNext({ gates: { facts: { waive: 'fiction' } } }));
  expect(verdictOf(run, 'facts')).toEqual({ gate: 'facts', passed: true, findings: [], waived: 'fiction' });
  expect(model.calls.map((one) => one.role)).toEqual(['agent', 'quality']);
});

describe('checks', () => {
  test('one that fails twelve times running leaves the step waiting, and nothing after it starts', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: 'Done.' } });
    const run = await project.run(withNext({ gates: { checks: ['echo too vague; exit 1'], repairs: 11 } }));
    expect(run).toMatchObject(HELD);
    expect(run.steps.a).toMatchObject({
      draft: 'Done.',
      reason: 'It needs a person: the checks gate did not pass after 11 repairs.',
    });
    expect(model.calls).toHaveLength(12);
    expect(model.calls[11].request.messages.at(-1).content).toContain('- too vague');
  });

  test.each([
    ['is missing', 'no-such-linter', 'exit 127'],
    ['is killed', 'kill -KILL $$', 'exit 137'],
    ['hangs', 'sleep 60', 'did not answer within'],
  ])('one that %s has not passed, and costs no repair', async (_how, check, finding) => {
    const project = createProject();
    const model = await project.serve({ steps: { a: 'Done.' } });
    const run = await project.run(
      withNext({ gates: { checks: check, timeout: check === 'sleep 60' ? '100ms' : '1m' } }),
    );
    expect(run).toMatchObject(HELD);
    expect(verdictOf(run, 'checks')).toMatchObject({
      broken: true,
      findings: [{ message: expect.stringContaining(finding) }],
    });
    expect(model.calls).toHaveLength(1);
  });

  test('what one writes is discarded, before the next check and before publishing', async () => {
    const project = createProject();
    const checks = [
      'echo spoiled > kept; rm other; mkdir -p junk/deep; touch junk/deep/x',
      'test "$(cat kept other)" = "$(printf "1\\n2")" && test ! -e junk',
    ];
    const run = await project.run({ steps: { a: { run: 'echo 1 > kept; echo 2 > other', gates: { checks } } } });
    expect(run.steps.a).toMatchObject({ status: 'passed', files: ['kept', 'other'] });
    expect(project.read('artifacts/r/kept')).toBe('1\n');
  });

  test("a command's output must fit its schema too", async () => {
    const run = await createProject().run({
      steps: { a: { run: 'echo 1 > f; echo nope', output: { type: 'object' } }, next: { needs: 'a', run: 'true' } },
    });
    expect(run).toMatchObject(HELD);
    expect(existsSync(`${run.artifactsDir}/f`)).toBe(false);
  });

  test('an agent can be a check: its findings are repaired, its writes discarded, its spend shown as gates', async () => {
    const project = createProject();
    await project.serve({
      steps: { a: 'Done.' },
      checks: {
        a: [
          call('Write', { file_path: 'notes.md', content: 'x' }),
          'A long report.',
          { json: { passed: false, findings: ['No source is named.'] } },
        ],
      },
    });
    const run = await project.run({
      agents: { auditor: { tools: 'Write' } },
      ...withNext({ gates: { checks: { agent: 'auditor' }, repairs: 1 } }),
    });
    expect(run).toMatchObject(HELD);
    expect(run.steps.a).toMatchObject({ repairs: 1, files: [] });
    expect(verdictOf(run, 'checks').findings).toEqual([{ message: 'auditor: No source is named.' }]);
    expect(run.gateCostUsd).toBeGreaterThan(run.costUsd / 2);
  });

  test.each([
    [{ json: { passed: true } }, 'passed'],
    ['Looks good to me!', 'waiting'],
  ])('a reviewer that answers %j leaves the step %s', async (answer, status) => {
    const project = createProject();
    await project.serve({ steps: { a: 'Done.' }, checks: { a: answer } });
    const run = await project.run({
      agents: { auditor: {} },
      gates: NO_JUDGES,
      ...withNext({ gates: { checks: [{ agent: 'auditor' }] } }),
    });
    expect(run.steps.a).toMatchObject({ status, repairs: 0 });
  });
});

describe.each(['facts', 'quality'])('a %s judge', (role) => {
  test.each([
    ['answers nonsense', 'PASS, 10/10!'],
    ['answers in the wrong shape', { json: { rulings: [], passed: true, score: 10 } }],
    ['is cut off', { stop: 'max_tokens' }],
    ['is down', { fault: 500, retryAfter: 0 }],
  ])('that %s is retried, then leaves the step waiting at no cost in repairs', async (_how, reply) => {
    const project = createProject();
    const model = await project.serve({ steps: { a: 'Revenue was $48.2 million.' }, [role]: { a: reply } });
    const run = await project.run(withNext());
    expect(run).toMatchObject(HELD);
    expect(verdictOf(run, role)).toMatchObject({ passed: false, broken: true });
    expect(run.eventsOf('gate.retrying')).toHaveLength(2);
    expect(callsBy(model, 'agent')).toHaveLength(1);
  });

  test('that comes to its senses lets the step pass', async () => {
    const project = createProject();
    await project.serve({ steps: { a: 'Revenue was $48.2 million.' }, [role]: { a: ['Hmm.', {}] } });
    expect((await project.run(withNext())).steps.a).toMatchObject({ status: 'passed', repairs: 0 });
  });
});

describe('quality', () => {
  test("the score is the mean of the marks for the rubric's criteria, and only low marks go back", async () => {
    const project = createProject({
      'rubric.md': '# Profile\n\n- Depth: it goes past the home page.\n- Tone: it is neutral.\n  - No slogans.\n',
      'gatework.yaml': 'judge: opus',
    });
    const marks = (depth) => ({
      json: {
        marks: [
          { id: 2, reason: 'Fine.', mark: 9 },
          { id: 1, reason: 'Thin.', mark: depth },
        ],
      },
    });
    const model = await project.serve({ steps: { a: 'Done.' }, quality: { a: [marks(6), marks(7)] } });
    const run = await project.run(withNext({ gates: { quality: { rubric: './rubric.md', min: 8 } } }));
    expect(run.eventsOf('gate.ended').filter((event) => event.gate === 'quality')).toMatchObject([
      { passed: false, score: 7.5, findings: [{ message: 'Depth was marked 6 of 10. Thin.' }] },
      { passed: true, score: 8 },
    ]);
    expect(callsBy(model, 'quality')[0].request.model).toBe('claude-opus-5-6');
  });

  test('facts and quality are judged side by side', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: 'Revenue was $48.2 million.' } });
    const release = await holdReplies(project, model, (number) => number > 1);
    const running = project.run(withNext());
    await expect.poll(() => model.calls.length).toBe(3);
    release();
    const run = await running;
    expect(
      run.events
        .filter((event) => event.type.startsWith('call.'))
        .slice(2)
        .map((event) => event.type),
    ).toEqual(['call.held', 'call.held', 'call.settled', 'call.settled']);
  });
});
