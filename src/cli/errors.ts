import {
  AttemptError,
  BudgetError,
  formatProblem,
  messageOf,
  type Problem,
  StoreError,
  UsageError,
} from '../core/errors.ts';
import { count } from '../core/text.ts';
import { defuse, indent, printJson } from './terminal.ts';

export function printProblems(problems: Problem[], prefix = ''): void {
  for (const problem of problems) {
    process.stderr.write(`${defuse(formatProblem({ ...problem, message: prefix + problem.message }))}\n`);
  }
}

/** Tells the user what went wrong, and returns the exit code. */
export function reportError(error: unknown, asJson: boolean): number {
  const usage = error instanceof UsageError ? error : undefined;
  const problems = (usage?.problems ?? []).map(({ commandHint, ...rest }) => ({
    ...rest,
    hint: commandHint ?? rest.hint,
  }));
  let message = messageOf(error);
  if (problems.length > 0) message = `${count(problems.length, 'problem')}. Nothing was started.`;
  if (usage?.commandHint) message += `\n${indent(usage.commandHint, 2)}`;
  if (error instanceof StoreError) message += ' Work has stopped. Once that is put right, gatework resume carries on.';
  if (error instanceof BudgetError) message += ' Raise it with --budget.';
  const isExpected = [UsageError, StoreError, BudgetError, AttemptError].some((kind) => error instanceof kind);

  printProblems(problems);
  process.stderr.write(`${defuse(isExpected || !(error instanceof Error) ? message : String(error.stack))}\n`);
  if (asJson) printJson({ error: message, problems });
  if (error instanceof BudgetError) return 3;
  return usage ? 2 : 1;
}
