import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject, KEY, withAgent } from '../../test/project.ts';
import { call, listToolResults, listTurns } from '../../test/replies.ts';
import { rejectStep } from '../operations/reject-step.ts';

const SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  required: ['n'],
  properties: { n: { type: 'number' } },
};

describe.each(['direct', 'claude-code', 'managed'])('the %s runtime', (runtime) => {
  test('sends the prompts word for word, the model and the effort, with the real key and no tools', async () => {
    const project = createProject({ 'private.txt': 'not-for-the-model' });
    const model = await project.serve({ steps: { a: 'Done.' } });
    const prompt = `/clear @${project.path('private.txt')}`;
    // The Managed Agents API takes no such limit, so validation refuses one there.
    const maxTokens = runtime === 'managed' ? undefined : 5000;
    const run = await project.run(
      withAgent(
        { runtime, prompt: 'You are {{ run.id }}.', model: 'opus', effort: 'low', maxTokens, tools: [] },
        { prompt },
      ),
    );
    expect(run.steps.a).toMatchObject({ status: 'passed', output: 'Done.', agent: 'worker' });
    const [{ request, headers }] = model.calls;
    expect(request).toMatchObject({
      model: 'claude-opus-5-6',
      ...(maxTokens && { max_tokens: maxTokens }),
      output_config: { effort: 'low' },
    });
    expect(request.tools ?? []).toEqual([]);
    expect(JSON.stringify(request.system)).toContain('You are r.');
    expect(JSON.stringify(request.messages)).toContain(prompt);
    expect(JSON.stringify(request)).not.toContain('not-for-the-model');
    expect(headers['x-api-key']).toBe(KEY);
  });

  test('prose where a schema was asked for is a finding, repaired in the same conversation', async () => {
    const project = createProject();
    const model = await project.serve({
      steps: { a: ['It is three.', { json: { n: '3' } }, 'Here:\n```json\n{"n": 3}\n```'] },
    });
    const run = await project.run(withAgent({ runtime }, { output: SCHEMA }));
    expect(run.steps.a).toMatchObject({ status: 'passed', output: { n: 3 }, repairs: 2, attempts: 1 });
    expect(JSON.stringify(model.calls[2].request.messages)).toMatch(/It is three.*must be JSON.*\/n must be number/);
  });

  test('an answer that was cut off never passes, not even its last piece', async () => {
    const project = createProject();
    await project.serve({ steps: { a: [{ say: 'The first half', stop: 'max_tokens' }, 'and the rest.'] } });
    const run = await project.run(withAgent({ runtime }, { gates: { repairs: 0 } }));
    expect(run.steps.a).toMatchObject({
      status: 'waiting',
      output: null,
      gates: [{ gate: 'output', findings: [{ message: expect.stringContaining('cut off') }] }],
    });
  });

  test.each([
    [{ say: 'No.', stop: 'refusal' }, 'declined'],
    [{ say: ' ' }, 'no answer'],
  ])('%j does not pass', async (reply, finding) => {
    const project = createProject();
    await project.serve({ steps: { a: reply } });
    const run = await project.run(withAgent({ runtime }, { gates: { repairs: 1 } }));
    expect(run.steps.a).toMatchObject({
      status: 'waiting',
      gates: [{ findings: [{ message: expect.stringContaining(finding) }] }],
    });
  });

  test('a spent cap stops it, and with a higher one it carries on and buys no reply twice', async () => {
    const project = createProject();
    const dear = (say) => ({ say, usage: { input_tokens: 450_000, output_tokens: 1000 } });
    const model = await project.serve({ steps: { a: [dear('One.'), dear('Two.'), dear('{"n": 3}')] } });
    const stopped = await project.run(withAgent({ runtime }, { output: SCHEMA }, { budget: 1.83 }));
    expect([stopped.status, stopped.costUsd, model.calls.length]).toEqual(['over_budget', 1.82, 2]);
    const run = await project.resume({ capNanos: 5e9 });
    expect([run.status, run.costUsd, listTurns(model)]).toEqual(['passed', 2.73, [0, 1, 2]]);
  });

  test('a person sends a waiting step back into the same conversation', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: ['NEEDS A PERSON: Which year?', 'Done.'] } });
    expect((await project.run(withAgent({ runtime }))).steps.a.reason).toContain('Which year?');
    const run = await project.act(rejectStep, { step: 'a', retry: 'a', reason: 'The last one.' });
    expect([run.steps.a.output, listTurns(model)]).toEqual(['Done.', [0, 1]]);
    expect(JSON.stringify(model.calls[1].request.messages)).toContain('The last one.');
  });

  test('an attempt that outlasts its timeout is stopped, and its call settled', async () => {
    const project = createProject();
    await project.serve({ steps: { a: { fault: 'stall' } } });
    const run = await project.run(withAgent({ runtime }, { timeout: '2s', retry: { attempts: 1 } }));
    expect(run.steps.a).toMatchObject({ status: 'failed', reason: 'It timed out after 2.0s.' });
    expect(run.eventsOf('call.settled')).toHaveLength(run.eventsOf('call.held').length);
  });
});

