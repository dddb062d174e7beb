import { existsSync } from 'node:fs';
import { UsageError } from '../core/errors.ts';
import { findSandboxFault } from '../sandbox/availability.ts';
import { listReadable } from '../steps/environment.ts';
import { resolvePath } from '../workflow/inputs.ts';
import type { Session } from './session.ts';

/** What a program grants to one agent or command, as a workflow would. */
export interface ProgramGrants {
  mounts?: string[];
  network?: string[];
  secrets?: string[];
  sandbox?: true | { waive: string };
}

export function resolveMounts({ host, attempt }: Session, { mounts = [] }: ProgramGrants): string[] {
  const paths = mounts.map((mount) => resolvePath(mount, host.cwd));
  const missing = paths.find((path) => !existsSync(path));
  if (missing) throw new UsageError(`The mount ${missing} does not exist.`);
  return listReadable(attempt, paths);
}

/** Throws if it must be confined and cannot be. */
export function decideIfConfined(session: Session, { sandbox, network }: ProgramGrants, needsIt: boolean): boolean {
  if (!needsIt && sandbox !== true) return false;
  if (typeof sandbox === 'object') {
    if (session.settings.forbidWaivers.includes('sandbox'))
      throw session.refuse('sandbox', 'The sandbox may not be waived here.');
    if (network) throw new UsageError('network cannot hold where the sandbox is waived.');
    session.attempt.journal.note({ type: 'sandbox.waived', reason: sandbox.waive });
    return false;
  }
  const found = findSandboxFault(session.host.env.PATH);
  if (found) throw new UsageError(`This needs a sandbox, and ${found.fault}. ${found.remedy}`);
  return true;
}
