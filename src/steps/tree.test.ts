import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { createProject, HAS_SANDBOX, withAgent, withShell } from '../../test/project.ts';
import { bash, listToolResults, read } from '../../test/replies.ts';
import { rerun } from '../operations/rerun.ts';

const FIX_BUG = fileURLToPath(new URL('../../examples/fix-bug/', import.meta.url));
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, encoding: 'utf8' });

describe('workspace.from', () => {
  test('starts every step from a repository as it stands, leaves that untouched, and yields a diff that git applies', async () => {
    const project = createProject({
      'repo/.gitignore': '*.log\nbuild/',
      'repo/src/é x.txt': 'one\r\n',
      'repo/gone.txt': 'x',
      'repo/tool': 'echo',
      'repo/tracked.log': 'kept',
      'repo/.env': 'K=1',
    });
    const repo = project.path('repo');
    symlinkSync('tool', `${repo}/link`);
    git(repo, 'init', '-q');
    git(repo, 'add', '-f', '.');
    git(repo, 'commit', '-qm', 'First');
    project.write({ 'repo/untracked.txt': 'new', 'repo/ignored.log': 'x' });
    const before = git(repo, 'status', '--short');
    const edit = String.raw`LC_ALL=C ls -A | xargs; printf 'two\r\n' >> 'src/é x.txt'; rm gone.txt; chmod +x tool; printf '\0\1' > new.bin; mkdir build; touch build/out run.log`;
    const run = await project.run({
      workspace: { from: 'repo' },
      steps: { a: { run: edit }, b: { needs: 'a', run: 'cat link' } },
    });

    expect([run.steps.a.output, run.steps.b.output]).toEqual([
      '.gitignore gone.txt link src tool tracked.log untracked.txt',
      'echo',
    ]);
    expect(git(repo, 'status', '--short')).toBe(before);
    expect(readdirSync(project.path('artifacts/r')).sort()).toEqual(['new.bin', 'src', 'tool', 'workspace.diff']);
    git(repo, 'apply', project.path('artifacts/r/workspace.diff'));
    expect([project.read('repo/src/é x.txt'), project.read('repo/new.bin'), project.exists('repo/gone.txt')]).toEqual([
      'one\r\ntwo\r\n',
      '\0\x01',
      false,
    ]);
    expect(git(repo, 'diff', '--summary')).toContain('100755 tool');
  });

  test("its files are evidence until an agent changes them, and a change to the folder reruns the run's steps", async () => {
    const project = createProject({ 'docs/a.txt': 'It has 412 staff.', 'docs/b.txt': 'Nothing.' });
    const replies = [
      read('a.txt'),
      read('b.txt'),
      { tool: 'Write', input: { file_path: 'b.txt', content: 'It has 913 stores.' } },
      read('b.txt'),
      'It has 412 staff.',
    ];
    await project.serve({ steps: { a: replies } });
    const top = { inputs: { docs: { type: 'path' } }, workspace: { from: '{{ inputs.docs }}' }, gates: { repairs: 0 } };
    const run = await project.run(withAgent({ tools: ['Read', 'Write'] }, {}, top), { inputs: { docs: 'docs' } });
    expect(run.steps.a.gates[1].findings).toMatchObject([
      { where: 'b.txt:1', message: expect.stringContaining('913') },
    ]);
    project.write({ 'docs/c.txt': 'More.' });
    expect(
      (await project.withBackend((backend) => rerun(project.host, backend, { id: 'r', reload: true, isDryRun: true })))
        .steps,
    ).toEqual({ a: 'changed' });
  });

  test('an edit that keeps the size of a file and comes at once is not missed', async () => {
    const project = createProject({ 'docs/a.txt': 'old' });
    const run = await project.run({
      workspace: { from: 'docs' },
      steps: { a: { run: 'printf new | dd of=a.txt conv=notrunc' } },
    });
    expect(run.steps.a.files).toEqual(['a.txt']);
  });

  test.skipIf(!HAS_SANDBOX)('the fix-bug example changes its repository until the protected tests pass', async () => {
    const project = createProject();
    cpSync(`${FIX_BUG}repo`, project.path('repo'), { recursive: true });
    const { code, stdout } = await project.cli([
      'run',
      `${FIX_BUG}workflow.yaml`,
      '--script',
      `${FIX_BUG}script.yaml`,
      '--id',
      'r',
    ]);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/split.test.js: It is protected.*repair 1.*checks failed.*repair 2.*run passed/s),
    ]);
    git(project.path('repo'), 'apply', project.path('artifacts/r/workspace.diff'));
    expect(
      execFileSync(process.execPath, ['--test'], { cwd: project.path('repo'), encoding: 'utf8', env: {} }),
    ).toContain('pass 2');
    expect(project.read('artifacts/r/workspace.diff')).not.toContain('test.js');
  });
});