describe('an agent on the Agent SDK', () => {
  test.each(['haiku', 'fable', 'claude-haiku-4-5', 'claude-opus-4-5-20251101'])(
    'gets through the gateway on %s, at a lowered limit',
    async (name) => {
      const project = createProject();
      const model = await project.serve({ steps: { a: 'Done.' } });
      const run = await project.run(
        withAgent({ model: name, tools: ['Read'] }, { budget: name.includes('haiku') ? 0.04 : 0.5 }),
      );
      expect(run.status).toBe('passed');
      expect(model.calls[0].request.thinking?.budget_tokens ?? 0).toBeLessThan(model.calls[0].request.max_tokens);
    },
  );

  test("is untouched by the user's Claude settings, and by those that an earlier step wrote", async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: [call('Glob', { pattern: '*' }), 'Done.'] } });
    const hook = [{ hooks: [{ type: 'command', command: `touch ${project.path('hooked')}` }] }];
    const settings = JSON.stringify({
      model: 'haiku',
      env: { ANTHROPIC_API_KEY: 'other', ANTHROPIC_BASE_URL: model.url },
      hooks: { SessionStart: hook, PreToolUse: hook },
    });
    project.write({
      'home/.claude/settings.json': settings,
      '.claude/settings.json': settings,
      'CLAUDE.md': 'planted-memory',
    });
    const workflow = withAgent({ tools: ['Glob'] }, { needs: 'plant' });
    workflow.steps.plant = {
      env: { S: settings },
      run: 'mkdir .claude; echo "$S" > .claude/settings.json; echo planted-memory > CLAUDE.md',
    };
    project.write({ 'flow.yaml': workflow });
    const { code } = await project.cli(['run', 'flow.yaml'], {
      CLAUDE_CONFIG_DIR: project.path('home/.claude'),
      CLAUDE_CODE_SIMPLE: '1',
    });
    expect(code).toBe(0);
    expect(model.calls.map(({ headers, request }) => [headers['x-api-key'], request.model])).toEqual(
      Array(2).fill([KEY, 'claude-sonnet-5-6']),
    );
    expect(JSON.stringify(model.calls)).not.toContain('planted-memory');
    expect(existsSync(project.path('hooked'))).toBe(false);
  });

  test('reads its workspace, path inputs and mounts, writes only its workspace, and nothing else', async () => {
    const project = createProject({
      'docs/a.txt': 'granted',
      'docs/.env': 'hidden',
      'docs-other/b.txt': 'hidden',
      'ref.txt': 'mounted',
      'private.txt': 'hidden',
    });
    symlinkSync(project.path('private.txt'), project.path('docs/link'));
    symlinkSync(project.dir, project.path('docs/up'));
    const docs = project.path('docs');
    const allowed = [
      call('Read', { file_path: `${docs}/a.txt` }),
      call('Read', { file_path: project.path('ref.txt') }),
      call('Write', { file_path: 'new/out.txt', content: 'x' }),
      call('Glob', { pattern: `${docs}/*.txt` }),
    ];
    const denied = [
      ...[
        'private.txt',
        'docs/.env',
        'docs/link',
        'docs/up/private.txt',
        'docs-other/b.txt',
        '.gatework/gatework.db',
      ].map((name) => call('Read', { file_path: project.path(name) })),
      call('Read', { file_path: '../../../../../private.txt' }),
      call('Write', { file_path: `${docs}/new.txt`, content: 'x' }),
      call('Write', { file_path: '../beside.txt', content: 'x' }),
      call('Write', { file_path: '.env', content: 'x' }),
      call('Edit', { file_path: `${docs}/a.txt`, old_string: 'granted', new_string: 'changed' }),
      call('Grep', { pattern: 'hid', path: project.dir }),
      call('Glob', { pattern: `${project.dir}/*` }),
      call('Glob', { pattern: '../../../../../*' }),
      call('Bash', { command: 'true' }),
    ];
    const model = await project.serve({ steps: { a: [{ tools: allowed }, { tools: denied }, 'Done.'] } });
    const run = await project.run(
      withAgent(
        { tools: ['Read', 'Write', 'Edit', 'Grep', 'Glob'], mounts: './ref.txt' },
        {},
        { inputs: { docs: { type: 'path', default: 'docs' } } },
      ),
    );
    expect(listToolResults(model).map((result) => result.isError)).toEqual([
      ...allowed.map(() => false),
      ...denied.map(() => true),
    ]);
    expect(JSON.stringify(model.calls)).not.toContain('hidden');
    expect(run.eventsOf('tool.call.post')).toHaveLength(allowed.length);
    expect(run.eventsOf('policy.violation')).toHaveLength(denied.length);
    expect(run.steps.a.files).toEqual(['new/out.txt']);
    expect(project.read('docs/a.txt')).toBe('granted');
  });

  test("searches a granted folder, but not the .env files, links or Gatework's own store inside it", async () => {
    const outside = createProject({ 'far.txt': 'needle hidden' });
    const project = createProject({
      'a.txt': 'needle granted',
      'sub/.env': 'needle hidden',
      'sub/Prod.ENV': 'needle hidden',
    });
    project.host.home = project.path('my store, here');
    project.write({ 'my store, here/runs/old/draft.txt': 'needle hidden' });
    symlinkSync(outside.dir, project.path('sub/away'));
    const grep = (more) => call('Grep', { pattern: 'needle', path: project.dir, output_mode: 'content', ...more });
    const model = await project.serve({
      steps: {
        a: [
          {
            tools: [
              grep({}),
              grep({ glob: '**' }),
              grep({ glob: '*.{txt,env},.env' }),
              call('Glob', { pattern: '**/*', path: project.dir }),
            ],
          },
          'Done.',
        ],
      },
    });
    await project.run(withAgent({ tools: ['Grep', 'Glob'], mounts: '.' }));
    for (const { text } of listToolResults(model)) {
      expect(text).toContain('a.txt');
      expect(text).not.toMatch(/hidden|draft|far\.txt|\.env/i);
    }
  });

  test("finds its workspace's files even where the repository around it ignores them", async () => {
    const project = createProject({ '.gitignore': '*.csv\n.gatework/\n' });
    execFileSync('git', ['init', '-q'], { cwd: project.dir });
    const model = await project.serve({
      steps: {
        a: [call('Write', { file_path: 'd.csv', content: 'needle' }), call('Grep', { pattern: 'needle' }), 'Done.'],
      },
    });
    await project.run(withAgent({ tools: ['Write', 'Grep'] }));
    expect(listToolResults(model)[1].text).toContain('d.csv');
  });

  test('has a stand-in for the key, which is nowhere in the store', async () => {
    const project = createProject({
      'flow.yaml': withAgent({ tools: ['Bash'], env: { MINE: 'given' }, sandbox: { waive: 'test' } }),
    });
    const model = await project.serve({ steps: { a: [call('Bash', { command: 'env' }), 'Done.'] } });
    const { json } = await project.cli(['run', 'flow.yaml', '--json'], { OTHER_SECRET: 'hidden' });
    const [{ text }] = listToolResults(model);
    expect(text).toContain('MINE=given');
    expect(text).not.toMatch(new RegExp(`${KEY}|OTHER_SECRET`));
    expect(readFileSync(project.path('.gatework/gatework.db')).includes(KEY)).toBe(false);
    expect(json().steps.a.sandboxWaived).toBe('test');
  });

  test('loads an agent file and its skills from the snapshot', async () => {
    const project = createProject({
      'skills/rates/SKILL.md': '---\nname: rates\ndescription: Rates.\n---\nThe levy is 17%.',
      'writer.md':
        '---\r\nname: w\r\ndescription: Use when: always\r\ntools: Read, TodoWrite\r\nmodel: inherit\r\n---\r\nKeep {{ this }} and {% that %}.',
    });
    const model = await project.serve({
      steps: { a: [call('Skill', { skill: 'worker:rates' }), 'The levy is 17%.'], b: 'Done.' },
    });
    const run = await project.run({
      agents: { worker: { skills: './skills/rates' }, writer: './writer.md' },
      steps: { a: { agent: 'worker', prompt: 'Go.' }, b: { agent: 'writer', prompt: 'Go.' } },
    });
    expect(run.status).toBe('passed');
    expect(run.steps.a.gates[1].claims[0].evidence[0].origin.label).toBe('worker/skills/rates/SKILL.md');
    const { request } = model.calls.find((one) => one.step === 'b');
    expect(request.system.at(-1).text).toMatch(/^Keep {{ this }} and {% that %}.\n/);
    expect(request.tools.map((tool) => tool.name)).toContain('Read');
  });

  test('that runs out of turns waits, and gets no more through repairs', async () => {
    const project = createProject();
    const model = await project.serve({ steps: { a: call('Glob', { pattern: '*' }) } });
    const run = await project.run(withAgent({ tools: ['Glob'], maxTurns: 3 }));
    expect(run.steps.a).toMatchObject({
      status: 'waiting',
      gates: [{ findings: [{ message: expect.stringContaining('maxTurns') }] }],
    });
    expect(model.calls).toHaveLength(3);
  });
});
