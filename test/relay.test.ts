import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Anthropic from '@anthropic-ai/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { RelayDirectory } from '../bench/facts/relay/directory.mjs';
import { startRelay } from '../bench/facts/relay.mjs';
import { runThroughRelay } from '../bench/facts/relay-runner.mjs';

const QUESTION = JSON.stringify({ passage: 'Revenue: 12\nCosts: 7', statement: 'Revenue was 12.' });
const REQUEST = {
  model: 'claude-sonnet-5-6',
  max_tokens: 1000,
  system: 'Rule on the statement.',
  tools: [{ name: 'search', input_schema: { type: 'object', required: ['query'] } }],
  output_config: { format: { type: 'json_schema', schema: { type: 'object', required: ['verdict'] } } },
  messages: [{ role: 'user', content: QUESTION }],
};

function createFiles() {
  const path = mkdtempSync(join(tmpdir(), 'relay-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  const readFile = (name) => (existsSync(join(path, name)) ? readFileSync(join(path, name), 'utf8') : '');
  const listPending = () => readFile('pending.txt').match(/^[^.\n]+/gm) ?? [];
  return {
    path,
    readFile,
    listPending,
    writeReply: (name, reply) =>
      writeFileSync(join(path, `${name}.reply.json`), typeof reply === 'string' ? reply : JSON.stringify(reply)),
    async waitForRequest() {
      await expect.poll(listPending).toHaveLength(1);
      return listPending()[0];
    },
  };
}

async function connectRelay(files, options = {}) {
  const relay = await startRelay(new RelayDirectory(files.path, () => {}), options);
  onTestFinished(() => relay[Symbol.asyncDispose]());
  const client = new Anthropic({ baseURL: relay.url, apiKey: 'relay', authToken: null, maxRetries: 0 });
  const headers = { 'x-gatework-role': 'facts' };
  return { url: relay.url, client, send: (request) => client.messages.stream(request, { headers }).finalMessage() };
}

async function exchangeReply(files, send, request, reply) {
  const response = send(request);
  const name = await files.waitForRequest();
  files.writeReply(name, reply);
  return { name, message: await response };
}

test('a later turn shows only what is new, and a rerun reuses both replies', async () => {
  const files = createFiles();
  const { send } = await connectRelay(files);
  const first = await exchangeReply(files, send, REQUEST, { tool_calls: [{ name: 'search', input: { query: 'x' } }] });
  const firstText = files.readFile(`${first.name}.request.md`);
  expect(firstText).toContain('Role: facts');
  expect(firstText).toContain('  Revenue: 12\n  Costs: 7');
  expect(files.readFile(/\w+\.instructions\.md/.exec(firstText)[0])).toContain('Rule on the statement.');
  expect(first.message.stop_reason).toBe('tool_use');

  const [{ id }] = first.message.content;
  const messages = [
    ...REQUEST.messages,
    { role: 'assistant', content: first.message.content },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'word '.repeat(1000) }] },
  ];
  const second = await exchangeReply(files, send, { ...REQUEST, messages }, { verdict: 'supported' });
  const secondText = files.readFile(`${second.name}.request.md`);
  expect(secondText).toContain(`Continues: ${first.name}.request.md`);
  expect(secondText).not.toContain('Revenue');
  expect(secondText).not.toMatch(/.{1002}/);
  expect(secondText.replaceAll('↩\n', '')).toContain('word '.repeat(1000));

  const rerun = await connectRelay(files, { onMissingReply: () => {} });
  const content = [
    { type: 'text', text: QUESTION.slice(0, 9), cache_control: { type: 'ephemeral' } },
    { type: 'text', text: QUESTION.slice(9) },
  ];
  const splitRequest = { ...REQUEST, max_tokens: 500, messages: [{ role: 'user', content }] };
  expect((await rerun.send(splitRequest)).content[0].id).toBe(id);
  expect((await rerun.client.messages.create({ ...REQUEST, messages })).content).toEqual([
    { type: 'text', text: '{"verdict":"supported"}' },
  ]);
});