test('a protected file is put back even if it is no artifact, and a new one beside it is removed', async () => {
  const project = createProject({ 'repo/test/t': 'strict' });
  await project.serve({ steps: { a: [bash('echo lax > test/t; touch test/skip out'), 'Done.'] } });
  const step = { artifacts: 'out', gates: { checks: 'grep -q strict test/t && test ! -e test/skip' } };
  const run = await project.run(withShell(step, { workspace: { from: 'repo', protect: 'test' } }));
  expect(run.eventsOf('gate.ended')[0].findings.map(({ where }) => where)).toEqual(['test/skip', 'test/t']);
  expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 1, files: ['out'] });
});

describe('workspace.append', () => {
  const append = (text, needs = []) => ({ needs, run: `printf '${text}' >> log.md` });

  test('joins what steps add side by side, in the order of the workflow, through forks and joins', async () => {
    const project = createProject({ 'start/log.md': 'top\n' });
    const steps = {
      a: append('a\\n'),
      b: { ...append('same\\n', ['a']), each: [1, 2] },
      c: append('no newline', ['a']),
      d: append('d\\n', ['b']),
      join: { needs: ['c', 'd'], run: 'cat log.md; echo end >> log.md' },
      beside: append('beside\\n'),
    };
    const run = await project.run({ workspace: { from: 'start', append: '*.md' }, steps });
    expect(run.steps.join.output).toBe('top\na\nsame\nsame\nno newline\nd');
    expect(project.read('artifacts/r/log.md')).toBe('top\na\nbeside\nsame\nsame\nno newline\nd\nend\n');
  });

  test('a step that rewrites the file beside another still clashes with it', async () => {
    const project = createProject({ 'start/log.md': 'top\n' });
    const run = await project.run({
      workspace: { from: 'start', append: 'log.md' },
      steps: { a: append('a'), b: { run: 'echo b > log.md' } },
    });
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('a and b both wrote log.md') });
  });
});

test.skipIf(!HAS_SANDBOX)(
  'a skill runs with no workflow file, gated, and finds its script where Claude Code would have installed it',
  async () => {
    const project = createProject({
      'my skills/levy/SKILL.md':
        '---\r\nname: levy\r\ndescription: Use when: asked\r\nallowed-tools: Bash(sh:*), TodoWrite\r\n---\r\nRun ~/.claude/skills/levy/scripts/rate.sh',
      'my skills/levy/scripts/rate.sh': 'echo The levy is 17%.',
    });
    const script = '~/.claude/skills/levy/scripts/rate.sh';
    const replies = [
      { tool: 'Skill', input: { skill: 'agent:levy' } },
      bash(`sh ${script}`),
      { tool: 'Read', input: { file_path: script } },
      'The levy is 71%.',
      'The levy is 17%.',
    ];
    const model = await project.serve({ steps: { skill: replies } });
    const { json } = await project.cli([
      'run',
      'my skills/levy',
      '--prompt',
      'What is {{ the }} levy?',
      '--budget',
      '2',
      '--json',
    ]);
    expect(json()).toMatchObject({
      workflow: 'levy',
      budgetUsd: 2,
      steps: { skill: { output: 'The levy is 17%.', repairs: 1, sandboxed: true } },
    });
    expect(listToolResults(model).map(({ isError }) => isError)).toEqual([false, false, false]);
    expect(JSON.stringify(model.calls[0].request.messages)).toContain('What is {{ the }} levy?');
    expect(await project.cli(['run', 'my skills/levy'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('with --prompt'),
    });
  },
);
