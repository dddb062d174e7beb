import { basename } from 'node:path';
import { z } from 'zod';
import { NotFoundError } from '../core/errors.ts';
import { listArtifacts as listFiles } from '../operations/copy-artifacts.ts';
import { exportPlan } from '../operations/export-plan.ts';
import { extractPassage, readRunText } from '../operations/passage.ts';
import { readTranscript, type Transcript } from '../operations/read-transcript.ts';
import { REPORT_FORMATS, writeReport } from '../operations/report/report.ts';
import { viewClaims } from '../operations/view-claims.ts';
import { viewRepairs } from '../operations/view-repairs.ts';
import { streamBlob } from '../store/blobs.ts';
import { Download, defineAction, reading } from './action.ts';
import { json, limit, nextOffset, offset, run, step } from './fields.ts';
import { claim, finding, gateName, next, number, text, time, yes } from './run-schemas.ts';

const hash = text.describe("From a claim's evidence, or an event's blob.");
const ofStep = step.optional().describe('Only what this step wrote, even if it has not passed.');

export const getClaims = defineAction({
  ...reading,
  summary: "A step's output and files, with each claim marked",
  path: '/runs/{run}/steps/{step}/claims',
  input: z.strictObject({ run, step }),
  output: z.object({
    documents: z.array(
      z.object({
        name: text,
        format: z.enum(['markdown', 'html', 'json', 'csv', 'text']),
        text,
        html: text.describe('Escaped, with each claim within <mark data-claim="NUMBER" data-status="STATUS">.'),
        clipped: yes,
        claims: z.array(
          claim.extend({
            number,
            status: z.enum([...claim.shape.status.options, 'failed']),
            finding: finding.optional().describe('For a failed claim, what is wrong. For a repaired one, what was.'),
            repaired: yes,
            marked: z.boolean().describe('It has a mark in the HTML.'),
          }),
        ),
      }),
    ),
  }),
  perform: async ({ backend }, { run, step }) => ({
    documents: await viewClaims(backend.store.db, { runId: run, stepId: step }),
  }),
});

export const getPassage = defineAction({
  ...reading,
  summary: 'A range of a piece of evidence, with the text around it',
  path: '/runs/{run}/texts/{hash}/passage',
  input: z.strictObject({
    run,
    hash,
    start: z.int().min(0).optional().describe("With end: a citation's location."),
    end: z.int().min(0).optional(),
    quote: text.max(2000).optional().describe('Instead of start and end: the text to search for.'),
    table: z.boolean().optional().describe('For a table cell: also return the rows around it.'),
  }),
  output: z.object({
    before: text,
    quote: text,
    after: text,
    table: z
      .object({
        caption: text.optional(),
        rows: z.array(
          z.object({
            cells: z.array(z.object({ text, start: number.describe('The offset of text in the evidence.') })),
            followsGap: yes.describe('Rows were omitted before this one.'),
          }),
        ),
      })
      .optional()
      .describe("The table's first rows, then the cited row and its neighbours. For pipe tables, CSV and TSV."),
  }),
  perform: async ({ backend }, { run, hash, ...query }) =>
    extractPassage(await readRunText(backend.store.db, run, hash), query),
});

export const downloadText = defineAction({
  ...reading,
  summary: 'A whole piece of evidence, or the whole of a text that an event has the start of',
  path: '/runs/{run}/texts/{hash}',
  input: z.strictObject({ run, hash }),
  output: ['text/plain'],
  perform: async ({ backend }, { run, hash }) =>
    new Download('text/plain', `${hash.slice(0, 12)}.txt`, await readRunText(backend.store.db, run, hash)),
});

export const getRepairs = defineAction({
  ...reading,
  summary: 'What the gates sent back each time, and what the agent then changed',
  path: '/runs/{run}/steps/{step}/repairs',
  input: z.strictObject({ run, step }),
  output: z.object({
    repairs: z.array(
      z.object({
        at: time,
        findings: z.array(finding.extend({ gate: gateName })),
        diffs: z.array(
          z.object({
            name: text,
            hunks: z.array(z.object({ oldStart: number, newStart: number, lines: z.array(text) })),
          }),
        ),
        passed: z.boolean(),
      }),
    ),
  }),
  perform: async ({ backend }, { run, step }) => ({
    repairs: await viewRepairs(backend.store.db, { runId: run, stepId: step }),
  }),
});

const toolCall = z.object({
  id: text,
  tool: text,
  arguments: json,
  result: z.object({ text, isError: z.boolean() }).optional(),
});

export const getTranscript = defineAction({
  ...reading,
  summary: "The conversations of a step's agent, delegates and reviewers. They hold unchecked drafts",
  path: '/runs/{run}/steps/{step}/transcript',
  input: z.strictObject({ run, step, delegation: text.optional() }),
  output: z.object({
    run: text,
    step: text,
    conversations: z.array(
      z.object({
        kind: z.enum(['agent', 'delegate', 'reviewer']),
        agent: text,
        delegation: text.optional(),
        attempt: number,
        isFromLog: z.boolean(),
        turns: z.array(z.object({ role: z.enum(['user', 'assistant']), text, toolCalls: z.array(toolCall) })),
      }),
    ),
  }) satisfies z.ZodType<Transcript>,
  perform: ({ backend }, { run, ...query }) => readTranscript(backend, run, query),
});

export const listArtifacts = defineAction({
  ...reading,
  summary: 'The files that have passed',
  path: '/runs/{run}/artifacts',
  input: z.strictObject({ run, step: ofStep, cursor: offset, limit: limit(500, 5000) }),
  output: z.object({ files: z.array(z.object({ path: text, size: number, hash: text })), next }),
  async perform({ host, backend }, { run, step, cursor, limit }) {
    const all = (await listFiles(host, backend.store.forRun(run), step))
      .flatMap(([path, entry]) => (entry?.kind === 'file' ? { path, size: entry.size, hash: entry.hash } : []))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    const start = Number(cursor ?? 0);
    return { files: all.slice(start, start + limit), next: nextOffset(start, limit, all.length) };
  },
});

export const downloadArtifact = defineAction({
  ...reading,
  summary: 'One of those files',
  path: '/runs/{run}/artifacts/content',
  input: z.strictObject({ run, path: text.describe('As the list of artifacts gives it.'), step: ofStep }),
  output: ['application/octet-stream'],
  async perform({ host, backend }, { run, path, step }) {
    const entry = new Map(await listFiles(host, backend.store.forRun(run), step)).get(path);
    if (entry?.kind !== 'file') throw new NotFoundError(`The run ${run} has no artifact named ${path}.`);
    return new Download('application/octet-stream', basename(path), streamBlob(backend.store.db, entry.hash));
  },
});

export const downloadReport = defineAction({
  ...reading,
  summary: 'The report, as gatework report writes it',
  path: '/runs/{run}/report',
  input: z.strictObject({ run, format: z.enum(REPORT_FORMATS).default('html') }),
  output: ['text/html', 'text/markdown'],
  perform: async ({ host, backend }, { run, format }) =>
    new Download(
      `text/${format}`,
      `${run}.${format === 'html' ? 'html' : 'md'}`,
      await writeReport(host, backend, run, format),
    ),
});

export const downloadPlan = defineAction({
  ...reading,
  summary: "The run's workflow file, with a plan step's tasks as steps in its place",
  path: '/runs/{run}/steps/{step}/plan',
  input: z.strictObject({ run, step }),
  output: ['application/yaml'],
  perform: async ({ backend }, { run, step }) =>
    new Download('application/yaml', `${run}.yaml`, await exportPlan(backend, run, step)),
});
