import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunEvent } from './core/events.ts';
import type { JsonObject } from './core/json.ts';
import { createBackend, type Host } from './operations/host.ts';
import { readLog } from './operations/read-log.ts';
import { prepareRun, startRun } from './operations/start-run.ts';
import { type RunView, viewRun } from './operations/view-run.ts';
import { workOnRun } from './operations/work-on-run.ts';
import { listValues } from './testing/placeholders.ts';
import { loadScript, type ScriptFile } from './testing/script.ts';
import { type ScriptedCall, type ScriptedModel, serveScript } from './testing/scripted-model.ts';

export type { RunView, ScriptedCall, ScriptedModel, ScriptFile };

export interface ScriptedRun extends RunView {
  events: RunEvent[];
  /** Every call that reached the scripted model. */
  calls: ScriptedCall[];
  /** Removes the run's temporary folder, artifacts and all. */
  remove(): Promise<void>;
}

/** Starts a Messages API on loopback that answers from the script: a path, or the same as an object. */
export async function startScriptedModel(
  script: string | ScriptFile,
  options: { inputs?: JsonObject } = {},
): Promise<ScriptedModel & { calls: ScriptedCall[] }> {
  const calls: ScriptedCall[] = [];
  const model = await serveScript(await loadScript(script, process.cwd()), listValues(options.inputs ?? {}), (call) =>
    calls.push(call),
  );
  return { ...model, calls };
}

/** Runs a workflow to its end on a scripted model, in a temporary home. It throws only for a bad file or input. */
export async function runScripted(
  file: string,
  options: { script?: string | ScriptFile; inputs?: JsonObject } = {},
): Promise<ScriptedRun> {
  const { script = {}, inputs = {} } = options;
  const root = await mkdtemp(join(tmpdir(), 'gatework-'));
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true });
  const host: Host = {
    cwd: process.cwd(),
    home: join(root, 'home'),
    artifactsRoot: join(root, 'artifacts'),
    user: 'test',
    env: process.env,
    upstream: { baseUrl: '' },
  };
  try {
    const prepared = await prepareRun(host, { file, inputs, script });
    const backend = await createBackend(host);
    try {
      await startRun(host, backend, prepared);
      const calls: ScriptedCall[] = [];
      await workOnRun(host, backend, prepared.id, { onScriptedCall: (call) => calls.push(call) });
      const pages: RunEvent[][] = [];
      for await (const page of readLog(backend, prepared.id, {})) pages.push(page);
      return { ...(await viewRun(backend, prepared.id)), events: pages.flat(), calls, remove };
    } finally {
      await backend.close();
    }
  } catch (error) {
    await remove();
    throw error;
  }
}
