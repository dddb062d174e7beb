import { UsageError } from '../core/errors.ts';
import type { Nanos } from '../core/money.ts';
import type { Principal } from '../core/principal.ts';
import { saveDefinition } from '../store/definitions.ts';
import { reopenSteps } from '../worker/reopen.ts';
import { wakeRun } from '../worker/run-status.ts';
import { findPrincipal, readSettings } from '../workflow/settings.ts';
import { setRunCap, setStepCap } from './caps.ts';
import { changeRun } from './change-run.ts';
import type { Backend, Host } from './host.ts';
import { requireMeans } from './lacks.ts';
import { requireStep } from './lookup.ts';
import { adoptCaps } from './start-run.ts';

export interface ResumeRequest {
  id: string;
  /** The new cap in all: the step's when one is named, or else the run's. */
  capNanos?: Nanos | undefined;
  step?: string | undefined;
  /** The run's own principal, as a program now defines it. By default it is read from the settings again. */
  principal?: Principal | undefined;
  /** Other machines will do the work, so this one needs no key and no paths. */
  isForOthers?: boolean | undefined;
}

/** Makes a stopped run ready for a worker again. A run that passed or was cancelled is left as it is. */
export async function resumeRun(host: Host, backend: Backend, request: ResumeRequest): Promise<void> {
  const { id, capNanos, step, isForOthers } = request;
  const settings = await readSettings(host.cwd);
  return changeRun(backend, id, async (change) => {
    const { tx, run, definition } = change;
    if (step !== undefined) await requireStep(tx, id, step);
    if (run.status === 'cancelled' || (run.status === 'passed' && step === undefined)) return;
    if (capNanos !== undefined && definition.workflow.steps.some(({ name, kind }) => name === step && kind === 'plan'))
      throw new UsageError(
        `Each task of ${step} has its own cap. To raise them all, edit its budget and rerun with a reload.`,
        `gatework rerun ${id} --reload`,
      );
    if (capNanos !== undefined)
      await (step === undefined ? setRunCap(tx, id, capNanos) : setStepCap(tx, id, step, capNanos));
    const principal = request.principal
      ? findPrincipal(settings, request.principal)
      : settings.principals.get(definition.principal.id);
    if (principal) {
      if (principal.id !== definition.principal.id)
        throw new UsageError(`The run ${id} acts as ${definition.principal.id}.`);
      definition.principal = principal;
      await saveDefinition(tx, id, definition);
      await adoptCaps(tx, principal, run.scripted === 1);
    }
    await wakeRun(tx, id, [run.status]);
    await reopenSteps(change, step);
    if (!isForOthers) await requireMeans(host, tx, id, definition);
  });
}
