// A folder whose store has 10,000 runs, and among them `large`, which has 5,000 steps and has passed.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { fileURLToPath } from 'node:url';

export const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const RUNS = 10_000;
const [LANES, DEPTH] = [50, 100];
const SPACING_MS = 5 * 60_000;

/** Returns the folder, and a token for it. The caller removes it. */
export function seedStore() {
  const cwd = mkdtempSync(join(tmpdir(), 'gatework-bench-'));
  const gatework = (...args) =>
    execFileSync(process.execPath, [COMMAND, ...args], {
      cwd,
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'pipe', 'ignore'],
      maxBuffer: 2 ** 30,
    });
  const run = (id, steps) => {
    const script = {
      steps: Object.fromEntries(Object.keys(steps).map((name) => [name, 'Revenue was $48.2 million.'])),
    };
    writeFileSync(join(cwd, `${id}.json`), JSON.stringify({ budget: 1000, concurrency: LANES, steps }));
    writeFileSync(join(cwd, `${id}.script.json`), JSON.stringify(script));
    gatework('run', `${id}.json`, '--id', id, '--script', `${id}.script.json`);
  };
  const lay = (lanes, depth) =>
    Object.fromEntries(
      Array.from({ length: lanes * depth }, (_, at) => [
        `s${at}`,
        { prompt: 'Revenue was $48.2 million. Say so.', needs: at < lanes ? [] : [`s${at - lanes}`] },
      ]),
    );
  run('small', lay(2, 2));
  copyRun(join(cwd, '.gatework/gatework.db'), 'small', RUNS - 2);
  run('large', lay(LANES, DEPTH));
  return { cwd, token: String(gatework('token', 'create', '--scopes', 'read,run,approve,admin')).trim() };
}

/** Each copy is a little older than the last, and belongs to one of 20 workflows. */
function copyRun(file, id, copies) {
  const db = new DatabaseSync(file);
  const age = `n * ${SPACING_MS}`;
  const changes = {
    run_id: "'copy-' || n",
    workflow_name: "'audit-' || (n % 20)",
    day: `day - ${age} / 86400000`,
    ...Object.fromEntries(['started_at', 'ended_at', 'held_at', 'at'].map((column) => [column, `${column} - ${age}`])),
  };
  const ids = { runs: changes.run_id, calls: "id || '-' || n" };
  for (const table of [
    'runs',
    'definitions',
    'steps',
    'results',
    'events',
    'calls',
    'spending',
    'evidence',
    'blob_uses',
  ]) {
    const columns = db
      .prepare(`pragma table_info(${table})`)
      .all()
      .map(({ name }) => (name === 'id' ? ids[table] : changes[name]) ?? name);
    db.exec(`with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${copies})
      insert into ${table} select ${columns.join()} from copies, ${table} where ${table === 'runs' ? 'id' : 'run_id'} = '${id}'`);
  }
  db.close();
}
