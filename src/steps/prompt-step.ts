import type { Progress } from '../core/checkpoint.ts';
import { AttemptError, LostOutcome } from '../core/errors.ts';
import { PROMPT_LABEL } from '../core/evidence.ts';
import { toText } from '../core/json.ts';
import type { Reply } from '../core/reply.ts';
import { describeTrials } from '../core/routing.ts';
import { describeRepair } from '../core/run.ts';
import { clip } from '../core/text.ts';
import { type PromptStep, taskOf } from '../core/workflow.ts';
import { MAIN_THREAD, Thread } from '../runtimes/thread.ts';
import { keepDraft } from '../store/drafts.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt, Outcome } from './attempt.ts';
import { converse, findAgent } from './converse.ts';
import { openInbox } from './inbox.ts';
import { recall } from './memory.ts';
import { reportLostOutcome } from './once.ts';
import { describeHandoff, Review } from './review.ts';
import { findCommon, locateShared } from './siblings.ts';
import { gatherTeam } from './team.ts';

const ASKING = /^[\s*#>_]*NEEDS A PERSON[*_]*:[*_]*\s*(.+)/ms;
export const WAY_TO_ASK =
  'Only if the task cannot be done without a decision or a fact that a person must give, answer with nothing but "NEEDS A PERSON:" and what you need.';
const ANSWER_AGAIN = 'Then give your whole final answer again, as it should be published';

const joinParagraphs = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n');

/** The agent does the task, and repairs it in the same conversation until the gates pass or the repairs run out. */
export async function performPromptStep(attempt: Attempt<PromptStep>): Promise<Outcome> {
  const { run, step, lease, scope, journal, checkpoint, workspace } = attempt;
  const { evidence } = checkpoint;
  const prompt = render(step.prompt, scope);
  if (!prompt.trim()) throw new AttemptError('permanent', 'The prompt is empty once its templates are filled in.');
  const task = step.output
    ? `${prompt}\n\nYour final message must be only JSON that fits this schema:\n${JSON.stringify(step.output)}`
    : prompt;
  const agent = findAgent(attempt, step.agent);
  // As the author wrote it: what the templates bring in from other models is no evidence, and nor is a planner's task.
  const written = [
    agent.prompt,
    ...(step.delegation?.agents.map(({ name }) => findAgent(attempt, name).prompt) ?? []),
    taskOf(step.part ? run.lineage.graph.step(step.part.of) : step),
  ];
  const authored = joinParagraphs(...written, Array.isArray(step.each) ? toText(scope.item) : '');
  if (evidence.length === 0)
    evidence.push({ kind: 'source', origin: { label: `${PROMPT_LABEL} ${step.name}` }, text: authored });

  const thread = await openThread(attempt);
  const begun = checkpoint.get('begun') ?? [];
  const giveUp = (what: string): Promise<Outcome> => {
    thread.save({ paid: [] });
    return reportLostOutcome(attempt, what);
  };
  if (begun.length > 0) {
    await workspace.salvage(thread.state.files ?? []);
    return giveUp(`The agent's call \`${begun.join('`, `')}\``);
  }
  if (thread.hasBegun && (thread.state.files || thread.state.folders.length > 0))
    await workspace.restore(thread.state.files ?? []);

  const opening = joinParagraphs(task, describeTrials(attempt.tried));
  let progress = checkpoint.get('progress') ?? { exchange: 0, message: opening, repairs: 0, heard: 0, rulings: [] };
  const inbox = openInbox(run.store.db, lease, Math.max(progress.heard, thread.state.heard), evidence);
  const rulings = new Map(progress.rulings);
  const system = render(agent.prompt, scope);
  const common = findCommon(attempt, agent.prompt);
  const alike =
    common?.judged !== undefined
      ? {
          task: common.isSystemWhole ? joinParagraphs(system, common.judged) : common.system,
          evidence: common.hasInstances ? [joinParagraphs(...written)] : [],
        }
      : undefined;
  const review = new Review(attempt, joinParagraphs(system, task), rulings, alike);
  const advance = (change: Pick<Progress, 'message'> & Partial<Progress>): void => {
    progress = { ...progress, exchange: progress.exchange + 1, heard: inbox.heard, rulings: [...rulings], ...change };
    checkpoint.save({ progress });
  };
  const toldFirst = thread.hasBegun || lease.hasNoMessages ? undefined : await inbox.take();
  if (toldFirst) advance({ exchange: 0, message: `${progress.message}\n\n${toldFirst}` });

  const addendum = joinParagraphs(await recall(attempt), WAY_TO_ASK);
  const speaker = {
    name: step.agent,
    role: 'agent',
    addendum,
    shared: common && locateShared(common, system, prompt),
    thread,
    inbox,
    evidence,
    team: await gatherTeam(attempt),
    headStart: attempt.headStart,
  } as const;
  return converse<Outcome>(attempt, speaker, progress.exchange, async (conversation) => {
    for (;;) {
      const reply = await conversation.send(progress.message);
      const told = lease.hasNoMessages ? undefined : await inbox.take();
      if (told) {
        advance({ message: `${told}\n\nAct on this, in your files too. ${ANSWER_AGAIN}.`, repairs: 0 });
        continue;
      }
      const { repairs, exchange } = progress;
      const { heard } = inbox;
      const question = findQuestion(reply);
      if (question) {
        const result = {
          output: undefined,
          changes: (await workspace.captureChanges()).changes,
          verdicts: [],
          repairs,
        };
        return { kind: 'waiting', result, heard, reason: `The agent needs a person: ${clip(question, 2000)}` };
      }

      const result = { ...(await review.judge(reply, exchange)), repairs };
      const failed = result.verdicts.filter((verdict) => !verdict.passed);
      if (failed.length > 0 || exchange > 0) keepDraft(journal, exchange, result);
      if (failed.length === 0) return { kind: 'passed', result, heard };
      const repairable = failed.filter((verdict) => !verdict.broken);
      // A reply that the cap cut short is no fault of the agent's, and uses up no repair.
      const isRepair = reply.ending !== 'cut_by_cap';
      if (isRepair && (repairable.length === 0 || repairs === step.gates.repairs || reply.ending === 'out_of_turns'))
        return { kind: 'waiting', result, heard, reason: describeHandoff(result) };
      if (isRepair) journal.note({ type: 'step.repairing', repair: repairs + 1, of: step.gates.repairs });
      const ask = `Put these right, in your files too. ${ANSWER_AGAIN}, with no word about this review.`;
      const message = describeRepair(repairable, ask);
      advance({ message, repairs: repairs + Number(isRepair) });
    }
  }).catch((error) => (error instanceof LostOutcome ? giveUp(error.message) : Promise.reject(error)));
}

/** The conversation as it was left. A new one may go on from an earlier step's. */
async function openThread({ run, step, lease, checkpoint, headStart }: Attempt<PromptStep>): Promise<Thread> {
  const thread = new Thread(run.store.db, lease, checkpoint, MAIN_THREAD, headStart?.sessionId);
  if (!thread.hasBegun && step.follows && (await run.lineage.readStatus(step.follows)) === 'passed')
    await thread.follow({ runId: run.id, stepId: step.follows });
  return thread;
}

function findQuestion({ text, ending }: Reply): string | undefined {
  return ending === 'complete' ? ASKING.exec(text)?.[1]?.trim() : undefined;
}
