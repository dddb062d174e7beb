import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import type { Secret } from '../core/secret.ts';
import type { UpstreamOptions } from '../gateway/upstream.ts';
import type { Queue } from '../queue/queue.ts';
import type { Program } from '../steps/attempt.ts';
import type { Store } from '../store/store.ts';

const DATABASE_FILE = 'gatework.db';

const FIRST_FILES = {
  '.gitignore': '/*\n',
  // Grep heeds the ignore rules of a repository around it, which must not hide a workspace's files.
  'runs/.ignore': '!*\n',
};

/** All that the operations know of the machine. Nothing below them reads the environment. */
export interface Host {
  cwd: string;
  /** Holds the workspaces, and the database unless that is Postgres. */
  home: string;
  databaseUrl?: string | undefined;
  /** The SQLite database is in memory, and ends with the process. */
  isTransient?: boolean | undefined;
  /** Who is acting, for the record. */
  user: string;
  /** Each run publishes to a folder under this one. */
  artifactsRoot: string;
  /** The caller's environment. Children get only a short list of names from it, and the secrets that they are granted. */
  env: Record<string, string | undefined>;
  upstream: Pick<UpstreamOptions, 'baseUrl' | 'silenceMs'>;
  /** Secrets that a program has handed over, under `PRINCIPAL VARIABLE`. They come before the environment. */
  given?: Map<string, Secret> | undefined;
  program?: Program | undefined;
  /** Hears of what went wrong beside the work, and does not stop it. */
  warn?: ((message: string) => void) | undefined;
}

export interface Backend {
  store: Store;
  queue: Queue;
  close(): Promise<void>;
}

/** Makes the home folder, which a process needs before it works on any step. */
export async function prepareHome({ home, databaseUrl }: Host): Promise<void> {
  try {
    await mkdir(join(home, 'runs'), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(
      `Cannot use ${home} as Gatework's home: ${messageOf(error)}. Set GATEWORK_HOME to a folder that you can write.`,
    );
  }
  // The database is made before SQLite would make it, so that only this user can read it.
  for (const [name, content] of Object.entries(databaseUrl ? FIRST_FILES : { ...FIRST_FILES, [DATABASE_FILE]: '' })) {
    await writeFile(join(home, name), content, { flag: 'wx', mode: 0o600 }).catch((error) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
  }
}

export async function createBackend(host: Host): Promise<Backend> {
  await prepareHome(host);
  return openBackend(host);
}

/** `undefined` when nothing has been run here. Looking makes no folder. */
export async function findBackend(host: Host): Promise<Backend | undefined> {
  return host.databaseUrl || existsSync(join(host.home, DATABASE_FILE)) ? openBackend(host) : undefined;
}

/** Only the driver that is used is loaded. */
async function openBackend({ home, databaseUrl, isTransient }: Host): Promise<Backend> {
  const pair = (store: Store, queue: Queue): Backend => ({
    store,
    queue,
    close: () => store.close().finally(() => queue.close()),
  });
  if (databaseUrl) {
    const { openPostgres, parseAddress } = await import('../store/postgres.ts');
    const { PostgresQueue } = await import('../queue/postgres-queue.ts');
    const address = parseAddress(databaseUrl);
    return pair(await openPostgres(address), new PostgresQueue(address));
  }
  const { openSqlite } = await import('../store/sqlite.ts');
  const { SqliteQueue } = await import('../queue/sqlite-queue.ts');
  return pair(await openSqlite(isTransient ? ':memory:' : join(home, DATABASE_FILE)), new SqliteQueue());
}
