import { existsSync } from 'node:fs';
import type { WorkflowCode } from '../core/code.ts';
import type { Problem } from '../core/errors.ts';
import { valueAt } from '../core/json.ts';
import type { Nanos } from '../core/money.ts';
import { namePart } from '../core/parts.ts';
import type { Workflow } from '../core/workflow.ts';
import { resolvePath } from './inputs.ts';
import type { Settings } from './settings.ts';
import type { Path, Source } from './source.ts';
import { readTextFile } from './text-file.ts';

/** What every part of loading one workflow file shares. */
export interface Loading {
  source: Source;
  /** The file's data before anything faulty was taken out of it. */
  raw: unknown;
  /** The folder of the workflow file, which its paths are relative to. */
  folder: string;
  settings: Settings;
  /** Files to store with the run: their absolute paths, by their place in the snapshot. */
  snapshot: Map<string, string>;
  /** The files whose text is part of the workflow itself, by their absolute paths. */
  named: Set<string>;
  /** Present for a workflow that a program defines. */
  code: WorkflowCode | undefined;
  /** Reads another workflow file as this one is read. Throws its problems. */
  loadOther(file: string, text: string): Promise<Nested>;
  /** By the name of the step. */
  nested: Map<string, Nested & { rounds: number }>;
}

export interface Nested extends Pick<Loading, 'snapshot' | 'named'> {
  workflow: Workflow;
  statedCapNanos?: Nanos | undefined;
  warnings: Problem[];
}

export const PATH_HINT = 'Paths are relative to the workflow file.';

/** A file that the workflow names. Its text becomes part of the workflow, so later edits change nothing. */
export async function readNamedFile(
  { source, folder, named }: Loading,
  file: string,
  path: Path,
): Promise<string | undefined> {
  named.add(resolvePath(file, folder));
  const content = await readTextFile(resolvePath(file, folder));
  if ('text' in content) return content.text;
  source.report(path, `The file ${file.split('\n')[0]} ${content.fault}.`, PATH_HINT);
  return undefined;
}

/** These would point an agent's process past the gateway, or switch off the hooks that hold it to its grants. */
const RESERVED_FOR_AGENTS = /^(ANTHROPIC_|CLAUDE|BUN_|HOME$)/;

export function readEnv(
  { source }: Loading,
  env: Record<string, string | number | boolean> | undefined,
  path: Path,
  isForAgent: boolean,
): Record<string, string> {
  const entries = Object.entries(env ?? {}).map(([name, value]) => {
    if (name.startsWith('GATEWORK_') || (isForAgent && RESERVED_FOR_AGENTS.test(name))) {
      source.report([...path, name], `${name} cannot be set here.`, 'Gatework sets it. Choose another name.', {
        key: true,
      });
    }
    return [name, typeof value === 'string' ? value : (source.textAt([...path, name]) ?? String(value))];
  });
  return Object.fromEntries(entries);
}

export function readMounts({ source, folder }: Loading, mounts: string[] | undefined, path: Path): string[] {
  return (mounts ?? []).map((mount, at) => {
    const absolute = resolvePath(mount, folder);
    if (!existsSync(absolute)) source.report([...path, 'mounts', at], `${mount} does not exist.`, PATH_HINT);
    return absolute;
  });
}

/** The parts of a step are named after it. */
export function reserveNames({ source, raw }: Loading, name: string): void {
  const prefix = namePart(name, '');
  for (const other of Object.keys(valueAt(raw, ['steps']) ?? {}).filter((one) => one.startsWith(prefix)))
    source.report(['steps', other], `Names that start with ${prefix} are for the parts of ${name}.`, 'Rename it.', {
      key: true,
    });
}
