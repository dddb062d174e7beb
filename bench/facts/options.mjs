// Parses the benchmark's command line.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const PARTS = ['offline', 'filings', 'small'];

export const USAGE = `Usage: npm run bench:facts -- DIRECTORY [options]

  DIRECTORY         Holds claims/*.jsonl and summedits/*.jsonl
  --filing FILE     An annual report, as PDF or text, for the invented claims. Repeatable. Default: DIRECTORY/filings/*
  --findver PATH    A checkout of yilunzhao/FinDVer, for the judged claims on whole filings
  --relay PATH      Write judge requests to this directory and read replies from it, instead of calling the API
  --budget USD      The cap on all API calls. Default: 10
  --count N         The size of each judged sample. Default: 60
  --seed TEXT       The seed of the samples and the invented claims. Default: 1
  --only PART       One of ${PARTS.join(', ')}. Repeatable. Default: all
  --list            Print each miss
  --command PATH    The built command to measure. Default: dist/cli/main.js`;

/** Throws an error that names the invalid argument. */
export function parseOptions(args) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      filing: { type: 'string', multiple: true, default: [] },
      findver: { type: 'string' },
      relay: { type: 'string' },
      budget: { type: 'string', default: '10' },
      count: { type: 'string', default: '60' },
      seed: { type: 'string', default: '1' },
      only: { type: 'string', multiple: true, default: PARTS },
      list: { type: 'boolean', default: false },
      command: { type: 'string', default: join(import.meta.dirname, '../../dist/cli/main.js') },
    },
  });
  if (positionals.length !== 1) throw new Error(`Expected one DIRECTORY, got ${positionals.length}.`);
  const [directory] = positionals;
  const { filing: filings, findver, relay, seed, only: parts, list } = values;
  const command = resolve(values.command);
  const count = Number(values.count);
  const budgetUsd = Number(values.budget);

  if (!Number.isInteger(count) || count < 2)
    throw new Error(`--count is "${values.count}". Expected an integer of at least 2.`);
  if (!Number.isFinite(budgetUsd) || budgetUsd <= 0)
    throw new Error(`--budget is "${values.budget}". Expected a positive number of dollars.`);
  const unknownPart = parts.find((part) => !PARTS.includes(part));
  if (unknownPart !== undefined) throw new Error(`--only is "${unknownPart}". Expected one of ${PARTS.join(', ')}.`);
  const findverPaths = findver ? [join(findver, 'data'), join(findver, 'financial_reports')] : [];
  const missingPath = [join(directory, 'claims'), command, ...filings, ...findverPaths].find(
    (path) => !existsSync(path),
  );
  if (missingPath !== undefined) throw new Error(`${missingPath} does not exist.`);
  return { directory, filings, findver, relay, budgetUsd, count, seed, parts, list, command };
}
