import { z } from 'zod';
import { horizonOf } from '../core/scopes.ts';
import { CHECK_STATUSES } from '../operations/check-result.ts';
import { forgetMemory, readMemory } from '../operations/memory.ts';
import { listSchedules as list } from '../operations/schedules.ts';
import { DIMENSIONS, readSpend, type Spend } from '../operations/spend.ts';
import { listDeliveries as listSent } from '../operations/updates/webhooks.ts';
import { Download, defineAction, reading } from './action.ts';
import { limit } from './fields.ts';
import { number, runStatus, text, time, verdict } from './run-schemas.ts';

const label = text.nullable().optional();

export const getSpend = defineAction({
  ...reading,
  summary: 'The ledger, and how much of each cap is used',
  path: '/spend',
  input: z.strictObject({
    by: z.array(z.enum(DIMENSIONS)).optional().describe('By default principal and workflow.'),
    since: z.iso.date().optional().describe('From this UTC day.'),
    scripted: z.boolean().optional().describe('What scripted runs would have cost.'),
  }),
  output: z.object({
    rows: z.array(
      z.object({
        ...Object.fromEntries(DIMENSIONS.map((dimension) => [dimension, label])),
        calls: number.nullable(),
        costUsd: number,
        estimatedUsd: number,
      }),
    ),
    costUsd: number,
    caps: z.array(z.object({ principal: text, period: text, capUsd: number, spentUsd: number, heldUsd: number })),
  }) as z.ZodType<Spend>,
  perform: ({ backend, caller }, { since, ...query }) =>
    readSpend(backend, {
      ...query,
      since: since === undefined ? undefined : new Date(since),
      principal: horizonOf(caller),
    }),
});

export const listSchedules = defineAction({
  ...reading,
  summary: 'The schedules, with their next and latest ticks',
  path: '/schedules',
  input: z.strictObject({}),
  output: z.object({
    schedules: z.array(
      z.object({
        name: text,
        cron: text,
        timezone: text,
        workflow: text,
        principal: text,
        overlap: text,
        missed: text,
        nextAt: time.optional(),
        problem: text.optional().describe('Why it could not start a run now.'),
        ticks: z.array(
          z.object({
            dueAt: time,
            outcome: z.enum(['started', 'skipped', 'missed', 'failed']),
            run: text.optional(),
            status: runStatus.optional(),
            reason: text.optional(),
          }),
        ),
      }),
    ),
  }),
  perform: async ({ host, backend, caller }) => ({ schedules: await list(host, backend, horizonOf(caller)) }),
});

export const listDeliveries = defineAction({
  ...reading,
  summary: 'The latest webhook messages, and what became of them',
  path: '/deliveries',
  input: z.strictObject({ limit: limit(50, 1000) }),
  output: z.object({
    deliveries: z.array(
      z.object({
        id: text,
        webhook: text,
        type: text,
        run: text.optional().describe('Absent for a schedule that could not start one.'),
        at: time,
        status: z.enum(['pending', 'delivered', 'failed']),
        attempts: number,
        retryAt: time.optional(),
        error: text.optional(),
      }),
    ),
  }),
  perform: async ({ backend, caller }, { limit }) => ({
    deliveries: await listSent(backend.store, limit, horizonOf(caller)),
  }),
});

export const getMetrics = defineAction({
  ...reading,
  summary: 'Metrics for Prometheus',
  path: '/metrics',
  input: z.strictObject({}),
  output: ['text/plain'],
  async perform({ backend, caller }) {
    const { readMetrics } = await import('../operations/metrics.ts');
    return new Download('text/plain; version=0.0.4', 'metrics.txt', await readMetrics(backend, horizonOf(caller)));
  },
});

const memory = {
  path: '/memory/{workflow}',
  input: z.strictObject({
    workflow: text.describe("The workflow's name."),
    agent: text.optional(),
    scripted: z.boolean().optional(),
  }),
  output: z.object({
    notes: z.array(z.object({ principal: text, agent: text, run: text, step: text, at: time, text })),
  }),
};

export const listNotes = defineAction({
  ...reading,
  ...memory,
  summary: "What a workflow's agents have noted for the principal's later runs",
  perform: async ({ backend, caller: { principal } }, { workflow, ...query }) => ({
    notes: await readMemory(backend, workflow, { ...query, principal }),
  }),
});

export const forgetNotes = defineAction({
  ...memory,
  method: 'delete',
  scope: 'admin',
  summary: 'Delete those notes',
  perform: async ({ backend, caller: { principal } }, { workflow, ...query }) => ({
    notes: await forgetMemory(backend, workflow, { ...query, principal }),
  }),
});

const checkSource = z.union(
  [text, z.strictObject({ name: text.min(1).describe('Its label. The file extension selects its format.'), text })],
  'Expected a string, or an object with a non-empty name and a text.',
);

export const checkText = defineAction({
  summary: "The facts gate's model-free stage, on a text and its sources",
  method: 'post',
  path: '/check',
  scope: 'run',
  input: z.strictObject({ text: text.max(1_000_000), sources: z.array(checkSource) }),
  output: verdict.omit({ gate: true }).extend({
    status: z.enum(CHECK_STATUSES).describe('unconfirmed: there is no finding, but some claim is unconfirmed.'),
    passed: z.boolean().describe('True only if status is passed.'),
    unconfirmed: z.array(z.object({ where: text, claim: text, figure: text, reason: text })),
  }),
  async perform({ host }, { text, sources }) {
    const { id, judged, ...result } = await (await import('../operations/check.ts')).checkTexts(
      host,
      text,
      sources,
      undefined,
    );
    return result;
  },
});
