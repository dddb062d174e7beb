import { UsageError } from '../core/errors.ts';
import type { Evidence } from '../core/evidence.ts';
import { type Json, tryParseJson } from '../core/json.ts';
import { type Decision, formatFinding } from '../core/run.ts';
import { NOTE_FILE, type Step } from '../core/workflow.ts';
import { readWork } from '../gates/documents.ts';
import { checkOutput } from '../gates/output.ts';
import { Lineage } from '../steps/lineage.ts';
import { trimCheckpoint } from '../store/checkpoint.ts';
import { readDefinition } from '../store/definitions.ts';
import { appendEvents } from '../store/events.ts';
import { countEvidence, saveEvidence } from '../store/evidence.ts';
import { keepNotes } from '../store/memories.ts';
import { type Result, saveResult } from '../store/results.ts';
import { wakeRun } from '../worker/run-status.ts';
import { endStep, updateStep } from '../worker/transitions.ts';
import { checkPlan } from '../workflow/plans/plan.ts';
import { changeRun } from './change-run.ts';
import type { Backend, Host } from './host.ts';
import { requireRun } from './lookup.ts';
import { type Replacement, readReplacements } from './replace-files.ts';
import { hasUnpublished } from './view-run.ts';
import { decideCall, IDLE_STATUSES, isAskingForCall, requireWaiting } from './waiting-step.ts';

const GIVE_OUTPUT = 'Use --output or --output-file.';

export interface Approval {
  id: string;
  step: string;
  /** In place of the step's own: text, or JSON if the step has a schema. */
  output?: string | undefined;
  files?: Replacement[] | undefined;
  reason?: string | undefined;
  subject?: string | undefined;
}

/** Passes a waiting step on a person's word. What they put in place of its work is evidence for later steps. */
export async function approveStep(host: Host, backend: Backend, approval: Approval): Promise<void> {
  const { id, step: stepId, reason } = approval;
  const store = backend.store.forRun(id);
  const key = { runId: id, stepId };
  await requireRun(store.db, id);
  const waiting = await requireWaiting(store.db, id, stepId, approval.subject);
  const { row, result, subject } = waiting;
  const definition = await readDefinition(store.db, id);
  const { artifactsDir } = definition;
  const lineage = new Lineage(store, definition);
  const { graph } = lineage;
  const step = graph.step(row.name);
  if (isAskingForCall({ graph }, waiting)) {
    if (approval.output !== undefined || approval.files)
      throw new UsageError(`${stepId} is asking about a tool call, which cannot be changed.`);
    return changeRun(backend, id, async (change) =>
      decideCall(change, await requireWaiting(change.tx, id, stepId, subject), {
        isGiven: true,
        by: host.user,
        reason,
      }),
    );
  }
  const output = await chooseOutput(step, result, approval.output);
  const faults = checkPlan(graph, step, output);
  if (faults.length > 0) throw new UsageError(['That plan cannot be run:', ...faults.map(formatFinding)].join('\n  '));
  const { files: base } = await lineage.readFiles(row.name);
  const isPublished = step.kind === 'approval' && !(await hasUnpublished(store.db, id));
  const latest = isPublished ? (await lineage.readPassed()).files : [];
  const published = new Map([...latest].filter(([path]) => base.has(path)));
  const exhibit = {
    base,
    changes: result.changes,
    artifactGlobs: step.artifacts,
    isIgnored: await lineage.tree.readIgnored(),
    reviewDir: result.reviewDir,
    artifactsDir,
    published,
  };
  const replacements = await readReplacements(store, host.cwd, approval.files ?? [], exhibit);
  const replaced = [...(approval.output === undefined ? [] : ['output']), ...replacements.map(([path]) => path)];
  // No gate has passed the agent's note, and no later run would show where a mistake in it came from.
  const accepted = result.changes.filter(([path]) => path !== NOTE_FILE || !step.remembering);
  const changes = [...new Map([...accepted, ...replacements])].filter(
    ([path, entry]) => (base.get(path) ?? null) !== entry,
  );

  const { documents } = await readWork(store.db, '', output, replacements, new Map());
  const evidence = documents.slice(approval.output === undefined ? 1 : 0).map(
    ({ name, text }): Evidence => ({
      kind: 'source',
      origin: { label: `${name} of ${stepId}, as ${host.user} gave it` },
      text,
    }),
  );
  await changeRun(backend, id, async (change) => {
    const { tx } = change;
    await requireWaiting(tx, id, stepId, subject);
    const decision: Decision = {
      action: 'approved',
      by: host.user,
      reason,
      subject,
      replaced: replaced[0] ? replaced : undefined,
    };
    const seq = await appendEvents(tx, id, [{ type: 'step.decided', step: stepId, ...decision }]);
    await saveEvidence(tx, key, evidence, await countEvidence(tx, key));
    // The findings stay on show. What was verified may no longer be there.
    const verdicts = decision.replaced
      ? result.verdicts.map(({ claims, coverage, exemptions, ...verdict }) => verdict)
      : result.verdicts;
    saveResult(
      tx,
      key,
      { output, changes: await keepNotes(tx, step, row, changes), verdicts, repairs: result.repairs },
      seq,
    );
    trimCheckpoint(tx, key);
    await updateStep(change, stepId, { decision_json: JSON.stringify(decision) });
    await wakeRun(tx, id, IDLE_STATUSES);
    await endStep(change, { id: stepId, name: row.name, status: 'passed' });
  });
}

/** Later steps rely on the schema, so not even a person can pass what does not fit it. */
async function chooseOutput(step: Step, result: Result, given: string | undefined): Promise<Json> {
  if (given !== undefined) {
    const { output, findings } = await checkOutput(
      { text: given.trim(), ending: 'complete' },
      step.output,
      tryParseJson,
    );
    if (findings.length === 0) return output;
    throw new UsageError(['That output does not fit the step’s schema:', ...findings.map(formatFinding)].join('\n  '));
  }
  const isMisshapen = result.verdicts.some(({ gate, passed }) => gate === 'output' && !passed);
  if (step.output && (isMisshapen || result.output === undefined))
    throw new UsageError(`Give an output, as JSON that fits this schema: ${JSON.stringify(step.output)}`, GIVE_OUTPUT);
  if (result.output !== undefined) return result.output;
  if (step.kind === 'prompt')
    throw new UsageError(
      'The agent has given no answer. Give an output, or tell the agent what it needs.',
      GIVE_OUTPUT,
    );
  return step.kind === 'approval' ? 'approved' : '';
}
