import Anthropic from '@anthropic-ai/sdk';
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createProject, KEY, withAgent } from '../../test/project.ts';
import { Deadline } from '../core/deadline.ts';
import { listPrices } from '../core/models.ts';
import { Secret } from '../core/secret.ts';
import { openSqlite } from '../store/sqlite.ts';
import { Gateway } from './gateway.ts';
import { Upstream } from './upstream.ts';

test('an independent mock of the API serves both runtimes', async () => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  const usage = { input_tokens: 100, output_tokens: 20 };
  mock.addFixtures([
    {
      match: { predicate: (request) => request.messages.some((message) => message.role === 'tool') },
      response: { content: 'Written.', usage },
    },
    {
      match: { toolName: 'Write' },
      response: { toolCalls: [{ name: 'Write', arguments: '{"file_path":"note.txt","content":"hello"}' }], usage },
    },
    { match: { userMessage: 'Written.' }, response: { content: '{"ok":true}', usage } },
  ]);
  await mock.start();
  onTestFinished(() => mock.stop());
  const project = createProject();
  project.useUpstream(mock.url);
  const workflow = withAgent({ tools: ['Write'] });
  workflow.steps.b = { needs: 'a', prompt: 'It said: {{ steps.a.output }}', output: { required: ['ok'] } };
  const run = await project.run(workflow);
  expect(run).toMatchObject({ status: 'passed', costUsd: 0.0012, steps: { b: { output: { ok: true } } } });
  expect(project.read('artifacts/r/note.txt')).toBe('hello');
});

