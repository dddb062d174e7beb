import { setTimeout as sleep } from 'node:timers/promises';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { AttemptError } from '../../core/errors.ts';
import { readThreadState } from '../thread.ts';
import type { Context } from './context.ts';

/** A session stops only at a point that is safe for it. */
const STOP_MS = 15_000;
const POLL_MS = 200;

/** Resolves with the session once it is not running. It heeds no signal, since the attempt may be over. */
export async function bringToRest(
  { api, journal }: Context,
  id: string,
  mustInterrupt: boolean,
): Promise<BetaManagedAgentsSession> {
  const signal = AbortSignal.timeout(STOP_MS);
  if (mustInterrupt) {
    await api.sessions.events.send(id, { events: [{ type: 'user.interrupt' }] }, { signal, maxRetries: 2 });
    journal.note({ type: 'session.interrupted', session: id });
  }
  for (;;) {
    const session = await api.sessions.retrieve(id, {}, { signal, maxRetries: 2 });
    if (session.status === 'idle' || session.status === 'terminated') return session;
    await sleep(POLL_MS);
    if (signal.aborted) throw new AttemptError('transient', `The session still ran after ${STOP_MS / 1000} s.`);
  }
}

/** Whether a later attempt has the very same session. One that was cancelled or undone has nobody but us to stop it. */
export async function isTakenOver({ workspace, holder: { lease }, thread }: Context): Promise<boolean> {
  const { db } = workspace.store;
  const query = db.selectFrom('steps').select(['epoch', 'status']).where('run_id', '=', lease.runId);
  const step = await query.where('id', '=', lease.stepId).executeTakeFirst();
  if (step?.status !== 'running' || step.epoch === lease.epoch) return false;
  const stored = await readThreadState(db, lease, thread.name);
  return stored?.sessionId === thread.state.sessionId;
}
