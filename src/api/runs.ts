import { z } from 'zod';
import { horizonOf } from '../core/scopes.ts';
import { exportLog, verifyStore } from '../operations/audit.ts';
import { listWaiting } from '../operations/inbox.ts';
import { listRuns as list } from '../operations/list-runs.ts';
import { requireStep } from '../operations/lookup.ts';
import { toPublicEvent } from '../operations/read-log.ts';
import { viewGraph } from '../operations/view-graph.ts';
import { viewRun } from '../operations/view-run.ts';
import type { StepView } from '../operations/view-step.ts';
import { readEvents } from '../store/events.ts';
import { Download, defineAction, reading } from './action.ts';
import { cursor, limit, nextOffset, offset, run, step } from './fields.ts';
import {
  event,
  next,
  number,
  runGraph,
  runStatus,
  runSummary,
  runView,
  stepStatus,
  stepView,
  text,
  time,
} from './run-schemas.ts';

export const listRuns = defineAction({
  ...reading,
  summary: 'List runs, newest first',
  path: '/runs',
  input: z.strictObject({
    status: z
      .array(runStatus.exclude(['queued']))
      .optional()
      .describe('Any of these. Running takes in queued.'),
    workflow: text.optional().describe("The workflow's name."),
    search: text.optional().describe("Part of an id or of a workflow's name."),
    cursor,
    limit: limit(50, 500),
  }),
  output: z.object({ runs: z.array(runSummary), next }),
  perform: ({ backend, caller }, filter) => list(backend, { ...filter, principal: horizonOf(caller) }),
});

export const getRun = defineAction({
  ...reading,
  summary: 'A run as gatework status shows it, with a page of its steps',
  path: '/runs/{run}',
  input: z.strictObject({
    run,
    status: z.array(stepStatus).optional().describe('Only steps with one of these.'),
    cursor: offset,
    limit: limit(200, 1000),
  }),
  output: runView,
  async perform({ backend }, { run, status, cursor, limit }) {
    const start = Number(cursor ?? 0);
    let total = 0;
    const view = await viewRun(backend, run, (entries) => {
      const wanted = status ? entries.filter((entry) => status.includes(entry.status)) : entries;
      total = wanted.length;
      return wanted.slice(start, start + limit);
    });
    return { ...view, next: nextOffset(start, limit, total) };
  },
});

export const getGraph = defineAction({
  ...reading,
  summary: "All of a run's steps in brief, and its critical path",
  path: '/runs/{run}/graph',
  input: z.strictObject({ run }),
  output: runGraph,
  perform: ({ backend }, { run }) => viewGraph(backend, run),
});

export const getStep = defineAction({
  ...reading,
  summary: 'One step: its output, verdicts and decision',
  path: '/runs/{run}/steps/{step}',
  input: z.strictObject({ run, step }),
  output: stepView,
  async perform({ backend }, { run, step }) {
    await requireStep(backend.store.db, run, step);
    const { steps } = await viewRun(backend, run, (entries) => entries.filter(({ id }) => id === step));
    return steps[step] as StepView;
  },
});

export const listEvents = defineAction({
  ...reading,
  summary: "A page of the run's log. With Accept: text/event-stream, all of it as it grows",
  path: '/runs/{run}/events',
  input: z.strictObject({
    run,
    step: step.optional(),
    after: z.int32().min(0).default(0).describe('The seq of the last event that the caller has.'),
    limit: limit(500, 2000),
  }),
  output: z.object({ events: z.array(event), next: number.optional().describe('Pass it as after for the next page.') }),
  async perform({ backend }, { run, step, after, limit }) {
    const events = (await readEvents(backend.store.db, run, after, limit + 1, step)).map(toPublicEvent);
    return { events: events.slice(0, limit), next: events.length > limit ? events[limit - 1]?.seq : undefined };
  },
});

export const listInbox = defineAction({
  ...reading,
  summary: 'The steps that wait for a person',
  path: '/inbox',
  input: z.strictObject({ cursor: offset, limit: limit(50, 500) }),
  output: z.object({
    items: z.array(
      z.object({
        run: text,
        workflow: text,
        principal: text,
        step: text,
        kind: z.enum(['question', 'review']),
        reason: text,
        since: time,
      }),
    ),
    total: number,
    next,
  }),
  async perform({ backend, caller }, { cursor, limit }) {
    const offset = Number(cursor ?? 0);
    const page = await listWaiting(backend, { principal: horizonOf(caller), offset, limit });
    return { ...page, next: nextOffset(offset, limit, page.total) };
  },
});

export const verifyLog = defineAction({
  ...reading,
  summary: "Check the hash chain of the run's log",
  path: '/runs/{run}/audit',
  input: z.strictObject({ run }),
  output: z.object({ audits: z.array(z.object({ id: text, events: number, head: text, fault: text.optional() })) }),
  perform: async ({ backend }, { run }) => ({ audits: await verifyStore(backend, [run], new Set()) }),
});

export const downloadLog = defineAction({
  ...reading,
  summary: 'The log as JSON Lines, with its hashes',
  path: '/runs/{run}/audit/export',
  input: z.strictObject({ run }),
  output: ['application/jsonl'],
  perform: async ({ backend }, { run }) => new Download('application/jsonl', `${run}.jsonl`, exportLog(backend, [run])),
});
