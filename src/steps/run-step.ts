import { AttemptError, LostOutcome, TimeoutError } from '../core/errors.ts';
import type { RunStep } from '../core/workflow.ts';
import { runCommand } from '../sandbox/command.ts';
import type { Attempt, Outcome } from './attempt.ts';
import { prepareCommands } from './environment.ts';
import { reportLostOutcome } from './once.ts';
import { describeHandoff, Review } from './review.ts';

const TAIL_LENGTH = 1000;
/** Between these, the shell is saying that a signal ended the command. */
const [LAST_OWN_EXIT_CODE, LAST_SIGNAL_EXIT_CODE] = [128, 143];
const NOT_FOUND = /No such file or directory|Cannot find module/;

export async function performRunStep(attempt: Attempt<RunStep>): Promise<Outcome> {
  const { step, lease, workspace, checkpoint } = attempt;
  const done = checkpoint.get('command');
  if (done) await workspace.restore(done.files);
  else if (checkpoint.get('begun')?.length) {
    await workspace.salvage([]);
    return reportLostOutcome(attempt, 'Its command');
  }

  let text: string;
  try {
    text = done?.stdout ?? (await runOwnCommand(attempt));
  } catch (error) {
    if (step.once && error instanceof TimeoutError) return reportLostOutcome(attempt, 'Its command timed out and');
    if (error instanceof LostOutcome) return reportLostOutcome(attempt, error.message);
    throw error;
  }
  const result = { ...(await new Review(attempt, step.command).judge({ text, ending: 'complete' }, 0)), repairs: 0 };
  const origin = { label: `step ${lease.stepId}`, at: new Date().toISOString() };
  if (text && checkpoint.evidence.length === 0) checkpoint.evidence.push({ kind: 'computed', origin, text });
  if (result.verdicts.every((verdict) => verdict.passed)) return { kind: 'passed', result };
  return { kind: 'waiting', result, reason: describeHandoff(result) };
}

async function runOwnCommand(attempt: Attempt<RunStep>): Promise<string> {
  const { step, workspace, journal, checkpoint, signal } = attempt;
  const options = { ...(await prepareCommands(attempt, 'command')), stdin: '', signal };
  if (step.once) checkpoint.save({ begun: [step.command] });
  await journal.clear();
  const { exitCode, stdout, stderr } = await runCommand(step.command, options);
  journal.note({ type: 'command.exited', exitCode, stdout: journal.excerpt(stdout), stderr: journal.excerpt(stderr) });
  if (exitCode === 0) {
    // With no checks the commit follows at once, and is the checkpoint.
    if (step.gates.checks.length > 0)
      checkpoint.save({ command: { stdout: stdout.trim(), files: await workspace.captureAll() } });
    return stdout.trim();
  }
  if (step.once && exitCode > LAST_OWN_EXIT_CODE && exitCode <= LAST_SIGNAL_EXIT_CODE)
    throw new LostOutcome(`Its command, which exited with ${exitCode},`);
  if (step.once) checkpoint.save({ begun: [] });
  const tail = (stderr.trim() || stdout.trim()).slice(-TAIL_LENGTH);
  const isLost = NOT_FOUND.test(stderr) && !step.command.includes('GATEWORK_WORKFLOW_DIR');
  const hint = isLost ? 'It runs in its own workspace. Files beside the workflow are in "$GATEWORK_WORKFLOW_DIR".' : '';
  throw new AttemptError('transient', [`The command exited with ${exitCode}.`, tail, hint].filter(Boolean).join('\n'));
}
