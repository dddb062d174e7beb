import { describe, expect, test } from 'vitest';
import { tally } from '../../test/bill.mjs';
import { createProject, KEY, withAgent, withPrompt, withShell } from '../../test/project.ts';
import { bash } from '../../test/replies.ts';
import { DAY_MS } from '../budget/payer.ts';
import { PART_BYTES } from '../store/blobs.ts';
import { prune } from './prune.ts';

const ALICE_KEY = 'alices-key-not-a-real-one';

function withAlice(alice, files = {}) {
  const project = createProject({
    'gatework.yaml': { principals: { alice: { apiKey: 'ALICE_KEY', ...alice } } },
    ...files,
  });
  project.host.env.ALICE_KEY = ALICE_KEY;
  return project;
}

describe('a principal', () => {
  test("calls with its own key, never with the worker's", async () => {
    const project = withAlice({}, { 'flow.yaml': withPrompt() });
    const model = await project.serve({ steps: { a: 'Done.' } });
    expect((await project.cli(['run', 'flow.yaml', '--as', 'alice', '--id', 'r', '--json'])).json().principal).toBe(
      'alice',
    );
    await project.cli(['run', 'flow.yaml']);
    expect(model.calls.map(({ headers }) => headers['x-api-key'])).toEqual([ALICE_KEY, KEY]);
    for (const [args, env, message] of [
      [['--as', 'alice'], { ALICE_KEY: '' }, 'ALICE_KEY, which is not set'],
      [['--as', 'alise'], {}, 'Did you mean alice'],
      [['--id', 'r'], {}, 'as another principal'],
    ])
      expect(await project.cli(['run', 'flow.yaml', ...args], env)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
  });

  test.each([
    [withAgent({ model: 'opus' }), 'may not use claude-opus'],
    [withAgent({ tools: 'Write' }), 'may not use Write'],
    [withAgent({ tools: 'mcp__crm__delete' }, {}, { mcp: { crm: { command: 'x' } } }), 'may not use mcp__crm__delete'],
    [withAgent({ tools: 'mcp__hr__*' }, {}, { mcp: { hr: { command: 'x' } } }), 'may not use mcp__hr__*'],
    [{ steps: { a: { run: 'true', secrets: 'OTHER' } } }, 'may not use the secret OTHER'],
    [{ steps: { a: { run: 'true', secrets: 'constructor' } } }, 'may not use the secret constructor'],
  ])('is never widened by a workflow: %j', async (workflow, message) => {
    const project = withAlice({
      models: 'sonnet',
      tools: 'Read',
      mcpTools: 'mcp__crm__read_*',
      secrets: ['CRM_TOKEN'],
    });
    await expect(project.run(workflow, { principal: 'alice' })).rejects.toThrow(message);
  });

  test.each([
    [{ approve: 'bash' }, 'Did you mean Bash'],
    [{ tools: 'Raed' }, 'Did you mean Read'],
    [{ apiKey: 'pasted-key' }, /^(?!.*pasted-key).*apiKey cannot be that/s],
  ])('is refused with %j', async (entry, message) => {
    await expect(withAlice(entry).run(withPrompt())).rejects.toThrow(message);
  });

  test.each(['ALICE_KEY', 'ANTHROPIC_API_KEY', 'GATEWORK_DATABASE_URL'])(
    'not even the default one can have %s as a secret',
    async (secrets) => {
      await expect(withAlice({}).run({ steps: { a: { run: 'true', secrets } } })).rejects.toThrow('cannot be a secret');
    },
  );

  test('that loses a model while its run is stopped cannot call it when the run is resumed', async () => {
    const project = withAlice({});
    const model = await project.serve({ steps: { a: 'Done.' } });
    await project.run(withPrompt({}, { budget: 0 }), { principal: 'alice' });
    project.write({ 'gatework.yaml': { principals: { alice: { models: 'haiku' } } } });
    const run = await project.resume({ capNanos: 1e9 });
    expect([run.status, run.eventsOf('policy.violation').length, model.calls]).toEqual(['failed', 1, []]);
  });

  test('stays under its cap when two processes spend at once', async () => {
    const project = withAlice({ budget: 2 }, { 'flow.yaml': withPrompt({ each: Array(40).fill(0) }) });
    const model = await project.serve({
      steps: { a: { say: 'Done.', delay: '200ms', usage: { output_tokens: 8000 } } },
    });
    const runs = await Promise.all([0, 1].map(() => project.cli(['run', 'flow.yaml', '--as', 'alice', '--json'])));
    expect(runs.map(({ code }) => code)).toEqual([3, 3]);
    expect(tally(model.calls)).toBeGreaterThan(1.9);
    expect(tally(model.calls)).toBeLessThanOrEqual(2);
    expect(Object.values(runs[0].json().steps).at(-1).overBudget).toBe('principal');
    expect((await project.cli(['spend', '--json'])).json().caps).toMatchObject([
      { principal: 'alice', period: 'total', spentUsd: expect.closeTo(tally(model.calls), 8) },
    ]);
  });

  test('has its daily cap back the next day, but not its total, and not by pruning', async () => {
    const project = withAlice({ budget: { daily: 0.1, total: 0.15 } });
    const model = await project.serve({ steps: { a: { say: 'Done.', usage: { output_tokens: 'max' } } } });
    const spend = (id) => project.run(withPrompt(), { id, principal: 'alice' });
    await spend('first');
    await project.withBackend((backend) => prune(project.host, backend, { ids: ['first'], olderThanMs: 0 }));
    expect((await spend('r')).steps.a.reason).toContain("principal's $0.10 daily cap");
    const yesterday = { day: Math.floor(Date.now() / DAY_MS) - 1 };
    await project.withBackend(({ store }) => store.db.updateTable('spending').set(yesterday).execute());
    await project.resume();
    expect((await spend('last')).steps.a.reason).toContain("principal's $0.15 total cap");
    expect(tally(model.calls)).toBeGreaterThan(0.13);
    expect(tally(model.calls)).toBeLessThanOrEqual(0.15);
    expect((await project.cli(['spend'])).stdout).toMatch(/alice +\(pruned\).*alice +flow +1 /s);
  });
});

test('spend adds up by each dimension, and leaves scripted runs apart', async () => {
  const project = withAlice({});
  const model = await project.serve({ steps: { a: 'Done.' } });
  await project.run(withPrompt({ each: [0, 1] }, { gates: {} }), { principal: 'alice' });
  await project.run(withPrompt(), { id: 'free', script: { steps: { a: 'Done.' } } });
  const spend = async (...args) => (await project.cli(['spend', '--json', ...args])).json();
  const { rows, costUsd } = await spend('--by', 'principal,workflow,step,role,subagent,model');
  expect(costUsd).toBeCloseTo(tally(model.calls), 9);
  expect(rows.find(({ role }) => role === 'agent')).toMatchObject({
    principal: 'alice',
    workflow: 'flow',
    step: 'a',
    model: 'claude-sonnet-5-6',
    calls: 2,
  });
  expect((await spend('--scripted', '--by', 'run')).rows).toMatchObject([{ run: 'free', calls: 1 }]);
  expect((await spend('--since', '2999-01-01')).rows).toEqual([]);
  expect((await spend('--since', '2027-02-30')).error).toContain('UTC day');
});

describe('a secret', () => {
  const TOKEN = 'tok/en"+7c41e9b0';

  test('reaches the process that was granted it, and is in no event, transcript, output, artifact or request', async () => {
    const project = createProject();
    project.host.env.CRM_TOKEN = TOKEN;
    const leak = `printf %s "$CRM_TOKEN" > ${project.path('seen')}; printenv CRM_TOKEN | tee $GATEWORK_STEP_ID.log; printenv CRM_TOKEN | base64`;
    const model = await project.serve({ steps: { a: [bash(leak), bash('printenv CRM_TOKEN; false'), 'Done.'] } });
    const workflow = withShell({ secrets: 'CRM_TOKEN' });
    const acrossParts = `{ head -c ${PART_BYTES - 5} /dev/zero; printenv CRM_TOKEN; } > big`;
    Object.assign(workflow.steps, {
      b: { secrets: 'CRM_TOKEN', run: `${leak}; ${acrossParts}` },
      c: { secrets: 'CRM_TOKEN', run: 'printenv CRM_TOKEN >&2; false' },
      d: { run: 'echo "[$CRM_TOKEN]"' },
    });
    const { steps } = await project.run(workflow);
    expect([project.read('seen'), steps.d.output, project.read('artifacts/r/a.log')]).toEqual([
      TOKEN,
      '[]',
      `${'*'.repeat(TOKEN.length)}\n`,
    ]);
    expect(steps.b.output).toMatch(/^\[redacted CRM_TOKEN]\n\[redacted CRM_TOKEN]/);
    expect(JSON.stringify(model.calls) + (await project.dump()) + project.read('artifacts/r/big')).not.toMatch(
      /7c41e9b0|dG9rL2Vu/,
    );
  });

  test.each([
    [undefined, {}, 'needs the secret CRM_TOKEN'],
    ['short', {}, '8 characters or more'],
    [TOKEN, { note: `Use ${TOKEN}` }, 'hold the value of CRM_TOKEN'],
  ])('that is %s, with the inputs %j, starts nothing', async (value, inputs, message) => {
    const project = createProject();
    project.host.env.CRM_TOKEN = value;
    const workflow = { inputs: { note: { default: '' } }, steps: { a: { run: 'true', secrets: 'CRM_TOKEN' } } };
    await expect(project.run(workflow, { inputs })).rejects.toThrow(message);
  });
});
