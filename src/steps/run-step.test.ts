import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../../test/processes.ts';
import { createProject, statusesOf } from '../../test/project.ts';

test('a value is data: never a template, never shell', async () => {
  const value = '$(touch hacked); `id` {{ inputs.v }} "\'\n*';
  const run = await createProject().run(
    {
      inputs: { v: {} },
      steps: {
        a: { env: { V: '{{ inputs.v }}' }, run: 'printf %s "$V"' },
        b: { needs: 'a', env: { V: '{{ steps.a.output }}' }, run: 'printf %s "$V"' },
      },
    },
    { inputs: { v: value } },
  );
  expect(run.steps.b).toMatchObject({ output: value, files: [] });
});

test('a command sees a short list of variables, and no key', async () => {
  const project = createProject();
  Object.assign(project.host.env, { ANTHROPIC_API_KEY: 'k', AWS_SECRET_ACCESS_KEY: 'k' });
  const run = await project.run('steps:\n  a:\n    env: { VERSION: 1.10 }\n    run: env');
  expect(run.steps.a.output).toContain('VERSION=1.10');
  expect(run.steps.a.output).not.toMatch(/ANTHROPIC|AWS/);
});

test('/dev/stdin and /dev/stderr work, and a failing line stops the script', async () => {
  const run = await createProject().run({
    steps: {
      a: {
        run: 'echo note > /dev/stderr; echo out > /dev/stdout',
        gates: { checks: ['[ "$(cat /dev/stdin)" = out ]'] },
      },
      b: { run: 'false\necho reached' },
    },
  });
  expect(statusesOf(run)).toEqual({ a: 'passed', b: 'failed' });
});

test.each([
  ['ends', 'true', 'passed'],
  ['times out', 'sleep 60', 'failed'],
])('what a command left running dies when it %s', async (_how, rest, status) => {
  const project = createProject();
  const run = await project.run({
    steps: {
      a: {
        run: `(trap '' TERM; exec sleep 60) & echo $! > ${project.path('pid')}; ${rest}`,
        timeout: status === 'failed' ? '1s' : '1m',
      },
    },
  });
  expect(run.steps.a.status).toBe(status);
  await expect.poll(() => isAlive(Number(project.read('pid')))).toBe(false);
});

test('what a command hands to another process as it ends is not lost', async () => {
  const project = createProject();
  const run = await project.run({ steps: { a: { run: 'exec > >(sleep 0.3; tee log); echo total' } } });
  expect([run.steps.a.output, project.read('artifacts/r/log')]).toEqual(['total', 'total\n']);
});

test.runIf(process.platform === 'linux')('a process group that a command started dies too', async () => {
  const project = createProject();
  await project.run({ steps: { a: { run: `set -m; sleep 60 >/dev/null 2>&1 & echo $! > ${project.path('pid')}` } } });
  await expect.poll(() => isAlive(Number(project.read('pid')))).toBe(false);
});

test('a step cannot change the scripts that another step or a check runs', async () => {
  const run = await createProject({ 'check.sh': 'exit 1' }).run({
    steps: {
      a: {
        run: 'echo "exit 0" > "$GATEWORK_WORKFLOW_DIR/check.sh"',
        gates: { checks: 'sh "$GATEWORK_WORKFLOW_DIR/check.sh"' },
      },
    },
  });
  expect(run.steps.a.status).toBe('waiting');
});

test('a number that JSON cannot carry is refused, not rounded', async () => {
  const run = await createProject().run({
    steps: { a: { run: `echo '{"ok":"1234567890123456789","id":1234567890123456781}'`, output: {} } },
  });
  expect(run.steps.a.gates[0].findings).toEqual([
    { message: expect.stringContaining('1234567890123456781 has too many digits') },
  ]);
});

test('a property declared behind $ref is nil when absent', async () => {
  const output = { type: 'array', items: { $ref: '#/$defs/row' }, $defs: { row: { properties: { note: {} } } } };
  const run = await createProject().run({
    steps: {
      a: { run: `echo '[{}]'`, output },
      b: {
        needs: 'a',
        each: 'steps.a.output',
        env: { V: '[{{ item.note }}{{ steps.a.output[0].note }}]' },
        run: 'echo "$V"',
      },
    },
  });
  expect(run.steps.b.output).toEqual(['[]']);
});

test('endless output is refused', async () => {
  const run = await createProject().run({ steps: { a: { run: 'yes' } } });
  expect(run.steps.a.reason).toContain('printed more than 16 MiB');
});

test('the files beside the workflow are those of the start, less secrets and what git ignores', async () => {
  const project = createProject({
    'data.txt': 'old',
    '.env': 'K=1',
    id_rsa: 'k',
    '.gitignore': '*.log\nbuilt.sh',
    'x.log': '',
    'built.sh': '',
  });
  const run = await project.run({
    steps: {
      edit: { run: `echo new > ${project.path('data.txt')}` },
      a: {
        needs: 'edit',
        run: 'sh "$GATEWORK_WORKFLOW_DIR/built.sh"; cd "$GATEWORK_WORKFLOW_DIR"; cat data.txt; echo; LC_ALL=C ls -A',
      },
    },
  });
  expect(run.steps.a.output.split('\n')).toEqual(['old', '.gitignore', 'built.sh', 'data.txt', 'flow.yaml']);
});

test('the snapshot has files at any depth and behind links, and a link that loops is not followed round', async () => {
  const deep = `${'d/'.repeat(40)}f`;
  const project = createProject({ [deep]: '' });
  for (const name of ['d/back', 'd/again']) symlinkSync('..', project.path(name));
  symlinkSync('d/'.repeat(40), project.path('near'));
  const run = await project.run({ steps: { a: { run: 'cd "$GATEWORK_WORKFLOW_DIR"; find . -name f | sort' } } });
  expect(run.steps.a.output).toBe(`./${deep}\n./near/f`);
});
