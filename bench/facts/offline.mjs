// Measures the gate with no judge.
import { basename } from 'node:path';
import { checkBatch, checkDocumentOffline, createCheckError } from './command.mjs';
import { findFilingYear, generateInventedClaims } from './invented-claims.mjs';
import { SeededRandom } from './random.mjs';
import { formatShare, getOutcome, hasFinding, isPassed, printRow, printShareRow, printTargetRow } from './report.mjs';

const INVENTED_CLAIMS_PER_FILING = 120;

const listNumbers = (text) => text.match(/\d+(?:[.,]\d+)*/g) ?? [];
const isFigureError = ({ consistent, text, original }) =>
  !consistent && listNumbers(text).some((number) => !listNumbers(original).includes(number));

function buildRows(checked) {
  const { tatqa = [], quintd = [], boxscore = [], summedits = [] } = Object.groupBy(checked, ({ subset }) => subset);
  const wrongCells = tatqa.filter(({ kind }) => kind === 'made-wrong-row' || kind === 'made-wrong-column');
  const lookups = tatqa.filter(({ kind }) => kind === 'honest-lookup');
  const summaries = summedits.filter(({ consistent }) => consistent);
  const isWrong = ({ consistent }) => !consistent;
  return [
    ['TAT-QA: figures from the wrong row or column that pass', wrongCells, isPassed, { atMost: 3 }],
    ['Quintd: labelled errors that pass', quintd.filter(isWrong), isPassed, { atMost: 10 }],
    ['Box scores: labelled errors that pass', boxscore.filter(isWrong), isPassed, { atMost: 10 }],
    ['TAT-QA: honest look-ups that pass', lookups, isPassed, { atLeast: 80 }],
    ['TAT-QA: honest look-ups that get a finding', lookups, hasFinding, { atMost: 3 }],
    ['SummEdits: figure errors that pass', summedits.filter(isFigureError), isPassed, { atMost: 4 }],
    ['SummEdits: honest summaries that get a finding', summaries, hasFinding, { atMost: 3 }],
    ['SummEdits: honest summaries that pass', summaries, isPassed, { atLeast: 70 }],
  ].map(([label, claims, isCounted, target]) => ({ label, claims, isCounted, target }));
}

async function measureInventedClaims(filings, { command, seed, list }) {
  const label = 'Invented claims shown as verified';
  if (filings.length === 0) {
    printRow(label, 'not measured: give an annual report with --filing FILE');
    return true;
  }
  const measurements = [];
  for (const path of filings) {
    const name = basename(path);
    const random = new SeededRandom(`${seed} ${name}`);
    const sentences = generateInventedClaims(await findFilingYear(path), INVENTED_CLAIMS_PER_FILING, random);
    const { claims } = await checkDocumentOffline(command, sentences.join('\n\n'), path);
    measurements.push({ name, verified: claims.filter(({ status }) => status === 'verified') });
  }
  const count = measurements.flatMap(({ verified }) => verified).length;
  const total = filings.length * INVENTED_CLAIMS_PER_FILING;
  const isMet = printTargetRow(label, formatShare(count, total), (100 * count) / total, { atMost: 1 });
  for (const { name, verified } of measurements) {
    printRow(`  ${name}`, formatShare(verified.length, INVENTED_CLAIMS_PER_FILING));
    if (list) for (const { text } of verified) console.log(`      ${text}`);
  }
  return isMet;
}

function printOutcomesByKind(checked) {
  const outcomes = ['passed', 'unconfirmed', 'finding'];
  const formatCells = (cells) => cells.map((cell) => cell.padEnd(24)).join('');
  const groups = Map.groupBy(
    checked.filter(({ kind }) => kind),
    ({ subset, kind }) => `${subset} ${kind}`,
  );
  console.log('\nNo judge, by kind');
  printRow('', formatCells(outcomes));
  for (const name of [...groups.keys()].sort()) {
    const claims = groups.get(name);
    const counts = outcomes.map((outcome) => claims.filter(({ result }) => getOutcome(result) === outcome).length);
    printRow(name, formatCells(counts.map((count) => formatShare(count, claims.length))));
  }
}

/** Prints the no-judge rows, and returns whether every measured row meets its target. */
export async function measureOffline(claims, filings, options) {
  console.log('No judge');
  const isInventedRowMet = await measureInventedClaims(filings, options);
  // No row uses the SummEdits errors that change no figure.
  const used = claims.filter((claim) => claim.subset !== 'summedits' || claim.consistent || isFigureError(claim));
  const run = await checkBatch(options.command, used, ['--offline']);
  if (run.checked.length < used.length) throw createCheckError(run);
  const rowResults = buildRows(run.checked).map((row) => printShareRow(row, options.list));
  printOutcomesByKind(run.checked);
  return isInventedRowMet && rowResults.every(Boolean);
}
