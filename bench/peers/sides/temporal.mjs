import { randomUUID } from 'node:crypto';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { callModel } from './call.mjs';
import { AT_ONCE, listTasks, printOutputs } from './work.mjs';

const [kind, count] = process.argv.slice(2);
const id = randomUUID();

Runtime.install({ logger: new DefaultLogger('ERROR') });
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const worker = await Worker.create({
  connection,
  taskQueue: id,
  workflowBundle: { codePath: process.env.WORKFLOW_BUNDLE },
  activities: { callModel },
  maxConcurrentActivityTaskExecutions: AT_ONCE,
});
const options = { taskQueue: id, workflowId: id, args: [listTasks(count)] };
const { workflow } = new Client({ connection });
const outputs = await worker.runUntil(() => workflow.execute(kind === 'chain' ? 'chain' : 'fanOut', options));
await connection.close();
printOutputs(outputs);
