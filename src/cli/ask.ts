import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../core/errors.ts';
import { toText } from '../core/json.ts';
import { approveStep } from '../operations/approve-step.ts';
import type { Backend, Host } from '../operations/host.ts';
import { rejectStep } from '../operations/reject-step.ts';
import { tellStep } from '../operations/tell-step.ts';
import { type RunView, summarizeRun } from '../operations/view-run.ts';
import type { StepView } from '../operations/view-step.ts';
import { defuse, indent, paint } from './terminal.ts';

const POLL_MS = 1000;
const TYPE_AHEAD_MS = 150;

type Ask = (question: string) => Promise<string>;

/** Asks at the terminal about each waiting step. Returns whether the run has moved on, by an answer here or elsewhere. */
export async function askAboutWaiting(host: Host, backend: Backend, view: RunView): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const over = new AbortController();
  let isInterrupted = false;
  terminal
    .on('close', () => over.abort())
    .on('SIGINT', () => {
      isInterrupted = true;
      over.abort();
    });
  let hasMoved = false;
  let isAsking = false;
  const watch = async (): Promise<void> => {
    for (; !over.signal.aborted; await sleep(POLL_MS, undefined, { signal: over.signal }).catch(() => {})) {
      const { endedAt } = await summarizeRun(backend, view.id);
      if (endedAt === view.endedAt || !isAsking || hasMoved) continue;
      hasMoved = true;
      over.abort();
    }
  };
  const watching = watch().catch(() => over.abort());
  const ask: Ask = async (question) => {
    isAsking = true;
    const answer = await terminal.question(question, { signal: over.signal });
    isAsking = false;
    return answer.trim();
  };
  try {
    for (const [id, step] of Object.entries(view.steps).filter(([, { subject }]) => subject)) {
      // What was typed before the step was shown is no answer to it.
      await sleep(TYPE_AHEAD_MS, undefined, { signal: over.signal });
      terminal.write('', { ctrl: true, name: 'u' });
      if (await settle(host, backend, view.id, id, step, ask)) hasMoved = true;
    }
  } catch (error) {
    if (!over.signal.aborted) throw error;
  } finally {
    terminal.close();
    await watching;
  }
  process.stdout.write('\n');
  if (isInterrupted && hasMoved)
    process.stdout.write(`What you decided is recorded. To carry on: gatework resume ${view.id}\n`);
  return hasMoved && !isInterrupted;
}

/** Returns false if the person leaves it for later. */
async function settle(
  host: Host,
  backend: Backend,
  id: string,
  step: string,
  view: StepView,
  ask: Ask,
): Promise<boolean> {
  const { subject, question, draft, agent, reason } = view;
  const shown = draft === undefined ? (reason ?? '') : toText(draft);
  process.stdout.write(
    `\n${paint('bold', step)} ${draft === undefined ? 'asks' : 'answered'}:\n${indent(defuse(shown), 2)}\n`,
  );
  const approve = (): Promise<void> => approveStep(host, backend, { id, step, subject });
  const reject = async (): Promise<void> =>
    rejectStep(host, backend, { id, step, subject, reason: (await ask('Why? ')) || undefined });
  const actions: Record<string, () => Promise<unknown>> = view.isCall
    ? { approve, refuse: reject }
    : {
        approve,
        'output of your own': async () =>
          approveStep(host, backend, { id, step, subject, output: await ask('Output: ') }),
        ...(agent ? { 'tell the agent': async () => tellStep(host, backend, id, step, await ask('Message: ')) } : {}),
        'send back': async () => {
          const retry = question ? await ask('Which step? ') : step;
          return rejectStep(host, backend, { id, step, subject, retry, reason: (await ask('Why? ')) || undefined });
        },
        fail: reject,
      };
  const names = [...Object.keys(actions), 'later'];
  for (;;) {
    const answer = (await ask(`${names.map((name) => `[${name[0]}]${name.slice(1)}`).join(', ')}? `)).toLowerCase();
    const choice = answer ? names.find((name) => name.startsWith(answer)) : undefined;
    if (choice === 'later') return false;
    try {
      if (!choice) continue;
      await actions[choice]?.();
      return true;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      process.stdout.write(`${defuse(error.message)}\n`);
    }
  }
}
