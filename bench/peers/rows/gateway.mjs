import assert from 'node:assert/strict';
import { withModel } from '../harness/model.mjs';
import { buildEnv, findFreePort, locate, startServer } from '../harness/processes.mjs';
import { listTree, readCpuMs, watchMemory } from '../harness/tree.mjs';
import { GATEWORK, readStatus } from '../harness/trial.mjs';
import { HANDBOOK } from '../sides/handbook.mjs';
import { ask, MAX_TOKENS, MODEL } from '../sides/work.mjs';

const EVENTS = 200;
const CALLS = { toWarmUp: 100, measured: 300 };
const ADDRESS = /(http:\/\/127\.0\.0\.1\S+)\n/;
/** The handbook as a conversation of 40 turns. */
const HISTORY = HANDBOOK.match(/.{1,2000}/gs).map((text, turn) => ({
  role: turn % 2 ? 'assistant' : 'user',
  content: [{ type: 'text', text }],
}));

const sides = {
  async gatework(options) {
    const program = ['sh', '-c', 'echo "$ANTHROPIC_BASE_URL"; exec cat'];
    const command = [...GATEWORK, 'exec', '--id', 'r', '--budget', '100', '--', ...program];
    const server = await startServer(command, ADDRESS, options);
    // 20,000 tokens in and 200 out, at Sonnet's prices.
    const check = (calls) =>
      assert.equal(readStatus('r', options).costUsd.toFixed(3), (calls * 0.042).toFixed(3), 'The ledger is wrong.');
    return { ...server, url: server.match[1], check };
  },
  async portkey(options) {
    const port = await findFreePort();
    const main = locate('node_modules/@portkey-ai/gateway/build/start-server.js');
    const command = [process.execPath, '--import', locate('sides/loopback.mjs'), main, '--headless', `--port=${port}`];
    const headers = {
      'x-portkey-provider': 'anthropic',
      'x-portkey-custom-host': `${options.env.ANTHROPIC_BASE_URL}/v1`,
    };
    return {
      ...(await startServer(command, /Ready for connections/, options)),
      url: `http://127.0.0.1:${port}`,
      headers,
    };
  },
  async 'bare-pipe'(options) {
    const server = await startServer([process.execPath, locate('sides/bare-pipe.mjs')], ADDRESS, options);
    return { ...server, url: server.match[1] };
  },
};

async function sendCalls({ url, headers }, count) {
  for (let call = 0; call < count; call++) {
    const messages = [...HISTORY, { role: 'user', content: ask(call) }];
    const response = await fetch(`${url}/v1/messages`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'anthropic-version': '2023-06-01',
        'x-api-key': 'any',
        ...headers,
      },
      body: JSON.stringify({ model: MODEL, max_tokens: MAX_TOKENS, stream: true, messages }),
    });
    const stream = await response.text();
    assert.equal(stream.match(/^event: /gm)?.length, EVENTS, `The stream is not whole: ${stream.slice(-300)}`);
  }
}

async function measure(name, cwd, model) {
  const server = await sides[name]({ cwd, env: buildEnv(cwd, { ANTHROPIC_BASE_URL: model.url }) });
  try {
    await sendCalls(server, CALLS.toWarmUp);
    const pids = listTree(server.pid);
    const stopWatching = watchMemory(() => pids);
    const [cpuBeforeMs, began] = [readCpuMs(pids), performance.now()];
    await sendCalls(server, CALLS.measured);
    const [cpuMs, wallMs] = [readCpuMs(pids) - cpuBeforeMs, performance.now() - began];
    const peakMb = stopWatching();
    const { length } = await model.listCalls();
    assert.equal(length, CALLS.toWarmUp + CALLS.measured, 'Not every call reached the model once.');
    server.check?.(length);
    return { wallMs, cpuMs, peakMb, callCpuMs: cpuMs / CALLS.measured };
  } finally {
    await server.stop();
  }
}

export const gateway = {
  title: `${CALLS.measured} calls in turn through a warm gateway, each of 80 KB and ${EVENTS} streamed events`,
  sides: Object.keys(sides),
  setUp: () => (name, cwd) => withModel({ events: EVENTS }, (model) => measure(name, cwd, model)),
  targets: [{ metric: 'callCpuMs', against: ['portkey'], most: 1 / 2 }],
};
