import { type Problem, UsageError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import { validateWorkflow } from '../operations/validate.ts';
import { printProblems } from './errors.ts';
import { readHost } from './read-host.ts';
import { defuse, markOf, printJson } from './terminal.ts';

export async function validate(files: string[], { json, as }: { json?: boolean; as?: string }): Promise<void> {
  const host = readHost();
  const reports: { file: string; valid: boolean; problems: Problem[]; warnings: Problem[] }[] = [];
  for (const file of files) {
    const { problems, warnings } = await validateWorkflow(host, file, undefined, as).then(
      (loaded) => ({ problems: [], warnings: loaded.warnings }),
      (error) => {
        // One with no problems, such as an unknown principal, is no fault of the file's.
        if (error instanceof UsageError && error.problems.length > 0) return { problems: error.problems, warnings: [] };
        throw error;
      },
    );
    const valid = problems.length === 0;
    reports.push({ file, valid, problems, warnings });
    if (!valid) process.exitCode = 2;
    if (json) continue;
    printProblems(problems);
    printProblems(warnings, 'warning: ');
    const verdict = valid ? 'is valid' : `has ${count(problems.length, 'problem')}`;
    process.stdout.write(`${markOf(valid ? 'passed' : 'failed')} ${defuse(file)} ${verdict}\n`);
  }
  if (json) printJson(reports);
}
