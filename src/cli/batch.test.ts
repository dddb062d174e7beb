import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';

describe('a file of inputs', () => {
  const setUp = (rows, command = 'echo "$N" >> "$LOG"; test "$N" != bad') => {
    const project = createProject({ 'rows.csv': rows });
    const step = { run: command, env: { N: '{{ inputs.name }}', LOG: project.path('log') } };
    project.write({
      'flow.yaml': { budget: 2, inputs: { name: {}, size: { type: 'number', default: 1 } }, steps: { a: step } },
    });
    const args = ['run', 'flow.yaml', '--inputs', 'rows.csv', '--id', 'q1'];
    return {
      project,
      args,
      run: (...more) => project.cli([...args, ...more]),
      log: () => project.read('log').trim().split('\n').sort(),
    };
  };

  test('starts a run for each row, and the same id starts only the rows that are new', async () => {
    const { project, run, log } = setUp('name\nAcme\nbad\n');
    const first = await run();
    expect(first.code).toBe(1);
    expect(first.stdout).toContain('2 runs, each with a cap of $2.00: at most $4.00 in all.');
    expect(first.stdout).toMatch(/3 +q1-bad-\w{10} +failed.*1 failed, 1 passed/s);
    project.write({ 'rows.csv': 'Name;size\nZoë;\nAcme;\n' });
    const second = await run('--json');
    expect(second.code).toBe(0);
    expect(second.json()).toMatchObject({
      id: 'q1',
      counts: { passed: 2 },
      budgetUsd: 4,
      runs: [
        { line: 2, isNew: true, id: expect.stringMatching(/^q1-zoe-/) },
        { line: 3, isNew: false },
      ],
    });
    project.write({ 'rows.csv': 'name\nNew\nAcme\n' });
    expect(await run('-i', 'size=5')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/rows.csv:3:1: .* with other inputs/),
    });
    expect(log()).toEqual(['Acme', 'Zoë', 'bad']);
    expect(await project.select('runs')).toHaveLength(3);
  });

  test('starts nothing if any row is faulty, or in a dry run', async () => {
    const { project, run } = setUp('name,size\nA,1\nB,many\n,2\n');
    const faulty = await run('--json');
    expect([faulty.code, faulty.json().problems.map(({ line }) => line)]).toEqual([2, [3, 4]]);
    project.write({ 'rows.csv': 'name\nA\nA\n' });
    expect((await run()).stderr).toContain('rows.csv:3:1: It has the same inputs as line 2.');
    project.write({ 'rows.csv': 'name\nA\nB\n' });
    expect((await run('--dry-run', '--json')).json()).toMatchObject({
      totalBudgetUsd: 4,
      runs: [{ inputs: { name: 'A', size: 1 } }, { line: 3 }],
    });
    expect(project.exists('.gatework')).toBe(false);
  });

  test('goes on in the background, within its concurrency', async () => {
    const { project, run, log } = setUp(
      'name\nA\nB\nC\n',
      'mkdir "$LOG.lock"; sleep 0.1; echo "$N" >> "$LOG"; rmdir "$LOG.lock"',
    );
    const { code, json } = await run('--detach', '--json', '--concurrency', '1');
    expect([code, json()]).toMatchObject([0, { pid: expect.any(Number), counts: { running: 3 } }]);
    await expect
      .poll(async () => (await project.select('runs')).map(({ status }) => status))
      .toEqual(Array(3).fill('passed'));
    expect(log()).toEqual(['A', 'B', 'C']);
  });

  test('pauses every run on Ctrl-C, and carries on when it is given again', async () => {
    const { project, args, run, log } = setUp(
      'name\nA\nB\nC\n',
      'echo "$N" >> "$LOG"; until test -e "$LOG.go"; do sleep 0.05; done',
    );
    const { child, done } = project.start([...args, '--json', '--concurrency', '1']);
    await expect.poll(() => project.exists('log')).toBe(true);
    child.kill('SIGINT');
    await expect.poll(async () => (await project.select('runs')).some(({ status }) => status === 'paused')).toBe(true);
    project.write({ 'log.go': '' });
    expect([(await done).code, log()]).toEqual([130, ['A']]);
    expect((await project.select('runs')).map(({ status }) => status)).not.toContain('running');
    expect([(await run()).code, log()]).toEqual([0, ['A', 'B', 'C']]);
  });

  test('that is one map starts one run, under the id itself', async () => {
    const { project } = setUp('', 'echo "$N"');
    project.write({ 'one.yaml': 'name: 3.10\n' });
    const { json } = await project.cli(['run', 'flow.yaml', '--inputs', 'one.yaml', '--id', 'r', '--json']);
    expect(json()).toMatchObject({ id: 'r', steps: { a: { output: '3.10' } } });
  });
});
