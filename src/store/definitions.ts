import type { Changes } from '../core/files.ts';
import type { JsonObject } from '../core/json.ts';
import { DEFAULT_PRINCIPAL, type Principal } from '../core/principal.ts';
import type { Workflow } from '../core/workflow.ts';
import type { Db } from './tables.ts';

/** Where a run was started, and from what. */
export interface Origin {
  host: string;
  /** The folder that the command was given in, which the other paths are relative to. */
  cwd: string;
  file: string;
  scriptFile?: string | undefined;
  /** The inputs as they were given, before defaults. */
  inputs: JsonObject;
}

/** All that a run was started with, so that any worker can carry it on without the original files. */
export interface Definition {
  workflow: Workflow;
  principal: Principal;
  inputs: JsonObject;
  snapshot: Changes;
  /** Present when a scripted model answers. A run never changes between that and a real one. */
  script: unknown;
  artifactsDir: string;
  /** Store version 1 did not record it. */
  origin: Origin | undefined;
}

export async function saveDefinition(tx: Db, runId: string, definition: Definition): Promise<void> {
  const columns = {
    workflow_json: JSON.stringify(definition.workflow),
    inputs_json: JSON.stringify(definition.inputs),
    snapshot_json: JSON.stringify(definition.snapshot),
    script_json: definition.script === undefined ? null : JSON.stringify(definition.script),
    artifacts_dir: definition.artifactsDir,
    principal_json: JSON.stringify(definition.principal),
    origin_json: definition.origin ? JSON.stringify(definition.origin) : null,
  };
  await tx
    .insertInto('definitions')
    .values({ run_id: runId, ...columns })
    .onConflict((conflict) => conflict.column('run_id').doUpdateSet(columns))
    .execute();
}

export async function readDefinition(db: Db, runId: string): Promise<Definition> {
  const row = await db.selectFrom('definitions').selectAll().where('run_id', '=', runId).executeTakeFirstOrThrow();
  return {
    workflow: JSON.parse(row.workflow_json),
    principal: row.principal_json === null ? DEFAULT_PRINCIPAL : JSON.parse(row.principal_json),
    inputs: JSON.parse(row.inputs_json),
    snapshot: JSON.parse(row.snapshot_json),
    script: row.script_json === null ? undefined : JSON.parse(row.script_json),
    artifactsDir: row.artifacts_dir,
    origin: row.origin_json === null ? undefined : JSON.parse(row.origin_json),
  };
}
