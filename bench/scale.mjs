// Times small and large runs of tool-less steps through the command, the library, HTTP and MCP.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createGatework } from '../dist/index.js';
import { COMMAND } from './seed-store.mjs';

const WAIVED = { waive: 'benchmark' };
const cwd = mkdtempSync(join(tmpdir(), 'gatework-bench-'));
const env = { PATH: process.env.PATH };
const write = (name, value) => writeFileSync(join(cwd, name), JSON.stringify(value));
const start = (...args) =>
  spawn(process.execPath, [COMMAND, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
const count = (length) => [...Array(length).keys()];

const SHAPES = {
  each: (size) => ({ a: { each: count(size), prompt: 'Say {{ item }}.' } }),
  chain: (size) =>
    Object.fromEntries(count(size).map((at) => [`s${at}`, { prompt: 'Go on.', needs: at ? [`s${at - 1}`] : [] }])),
};

/** Writes the workflow and its script, and returns their name. */
function define(shape, size) {
  const [name, steps] = [`${shape}-${size}`, SHAPES[shape](size)];
  write(`${name}.json`, { budget: 10_000, concurrency: 20, gates: { facts: WAIVED, quality: WAIVED }, steps });
  write(`${name}.script.json`, { steps: Object.fromEntries(Object.keys(steps).map((step) => [step, 'Done.'])) });
  return name;
}

async function time(label, rounds, work) {
  const times = [];
  let note;
  while (times.length < rounds) {
    const began = performance.now();
    note = await work();
    times.push(performance.now() - began);
  }
  console.log(`${(times.sort((a, b) => a - b)[rounds >> 1] / 1000).toFixed(3).padStart(8)} s  ${label}  ${note ?? ''}`);
}

/** Resolves to the command's peak memory, where Linux tells it. */
async function command(...args) {
  const child = start(...args);
  let peakKb;
  const watch = setInterval(() => {
    try {
      peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? peakKb;
    } catch {}
  }, 50);
  const [[code]] = await Promise.all([once(child, 'exit'), text(child.stdout)]);
  clearInterval(watch);
  assert.equal(code, 0);
  return peakKb && `${Math.round(peakKb / 1024)} MB`;
}

async function timeCommand() {
  await time('--help', 9, () => command('--help'));
  for (const name of [
    ...[5, 500, 5000, 50_000].map((size) => define('each', size)),
    define('chain', 500),
    define('chain', 5000),
  ]) {
    await time(`run ${name}`, 1, () => command('run', `${name}.json`, '--id', name, '--script', `${name}.script.json`));
    await time(`  status`, 5, () => command('status', name));
    await time(`  report`, 1, () => command('report', name));
  }
}

async function timeOtherFaces(names) {
  const gatework = await createGatework({ cwd, env });
  for (const name of names)
    await time(`library ${name}`, 1, async () =>
      assert.equal((await gatework.run(`${name}.json`, { script: `${name}.script.json` })).status, 'passed'),
    );
  await gatework.close();

  write('gatework.yaml', {
    workflows: Object.fromEntries(names.map((name) => [name, { file: `${name}.json`, script: `${name}.script.json` }])),
  });
  const headers = { authorization: `Bearer ${(await text(start('token', 'create').stdout)).trim()}` };
  const server = start('serve', '--port', '0', '--concurrency', '20');
  try {
    const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }));
    const use = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
    for (const workflow of names) {
      await time(`HTTP ${workflow}`, 1, async () => {
        const { run } = await (
          await fetch(`${url}/api/runs`, { method: 'POST', headers, body: JSON.stringify({ workflow }) })
        ).json();
        const stream = await fetch(`${url}/api/runs/${run.id}/events`, {
          headers: { ...headers, accept: 'text/event-stream' },
        });
        assert.match(await stream.text(), /"run.ended","status":"passed"/);
      });
      await time(`MCP ${workflow}`, 1, async () => {
        const { run } = await use('start_run', { workflow });
        assert.equal((await use('wait_for_run', { run: run.id })).status, 'passed');
      });
    }
    await client.close();
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

try {
  await timeCommand();
  await timeOtherFaces(['each-5', 'each-500', 'each-5000']);
} finally {
  rmSync(cwd, { recursive: true });
}
