import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import type { Action, Call } from '../api/action.ts';
import { cancelRun, listWorkflows, pauseRun, resumeRun, startRun } from '../api/control.ts';
import { approveStep, rejectStep, tellStep } from '../api/decisions.ts';
import { offset, run, step } from '../api/fields.ts';
import { getStep, listRuns } from '../api/runs.ts';
import { downloadArtifact, listArtifacts } from '../api/work.ts';
import { UsageError } from '../core/errors.ts';
import type { Scope } from '../core/scopes.ts';
import { briefResults, briefRun, type Report, waitForRun } from './briefs.ts';

/** Claude Code cuts a result at about 25,000 tokens. */
const PAGE_BYTES = 50_000;

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  scope: Scope;
  input: Input;
  isReadOnly?: boolean;
  isDestructive?: boolean;
  /** It is called once the scope, and the owner of any `run`, have been checked. */
  perform(call: Call, input: z.output<Input>, report: Report): Promise<unknown>;
}

function defineReader<Input extends z.ZodObject>(
  description: string,
  input: Input,
  perform: Tool<Input>['perform'],
): Tool<Input> {
  return { description, scope: 'read', input, isReadOnly: true, perform };
}

function offer({ summary, method, scope = 'read', input, perform }: Action, advice = ''): Tool {
  return { description: `${summary}. ${advice}`.trim(), scope, input, isReadOnly: method === 'get', perform };
}

/** They show only work that has passed, since a model reads what they return. */
export const TOOLS: Record<string, Tool> = {
  list_workflows: offer(listWorkflows),
  start_run: offer(startRun, 'It costs money, up to its cap. This returns at once, and the run goes on by itself.'),
  list_runs: offer(listRuns),
  get_run: defineReader(
    'How a run is going: its status, its spend, and the steps that are running or need attention.',
    z.strictObject({ run }),
    (call, { run }) => briefRun(call, run),
  ),
  wait_for_run: defineReader(
    'Waits until a run stops or the time is up, and then answers as get_run does. While it has no endedAt and no advice, call this again.',
    z.strictObject({ run, seconds: z.int().min(1).max(3600).default(50).describe('The longest to wait.') }),
    (call, { run, seconds }, report) => waitForRun(call, run, seconds * 1000, report),
  ),
  read_results: defineReader(
    'The outputs of the steps that have passed, last first, with what was verified or waived. Pass any caveats on to the user.',
    z.strictObject({ run, step: step.optional().describe('Only this step, with more of its output.'), cursor: offset }),
    (call, { run, step, cursor }) => briefResults(call, run, step, Number(cursor ?? 0)),
  ),
  list_artifacts: defineReader('The files that have passed.', z.strictObject({ run, cursor: offset }), (call, input) =>
    listArtifacts.perform(call, { ...input, limit: 200 }),
  ),
  read_artifact: defineReader(
    'The text of a file that has passed.',
    z.strictObject({
      run,
      path: downloadArtifact.input.shape.path,
      offset: z.int().min(0).default(0).describe('The nextOffset of the part before.'),
    }),
    async (call, { offset, ...file }) => readPage((await downloadArtifact.perform(call, file)).content, offset),
  ),
  pause_run: offer(pauseRun),
  resume_run: offer(resumeRun),
  cancel_run: { ...offer(cancelRun), isDestructive: true },
};

const ON_THEIR_WORD = "Use it only on the user's word.";

export const DECIDING_TOOLS: Record<string, Tool> = {
  review_step: {
    ...offer(getStep),
    scope: 'approve',
    description:
      "A waiting step's question, or its draft with the gates' findings, and its subject. The draft is unchecked.",
  },
  approve_step: { ...offer(approveStep, ON_THEIR_WORD), isDestructive: true },
  reject_step: { ...offer(rejectStep, ON_THEIR_WORD), isDestructive: true },
  tell_step: offer(tellStep, ON_THEIR_WORD),
};

async function readPage(
  content: Iterable<string> | AsyncIterable<string | Buffer>,
  offset: number,
): Promise<{ text: string; nextOffset?: number }> {
  let [page, passed] = [Buffer.alloc(0), 0];
  for await (const part of content) {
    page = Buffer.concat([page, Buffer.from(part).subarray(Math.max(0, offset - passed))]);
    passed += part.length;
    if (page.length > PAGE_BYTES) break;
  }
  // A page ends between two characters.
  const end = [0, 1, 2, 3].map((less) => PAGE_BYTES - less).find((length) => isUtf8(page.subarray(0, length)));
  if (end === undefined)
    throw new UsageError('That file is not text, or the offset is not the nextOffset of an earlier part.');
  return { text: page.toString('utf8', 0, end), nextOffset: page.length > end ? offset + end : undefined };
}
