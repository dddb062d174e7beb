// Measures the whole gate, with a judge.
import { runThroughApi } from './api-runner.mjs';
import { COST_NOTICE } from './relay/usage.mjs';
import { runThroughRelay } from './relay-runner.mjs';
import { isPassed, printRow, printShareRow, printTargetRow } from './report.mjs';

const isBlocked = (result) => !result.passed;
const filterByLabel = (claims, label) => claims.filter(({ consistent }) => consistent === label);
const countWords = (text) => text.match(/\S+/g)?.length ?? 0;

/** The mean of the share of honest claims that pass and the share of wrong claims that are blocked, in percent. */
function computeBalancedAccuracy(checked) {
  const computeRecall = (label) => {
    const claims = filterByLabel(checked, label);
    return claims.filter(({ result }) => result.passed === label).length / claims.length;
  };
  return 50 * (computeRecall(true) + computeRecall(false));
}

const formatPercent = (percent) => (Number.isNaN(percent) ? 'not measured' : `${percent.toFixed(1)}%`);

function printUsage({ checked, callCount, costUsd }) {
  const wordCount = checked.reduce((sum, { text }) => sum + countWords(text), 0);
  const rate = wordCount > 0 ? `$${((1000 * costUsd) / wordCount).toFixed(3)} per 1,000 words, of ${wordCount}` : '';
  printRow('Broken verdicts, which count as blocked', checked.filter(({ result }) => result.broken).length);
  printRow('Judge calls', callCount);
  printRow('Cost', `$${costUsd.toFixed(4)}`, rate);
}

function printPart({ title, claims, targets = {} }, run, shouldList) {
  const { checked } = run;
  console.log(`\n${title}`);
  const isComplete = checked.length === claims.length;
  if (!isComplete) printRow('Claims with no verdict: raise --budget', claims.length - checked.length);
  const rowResults = [
    ['Honest claims blocked', filterByLabel(checked, true), isBlocked, targets.honestBlocked],
    ['Wrong claims passed', filterByLabel(checked, false), isPassed, targets.wrongPassed],
  ].map(([label, claims, isCounted, target]) => printShareRow({ label, claims, isCounted, target }, shouldList));
  printRow('Balanced accuracy', formatPercent(computeBalancedAccuracy(checked)));
  printUsage(run);
  return isComplete && rowResults.every(Boolean);
}

function printTotal(runs) {
  const checked = runs.flatMap((run) => run.checked);
  const sumField = (field) => runs.reduce((sum, run) => sum + run[field], 0);
  const accuracy = computeBalancedAccuracy(checked);
  console.log('\nWith a judge, whole filings and small sources');
  const isMet = printTargetRow('Balanced accuracy', formatPercent(accuracy), accuracy, { atLeast: 93 });
  printUsage({ checked, callCount: sumField('callCount'), costUsd: sumField('costUsd') });
  return isMet;
}

/**
 * Prints the rows for the samples `filingClaims` and `smallClaims`, either of which may be `undefined`. Returns whether
 * every claim got a verdict and every measured row meets its target.
 */
export async function measureJudged({ filingClaims, smallClaims }, { command, relay, budgetUsd, list }) {
  const filingTargets = { honestBlocked: { atMost: 15 }, wrongPassed: { atMost: 5 } };
  const parts = [
    { title: 'With a judge, whole filings', claims: filingClaims, targets: filingTargets },
    { title: 'With a judge, small sources', claims: smallClaims },
  ].filter(({ claims }) => claims);
  if (parts.length === 0) return true;

  const samples = parts.map(({ claims }) => claims);
  const runs = await (relay ? runThroughRelay(command, samples, relay) : runThroughApi(command, samples, budgetUsd));
  const partResults = parts.map((part, index) => printPart(part, runs[index], list));
  const isTotalMet = parts.length === 1 || printTotal(runs);

  console.log('\nEach claim is checked alone, so the cost per word is higher than for a document of many claims.');
  if (relay) {
    console.log('The replies came from files, not from the API, and each claim began with an empty prompt cache.');
    console.log(COST_NOTICE);
  }
  return isTotalMet && partResults.every(Boolean);
}
