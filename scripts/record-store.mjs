// Writes test/stores/version-N.sql and its twin for Postgres: one paused, half-finished run, as this version stores it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createBackend } from '../dist/operations/host.js';
import { chainEvent, readEventRows } from '../dist/store/events.js';
import { MIGRATIONS } from '../dist/store/migrations.js';
import { query, startPostgres } from '../test/postgres.mjs';

const VERSION = MIGRATIONS.length;
const HEADER = `-- A paused, half-finished run, as store version ${VERSION} wrote it. It never changes.\n`;
/** Each step that is to be interrupted waits here unless TZ is set. */
const WAIT = '[ -n "$TZ" ] || sleep 60';

const WORKFLOW = {
  name: 'half',
  agents: { reader: { tools: ['Read', 'Bash'], sandbox: { waive: 'test' } } },
  steps: {
    fetch: { run: `cp "$GATEWORK_WORKFLOW_DIR/figures.txt" .; echo '["north", "south"]'`, output: { type: 'array' } },
    read: { needs: 'fetch', agent: 'reader', prompt: 'Read figures.txt.' },
    ok: { needs: 'read', approval: 'Go on?' },
    region: {
      needs: 'ok',
      each: 'steps.fetch.output',
      env: { R: '{{ item }}' },
      run: `[ $R = north ] || ${WAIT}; echo $R > $R.log`,
    },
    turns: { needs: 'ok', agent: 'reader', prompt: 'Keep a log.' },
    sum: { needs: ['region', 'turns'], prompt: 'Sum up.' },
    all: { needs: 'sum', run: 'cat figures.txt north.log south.log > all.log' },
  },
};
const bash = (command) => ({ tool: 'Bash', input: { command } });
const SCRIPT = {
  steps: {
    read: [{ tool: 'Read', input: { file_path: 'figures.txt' } }, 'Revenue was $48.2 million.'],
    turns: [bash('echo 1 >> turns.log'), bash(`${WAIT}; echo 2 >> turns.log`), 'Done.'],
    sum: 'Revenue was $48.2 million.',
  },
};

async function record(name, databaseUrl, dump) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'gatework-')));
  const files = {
    'half.json': JSON.stringify(WORKFLOW),
    'script.json': JSON.stringify(SCRIPT),
    'figures.txt': 'Revenue was $48.2 million.\n',
  };
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content);
  const env = { PATH: process.env.PATH, GATEWORK_USER: 'operator', GATEWORK_DATABASE_URL: databaseUrl };
  const start = (...args) => spawn(process.execPath, [resolve('dist/cli/main.js'), ...args], { cwd, env });
  await once(start('run', 'half.json', '--id', 'half', '--script', 'script.json'), 'exit');
  const approving = start('approve', 'half', 'ok', '--resume');
  let said = '';
  approving.stdout.on('data', (chunk) => {
    said += chunk;
    if (approving.killed || !said.includes('region[0] published') || !said.includes('echo 2')) return;
    for (const signal of ['SIGINT', 'SIGTERM']) approving.kill(signal);
  });
  await once(approving, 'exit');
  await renameInLog({ home: join(cwd, '.gatework'), databaseUrl }, cwd);
  const text = (await dump(cwd))
    .replaceAll(`'${cwd}/artifacts/`, "'artifacts/")
    .replaceAll(cwd, '/project')
    .replace(new RegExp(`'\\d+ ${hostname()} [^']*'`, 'g'), "'1 origin linux'")
    .replaceAll(`"host":"${hostname()}"`, '"host":"origin"')
    .replace(/"osVersion":"[^"]*"/g, '"osVersion":"Linux"')
    // Claude Code's own wording is not ours to keep.
    .replace(
      /(?<="description":")(?:[^"\\]|\\.)*|(?<=")(?:<system-reminder>|You are powered)(?:[^"\\]|\\.)*/g,
      'Left out.',
    );
  writeFileSync(`test/stores/${name}`, HEADER + text, { flag: 'wx' });
  rmSync(cwd, { recursive: true });
}

/** The folder is renamed throughout the dump, which would break the log's chain. */
async function renameInLog(host, cwd) {
  const { store, close } = await createBackend(host);
  let hash = '';
  for (const event of await readEventRows(store.db, 'half', 0, 10_000)) {
    const body_json = event.body_json.replaceAll(cwd, '/project');
    hash = chainEvent(hash, { ...event, body_json });
    await store.db.updateTable('events').set({ body_json, hash }).where('seq', '=', event.seq).execute();
  }
  await close();
}

function dumpSqlite(cwd) {
  using db = new DatabaseSync(join(cwd, '.gatework/gatework.db'));
  const objects = db.prepare("select type, name, sql from sqlite_master where name not like 'sqlite_%'").all();
  const listRows = (table) => {
    const columns = db
      .prepare(`pragma table_info(${table})`)
      .all()
      .map(({ name }) => `quote("${name}")`);
    return db
      .prepare(
        `select 'INSERT INTO "${table}" VALUES(' || ${columns.join(" || ',' || ")} || ')' as statement from ${table}`,
      )
      .all()
      .map(({ statement }) => statement);
  };
  const statements = objects.flatMap(({ type, name, sql }) => [sql, ...(type === 'table' ? listRows(name) : [])]);
  return `${['PRAGMA foreign_keys = OFF', `PRAGMA user_version = ${VERSION}`, ...statements].join(';\n')};\n`;
}

/** pg-boss makes and migrates its own tables, so only the jobs in them are kept. */
async function dumpPostgres(url) {
  const dumped = execFileSync('pg_dump', ['--schema=gatework', '--inserts', '--no-owner', url]);
  const columns = 'name, data, priority, group_id, retry_limit, heartbeat_seconds';
  const insert = `INSERT INTO gatework_queue.job (${columns}) VALUES (%L, %L, %L, %L, %L, %L);`;
  const { rows } = await query(url, `select format('${insert}', ${columns}) as line from gatework_queue.job`);
  return `${String(dumped).replace(/^(--|\\\w*restrict ).*\n|^\n(?=\n|--|[A-Z]+ )/gm, '')}${rows.map(({ line }) => `${line}\n`).join('')}`;
}

await record(`version-${VERSION}.sql`, undefined, dumpSqlite);
const { url, remove } = await startPostgres();
await record(`postgres/version-${VERSION}.sql`, url, () => dumpPostgres(url)).finally(remove);
