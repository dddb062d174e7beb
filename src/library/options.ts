import type { Options } from '@anthropic-ai/claude-agent-sdk/core';
import type { NoteFilter } from '../operations/memory.ts';
import type { RunView } from '../operations/view-run.ts';
import type { StepView } from '../operations/view-step.ts';
import type { ScriptFile } from '../testing/script.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import type { Dollars, PrincipalDefinition } from './principal.ts';

export interface GateworkOptions {
  /** `:memory:` or a `postgres://` URL. By default `GATEWORK_DATABASE_URL`, or else SQLite in `home`. */
  database?: string;
  home?: string;
  /** Runs publish to a folder each under this one. */
  artifacts?: string;
  /** Where `gatework.yaml` is, and what paths are relative to. */
  cwd?: string;
  /** In place of the process's environment. */
  env?: Record<string, string | undefined>;
  baseUrl?: string;
  /** Who is acting, for the record. */
  user?: string;
  /** Agent SDK hooks for every agent on that runtime. They run beside Gatework's own. */
  hooks?: Options['hooks'];
  /** Those whose runs this process may take up, though it did not start them. */
  workflows?: InlineWorkflow[];
  principals?: PrincipalDefinition[];
}

export interface Acting {
  /** A name from `gatework.yaml` or from `principals`, or a whole definition. */
  principal?: string | PrincipalDefinition;
}

export interface Working {
  /** Aborting it is as Ctrl-C: what is in flight finishes, and the run is paused. */
  signal?: AbortSignal;
}

export interface MemoryQuery extends NoteFilter {
  /** Delete the notes that are found. */
  forget?: boolean | undefined;
}

export type StartOptions<Inputs> = Acting & { id?: string; budget?: Dollars; script?: string | ScriptFile } & (Record<
    never,
    never
  > extends Inputs
    ? { inputs?: Inputs }
    : { inputs: Inputs });
export type OptionsFor<Inputs, More = unknown> =
  Record<never, never> extends Inputs
    ? [options?: StartOptions<Inputs> & More]
    : [options: StartOptions<Inputs> & More];

export type RunResult<Step extends string = string> = Omit<RunView, 'steps'> & {
  steps: Record<Step | `${Step}[${number}]` | `${Step}--${string}`, StepView>;
};
