// Stops a worker in the seventh of an agent's ten turns, and times how long it is until that turn's call is sent again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from '../dist/testing.js';
import { startPostgres } from '../test/postgres.mjs';

const ROUNDS = 5;
const RUN = ['run', 'flow.json', '--id', 'r'];
const WORKFLOW = {
  agents: { shell: { tools: ['Bash'], sandbox: { waive: 'benchmark' } } },
  steps: { a: { agent: 'shell', prompt: 'Keep a log.' } },
};

async function measure(databaseUrl, scenario) {
  const cwd = mkdtempSync(join(tmpdir(), 'gatework-bench-'));
  writeFileSync(join(cwd, 'flow.json'), JSON.stringify(WORKFLOW));
  const turns = [...Array(9).keys()].map((turn) => ({
    tool: 'Bash',
    input: { command: `echo ${turn} | tee -a own.log >> ${cwd}/effects` },
    ...(turn === 6 ? { faultsFirst: 'stall' } : {}),
  }));
  const model = await startScriptedModel({ steps: { a: [...turns, 'Done.'] } });
  const children = [];
  const start = (args, home = 'first') => {
    const env = {
      PATH: process.env.PATH,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'scripted',
      GATEWORK_HOME: home,
      GATEWORK_DATABASE_URL: databaseUrl,
    };
    children.push(spawn(process.execPath, [resolve('dist/cli/main.js'), ...args], { cwd, env, stdio: 'ignore' }));
    return children.at(-1);
  };
  const awaitCalls = async (calls) => {
    while (model.calls.length < calls) await sleep(2);
  };
  const first = start(RUN);
  await awaitCalls(7);
  const began = await scenario(first, start);
  await awaitCalls(8);
  const seconds = (performance.now() - began) / 1000;
  await once(start(['logs', 'r', '--follow']), 'exit');
  for (const child of children) child.kill('SIGKILL');
  const [effects, log] = ['effects', 'artifacts/r/own.log'].map((file) => readFileSync(join(cwd, file), 'utf8'));
  if (model.calls.filter(({ role }) => role === 'agent').length !== 11 || effects !== log || log.length !== 18)
    throw new Error(`A call or a tool was repeated or lost. See ${cwd}`);
  await model.close();
  rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  return seconds;
}

async function killAndResume(first, start) {
  first.kill('SIGKILL');
  await once(first, 'exit');
  start(['resume', 'r']);
  return performance.now();
}

/** A stopped process is not known dead, only silent, as one on a lost machine is. */
const loseBy = (signal) => async (first, start) => {
  await once(start(['serve', '--no-http'], 'second'), 'spawn');
  await sleep(1500);
  first.kill(signal);
  return performance.now();
};

const postgres = await startPostgres();
let schemas = 0;
try {
  for (const [name, isPostgres, scenario] of [
    ['kill -9, then resume, on SQLite', false, killAndResume],
    ['kill -9, then resume, on Postgres', true, killAndResume],
    ['kill -9, second worker on the same machine', true, loseBy('SIGKILL')],
    ['gone silent, second worker', true, loseBy('SIGSTOP')],
  ]) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++)
      times.push(await measure(isPostgres ? `${postgres.url}?schema=bench_${schemas++}` : undefined, scenario));
    const [least, , median, , most] = times.sort((a, b) => a - b).map((seconds) => seconds.toFixed(2));
    console.log(`${name}: ${median} s (${least} to ${most})`);
  }
} finally {
  await postgres.remove();
}
