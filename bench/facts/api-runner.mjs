import { checkBatch, createCheckError } from './command.mjs';

const BUDGET_EXIT_CODE = 3;

/**
 * Checks each sample in one batch, with the credential in this process's environment. The samples share `budgetUsd`, and
 * the claims that remain when it is spent get no verdict. Returns `{ checked, costUsd, callCount }` for each sample.
 */
export async function runThroughApi(command, samples, budgetUsd) {
  const runs = [];
  let remainingUsd = budgetUsd;
  for (const claims of samples) {
    const run = await checkBatch(command, claims, ['--budget', Math.max(0, remainingUsd).toFixed(4)], process.env);
    if (run.checked.length < claims.length && run.exitCode !== BUDGET_EXIT_CODE) throw createCheckError(run);
    remainingUsd -= run.costUsd;
    runs.push(run);
  }
  return runs;
}
