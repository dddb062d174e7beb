import { existsSync, readFileSync } from 'node:fs';
import Anthropic from '@anthropic-ai/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../test/project.ts';
import { runScripted, startScriptedModel } from './testing.ts';

test("runScripted runs a user's workflow for nothing, and shows what the model was sent", async () => {
  const project = createProject({
    'w.yaml': {
      inputs: { who: {} },
      steps: {
        greet: { each: ['a', 'b'], prompt: 'Greet {{ inputs.who }}.' },
        save: { needs: 'greet', run: 'echo hi > f' },
      },
    },
  });
  const run = await runScripted(project.path('w.yaml'), {
    inputs: { who: 'Ada' },
    script: { steps: { greet: 'Hello {{ inputs.who }}.', 'greet[1]': 'Hi.' } },
  });
  expect(run).toMatchObject({ status: 'passed', scripted: true, steps: { greet: { output: ['Hello Ada.', 'Hi.'] } } });
  expect(run.calls[0].request.messages).toEqual([{ role: 'user', content: 'Greet Ada.' }]);
  expect(readFileSync(`${run.artifactsDir}/f`, 'utf8')).toBe('hi\n');
  await run.remove();
  expect(existsSync(run.artifactsDir)).toBe(false);
});

test('a step that the script forgot fails, naming it', async () => {
  const run = await runScripted(createProject({ 'w.yaml': { steps: { a: { prompt: 'x' } } } }).path('w.yaml'));
  onTestFinished(run.remove);
  expect(run.steps.a.reason).toContain('The script has no replies for a under steps');
});

test('the official client reads the same reply streamed and whole, and meets faults as errors', async () => {
  const say = '😀 '.repeat(500);
  const model = await startScriptedModel({
    steps: { '*': { say, tool: 'Look', input: { at: [1] }, usage: { output_tokens: 7 }, faultsFirst: [529, 'cut'] } },
  });
  onTestFinished(model.close);
  const { messages } = new Anthropic({ baseURL: model.url, apiKey: 'any', authToken: null, maxRetries: 0 });
  const request = { model: 'any', max_tokens: 5000, messages: [{ role: 'user', content: 'Hi' }] };
  await expect(messages.create(request)).rejects.toMatchObject({ status: 529 });
  await expect(messages.stream(request).finalMessage()).rejects.toThrow();
  const expected = {
    content: [{ text: say }, { name: 'Look', input: { at: [1] } }],
    stop_reason: 'tool_use',
    usage: { output_tokens: 7 },
  };
  expect(await messages.stream(request).finalMessage()).toMatchObject(expected);
  expect(await messages.create(request)).toMatchObject(expected);
});
