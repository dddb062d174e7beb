import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { isPartOf, PLANNER_PART, splitPart } from '../core/parts.ts';
import { EXEMPTION_REASONS } from '../core/run.ts';
import { duration, listOf } from '../workflow/fields.ts';
import { parseLeniently } from '../workflow/parse.ts';
import { Source } from '../workflow/source.ts';
import { suggest } from '../workflow/suggest.ts';

const fault = z
  .union([z.int().min(400).max(599), z.enum(['cut', 'stall', 'error', 'drop'])])
  .describe('An HTTP status, or cut, stall, error or drop.');

const input = z.record(z.string(), z.unknown()).describe("The tool's arguments, as a map.");

const mark = z.int().min(0).max(10);

const reply = z
  .strictObject({
    task: z
      .string()
      .describe('On the first reply under STEP@AGENT#N: words in the task that this conversation is for.'),
    say: z.string().describe('The text of the reply.'),
    think: z.string().describe('A thinking block, before the rest of the reply.'),
    json: z.unknown().describe('A value to reply with, as JSON text.'),
    tool: z.string().describe('The name of a tool to call.'),
    input,
    tools: z
      .array(z.strictObject({ tool: z.string(), input: input.optional() }))
      .describe('Several calls in one turn, each { tool, input }.'),
    stop: z.string().describe('The stop reason, such as max_tokens or refusal.'),
    latency: duration('How long it is until the response begins.'),
    delay: duration('How long the reply takes.'),
    usage: z.record(z.string(), z.unknown()).describe("Fields of the API's usage to report. output_tokens may be max."),
    fault,
    faultsFirst: listOf(fault).describe('Faults that come once each, in order, before this reply gets through.'),
    retryAfter: duration('The retry-after header of a fault with an HTTP status.'),
    headers: z
      .record(z.string(), z.union([z.string(), z.number()]))
      .describe('Headers of the response, such as anthropic-ratelimit-requests-remaining.'),
    revise: z.string().describe("For a managed agent with a rubric: why the service's grader sends this answer back."),
    mark: mark.describe('For the quality judge: its mark for every criterion.'),
    marks: z
      .array(z.strictObject({ mark, reason: z.string().optional() }))
      .describe('For the quality judge: { mark, reason } for each criterion, in order.'),
    reason: z.string().describe('For a judge: the reason that it gives.'),
    rulings: z
      .array(
        z
          .strictObject({
            claim: z.string().optional(),
            statement: z.string().optional(),
            under: z.string().optional(),
            reason: z.string().optional(),
            verdict: z.enum(['supported', 'contradicted', 'unsupported', 'estimate', 'not_a_claim']).optional(),
            quotes: listOf(z.string()).optional(),
            derive: z.record(z.string(), z.string()).optional(),
            exempt: z.record(z.string(), z.enum(EXEMPTION_REASONS)).optional(),
            confirmed: z.boolean().optional(),
          })
          .refine(
            ({ claim, statement }) => (claim === undefined) !== (statement === undefined),
            'Give claim or statement.',
          ),
      )
      .describe(
        'For the facts judge: its rulings, each { claim, verdict, quotes, derive, exempt, confirmed, reason }. claim is part of a statement, or statement all of one.',
      ),
  })
  .partial();

const replies = z
  .record(
    z.string(),
    listOf(z.union([z.string().transform((say) => ({ say })), reply])).refine((list) => list.length > 0),
  )
  .describe(
    'For each step name, or "*" for any, its list of replies. A reply is text, or a map such as { tool: Read, input: … }.',
  );

const results = z.array(z.strictObject({ url: z.string(), title: z.string(), quote: z.string().optional() }));

const web = z
  .strictObject({
    summary: z.string(),
    results,
    searches: z.record(z.string(), results),
  })
  .partial()
  .describe(
    'For the web tools: the summary of any page or search, and the results of a search, each { url, title, quote }. searches has results by query.',
  );

const today = listOf(z.iso.date()).describe('The day that the facts gate takes for today, such as 2027-01-31.');

const scriptSchema = z
  .strictObject({ defaults: reply, steps: replies, checks: replies, facts: replies, quality: replies, web, today })
  .partial()
  .describe('A script is a map with steps, and optionally checks, facts, quality, web, today and defaults.');

/** A script as it is written. */
export type ScriptFile = {
  defaults?: z.input<typeof reply>;
  web?: z.input<typeof web>;
  today?: z.input<typeof today>;
} & { [Part in 'steps' | 'checks' | 'facts' | 'quality']?: Record<string, WrittenReply | WrittenReply[]> };
export type WrittenReply = string | z.input<typeof reply>;

export type SearchResults = z.infer<typeof results>;
export type ScriptedReply = z.infer<typeof reply> & { results?: SearchResults };
export type Script = {
  defaults?: ScriptedReply | undefined;
  web?: z.infer<typeof web> | undefined;
  today?: string[] | undefined;
} & {
  [Part in 'steps' | 'checks' | 'facts' | 'quality']?: Record<string, ScriptedReply[]> | undefined;
};

/** Reads a script from a path or an object. Given the workflow's `steps`, it also checks the names used. */
export async function loadScript(given: string | object, cwd: string, steps?: string[]): Promise<Script> {
  const source =
    typeof given === 'string'
      ? await Source.read(given, cwd, LIMITS.scriptBytes)
      : new Source('script', JSON.stringify(given, undefined, 2));
  const script: Script = parseLeniently(source, scriptSchema, source.readValue() ?? {}) ?? {};
  for (const part of ['steps', 'checks', 'facts', 'quality'] as const) {
    for (const name of Object.keys(script[part] ?? {})) {
      const step = name.replace(/(\[\d+\])?(@.+)?$/, '');
      // A plan's tasks have no names yet.
      const mayBeTask = (): boolean =>
        steps?.map(splitPart).some((part) => part?.id === PLANNER_PART && isPartOf(step, part.of)) ?? false;
      if (!steps || name === '*' || steps.includes(step) || mayBeTask()) continue;
      source.report([part, name], `The workflow has no step named ${name}.`, suggest(name, steps, ''), { key: true });
    }
  }
  source.throwIfProblems();
  return script;
}
