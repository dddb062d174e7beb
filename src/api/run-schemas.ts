import { z } from 'zod';
import { type Citation, EXEMPTION_REASONS, type Exemption, type Finding, type Verdict } from '../core/run.ts';
import type { RunGraph } from '../operations/view-graph.ts';
import type { RunSummary, RunView } from '../operations/view-run.ts';
import type { StepView } from '../operations/view-step.ts';
import { json } from './fields.ts';

// Each schema is typed as the view that it describes, and a test holds real answers against them.
export const [text, number, yes] = [z.string(), z.number(), z.literal(true).optional()];
export const time = z.iso.datetime();
export const next = text.optional().describe('Pass it as cursor for the next page. Absent on the last.');

export const runStatus = z.enum([
  'queued',
  'running',
  'cancelled',
  'paused',
  'over_budget',
  'waiting',
  'failed',
  'passed',
]);
export const stepStatus = z.enum(['pending', 'running', 'waiting', 'passed', 'failed', 'skipped', 'cancelled']);
export const gateName = z.enum(['output', 'checks', 'facts', 'quality']);
const claimStatus = z.enum(['verified', 'weak', 'estimate', 'unconfirmed', 'unchecked']);

export const finding = z
  .object({
    message: text,
    where: text.optional(),
    claim: text.optional(),
    nearest: text.optional(),
    fix: text.optional(),
  })
  .meta({ id: 'Finding' }) satisfies z.ZodType<Finding>;

const textRange = z.object({ start: number, end: number });

const citation = z
  .object({
    origin: z.object({
      label: text,
      url: text.optional(),
      file: text.optional(),
      tool: text.optional(),
      arguments: text.optional(),
      at: text.optional(),
    }),
    tier: z.enum(['primary', 'page', 'snippet']),
    hash: text,
    quote: text.describe('The sentence, row or record, without markup.'),
    location: textRange
      .extend({
        page: number.optional().describe('The PDF page, counted from 1.'),
        cell: z.object({ row: text, column: text }).optional().describe('The labels of a table cell.'),
        path: text.optional().describe("The JSON Pointer of a record's value."),
      })
      .optional()
      .describe('A range of the text that hash names, in UTF-16 code units. Absent from older claims.'),
    highlight: textRange.optional().describe('The range of quote that location covers. Absent for the whole quote.'),
    figure: text.optional().describe('The figure, date or quotation at location, as the claim writes it.'),
  })
  .meta({ id: 'Citation' }) satisfies z.ZodType<Citation>;

const exemption = z
  .object({ where: text, claim: text, figure: text, reason: z.enum(EXEMPTION_REASONS) })
  .meta({ id: 'Exemption' }) satisfies z.ZodType<Exemption>;

export const claim = z
  .object({
    where: text,
    text,
    status: claimStatus,
    evidence: z.array(citation),
    arithmetic: z.array(text).optional().describe('Its own calculations, then those of the figures that it uses.'),
    unconfirmed: z.array(z.object({ figure: text, reason: text })).optional(),
    derived: z
      .array(
        z.object({
          figure: text,
          value: number,
          scales: z.array(number).optional(),
          constants: z.object({ ones: number, factors: number }).optional(),
        }),
      )
      .optional()
      .describe('The figures that it works out, each with its number before rounding.'),
  })
  .meta({ id: 'Claim' });

export const verdict = z
  .object({
    gate: gateName,
    passed: z.boolean(),
    findings: z.array(finding),
    waived: text.optional(),
    broken: yes,
    score: number.optional(),
    marks: z.array(z.object({ criterion: text, mark: number, reason: text })).optional(),
    claims: z.array(claim).optional(),
    coverage: z
      .object({
        verified: number,
        weak: number,
        estimate: number,
        unconfirmed: number.optional().describe('Absent from older verdicts.'),
        unchecked: number,
      })
      .optional(),
    exemptions: z.array(exemption).optional().describe('The numbers and quotations that are no claims of fact.'),
    unchecked: z.array(text).optional(),
  })
  .meta({ id: 'Verdict' }) satisfies z.ZodType<Verdict>;

const summaryShape = {
  id: text,
  workflow: text,
  principal: text,
  status: runStatus,
  reason: text.optional(),
  resumeAt: time.optional(),
  unattended: yes,
  scripted: z.boolean(),
  costUsd: number,
  budgetUsd: number,
  startedAt: time,
  endedAt: time.optional(),
};

export const runSummary: z.ZodType<RunSummary> = z.object(summaryShape).meta({ id: 'RunSummary' });

const failureKind = z.enum(['gates', 'gate_broken', 'out_of_turns', 'error']);

const trial = z.object({
  agent: text,
  kind: failureKind,
  reason: text,
  findings: z.array(finding),
  draft: json.optional(),
  files: z.array(text),
  reviewDir: text.optional(),
});

const delegation = z.object({
  id: text,
  agent: text,
  description: text,
  status: z.enum(['running', 'passed', 'withheld', 'stopped', 'unchecked']),
  reason: text.optional(),
  costUsd: number,
  tokens: number,
  lastTool: text.optional(),
});

export const stepView: z.ZodType<StepView> = z
  .object({
    status: stepStatus,
    output: json.describe('Null unless the step passed.'),
    draft: json.optional().describe('What a step that did not pass had to show. It is unchecked.'),
    reason: text.optional(),
    overBudget: z.enum(['principal', 'run', 'step']).optional(),
    agent: text.optional(),
    tried: z.array(text).optional(),
    handoff: z.object({ step: text, kind: failureKind, tried: z.array(trial), next: text }).optional(),
    costUsd: number,
    gateCostUsd: number,
    budgetUsd: number.optional(),
    attempts: number,
    repairs: number,
    gates: z.array(verdict),
    sandboxed: yes,
    sandboxWaived: text.optional(),
    delegatesWaived: text.optional(),
    files: z.array(text),
    reviewDir: text.optional(),
    subject: text.optional().describe('For a waiting step: the hash of what is to be decided on.'),
    question: text.optional(),
    isCall: yes,
    decision: z
      .object({
        action: z.enum(['approved', 'rejected']),
        by: text,
        reason: text.optional(),
        subject: text,
        replaced: z.array(text).optional(),
        retry: text.optional(),
      })
      .optional(),
    resumeAt: time.optional(),
    delegations: z.array(delegation).optional(),
    instances: number.optional(),
    startedAt: time.optional(),
    endedAt: time.optional(),
  })
  .meta({ id: 'Step' });

export const runView: z.ZodType<RunView & { next?: string | undefined }> = z
  .object({
    ...summaryShape,
    opened: yes,
    gateCostUsd: number,
    estimatedUsd: number,
    artifactsDir: text,
    unpublished: yes,
    lastEvent: number,
    counts: z.partialRecord(stepStatus, number),
    steps: z.record(text, stepView),
    next,
  })
  .meta({ id: 'Run' });

export const runGraph: z.ZodType<RunGraph> = z.object({
  ...summaryShape,
  lastEvent: number,
  nodes: z.array(
    z.object({
      id: text,
      kind: z.enum(['prompt', 'plan', 'joint', 'run', 'approval', 'program']),
      status: stepStatus,
      needs: z.array(text),
      of: text.optional().describe('For an instance: its each step.'),
      costUsd: number,
      startedAt: time.optional(),
      endedAt: time.optional(),
    }),
  ),
  criticalPath: z.array(text),
});

export const event = z.looseObject({ seq: number, at: time, type: text, step: text.optional() }).meta({ id: 'Event' });
