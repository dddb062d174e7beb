// Runs Gatework and its peers in turn on the same work, and prints the medians against the targets.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { locate } from './harness/processes.mjs';
import { describeRow } from './harness/report.mjs';
import { cache } from './rows/cache.mjs';
import { gateway } from './rows/gateway.mjs';
import { lanes } from './rows/lanes.mjs';
import { postgresChain, postgresFanOut } from './rows/postgres.mjs';
import { sdkChain } from './rows/sdk-chain.mjs';
import { fanOut, start } from './rows/steps.mjs';

const ROWS = {
  'fan-out': fanOut,
  start,
  'sdk-chain': sdkChain,
  lanes,
  gateway,
  'postgres-chain': postgresChain,
  'postgres-fan-out': postgresFanOut,
  cache,
};
const USAGE = `npm run bench -- [ROW…] [--rounds 5] [--side NAME]… [--out FILE]\nRows: ${Object.keys(ROWS).join(', ')}`;

function refuse(problem) {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const options = {
    rounds: { type: 'string', default: '5' },
    side: { type: 'string', multiple: true },
    out: { type: 'string' },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    return { ...values, rounds: Number(values.rounds), rows: positionals.length > 0 ? positionals : Object.keys(ROWS) };
  } catch (error) {
    return refuse(error.message);
  }
}

async function runRow(row, rounds, chosen) {
  const root = mkdtempSync(join(tmpdir(), 'gatework-bench-'));
  const cleanUps = [() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })];
  try {
    const names = row.sides.filter((name) => chosen?.includes(name) ?? true);
    const measure = await row.setUp({ root, names, defer: (cleanUp) => cleanUps.unshift(cleanUp) });
    const trials = Object.fromEntries(names.map((name) => [name, []]));
    // Round 0 is not counted. It fills the file cache, and makes the schemas.
    for (let round = 0; round <= rounds; round++) {
      for (const turn of names.keys()) {
        const name = names[(turn + round) % names.length];
        const figures = await measure(name, mkdtempSync(join(root, `${name}-`))).catch((cause) => {
          throw new Error(`${name} failed at: ${row.title}`, { cause });
        });
        if (round > 0) trials[name].push(figures);
      }
    }
    return trials;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

const { rows, rounds, side: chosen, out } = readArguments();
for (const name of rows) if (!Object.hasOwn(ROWS, name)) refuse(`There is no row named ${name}.`);
const sides = [...new Set(rows.flatMap((name) => ROWS[name].sides))];
for (const name of chosen ?? []) if (!sides.includes(name)) refuse(`${name} is not one of ${sides.join(', ')}.`);
if (!Number.isInteger(rounds) || rounds < 1) refuse('--rounds must be a whole number, 1 or more.');
if (process.platform !== 'linux') refuse('The benchmark reads /proc, so it needs Linux.');
if (!existsSync(locate('node_modules'))) refuse('Install the peers first: npm ci --prefix bench/peers');
if (!existsSync(locate('../../dist'))) refuse('Build Gatework first: npm run build');

const machine = `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0]}`;
console.log(`${machine}. Median (least–most) of ${rounds}.\n`);
const results = {};
for (const name of rows.filter((one) => !chosen || ROWS[one].sides.some((side) => chosen.includes(side)))) {
  results[name] = await runRow(ROWS[name], rounds, chosen);
  console.log(`${name}: ${describeRow(ROWS[name], results[name])}`);
  if (out) writeFileSync(out, `${JSON.stringify({ machine, results }, undefined, 2)}\n`);
}
