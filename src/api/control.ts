import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { listWorkflows as listRegistered, prepareForCaller, requireStillOffered } from '../operations/registry.ts';
import { rerun } from '../operations/rerun.ts';
import { resumeRun as resume } from '../operations/resume-run.ts';
import { startRun as start } from '../operations/start-run.ts';
import { cancelRun as cancel, pauseRun as pause } from '../operations/stop-run.ts';
import { type RunSummary, summarizeRun } from '../operations/view-run.ts';
import { listDecided } from '../operations/waiting-step.ts';
import { tidyUp } from '../operations/work-on-run.ts';
import { hashOf } from '../store/blobs.ts';
import { type Call, defineAction, requireScope } from './action.ts';
import { budget, json, jsonObject, run, step } from './fields.ts';
import { number, runSummary, text } from './run-schemas.ts';

const steering = { method: 'post', scope: 'run' } as const;

export async function carryOn({ backend, wake }: Call, id: string): Promise<RunSummary> {
  await wake(id);
  // Its worker has only just been called.
  return { ...(await summarizeRun(backend, id)), unattended: undefined };
}

export const listWorkflows = defineAction({
  summary: 'The workflows that can be started, with their inputs',
  method: 'get',
  path: '/workflows',
  scope: 'read',
  input: z.strictObject({}),
  output: z.object({
    workflows: z.array(
      z.object({
        name: text,
        description: text.optional(),
        scripted: z.boolean(),
        budgetUsd: number.optional(),
        inputs: z.array(
          z.object({
            name: text,
            type: z.enum(['string', 'number', 'boolean', 'list', 'object', 'path']),
            enum: z
              .array(z.union([text, number]))
              .optional()
              .describe('The only values that it may have.'),
            description: text.optional(),
            required: z.boolean(),
            default: json
              .optional()
              .describe("A path is relative to the server's folder, and is left out if it is not in there."),
          }),
        ),
        paths: z.array(text).describe('The folders that its path inputs may lead into.'),
        problem: text.optional().describe('Why it cannot be started now.'),
      }),
    ),
  }),
  perform: async ({ host, caller }) => ({ workflows: await listRegistered(host, caller.principal) }),
});

export const startRun = defineAction({
  ...steering,
  summary: 'Start a run of a registered workflow',
  path: '/runs',
  input: z.strictObject({
    workflow: text.describe('The name that it is registered under.'),
    inputs: jsonObject.default({}).describe('Its inputs, by name.'),
    budget: budget
      .optional()
      .describe("A cap in dollars in place of the workflow's. A higher one needs the approve scope."),
    id: text.optional().describe('A name for the run. The same id never starts a second one.'),
    idempotencyKey: text
      .min(1)
      .max(255)
      .optional()
      .describe('The same key never starts a second run for one principal.'),
  }),
  output: z.object({ run: runSummary, isNew: z.boolean() }),
  async perform(call, { workflow, inputs, budget: capNanos, id: named, idempotencyKey: key }) {
    const { host, backend, caller } = call;
    if (named !== undefined && key)
      throw new UsageError('Give an id or an idempotency key, not both. Either makes a start safe to repeat.');
    const id = named ?? (key && `run-${hashOf(JSON.stringify([caller.principal, key])).slice(0, 20)}`);
    const prepared = await prepareForCaller(host, backend, caller, { workflow, inputs, id, capNanos });
    const { isNew } = await start(host, backend, prepared, { by: caller.name });
    return { run: await carryOn(call, prepared.id), isNew };
  },
});

export const pauseRun = defineAction({
  ...steering,
  summary: 'Stop a run once what is in flight has finished',
  path: '/runs/{run}/pause',
  input: z.strictObject({ run }),
  output: runSummary,
  perform: ({ host, backend }, { run }) => pause(host, backend, run).then(() => summarizeRun(backend, run)),
});

export const cancelRun = defineAction({
  ...steering,
  summary: 'Stop a run now. What has passed is kept, and it cannot be resumed',
  path: '/runs/{run}/cancel',
  input: z.strictObject({ run }),
  output: runSummary,
  async perform({ host, backend }, { run }) {
    await cancel(host, backend, run);
    await tidyUp(host, backend, run);
    return summarizeRun(backend, run);
  },
});

export const resumeRun = defineAction({
  ...steering,
  summary: 'Carry on with a run that is paused, over budget or failed',
  path: '/runs/{run}/resume',
  input: z.strictObject({
    run,
    budget: budget.optional().describe("The new cap in all: the run's, or the step's. It needs the approve scope."),
    step: step.optional().describe('A waiting or failed step to start from the top. It needs the approve scope.'),
  }),
  output: runSummary,
  async perform(call, { run: id, budget: capNanos, step }) {
    const { host, backend, caller } = call;
    if ((capNanos ?? step) !== undefined) requireScope(caller, 'approve', 'Changing a cap or restarting a step');
    await requireStillOffered(host, backend, id, false);
    await resume(host, backend, { id, capNanos, step, isForOthers: host.databaseUrl !== undefined });
    return carryOn(call, id);
  },
});

export const rerunSteps = defineAction({
  ...steering,
  summary: 'Run some steps again, with all that follows them',
  path: '/runs/{run}/rerun',
  input: z.strictObject({
    run,
    from: z.array(step).default([]),
    reload: z.boolean().default(false).describe('Read the workflow again from where it was, and run what has changed.'),
    dryRun: z.boolean().default(false).describe('Only say which steps would run.'),
  }),
  output: z.object({
    run: runSummary,
    steps: z.record(text, z.enum(['named', 'changed', 'new', 'follows'])),
    once: z.array(text).describe('Those that have once. Repeating them needs the approve scope.'),
  }),
  async perform(call, { run: id, from, reload, dryRun: isDryRun }) {
    const { host, backend, caller } = call;
    await requireStillOffered(host, backend, id, reload);
    const request = { id, from, reload, isForOthers: host.databaseUrl !== undefined };
    const { steps, once } = await rerun(host, backend, { ...request, isDryRun: true });
    if (isDryRun) return { run: await summarizeRun(backend, id), steps, once };
    if (once.length > 0) requireScope(caller, 'approve', `Repeating ${once[0]}, which has once,`);
    const [decided] = await listDecided(backend.store.db, id, Object.keys(steps));
    if (decided)
      requireScope(caller, 'approve', `Repeating ${decided}, which a person has stopped or decided on, or is to,`);
    await rerun(host, backend, request);
    return { run: await carryOn(call, id), steps, once };
  },
});
