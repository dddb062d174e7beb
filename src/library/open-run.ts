import { hostname } from 'node:os';
import { AttemptError, UsageError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { DEFAULT_CAP_NANOS, type Nanos } from '../core/money.ts';
import type { Principal } from '../core/principal.ts';
import type { Workflow } from '../core/workflow.ts';
import { findSecrets } from '../operations/credentials.ts';
import type { Backend, Host } from '../operations/host.ts';
import { hasRun } from '../operations/lookup.ts';
import { chooseRunId, startRun } from '../operations/start-run.ts';
import { viewRun } from '../operations/view-run.ts';
import { workOnRun } from '../operations/work-on-run.ts';
import type { Attempt, Outcome } from '../steps/attempt.ts';
import { DEFAULT_GATES } from '../workflow/gates.ts';
import { findPrincipal, readSettings } from '../workflow/settings.ts';
import { Feed, Listeners } from './feed.ts';
import { OpenRun } from './program-run.ts';
import { Session } from './session.ts';

export type { OpenRun };

export interface OpenRequest {
  id?: string | undefined;
  name?: string | undefined;
  principal?: string | Principal | undefined;
  capNanos?: Nanos | undefined;
  /** Hear the run's events too. */
  listeners?: Listeners;
  /** Ends the run, whatever its program is doing. */
  halt?: AbortSignal;
}

/** A run of one step, `main`, which a worker claims as it would any other and then hands to the program. */
export async function openRun(host: Host, backend: Backend, request: OpenRequest): Promise<OpenRun> {
  const { name = 'program', halt } = request;
  const settings = await readSettings(host.cwd);
  const principal = findPrincipal(settings, request.principal);
  const id = chooseRunId(name, request.id);
  const capNanos = request.capNanos ?? principal.caps.total ?? DEFAULT_CAP_NANOS;
  const step = {
    name: 'main',
    needs: [],
    env: {},
    timeoutMs: LIMITS.durationMs,
    retry: { attempts: 1, delayMs: 0 },
    gates: DEFAULT_GATES,
  };
  const workflow: Workflow = {
    name,
    inputs: [],
    capNanos,
    concurrency: 1,
    agents: [],
    steps: [{ ...step, kind: 'program' }],
    judgeModel: settings.judgeModel,
    prices: settings.prices,
  };
  const origin = { host: hostname(), cwd: host.cwd, file: '', inputs: {} };
  const prepared = {
    id,
    workflow,
    principal,
    capNanos,
    origin,
    inputs: {},
    snapshot: new Map(),
    named: new Set<string>(),
    warnings: [],
    script: undefined,
  };
  if (await hasRun(backend.store.db, id))
    throw new UsageError(`The run ${id} already exists, and a run cannot be opened twice.`);
  await startRun(host, backend, prepared);
  // Finding them has them redacted, whether or not the program ever hands one on.
  findSecrets(host, principal, Object.keys(principal.secrets ?? {}));

  const listeners = new Listeners();
  const feed = new Feed(backend.store.db, id, 0, [listeners, request.listeners ?? []].flat());
  return new Promise((resolve, reject) => {
    let isTaken = false;
    const perform = async (attempt: Attempt): Promise<Outcome> => {
      if (isTaken) throw new AttemptError('permanent', 'The program lost its hold on this run.');
      isTaken = true;
      const session = await Session.open(host, settings, attempt, feed);
      if (halt?.aborted) session.end(halt.reason);
      const onHalt = (): void => session.end(halt?.reason);
      halt?.addEventListener('abort', onHalt);
      resolve(new OpenRun(session, listeners, ended));
      return session.conclude().finally(() => halt?.removeEventListener('abort', onHalt));
    };
    const ended = workOnRun({ ...host, program: { ...host.program, perform } }, backend, id, {})
      .finally(() => feed.close())
      .then(() => viewRun(backend, id));
    ended.then(
      ({ steps }) => reject(new UsageError(`The run ${id} could not be opened. ${steps.main?.reason ?? ''}`)),
      reject,
    );
  });
}
