import { dirname } from 'node:path';
import { type DelegationState, partOf } from '../core/checkpoint.ts';
import { type Report, weighAnswer } from '../core/delegation.ts';
import type { Changes } from '../core/files.ts';
import { type Agent, NOTE_FILE, type PromptStep } from '../core/workflow.ts';
import type { Commission, Order } from '../runtimes/runtime.ts';
import { Thread } from '../runtimes/thread.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt } from './attempt.ts';
import { converse } from './converse.ts';
import { handBack } from './hand-back.ts';
import { recall } from './memory.ts';
import { Review } from './review.ts';

export const DELEGATE_PROMPT = 'You work unattended, for another agent. Your final message is all that it gets.';

/**
 * A delegation in a conversation of its own, under the delegate's own grants, in a copy of its coordinator's workspace.
 * The coordinator can reach neither, and gets the answer and the changed files only once they have passed.
 */
export function commission(lead: Attempt<PromptStep>, agent: Agent, order: Order): Commission {
  const { run, step, lease, checkpoint } = lead;
  const thread = new Thread(run.store.db, lease, checkpoint, order.id);
  const isNote = ([path]: Changes[0]): boolean => path === NOTE_FILE && step.remembering !== undefined;
  const perform = async (): Promise<Report> => {
    const stored = checkpoint.get(`delegation ${order.id}`);
    const state = stored ?? {
      start: (await lead.workspace.captureAll()).filter((change) => !isNote(change)),
      exchange: 0,
      repairs: 0,
    };
    const { report, changes } = state.outcome ?? (await work(lead, agent, order, thread, state));
    if ('fault' in report) return report;
    const files = changes.filter((change) => !isNote(change));
    const fault = await handBack(lead, state.start, files, stored?.outcome !== undefined);
    if (fault) return { fault };
    const note = changes.find(isNote)?.[1];
    if (note && step.remembering?.includes(agent.name))
      checkpoint.save({ notes: { ...checkpoint.get('notes'), [order.id]: { agent: agent.name, note } } });
    return report;
  };
  return { session: thread.state.sessionId, perform };
}

/** The delegate does the task and repairs it, carrying on from wherever an earlier attempt left it. */
async function work(
  lead: Attempt<PromptStep>,
  declared: Agent,
  { id, delegate, task: given, subagent, journal, signal }: Order,
  thread: Thread,
  begun: DelegationState,
): Promise<NonNullable<DelegationState['outcome']>> {
  const { checkpoint } = lead;
  const workspace = lead.workspace.branch(id, begun.start);
  const changed = new Set(begun.start.map(([path]) => path));
  const attempt: Attempt<PromptStep> = {
    ...lead,
    step: { ...lead.step, agent: declared.name },
    scope: { ...lead.scope, workspace: workspace.path },
    // What the coordinator has written is no evidence here either.
    commandMade: (path) => (changed.has(path) ? undefined : lead.commandMade(path)),
    workspace,
    journal,
    signal,
  };
  let state = begun;
  const advance = (change: Partial<DelegationState>): void => {
    state = { ...state, ...change };
    checkpoint.save(partOf(`delegation ${id}`, state));
  };
  advance({});
  const agent = { ...declared, prompt: declared.prompt || DELEGATE_PROMPT };
  const task = given.replaceAll(lead.workspace.path, () => workspace.path);
  const review = new Review(attempt, `${render(agent.prompt, attempt.scope)}\n\n${task}`);
  const addendum = (await recall(attempt, `recalled ${id}`)) ?? '';
  const speaker = { name: agent.name, agent, role: 'agent', thread, evidence: checkpoint.evidence, subagent } as const;
  try {
    if (thread.state.files) await workspace.restore(thread.state.files);
    return await converse(
      attempt,
      { ...speaker, alias: delegate.name, addendum },
      state.exchange,
      async (conversation) => {
        for (;;) {
          const reply = await conversation.send(state.message ?? task);
          const { verdicts, changes } = await review.judgeAnswer(reply, `${id} ${state.exchange}`, true);
          const folders = [...thread.state.folders, dirname(workspace.path)];
          const home = dirname(lead.workspace.path);
          const text = folders.reduce((moved, folder) => moved.replaceAll(`${folder}/`, () => `${home}/`), reply.text);
          const next = weighAnswer({ ...reply, text }, verdicts, state.repairs, lead.step.gates.repairs);
          if ('message' in next) {
            advance({ ...next, exchange: state.exchange + 1 });
            continue;
          }
          const outcome = { report: next, changes };
          advance({ outcome });
          return outcome;
        }
      },
    );
  } finally {
    await workspace.remove();
  }
}
