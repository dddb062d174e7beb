import type { Options } from '@anthropic-ai/claude-agent-sdk/core';
import type { WorkflowCode } from '../core/code.ts';
import type { Deadline } from '../core/deadline.ts';
import type { Changes } from '../core/files.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Principal } from '../core/principal.ts';
import type { Trial } from '../core/routing.ts';
import type { Lease, StepKey } from '../core/run.ts';
import type { Secret } from '../core/secret.ts';
import type { PromptStep, Step, Workflow } from '../core/workflow.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Traffic } from '../gateway/services.ts';
import type { Environment } from '../sandbox/process.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { Journal } from '../store/journal.ts';
import type { Result } from '../store/results.ts';
import type { RunStore } from '../store/store.ts';
import type { Scope } from '../workflow/templates.ts';
import type { HeadStart } from './head-start.ts';
import type { Lineage } from './lineage.ts';

/** What a worker has for the run that it works on. */
export interface RunContext {
  id: string;
  startedAt: number;
  workflow: Workflow;
  principal: Principal;
  /** Those that the workflow names, and this worker has. */
  secrets: Map<string, Secret>;
  /** What the program that runs the workflow adds to it. */
  program: Program;
  /** The folders that no confined process sees, unless it is granted that very one. */
  privateFolders: string[];
  /** The revision of the run that this describes. */
  revision: number;
  store: RunStore;
  gateway: Gateway;
  lineage: Lineage;
  /** Gatework's home, as a real path. */
  home: string;
  /** The part of the worker's environment that children inherit. */
  env: Environment;
  inputs: JsonObject;
  /** Present when a scripted model answers. It may say what day it is. */
  script?: { today?: string[] | undefined } | undefined;
  snapshot: Changes;
  artifactsDir: string;
  /** Whether `artifactsDir` is on this machine. */
  publishes: boolean;
  /** For each step that this worker cannot do, what it lacks. */
  findLacks(): Map<string, string>;
}

export interface Program {
  /** By the name of the workflow. */
  code?: Map<string, WorkflowCode> | undefined;
  hooks?: Options['hooks'];
  /** Does the work of a run that the program has opened. */
  perform?: ((attempt: Attempt) => Promise<Outcome>) | undefined;
}

/** One try at one step, or at one instance of it. */
export interface Attempt<S extends Step = Step> {
  run: RunContext;
  step: S;
  lease: Lease;
  scope: Scope;
  workspace: Workspace;
  /** The name of the `run` step that wrote each of the files that the workspace starts with, or `''` for the original's. */
  commandMade: (path: string) => string | undefined;
  /** Above 0 once the step has been made to run again on purpose. */
  revision: number;
  /** How the agents before this one failed. */
  tried: Trial[];
  journal: Journal;
  checkpoint: Checkpoint;
  traffic: Traffic;
  signal: AbortSignal;
  deadline: Deadline;
  /** Its own agent's process, if that was started ahead of need. */
  headStart?: HeadStart | undefined;
}

/** As much of an attempt as can be known before its step is claimed. */
export type Site = Pick<Attempt, 'run' | 'step' | 'scope' | 'workspace' | 'revision'> & { lease: StepKey };

/** How an attempt ended when it did not throw. `heard` is the last message from a person that its agent acted on. */
export type Outcome =
  | { kind: 'passed'; result: Result; heard?: number }
  | { kind: 'waiting'; result: Result; heard?: number; reason: string }
  /** A tool call needs a person's approval. */
  | { kind: 'asking'; subject: string; question: string }
  | { kind: 'planned'; parts: PromptStep[] }
  | { kind: 'skipped'; reason: string }
  | { kind: 'expanded'; items: Json[] };

/** For a step that only hands on a value, which has been through its gates already. */
export function handOn(output: Json): Outcome {
  return { kind: 'passed', result: { output, changes: [], verdicts: [], repairs: 0 } };
}
