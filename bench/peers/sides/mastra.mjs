import { createAnthropic } from '@ai-sdk/anthropic';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import {
  AT_ONCE,
  ask,
  JOIN,
  LANES,
  listNeeds,
  listTasks,
  MAX_TOKENS,
  MODEL,
  nameStep,
  printOutputs,
  STORE,
  SYSTEM,
} from './work.mjs';

const model = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` })(MODEL);
const agent = new Agent({ id: 'worker', name: 'worker', instructions: SYSTEM, model });
const schemas = { inputSchema: z.any(), outputSchema: z.any() };
const begin = (id) => createWorkflow({ id, ...schemas });

async function perform(task, earlier = []) {
  const modelSettings = { maxOutputTokens: MAX_TOKENS, headers: nameStep(task) };
  return (await agent.generate(ask(task, ...earlier), { modelSettings })).text;
}

/** Each step hands on every output so far. After `parallel`, its input has one such map for each branch. */
function buildStep(task, followsParallel) {
  const execute = async ({ inputData }) => {
    const outputs = followsParallel ? Object.assign({}, ...Object.values(inputData)) : inputData;
    const earlier = listNeeds(task).map((need) => outputs[need]);
    return { ...outputs, [task]: await perform(task, earlier) };
  };
  return createStep({ id: task, ...schemas, execute });
}

const WORKFLOWS = {
  'fan-out': () => {
    const step = createStep({ id: 'step', ...schemas, execute: ({ inputData }) => perform(inputData) });
    return begin('flow').foreach(step, { concurrency: AT_ONCE });
  },
  lanes: () => {
    const listStage = (place) => LANES.map((lane) => buildStep(lane[place], place > 0));
    const stages = [...LANES[0].keys()].reduce((flow, place) => flow.parallel(listStage(place)), begin('flow'));
    return stages.then(buildStep(JOIN, true));
  },
  // `parallel` waits for all of its branches, so each lane must be a workflow of its own to go at its own pace.
  'nested-lanes': () => {
    const buildLane = (lane, at) =>
      lane.reduce((flow, task) => flow.then(buildStep(task)), begin(`lane${at}`)).commit();
    return begin('flow').parallel(LANES.map(buildLane)).then(buildStep(JOIN, true));
  },
};

const [kind, count] = process.argv.slice(2);
const mastra = new Mastra({
  agents: { agent },
  workflows: { flow: WORKFLOWS[kind]().commit() },
  storage: new LibSQLStore({ id: 'store', url: `file:${STORE}` }),
  logger: false,
});
const run = await mastra.getWorkflow('flow').createRun();
const { status, result, error } = await run.start({ inputData: count ? listTasks(count) : {} });
if (status !== 'success') throw new Error(`The run is ${status}.`, { cause: error });
printOutputs(Object.values(result));
