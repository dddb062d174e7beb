// Formats measurements and compares them with their targets.
const LABEL_WIDTH = 62;
const VALUE_WIDTH = 24;

export function formatShare(count, total) {
  return `${((100 * count) / total).toFixed(1)}% (${count} of ${total})`;
}

export function printRow(label, value, note = '') {
  console.log(`  ${label.padEnd(LABEL_WIDTH)}${String(value).padEnd(VALUE_WIDTH)}${note}`.trimEnd());
}

/** Prints a row with its target, `{ atMost }` or `{ atLeast }` in percent, and returns whether `percent` meets it. */
export function printTargetRow(label, value, percent, { atMost, atLeast }) {
  const isMet = atMost === undefined ? percent >= atLeast : percent <= atMost;
  const target = atMost === undefined ? `at least ${atLeast}%` : `at most ${atMost}%`;
  printRow(label, value, `${target.padEnd(14)}${isMet ? 'met' : 'MISSED'}`);
  return isMet;
}

/**
 * Prints the share of `claims` for which `isCounted(result)` is true, and the misses if `shouldList` is true.
 * Returns false only if the row has a `target` and misses it.
 */
export function printShareRow({ label, claims, isCounted, target }, shouldList) {
  if (claims.length === 0) {
    printRow(label, 'not measured: no such claims');
    return true;
  }
  const count = claims.filter(({ result }) => isCounted(result)).length;
  const value = formatShare(count, claims.length);
  if (!target) printRow(label, value);
  const isMet = !target || printTargetRow(label, value, (100 * count) / claims.length, target);
  const isCountedMiss = target?.atLeast === undefined;
  if (shouldList) for (const claim of claims) if (isCounted(claim.result) === isCountedMiss) printMiss(claim);
  return isMet;
}

function printMiss({ id, text, result }) {
  console.log(`      ${id} [${getOutcome(result)}] ${text.replaceAll('\n', ' ')}`);
  for (const { message } of result.findings) console.log(`          ${message}`);
}

export const isPassed = (result) => result.passed;
export const hasFinding = (result) => result.findings.length > 0;

export function getOutcome(result) {
  if (isPassed(result)) return 'passed';
  return hasFinding(result) ? 'finding' : 'unconfirmed';
}
