// Runs workflows on a fleet of workers while it breaks things at random, then audits every run.
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createBackend } from '../../dist/operations/host.js';
import { listRuns } from '../../dist/operations/list-runs.js';
import { readLog } from '../../dist/operations/read-log.js';
import { prepareRun, startRun } from '../../dist/operations/start-run.js';
import { viewRun } from '../../dist/operations/view-run.js';
import { CLAIM_MS } from '../../dist/queue/queue.js';
import { startPostgres } from '../postgres.mjs';
import { auditRun } from './audit.mjs';
import { startFleet } from './fleet.mjs';
import { startUpstream } from './upstream.mjs';
import { buildWorkflow } from './workflow.mjs';

const WORKERS = 3;
const RUNS_AT_ONCE = 3;
const API_FAULT_SHARE = 0.15;
/** How long the runs get to end once the faults have stopped. */
const CALM_MS = 120_000;

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { database: option('sqlite'), faults: option('500'), seed: option('1') } });
const [quota, seed] = [Number(values.faults), Number(values.seed)];
if (!['sqlite', 'postgres'].includes(values.database) || !(quota > 0) || !Number.isInteger(seed))
  throw new Error('Usage: npm run chaos -- [--database sqlite|postgres] [--faults COUNT] [--seed NUMBER]');

/** The seed fixes the order of the faults. Where each one lands depends on timing. */
function createRandom(stream) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${stream} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
const [random, apiRandom] = [createRandom(0), createRandom(1)];
const made = {};
const note = (fault) => {
  made[fault] = (made[fault] ?? 0) + 1;
};
const isCalm = () => Object.values(made).reduce((total, times) => total + times, 0) >= quota;

function pickApiFault() {
  if (isCalm() || apiRandom() >= API_FAULT_SHARE) return undefined;
  const [kind, share] = [['429', '529', 'cut stream'][Math.floor(apiRandom() * 3)], apiRandom()];
  note(kind);
  // The longer limit sends steps back to the queue.
  if (kind === '429') return { status: 429, headers: { 'retry-after': share < 0.05 ? 6 : 0.3 } };
  return kind === '529' ? { status: 529 } : { share };
}

const began = Date.now();
const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'gatework-chaos-')));
const postgres = values.database === 'postgres' ? await startPostgres() : undefined;
const upstream = await startUpstream(pickApiFault);
const host = {
  cwd,
  home: join(cwd, 'home'),
  artifactsRoot: join(cwd, 'artifacts'),
  databaseUrl: postgres?.url,
  user: 'chaos',
  env: { ANTHROPIC_API_KEY: 'chaos' },
  upstream: { baseUrl: upstream.url },
};
const backend = await createBackend(host);
await backend.queue.start();
const fleet = startFleet(WORKERS, host);
const runs = [];
const thaws = [];
const countUnended = async () =>
  (await listRuns(backend, { limit: runs.length + 1 })).runs.filter(({ endedAt }) => !endedAt).length;

async function topUpRuns() {
  for (let unended = await countUnended(); unended < RUNS_AT_ONCE; unended++) {
    const [tag, isTight] = [`-${runs.length}`, runs.length % 3 === 2];
    const workflow = buildWorkflow(tag, isTight ? 0.2 : 10);
    writeFileSync(join(cwd, 'flow.json'), JSON.stringify(workflow));
    await startRun(host, backend, await prepareRun(host, { file: 'flow.json', inputs: {}, id: `run${tag}` }));
    runs.push({ id: `run${tag}`, tag, workflow, isTight });
  }
}

async function breakSomething() {
  const [kind, worker, share] = [random(), Math.floor(random() * WORKERS), random()];
  if (kind < 0.12 && postgres) {
    note('database restart');
    await postgres.stop(share < 0.5 ? 'SIGQUIT' : 'SIGINT').then(postgres.start);
  } else if (kind < 0.12) {
    if (fleet.countFrozen() > 0) return;
    // SQLite has no server to restart. The nearest thing is another program that holds its lock.
    note('database lock');
    await backend.store.writeAlone(() => sleep(share * 1500));
  } else if (fleet.isFrozen(worker)) return;
  else if (kind < 0.6) {
    note('kill -9');
    fleet.kill(worker);
  } else {
    const isLong = share < 0.3 && fleet.countFrozen() === 0;
    note(isLong ? 'freeze past its claims' : 'short freeze');
    thaws.push(fleet.freeze(worker, isLong ? CLAIM_MS + 2000 : share * 2000));
  }
}

const faults = [];
try {
  while (!isCalm()) {
    // A worker that is frozen inside a write holds SQLite's lock, and this process must stay awake to thaw it.
    if (postgres || fleet.countFrozen() === 0) await topUpRuns();
    await sleep(400 + random() * 1200);
    await breakSomething();
  }
  await Promise.all(thaws);
  for (const giveUpAt = Date.now() + CALM_MS; Date.now() < giveUpAt && (await countUnended()) > 0;) await sleep(200);
  faults.push(...(await fleet.stop()));

  const totals = {};
  for (const { id, tag, workflow, isTight } of runs) {
    const view = await viewRun(backend, id);
    const events = [];
    for await (const page of readLog(backend, id, {})) events.push(...page);
    const bills = upstream.listBills().filter(({ step }) => step.replace(/\[\d+\]/, '').endsWith(tag));
    const published = view.status === 'passed' ? readFileSync(join(view.artifactsDir, 'copy.log'), 'utf8') : undefined;
    faults.push(...auditRun({ view, events, workflow, bills, published, isTight }).map((fault) => `${id}: ${fault}`));
    for (const key of [view.status, ...events.map(({ type }) => type)]) totals[key] = (totals[key] ?? 0) + 1;
  }
  const list = (counts) =>
    Object.entries(counts)
      .map(([name, times]) => `${times} × ${name}`)
      .join(', ');
  console.log(`${values.database}, seed ${seed}, ${Math.round((Date.now() - began) / 1000)} s\nFaults: ${list(made)}`);
  console.log(
    `Runs: ${runs.length}, of which ${totals.passed ?? 0} passed and ${totals.over_budget ?? 0} met their tight cap`,
  );
  console.log(
    `Calls billed: ${upstream.listBills().length}. Steps carried on from a checkpoint: ${totals['step.continued'] ?? 0}. Paid replies reused: ${totals['call.reused'] ?? 0}`,
  );
} finally {
  await fleet.stop();
  await backend.close();
  await upstream.close();
  await (faults.length > 0 ? postgres?.stop('SIGINT') : postgres?.remove());
}
if (faults.length > 0) {
  console.log(`${faults.join('\n')}\nThe workers' files and log are in ${cwd}`);
  process.exit(1);
}
rmSync(cwd, { recursive: true, force: true });
console.log('Every run ended, no step passed twice or ungated, no cap was exceeded, and no process is left.');
