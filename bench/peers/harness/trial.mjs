import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_TOKENS, MODEL, SYSTEM } from '../sides/work.mjs';
import { withModel } from './model.mjs';
import { buildEnv, locate, measureCommand } from './processes.mjs';

export const GATEWORK = [process.execPath, locate('../../dist/cli/main.js')];

const NO_JUDGES = { facts: { waive: 'The peers have no judges.' }, quality: { waive: 'The peers have no judges.' } };

/** The built command on a workflow. Its outputs are read back from the store, once the clock has stopped. */
export function gatework({ agent, ...workflow }, { env = {}, servers } = {}) {
  const agents = { default: { model: MODEL, maxTokens: MAX_TOKENS, prompt: SYSTEM, ...agent } };
  return {
    env,
    servers,
    prepare(cwd, id) {
      writeFileSync(join(cwd, 'flow.json'), JSON.stringify({ gates: NO_JUDGES, agents, ...workflow }));
      return [...GATEWORK, 'run', 'flow.json', '--id', id];
    },
    readOutputs(_stdout, id, options) {
      const { steps, costUsd } = readStatus(id, options);
      assert(costUsd > 0, 'The ledger has no spend.');
      return Object.values(steps).flatMap(({ output, instances }) => (instances === undefined ? output : []));
    },
  };
}

export function readStatus(id, options) {
  const [node, main] = GATEWORK;
  return JSON.parse(execFileSync(node, [main, 'status', id, '--json'], { ...options, maxBuffer: 2 ** 28 }));
}

/** A program in `sides/`, which prints its outputs on its last line. One with a `store` must leave them in that file too. */
export function peer(name, args, { env = {}, servers, store } = {}) {
  return {
    env,
    servers,
    store,
    prepare: () => [process.execPath, locate(`sides/${name}.mjs`), ...args.map(String)],
    readOutputs: (stdout) => JSON.parse(stdout.trim().split('\n').at(-1)),
  };
}

/**
 * Runs a side once, and checks that it did the work: one call for each of `tasks`, and the model's answer kept for each.
 * `needs` gives, for a task, those whose answers it must have waited for and been given.
 */
export async function runTrial(side, cwd, { tasks, needs = () => [], replies = { '*': {} } }) {
  const id = `r-${randomUUID()}`;
  const say = `Done: ${randomUUID()}`;
  const steps = Object.fromEntries(Object.entries(replies).map(([step, reply]) => [step, { say, ...reply }]));
  return withModel({ script: { steps } }, async (model) => {
    const env = buildEnv(cwd, { ANTHROPIC_BASE_URL: model.url, ...side.env });
    const { stdout, startedAt, ...used } = await measureCommand(side.prepare(cwd, id), {
      cwd,
      env,
      servers: side.servers,
    });
    const calls = await model.listCalls();
    const callsByTask = new Map(calls.map((call) => [/Do task (\w+)\./.exec(call.prompt)?.[1], call]));
    assert.equal(calls.length, tasks.length, 'The model did not get one call for each task.');
    assert.deepEqual([...callsByTask.keys()].sort(), tasks.toSorted(), 'The model was given other tasks.');
    for (const [task, { beganAt, prompt }] of callsByTask) {
      for (const need of needs(task)) {
        assert(callsByTask.get(need).beganAt < beganAt && prompt.includes(say), `${task} did not follow ${need}.`);
      }
    }
    assert.deepEqual(side.readOutputs(stdout, id, { cwd, env }), Array(tasks.length).fill(say), 'Outputs are missing.');
    if (side.store) {
      const files = readdirSync(cwd).filter((file) => file.startsWith(side.store));
      assert(
        files.some((file) => readFileSync(join(cwd, file)).includes(say)),
        'No output was stored.',
      );
    }
    const firstAt = Math.min(...calls.map(({ beganAt }) => beganAt));
    const lastAt = Math.max(...calls.map(({ endedAt }) => endedAt));
    return { ...used, calls, firstCallMs: firstAt - startedAt, spanMs: lastAt - firstAt };
  });
}
