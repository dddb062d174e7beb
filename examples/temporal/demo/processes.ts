import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';

/** A child process that is killed at the end of its `await using` block. */
type Child = ChildProcess & AsyncDisposable;

export async function startTemporal(home: string): Promise<{ address: string; client: Client } & AsyncDisposable> {
  const port = await findFreePort();
  const address = `127.0.0.1:${port}`;
  const flags = `--headless --ip 127.0.0.1 --port ${port} --log-level error`;
  const quiet = '--dynamic-config-value frontend.enableServerVersionCheck=false';
  const server = await launch('temporal', `server start-dev ${flags} ${quiet}`.split(' '), home, {
    TEMPORAL_VERSION_CHECK_DISABLED: '1',
  });
  const connection = Connection.lazy({ address });
  const stop = async (): Promise<void> => {
    await connection.close();
    await server[Symbol.asyncDispose]();
  };
  try {
    await until('Temporal to start', () =>
      connection.workflowService.describeNamespace({ namespace: 'default' }).catch(() => false),
    );
  } catch (error) {
    await stop();
    throw error;
  }
  return { address, client: new Client({ connection }), [Symbol.asyncDispose]: stop };
}

export function startWorker(home: string, address: string, modelUrl: string): Promise<Child> {
  const file = fileURLToPath(new URL('../src/worker.ts', import.meta.url));
  return launch(process.execPath, [file], home, {
    TEMPORAL_ADDRESS: address,
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'any-key-will-do',
  });
}

export async function until(what: string, condition: () => unknown): Promise<void> {
  const deadline = Date.now() + 90_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(50);
  }
}

/** Of the caller's environment only PATH is passed on, so a real key or database is never used. */
async function launch(command: string, args: string[], home: string, env: NodeJS.ProcessEnv): Promise<Child> {
  const child = spawn(command, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  await once(child, 'spawn').catch((cause) => {
    throw new Error(`Cannot start ${command}. Is it on PATH?`, { cause });
  });
  const exited = once(child, 'exit').then(([code]) => {
    if (code) console.error(log);
  });
  return Object.assign(child, {
    [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      return exited;
    },
  });
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
