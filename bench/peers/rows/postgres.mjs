import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../../test/postgres.mjs';
import { buildEnv, findFreePort, locate, startServer } from '../harness/processes.mjs';
import { gatework, peer, runTrial } from '../harness/trial.mjs';
import { pickUse, shapeChain, shapeFanOut } from './shapes.mjs';

const PEERS = ['dbos-steps', 'dbos-queues', 'temporal'];

/** Its development server cannot use Postgres, so it has a SQLite file. Workflows are bundled ahead, as for production. */
async function startTemporal(root) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = locate('sides/temporal-workflows.mjs');
  const bundle = join(root, 'workflows.js');
  writeFileSync(bundle, (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code);
  const port = await findFreePort();
  const flags = ['--headless', '--ip', '127.0.0.1', '--port', port, '--db-filename', join(root, 'temporal.db')];
  const server = await startServer(['temporal', 'server', 'start-dev', ...flags], /Server: /, {
    env: buildEnv(root),
  }).catch((cause) => {
    throw new Error("Temporal's server did not start. The temporal command must be on the PATH.", { cause });
  });
  return { ...server, env: { TEMPORAL_ADDRESS: `127.0.0.1:${port}`, WORKFLOW_BUNDLE: bundle } };
}

function buildRow(kind, shape) {
  const count = shape.tasks.length;
  return {
    sides: ['gatework', ...PEERS],
    async setUp({ root, names, defer }) {
      const postgres = await startPostgres();
      defer(postgres.remove);
      const temporal = names.includes('temporal') ? await startTemporal(root) : undefined;
      if (temporal) defer(temporal.stop);
      const onPostgres = (variable) => ({ env: { [variable]: postgres.url }, servers: [postgres.readPid()] });
      const sides = {
        gatework: gatework(shape.workflow, onPostgres('GATEWORK_DATABASE_URL')),
        'dbos-steps': peer('dbos', [kind, count, 'steps'], onPostgres('DBOS_SYSTEM_DATABASE_URL')),
        'dbos-queues': peer('dbos', [kind, count, 'queues'], onPostgres('DBOS_SYSTEM_DATABASE_URL')),
        temporal: temporal && peer('temporal', [kind, count], { env: temporal.env, servers: [temporal.pid] }),
      };
      return async (name, cwd) => {
        const trial = await runTrial(sides[name], cwd, shape);
        return { ...pickUse(trial), stepMs: trial.spanMs / count };
      };
    },
    targets: [
      { metric: 'stepMs', against: PEERS, most: 1 / 2 },
      { metric: 'stepMs', against: ['dbos-queues', 'temporal'], most: 1 / 2 },
    ],
  };
}

export const postgresChain = {
  ...buildRow('chain', shapeChain(100)),
  title: 'On Postgres, a chain of 100 tool-less steps',
};

export const postgresFanOut = {
  ...buildRow('fan-out', shapeFanOut(1000)),
  title: 'On Postgres, 1,000 tool-less steps, 20 at a time',
};
