// Reads labelled claims as `{ id, text, sources, consistent, subset, sourceKey }`.
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sampleClaims } from './sample.mjs';

export function parseJsonLines(text) {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

/** Returns the sorted paths of the files in `directory` that match `pattern`. A missing directory has none. */
export function listFiles(directory, pattern) {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(directory, name));
}

/** Reads `claims/*.jsonl`, where each file is a subset, and `summedits/*.jsonl`, which is one subset. */
export function readSmallSourceClaims(directory) {
  const readClaims = (path, subset) =>
    parseJsonLines(readFileSync(path, 'utf8')).map((claim) => ({
      ...claim,
      subset,
      sourceKey: hash('sha256', JSON.stringify(claim.sources)),
    }));
  return [
    ...listFiles(join(directory, 'claims'), /\.jsonl$/).flatMap((path) => readClaims(path, basename(path, '.jsonl'))),
    ...listFiles(join(directory, 'summedits'), /\.jsonl$/).flatMap((path) => readClaims(path, 'summedits')),
  ];
}

/** Samples the claims of a FinDVer checkout whose report is present. Each has the whole report as its source. */
export function sampleFindverClaims(checkoutPath, count, random) {
  const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
  const claims = ['testmini.json', 'test.json']
    .flatMap((name) => readJson(join(checkoutPath, 'data', name)))
    .map((row) => ({
      id: row.example_id,
      text: row.statement,
      consistent: row.entailment_label,
      subset: row.subset,
      sourceKey: join(checkoutPath, 'financial_reports', row.report),
    }))
    .filter(({ consistent, sourceKey }) => typeof consistent === 'boolean' && existsSync(sourceKey));
  return sampleClaims(claims, count, random).map((claim) => {
    const paragraphs = readJson(claim.sourceKey).context.map(({ context }) => context);
    return { ...claim, sources: [paragraphs.join('\n\n')] };
  });
}
