// Measures the facts gate through the built command. Exits with 1 if a target is missed, and 2 for invalid arguments.
import { join } from 'node:path';
import { listFiles, readSmallSourceClaims, sampleFindverClaims } from './datasets.mjs';
import { measureJudged } from './judged.mjs';
import { measureOffline } from './offline.mjs';
import { parseOptions, USAGE } from './options.mjs';
import { SeededRandom } from './random.mjs';
import { sampleClaims } from './sample.mjs';

let options;
try {
  options = parseOptions(process.argv.slice(2));
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
const { directory, findver, relay, count, seed, parts } = options;
const claims = readSmallSourceClaims(directory);

if (parts.includes('offline')) {
  const filings =
    options.filings.length > 0 ? options.filings : listFiles(join(directory, 'filings'), /\.(pdf|txt|md|html?)$/i);
  if (!(await measureOffline(claims, filings, options))) process.exitCode = 1;
}

if (relay || process.env.ANTHROPIC_API_KEY || process.env.ANTHROPIC_AUTH_TOKEN) {
  const samples = {};
  if (parts.includes('filings')) {
    if (findver) samples.filingClaims = sampleFindverClaims(findver, count, new SeededRandom(`${seed} filings`));
    else console.log('\nWith a judge, whole filings: not measured. Give a FinDVer checkout with --findver PATH.');
  }
  if (parts.includes('small')) samples.smallClaims = sampleClaims(claims, count, new SeededRandom(`${seed} small`));
  if (!(await measureJudged(samples, options))) process.exitCode = 1;
} else if (parts.some((part) => part !== 'offline')) {
  console.log('\nWith a judge: not measured. Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, or use --relay PATH.');
}
