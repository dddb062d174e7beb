import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Workers that are replaced as they are killed. On Postgres each starts with an empty disk. */
export function startFleet(size, { cwd, home, databaseUrl, upstream }) {
  const log = openSync(join(cwd, 'workers.log'), 'a');
  const crashes = [];
  const frozen = new Set();
  let born = 0;
  function startWorker() {
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      // Every child inherits this, which is how one that is left behind is found.
      TMPDIR: cwd,
      GATEWORK_HOME: databaseUrl ? `${home}-${born++}` : home,
      GATEWORK_DATABASE_URL: databaseUrl,
      ANTHROPIC_BASE_URL: upstream.baseUrl,
      ANTHROPIC_API_KEY: 'chaos',
    };
    const worker = spawn(process.execPath, [COMMAND, 'serve', '--no-http', '--concurrency', '3'], {
      cwd,
      env,
      stdio: ['ignore', log, log],
    });
    return worker.on('exit', (code) => {
      // One that starts while the database is down says so and exits 2, for its supervisor to start again.
      if (code && code !== 2) crashes.push(`a worker exited with ${code}`);
      if (workers.includes(worker)) workers[workers.indexOf(worker)] = startWorker();
    });
  }
  const workers = Array.from({ length: size }, startWorker);

  return {
    countFrozen: () => frozen.size,
    kill: (at) => workers[at].kill('SIGKILL'),
    async freeze(at, ms) {
      const worker = workers[at];
      worker.kill('SIGSTOP');
      frozen.add(worker);
      await sleep(ms);
      frozen.delete(worker);
      worker.kill('SIGCONT');
    },
    isFrozen: (at) => frozen.has(workers[at]),
    /** Returns what went wrong with the processes themselves. */
    async stop() {
      await Promise.all(workers.splice(0).map((worker) => worker.kill('SIGKILL') && once(worker, 'exit')));
      for (let waits = 0; waits < 50 && listLeftovers(cwd).length > 0; waits++) await sleep(100);
      return [...crashes, ...listLeftovers(cwd).map((pid) => `process ${pid} is left`)];
    },
  };
}

function listLeftovers(folder) {
  if (!existsSync('/proc/self')) throw new Error('Processes that are left can be found only on Linux.');
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'latin1').includes(folder);
    } catch {
      return false;
    }
  });
}