describe('on its socket', () => {
  async function admit(script, capNanos = 10e9) {
    const model = await createProject().serve(script);
    const store = await openSqlite(':memory:');
    await store.writeAlone(async (tx) => {
      await tx
        .insertInto('runs')
        .values({ id: 'r', workflow_name: 'w', status: 'running', scripted: 0, cap_nanos: capNanos, started_at: 0 })
        .execute();
      await tx.insertInto('steps').values({ run_id: 'r', id: 'a', name: 'a', status: 'running', unmet: 0 }).execute();
    });
    const gateway = new Gateway(
      store.forRun('r'),
      new Upstream({ baseUrl: model.url, authToken: new Secret('KEY', KEY) }),
      listPrices({}),
    );
    const deadline = new Deadline(60_000, () => {});
    const pass = gateway.openPass({
      lease: { runId: 'r', stepId: 'a', epoch: 0 },
      role: 'agent',
      signal: new AbortController().signal,
      deadline,
    });
    const admission = (await gateway.listen()).admit(pass, { wantsWhole: false, onCompletion() {}, onFailure() {} });
    onTestFinished(async () => {
      deadline.stop();
      await gateway.close();
      await store.close();
    });
    const client = new Anthropic({
      baseURL: admission.baseUrl,
      apiKey: 'any',
      authToken: null,
      timeout: 30_000,
    });
    const send = (more = {}) =>
      client.beta.messages.create({
        model: 'claude-sonnet-5-6',
        max_tokens: 20_000,
        messages: [{ role: 'user', content: 'Hi' }],
        ...more,
      });
    const calls = () => store.db.selectFrom('calls').selectAll().orderBy('held_at').execute();
    return { model, store, admission, client, send, calls };
  }
  const HELLO = { steps: { a: 'Hello.' } };

  test('half of a surrogate pair, which the API refuses, is not sent on', async () => {
    const { model, send } = await admit(HELLO);
    await send({ messages: [{ role: 'user', content: '😀 \ud83d… \\\ude00 \\ud83d' }] });
    expect(model.calls[0].request.messages[0].content).toBe('😀 \ufffd… \\\ufffd \\ud83d');
  });

  test('the official client works through it, with the real credential swapped in and all else unchanged', async () => {
    const { model, client, send, calls } = await admit(HELLO);
    expect((await send({ betas: ['some-beta'], novel_field: { a: 1 } })).content).toMatchObject([{ text: 'Hello.' }]);
    const stream = client.messages.stream({
      model: 'claude-sonnet-5-6',
      max_tokens: 9,
      messages: [{ role: 'user', content: 'Hi' }],
    });
    expect(await stream.finalText()).toBe('Hello.');
    expect(model.calls[0]).toMatchObject({
      headers: { authorization: `Bearer ${KEY}`, 'anthropic-beta': 'some-beta' },
      request: { novel_field: { a: 1 } },
    });
    expect(model.calls[0].headers['x-api-key']).toBeUndefined();
    expect(await calls()).toMatchObject([{ state: 'exact' }, { state: 'exact' }]);
  });

  test('nothing is sent for a revoked token, a lost lease, a model with no price or a call with no bound', async () => {
    const { model, store, admission, send } = await admit(HELLO);
    await expect(send({ model: 'claude-unknown' })).rejects.toThrow('has no price');
    await expect(send({ tools: [{ type: 'code_execution_20260120', name: 'code_execution' }] })).rejects.toThrow(
      'has no bound',
    );
    const definition = { type: 'web_search_20250305', name: 'web_search' };
    const addition = { type: 'tool_addition', tool: { type: 'tool_definition', definition } };
    for (const block of [addition, { type: 'compaction', tool_changes: [addition] }])
      await expect(send({ messages: [{ role: 'system', content: [block] }] })).rejects.toThrow('has no bound');
    await store.writeAlone((tx) => tx.updateTable('steps').set({ epoch: 1 }).execute());
    await expect(send()).rejects.toThrow('no longer holds');
    await admission.revoke();
    await expect(send()).rejects.toMatchObject({ status: 401 });
    expect(model.calls).toEqual([]);
  });

  test('a fallback that asks for fast mode is held at that price', async () => {
    const { send, calls } = await admit(HELLO);
    for (const speed of ['standard', 'fast']) await send({ fallbacks: [{ model: 'claude-opus-5-6', speed }] });
    const [usual, fast] = (await calls()).map(({ hold_nanos }) => hold_nanos).sort((a, b) => a - b);
    expect(fast / usual).toBeGreaterThan(1.9);
  });

  test('searches and a thinking budget are lowered to fit too', async () => {
    const { model, send } = await admit(HELLO, 0.3e9);
    await send({
      tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 8 }],
      thinking: { type: 'enabled', budget_tokens: 19_000 },
    });
    const { tools, thinking, max_tokens } = model.calls[0].request;
    expect(tools[0].max_uses).toBe(2);
    expect(max_tokens).toBeLessThan(19_000);
    expect(thinking.budget_tokens).toBeLessThan(max_tokens);
  });

  test('a PDF is counted before it is held, and an image is not held for its bytes', async () => {
    const { send, calls } = await admit(HELLO);
    const attach = (type) => ({
      max_tokens: 1,
      messages: [{ role: 'user', content: [{ type, source: { type: 'base64', data: 'A'.repeat(400_000) } }] }],
    });
    await send(attach('document'));
    await send(attach('image'));
    const [pdf, image] = await calls();
    expect(pdf.hold_nanos).toBeGreaterThan(pdf.cost_nanos);
    expect(pdf.hold_nanos).toBeLessThan(pdf.cost_nanos * 1.5);
    expect(image.hold_nanos).toBeLessThan(0.02e9);
  });

  test("a conversation's later turns are held near their true size, and never below it", async () => {
    const { send, calls } = await admit(HELLO);
    const text = 'Some words. '.repeat(30_000);
    await send({
      max_tokens: 9,
      messages: [{ role: 'user', content: [{ type: 'text', text, cache_control: { type: 'ephemeral' } }] }],
    });
    await send({
      max_tokens: 9,
      messages: [
        { role: 'user', content: text },
        { role: 'assistant', content: 'Hello.' },
        { role: 'user', content: 'More.' },
      ],
    });
    const [first, second] = await calls();
    expect(first.hold_nanos).toBeGreaterThan(first.cost_nanos * 4);
    expect(second.hold_nanos).toBeGreaterThan(second.cost_nanos);
    expect(second.hold_nanos).toBeLessThan(second.cost_nanos * 1.2);
  });
});