test('an incomplete or invalid reply is reported and not consumed', async () => {
  const files = createFiles();
  const { send } = await connectRelay(files);
  const response = send(REQUEST);
  const name = await files.waitForRequest();
  for (const [reply, expectedError] of [
    ['{"verdict": "supp', 'Unterminated string'],
    [{ ruling: 'supported' }, "must have required property 'verdict'"],
    [{ tool_calls: [{ name: 'fetch', input: {} }] }, 'Available tools: search'],
    [{ tool_calls: [{ name: 'search', input: {} }] }, "must have required property 'query'"],
  ]) {
    files.writeReply(name, reply);
    await expect.poll(() => files.readFile(`${name}.error.txt`)).toContain(expectedError);
    expect(files.listPending()).toEqual([name]);
  }
  files.writeReply(name, { text: '{"verdict": "supported"}' });
  expect((await response).content[0].text).toBe('{"verdict":"supported"}');
  expect(files.readFile(`${name}.error.txt`)).toBe('');
  expect(files.listPending()).toEqual([]);
});

test('the stream has pings while there is no reply', async () => {
  const { url } = await connectRelay(createFiles(), { pingIntervalMs: 10 });
  const body = JSON.stringify({ ...REQUEST, stream: true });
  const response = await fetch(`${url}/v1/messages`, { method: 'POST', body });
  let received = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    received += chunk;
    if (received.includes('event: ping')) break;
  }
  expect(received).toMatch(/^event: message_start.*event: ping/s);
});

test('usage is estimated at three characters a token, with cache writes and reads', async () => {
  const files = createFiles();
  const { send } = await connectRelay(files);
  const system = [{ type: 'text', text: 'x'.repeat(30_000), cache_control: { type: 'ephemeral' } }];
  const request = { model: REQUEST.model, max_tokens: 1000, system, messages: REQUEST.messages };
  const { usage } = (await exchangeReply(files, send, request, { text: 'y'.repeat(300) })).message;
  expect(usage.cache_creation_input_tokens).toBeCloseTo(10_000, -2);
  expect(usage).toMatchObject({ cache_read_input_tokens: 0, output_tokens: 100 });
  expect((await send(request)).usage).toMatchObject({
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: usage.cache_creation_input_tokens,
  });
});

test('with separateRepeats, an identical request needs its own reply', async () => {
  const files = createFiles();
  const { send } = await connectRelay(files, { separateRepeats: true });
  const first = await exchangeReply(files, send, REQUEST, { verdict: 'supported' });
  const second = await exchangeReply(files, send, REQUEST, { verdict: 'unsupported' });
  expect(second.name).toBe(`${first.name}-repeat2`);
  expect(second.message.content[0].text).toContain('unsupported');
});

test("the benchmark writes every claim's first request before any reply, without its label", async () => {
  const files = createFiles();
  const command = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
  const claims = ['Acme makes anvils.', 'Acme makes rockets.'].map((text) => ({
    id: 'hidden-id',
    kind: 'hidden-kind',
    text,
    sources: ['Acme manufactures anvils.'],
  }));
  const runs = runThroughRelay(command, [claims], files.path);
  await expect.poll(files.listPending).toHaveLength(2);
  for (const name of files.listPending()) expect(files.readFile(`${name}.request.md`)).not.toContain('hidden');

  // An answer of empty lists fits the output schema but rules on no statement, so every verdict is broken.
  const [instructionsFile] = /\w+\.instructions\.md/.exec(files.readFile(`${files.listPending()[0]}.request.md`));
  const outputSchema = JSON.parse(files.readFile(instructionsFile).split('# Output schema').at(-1));
  const emptyAnswer = Object.fromEntries(outputSchema.required.map((key) => [key, []]));
  using _replyTimer = setInterval(() => {
    for (const name of files.listPending()) files.writeReply(name, emptyAnswer);
  }, 50);
  const [{ checked, callCount, costUsd }] = await runs;
  expect(checked.map(({ result }) => result.broken)).toEqual([true, true]);
  expect(callCount).toBeGreaterThanOrEqual(2);
  expect(costUsd).toBeGreaterThan(0);
});
