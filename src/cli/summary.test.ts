import { expect, test } from 'vitest';
import { createProject, withPrompt } from '../../test/project.ts';
import { digestRun } from '../operations/digest.ts';
import { cancelRun } from '../operations/stop-run.ts';
import { formatRun } from './summary.ts';

test('a crowd of instances is listed only where it needs a look, and still counts in what is said of the run', async () => {
  const project = createProject();
  await project.serve({ steps: { '*': { say: 'Acme has 42 stores.' }, 'a[7]': { fault: 400 } } });
  const each = Array.from({ length: 25 }, (_, at) => at);
  const steps = { a: { each, prompt: 'Acme has 42 stores. Say so.' } };
  const run = await project.run({ gates: { quality: { waive: 'Only a test.' } }, steps });
  const digest = await project.withBackend((backend) => digestRun(backend, 'r'));

  expect(Object.keys(run.steps)).toHaveLength(26);
  expect(Object.keys(digest.steps)).toEqual(['a', 'a[7]']);
  expect(formatRun(digest)).toMatch(/a\[7\].+failed.+quality gate: Only a test\.\nClaims +24 verified/s);
});

test('one command raises the cap of all the instances that it stopped', async () => {
  const project = createProject();
  await project.serve({ steps: { '*': 'Done.' } });
  await project.run(withPrompt({ each: [1, 2], budget: 0.0001 }));
  const digest = await project.withBackend((backend) => digestRun(backend, 'r'));
  expect(formatRun(digest)).toContain('gatework resume r --step a --budget 1\n');
  expect((await project.resume({ step: 'a', capNanos: 1e9 })).status).toBe('passed');
});

test('what was waived for a crowd is still said once it is cancelled', async () => {
  const project = createProject();
  await project.serve({ steps: { '*': 'Acme has 977 stores.' } });
  const gates = { quality: { waive: 'Only a test.' }, repairs: 0 };
  await project.run({ gates, steps: { a: { each: Array(21).fill(0), prompt: 'Go.' } } });
  const digest = await project.withBackend(async (backend) => {
    await cancelRun(project.host, backend, 'r');
    return digestRun(backend, 'r');
  });
  expect(Object.keys(digest.steps)).toEqual(['a']);
  expect(formatRun(digest)).toMatch(/a +cancelled.+Waived +quality gate: Only a test\./s);
});

test("unchecked files are named in the steps' order", async () => {
  const project = createProject();
  const write = (file_path) => [{ tool: 'Write', input: { file_path, content: 'x = 1' } }, 'Done.'];
  await project.serve({ steps: { z: write('z.py'), a: write('a.py') } });
  const step = { agent: 'x', prompt: 'Go.', sandbox: { waive: 'test' } };
  await project.run({ agents: { x: { tools: 'Write' } }, steps: { z: step, a: step } });
  const digest = await project.withBackend((backend) => digestRun(backend, 'r'));
  expect(formatRun(digest)).toContain('Unchecked  z.py, a.py\n');
});
