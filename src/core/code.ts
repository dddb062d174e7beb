import type { Json } from './json.ts';

/** What a check that is a function is shown. */
export interface Draft {
  output: Json;
  /** The step's folder, and the paths in it that the step wrote. */
  workspace: string;
  files: string[];
  signal: AbortSignal;
}

/** Returns what is wrong, or nothing if the draft passes. One that throws has not decided, and is tried again. */
export type CheckFunction = (draft: Draft) => CheckAnswer | Promise<CheckAnswer>;
type CheckAnswer = string | string[] | undefined;

export interface ToolContext {
  workspace: string;
  /** The same if this very call is made again after a crash. */
  idempotencyKey: string;
  signal: AbortSignal;
}

/** A function that an agent can call. What it returns is the result, and what it throws is the tool's error. */
export interface CodeTool {
  description: string;
  inputSchema: { type: 'object' } & Record<string, unknown>;
  run(input: unknown, context: ToolContext): unknown;
}

/** The parts of a workflow that cannot be stored. Only a process that has them can do the steps that use them. */
export interface WorkflowCode {
  checks: Map<string, CheckFunction>;
  /** By server, and then by tool. */
  tools: Map<string, Record<string, CodeTool>>;
}
