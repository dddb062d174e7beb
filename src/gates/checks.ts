import { untilAborted } from '../core/abort.ts';
import type { CheckFunction, Draft } from '../core/code.ts';
import { AttemptError, messageOf } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import type { Finding } from '../core/run.ts';
import { clip, clipMiddle } from '../core/text.ts';
import type { FileCheck } from '../core/workflow.ts';
import { type CommandOptions, runCommand } from '../sandbox/command.ts';
import { compileOutputSchema } from '../workflow/output-schema.ts';
import { MOST_FINDINGS } from './output.ts';

const FINDING_LENGTH = 8000;

/** The shell's codes for a command that is missing or may not be run, and for one that was killed or crashed. */
const NO_VERDICT = [126, 127, 134, 137, 139];

/** One command of the `checks` gate. What it prints is the finding. */
export async function runCheck(command: string, options: CommandOptions): Promise<Finding[]> {
  const { exitCode, stdout, stderr } = await runCommand(command, options);
  if (exitCode === 0) return [];
  const printed = clipMiddle([stdout.trim(), stderr.trim()].filter(Boolean).join('\n'), FINDING_LENGTH);
  const name = clip(command.trim().replace(/\s+/g, ' '), 200);
  if (NO_VERDICT.includes(exitCode)) {
    throw new AttemptError('transient', `The check \`${name}\` could not run (exit ${exitCode}). ${printed}`.trim());
  }
  return [{ message: printed || `The check \`${name}\` exited with ${exitCode} and printed nothing.` }];
}

/** `text` is the file's, if the step leaves one. */
export async function checkFile({ file: where, schema }: FileCheck, text: string | undefined): Promise<Finding[]> {
  if (text === undefined)
    return [
      { where, message: `It is missing. Write it as JSON, in UTF-8 and up to ${formatBytes(LIMITS.outputBytes)}.` },
    ];
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return [{ where, message: `It is not JSON: ${messageOf(error)}.` }];
  }
  const faults = (await compileOutputSchema(schema))(value, 'It');
  return faults.slice(0, MOST_FINDINGS).map((message) => ({ where, message }));
}

/** A check that is a function. It cannot be killed, so one that outlasts its time is only no longer waited for. */
export async function callCheck(check: CheckFunction | undefined, draft: Draft): Promise<Finding[]> {
  if (!check) throw new AttemptError('permanent', 'This program does not have the function of a check.');
  const answer: unknown = await untilAborted(draft.signal, async () => check(draft));
  const messages: unknown[] = [answer ?? []].flat();
  if (messages.some((message) => typeof message !== 'string'))
    throw new AttemptError(
      'permanent',
      `A check must return its findings as text, or nothing. It returned ${String(answer)}.`,
    );
  return messages.map((message) => ({
    message: clipMiddle(String(message), FINDING_LENGTH) || 'The check did not pass it.',
  }));
}
