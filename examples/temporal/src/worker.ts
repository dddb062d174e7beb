import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createGatework } from 'gatework';
import { createActivities } from './activities.ts';
import { address, taskQueue } from './settings.ts';

// Checkpoints are in Gatework's database, so every worker on the task queue must have the same one.
await using gatework = await createGatework();
const connection = await NativeConnection.connect({ address });
try {
  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowsPath: fileURLToPath(new URL('workflows.ts', import.meta.url)),
    activities: createActivities(gatework),
    // A cancellation arrives in the answer to a heartbeat, and the agent goes on spending until it does.
    maxHeartbeatThrottleInterval: '1 second',
  });
  await worker.run();
} finally {
  await connection.close();
}
