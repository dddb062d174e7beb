import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Deadline } from '../core/deadline.ts';
import { AttemptError, ConsentNeeded, isStop, TimeoutError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { folderStemOf } from '../core/run.ts';
import { formatDuration } from '../core/text.ts';
import { agentAfter, listTemplates, NOTE_FILE, type Step } from '../core/workflow.ts';
import type { Traffic } from '../gateway/services.ts';
import type { Spare } from '../sandbox/spare.ts';
import { isVacant, Workspace } from '../sandbox/workspace.ts';
import { performApprovalStep } from '../steps/approval-step.ts';
import type { Attempt, Outcome, RunContext } from '../steps/attempt.ts';
import { isDone, NO_MORE_ROUNDS, performJointStep } from '../steps/joint-step.ts';
import { performPlanStep } from '../steps/plan-step.ts';
import { performPromptStep } from '../steps/prompt-step.ts';
import { performRunStep } from '../steps/run-step.ts';
import { readScope } from '../steps/scope.ts';
import { ORIGINAL } from '../steps/tree.ts';
import { Checkpoint } from '../store/checkpoint.ts';
import { Journal } from '../store/journal.ts';
import { readTried } from '../store/tables.ts';
import { shapeItems } from '../workflow/shapes.ts';
import { evaluateCondition, evaluateList, fillDeclared, type Scope } from '../workflow/templates.ts';
import type { Claim } from './claims.ts';
import type { End } from './commit.ts';

/** A step that brings its worker down must not do so for ever. */
const MOST_TAKEOVERS = 10;

/** Makes one attempt at a claimed step. It never throws: an error is one of the ways to end. */
export async function performAttempt(
  run: RunContext,
  claim: Claim,
  stop: AbortController,
  traffic: Traffic,
  spare: Spare,
  offered: Attempt['headStart'],
): Promise<{ end: End; workspace: Workspace | undefined; journal: Journal }> {
  const { lease, row } = claim;
  const declared = run.lineage.graph.step(row.name);
  const tried = readTried(row);
  const step =
    declared.kind === 'prompt'
      ? { ...declared, agent: agentAfter(declared, tried.length) ?? declared.agent }
      : declared;
  const { signal } = stop;
  const journal = new Journal(run.store, lease, claim.at, (error) => stop.abort(error));
  let attempt: Attempt | undefined;
  let end: End;
  try {
    if (row.takeovers >= MOST_TAKEOVERS)
      throw new AttemptError(
        'permanent',
        `Its worker died or hung ${row.takeovers} times running. The step may be the cause, as by using up memory.`,
      );
    const scope = await readScope(run, step, listTemplates(run.workflow, step));
    if (step.repeat) scope.previous = await readPrevious(run, step);
    if (row.item_index === null) {
      const decided = decideControl(step, scope);
      if (decided) return { end: decided, workspace: undefined, journal };
    } else {
      const { items, root } = shapeItems(run.lineage.graph, step);
      scope.item = fillDeclared(JSON.parse(row.item_json ?? 'null'), items, root);
      scope.index = row.item_index;
    }

    const checkpoint =
      lease.epoch > 1 ? await Checkpoint.load(run.store.db, lease, journal) : new Checkpoint(lease, journal);
    if (checkpoint.get('thread agent') || checkpoint.get('command')) journal.note({ type: 'step.continued' });
    const { files, writers } = await run.lineage.readFiles(step.name);
    const headStart = offered?.suits(files) ? offered : undefined;
    if (offered && !headStart) await offered.discard();
    const workspace = new Workspace(
      run.store,
      headStart?.folder ?? (await chooseFolder(run, claim, checkpoint)),
      files,
      step.artifacts,
      await run.lineage.tree.readIgnored(),
      { alwaysKept: step.remembering && NOTE_FILE, spare },
    );
    const commandMade = (path: string): string | undefined => {
      const name = writers.get(path)?.name;
      return name === ORIGINAL || (name && run.lineage.graph.step(name).kind === 'run') ? name : undefined;
    };
    const deadline = new Deadline(step.timeoutMs - (checkpoint.get('workedMs') ?? 0), () => {
      stop.abort(new TimeoutError('transient', `It timed out after ${formatDuration(step.timeoutMs)}.`));
    });
    scope.workspace = workspace.path;
    const { revision } = row;
    attempt = {
      run,
      step,
      lease,
      scope,
      workspace,
      commandMade,
      revision,
      tried,
      journal,
      checkpoint,
      traffic,
      signal,
      deadline,
      headStart,
    };
    end = await perform(attempt);
  } catch (error) {
    end = { kind: 'threw', error: signal.aborted ? signal.reason : error };
  }
  if (attempt) closeBooks(attempt, end);
  // A folder that the attempt has opened is its own.
  if (offered) await (attempt?.headStart && attempt.workspace.exists ? offered.stop() : offered.discard());
  if (end.kind === 'threw' && end.error instanceof ConsentNeeded)
    end = { kind: 'asking', subject: end.error.subject, question: end.error.message };
  // If a write failed, the work is not on the record, and so is not done. Where a pass leaves no folder to deal with,
  // its commit can follow the journal's last writes in their transaction, and fail if they do.
  if (end.kind !== 'passed' || attempt?.workspace.exists)
    end = await journal.flush().then(
      () => end,
      (error) => ({ kind: 'threw', error }),
    );
  return { end, workspace: attempt?.workspace, journal };
}

function perform(attempt: Attempt): Promise<Outcome> {
  const { step } = attempt;
  switch (step.kind) {
    case 'prompt':
      return performPromptStep({ ...attempt, step });
    case 'plan':
      return performPlanStep({ ...attempt, step });
    case 'joint':
      return performJointStep({ ...attempt, step });
    case 'run':
      return performRunStep({ ...attempt, step });
    case 'approval':
      return performApprovalStep({ ...attempt, step });
    case 'program':
      return (
        attempt.run.program.perform?.(attempt) ??
        Promise.reject(new AttemptError('permanent', 'The program that opened this run is gone.'))
      );
  }
}

/** Stores the last of the evidence. An agent that was only stopped keeps its clock, and one that failed gets a new one. */
function closeBooks({ step, checkpoint, deadline }: Attempt, end: End): void {
  deadline.stop();
  if (end.kind !== 'threw' || step.kind !== 'prompt') checkpoint.save({});
  else checkpoint.save({ workedMs: isStop(end.error) ? Math.round(step.timeoutMs - deadline.leftMs) : 0 });
}

/**
 * A conversation goes on in the folder that it names, which keeps its paths and its prompt cache good,
 * unless a frozen worker on this machine may yet wake up there.
 */
async function chooseFolder(run: RunContext, { lease }: Claim, checkpoint: Checkpoint): Promise<string> {
  const stem = folderStemOf(lease.stepId);
  const inRun = (name: string): string => join(run.home, 'runs', run.id, name);
  const last = basename(checkpoint.get('thread agent')?.folders.at(-1) ?? '');
  if (last.startsWith(stem) && (await isVacant(inRun(last)))) return inRun(last);
  const previous = inRun(`${stem}${lease.epoch - 1}`);
  if (lease.epoch > 1 && (await isVacant(previous))) {
    // What a command left when its outcome was lost may be all that a person has to go on.
    if (checkpoint.get('begun')?.length) return previous;
    await rm(previous, { recursive: true, force: true }).catch(() => {});
  }
  return inRun(`${stem}${lease.epoch}`);
}

async function readPrevious({ lineage }: RunContext, { name, repeat }: Step): Promise<Json> {
  const previous = repeat?.previous;
  return previous ? ((await lineage.readSteps(name, [previous]))[previous]?.output ?? null) : null;
}

/** The outcome that `repeat`, `if` or `each` gives the step, or `undefined` when it is simply to run. */
function decideControl(step: Step, scope: Scope): Outcome | undefined {
  if (step.repeat?.previous && isDone(step.repeat.until, scope, scope.previous ?? null)) return NO_MORE_ROUNDS;
  if (step.if !== undefined && !evaluateCondition(step.if, scope)) {
    return { kind: 'skipped', reason: `Its condition is false: ${step.if}` };
  }
  if (step.each === undefined) return undefined;
  const items = typeof step.each === 'string' ? evaluateList(step.each, scope) : step.each;
  if (items.length <= LIMITS.instances) return { kind: 'expanded', items: items.map((item) => item ?? null) };
  throw new AttemptError('permanent', `each gave ${items.length} items, and the limit is ${LIMITS.instances}.`);
}
