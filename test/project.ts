import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { sql } from 'kysely';
import { expect, inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { createBackend } from '../src/operations/host.ts';
import { readLog } from '../src/operations/read-log.ts';
import { resumeRun } from '../src/operations/resume-run.ts';
import { prepareRun, startRun } from '../src/operations/start-run.ts';
import { viewRun } from '../src/operations/view-run.ts';
import { workOnRun } from '../src/operations/work-on-run.ts';
import { findSandboxFault } from '../src/sandbox/availability.ts';
import { startScriptedModel } from '../src/testing.ts';

export const KEY = 'test-key-not-a-real-one';
export const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
export const RUN = ['run', 'flow.yaml', '--id', 'r'];
export const NO_JUDGES = { facts: { waive: 'test' }, quality: { waive: 'test' } };

const sandboxFault = findSandboxFault(process.env.PATH);
if (sandboxFault && process.env.CI) throw new Error(`There is no sandbox: ${sandboxFault.fault}.`);
export const HAS_SANDBOX = sandboxFault === undefined;

/** Set while the suites run on Postgres. */
export const POSTGRES_URL = inject('postgresUrl');

/** A user's folder, with ways to run Gatework in it: in this process, or as the built command. */
export function createProject(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'gatework-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const host = {
    cwd: dir,
    home: join(dir, '.gatework'),
    databaseUrl: POSTGRES_URL && `${POSTGRES_URL}?schema=test_${randomBytes(6).toString('hex')}`,
    user: 'ada',
    artifactsRoot: join(dir, 'artifacts'),
    env: { PATH: process.env.PATH, HOME: join(dir, 'home') },
    upstream: { baseUrl: 'http://127.0.0.1:1', silenceMs: undefined },
  };

  async function withBackend(use) {
    const backend = await createBackend(host);
    return Promise.resolve(use(backend)).finally(() => backend.close());
  }

  async function look(backend, id) {
    const events = [];
    for await (const page of readLog(backend, id, {})) events.push(...page);
    return {
      ...(await viewRun(backend, id)),
      events,
      eventsOf: (type) => events.filter((event) => event.type === type),
    };
  }

  const work = (id, begin) =>
    withBackend(async (backend) => {
      await begin(backend);
      await workOnRun(host, backend, id, {});
      return look(backend, id);
    });

  const project = {
    dir,
    host,
    path: (name) => join(dir, name),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    write(more) {
      for (const [name, content] of Object.entries(more)) {
        mkdirSync(dirname(join(dir, name)), { recursive: true });
        writeFileSync(
          join(dir, name),
          typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
        );
      }
    },
    useUpstream(baseUrl) {
      host.upstream.baseUrl = baseUrl;
      host.env.ANTHROPIC_API_KEY = KEY;
    },
    async serve(script) {
      const model = await startScriptedModel(script);
      onTestFinished(() => model.close());
      project.useUpstream(model.url);
      return model;
    },
    async run(workflow, request = {}) {
      if (workflow) project.write({ 'flow.yaml': workflow });
      const prepared = await prepareRun(host, { file: 'flow.yaml', inputs: {}, id: 'r', ...request });
      return work(prepared.id, (backend) => startRun(host, backend, prepared));
    },
    resume: (request = {}) => work('r', (backend) => resumeRun(host, backend, { id: 'r', ...request })),
    /** Applies an operation to the run, and works on it. */
    act: (operation, request) => work('r', (backend) => operation(host, backend, { id: 'r', ...request })),
    withBackend,
    select: (table) => withBackend(({ store }) => store.db.selectFrom(table).selectAll().execute()),
    /** Makes every claim this much older, in place of waiting. */
    ageClaims(ms) {
      const jobs = host.databaseUrl && sql.id(`${new URL(host.databaseUrl).searchParams.get('schema')}_queue`, 'job');
      const ageing = jobs
        ? sql`update ${jobs} set heartbeat_on = heartbeat_on - ${ms} * interval '1 ms'`
        : sql`update jobs set lease_until = lease_until - ${ms}`;
      return withBackend(({ store }) => store.writeAlone((tx) => ageing.execute(tx)));
    },
    /** Has the database itself fail every insert into the table, or stop doing so. */
    refuseInserts(table, isRefused) {
      const onPostgres = isRefused
        ? `create function refuse() returns trigger language plpgsql as $$ begin raise 'the disk is full' using errcode = '53100'; end $$;
           create trigger refuse before insert on ${table} execute function refuse()`
        : `drop trigger refuse on ${table}`;
      const onSqlite = isRefused
        ? `create trigger refuse before insert on ${table} begin select raise(abort, 'the disk is full'); end`
        : 'drop trigger refuse';
      return withBackend(({ store }) => sql.raw(host.databaseUrl ? onPostgres : onSqlite).execute(store.db));
    },
    /** All that is in the store, as one text. */
    async dump() {
      const tables =
        'runs definitions steps results events calls evidence blobs checkpoints session_entries messages'.split(' ');
      const rows = await withBackend(({ store }) =>
        Promise.all(tables.map((table) => store.db.selectFrom(table).selectAll().execute())),
      );
      return rows.flat().flatMap(Object.values).join('\n');
    },
    exists: (name) => existsSync(join(dir, name)),
    status: (id = 'r') => withBackend((backend) => viewRun(backend, id)).catch(() => undefined),
    look: (id = 'r') => withBackend((backend) => look(backend, id)),
    start(args, env = {}) {
      const { baseUrl } = host.upstream;
      const child = spawn(process.execPath, [COMMAND, ...args], {
        cwd: dir,
        env: {
          ...host.env,
          ANTHROPIC_BASE_URL: baseUrl,
          GATEWORK_DATABASE_URL: host.databaseUrl,
          GATEWORK_USER: host.user,
          ...env,
        },
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      onTestFinished(() => child.kill('SIGKILL'));
      const done = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
        ([[code], stdout, stderr]) => ({
          code,
          stdout,
          stderr,
          json: () => JSON.parse(stdout),
        }),
      );
      return { child, done };
    },
    async killWhen(isTime) {
      const { child, done } = project.start(RUN);
      await expect.poll(isTime).toBe(true);
      child.kill('SIGKILL');
      await done;
    },
    /** Holds the write lock meanwhile, since a process that was frozen inside a transaction would keep SQLite's only one. */
    freeze: (child) =>
      withBackend(({ store }) =>
        store.writeAlone(async (tx) => {
          // On Postgres the lock is held only once a statement has answered.
          await sql`select 1`.execute(tx);
          child.kill('SIGSTOP');
          if (process.platform === 'linux')
            await expect.poll(() => readFileSync(`/proc/${child.pid}/stat`, 'utf8')).toContain(') T ');
        }),
      ),
    /** A command that makes the file `begun`, and ends once there is a file `go`. */
    waitingCommand: `touch ${join(dir, 'begun')}; until [ -e ${join(dir, 'go')} ]; do sleep 0.02; done`,
    /** A command that makes the file `hung` and hangs, the first time that it is run. */
    hangingOnce: `[ -e ${join(dir, 'hung')} ] || { touch ${join(dir, 'hung')}; sleep 60; }`,
    cli: (args, env) => project.start(args, env).done,
  };
  project.write(files);
  return project;
}

/** A one-step workflow whose agent has no tools. */
export function withPrompt(step = {}, top = {}) {
  return { gates: NO_JUDGES, steps: { a: { prompt: 'Go.', ...step } }, ...top };
}

/** The same, with this agent. */
export function withAgent(agent, step = {}, top = {}) {
  return {
    gates: NO_JUDGES,
    agents: { worker: agent },
    steps: { a: { agent: 'worker', prompt: 'Go.', ...step } },
    ...top,
  };
}

/** The same, with an agent that has Bash. */
export function withShell(step = {}, top = {}) {
  return withAgent({ tools: ['Bash', 'Read', 'Write'] }, { sandbox: { waive: 'test' }, ...step }, top);
}

export const statusesOf = (run) => Object.fromEntries(Object.entries(run.steps).map(([id, step]) => [id, step.status]));

export const verdictOf = (run, name, step = 'a') => run.steps[step].gates.find((verdict) => verdict.gate === name);
