import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';

/** The folder of Postgres's server programs, if they are installed. */
function findPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
  return [...process.env.PATH.split(delimiter), ...versions].find((folder) => existsSync(join(folder, 'initdb')));
}

export async function query(url, text, values) {
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  return client.query(text, values).finally(() => client.end());
}

/** A server of its own, on loopback and in a temporary folder. */
export async function startPostgres(settings = {}) {
  const bin = findPostgres();
  if (!bin) throw new Error("Postgres's server is not installed: there is no initdb.");
  const dir = mkdtempSync(join(tmpdir(), 'gatework-postgres-'));
  // Postgres refuses to run as root.
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  await promisify(execFile)(
    join(bin, 'initdb'),
    ['-D', 'data', '-U', 'gatework', '-A', 'trust', '-E', 'UTF8', '-N'],
    options,
  );

  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const url = `postgres://gatework@127.0.0.1:${port}/postgres`;
  const flags = Object.entries({ port, listen_addresses: '127.0.0.1', unix_socket_directories: dir, ...settings });
  let server;

  async function start() {
    const args = ['-D', 'data', ...flags.flatMap(([name, value]) => ['-c', `${name}=${value}`])];
    server = spawn(join(bin, 'postgres'), args, { ...options, stdio: 'ignore' });
    while (!(await query(url, 'select 1').catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`Postgres exited with ${server.exitCode}.`);
      await sleep(50);
    }
  }

  /** SIGINT is an orderly shutdown. SIGQUIT is as good as a crash. */
  async function stop(signal = 'SIGQUIT') {
    if (server.exitCode === null && server.kill(signal)) await once(server, 'exit');
  }

  await start();
  const remove = () => stop().then(() => rmSync(dir, { recursive: true, force: true }));
  return { url, start, stop, remove, readPid: () => server.pid };
}

/** Vitest's global set-up. */
export async function setup(project) {
  const server = await startPostgres({ fsync: 'off', max_connections: 300 });
  project.provide('postgresUrl', server.url);
  return server.remove;
}
