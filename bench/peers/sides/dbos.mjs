// With `steps`, one workflow does every task in this process. With `queues`, each is a job that any worker could take.
import { DBOS } from '@dbos-inc/dbos-sdk';
import pMap from 'p-map';
import { callModel } from './call.mjs';
import { AT_ONCE, ask, listTasks, printOutputs } from './work.mjs';

const [kind, count, style] = process.argv.slice(2);

const runStep = (prompt) => DBOS.runStep(() => callModel(prompt), { name: 'call' });
const job = DBOS.registerWorkflow(runStep, { name: 'job' });
const enqueue = (prompt) => DBOS.startWorkflow(job, { queueName: 'jobs' })(prompt);
const awaitResult = (handle) => handle.getResult({ pollingIntervalMs: 5 });

async function chain(tasks) {
  const perform = style === 'steps' ? runStep : (prompt) => enqueue(prompt).then(awaitResult);
  const outputs = [];
  for (const task of tasks) outputs.push(await perform(ask(task, ...outputs.slice(-1))));
  return outputs;
}

async function fanOut(tasks) {
  if (style === 'steps') return pMap(tasks, (task) => runStep(ask(task)), { concurrency: AT_ONCE });
  const handles = await pMap(tasks, (task) => enqueue(ask(task)), { concurrency: 1 });
  return pMap(handles, awaitResult, { concurrency: 1 });
}

const flow = DBOS.registerWorkflow(kind === 'chain' ? chain : fanOut, { name: 'flow' });
DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DBOS_SYSTEM_DATABASE_URL,
  enableOTLP: false,
  runAdminServer: false,
  logLevel: 'error',
});
await DBOS.launch();
// It would look at the queue once a second.
if (style === 'queues') await DBOS.registerQueue('jobs', { workerConcurrency: AT_ONCE, minPollingIntervalMs: 5 });
const outputs = await flow(listTasks(count));
await DBOS.shutdown();
printOutputs(outputs);
