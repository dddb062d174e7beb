import type { JsonObject } from '../core/json.ts';
import type { Principal } from '../core/principal.ts';
import { type InlineWorkflow, type LoadedWorkflow, loadWorkflow } from '../workflow/load.ts';
import type { Host } from './host.ts';

/** Checks the workflow, and the inputs if they are given. Throws a `UsageError` with every problem. */
export function validateWorkflow(
  host: Host,
  file: string | InlineWorkflow,
  inputs?: JsonObject,
  principal?: string | Principal,
): Promise<LoadedWorkflow> {
  return loadWorkflow(file, { cwd: host.cwd, inputs, principal, ownFolders: [host.home, host.artifactsRoot] });
}
