export type { CheckFunction, CodeTool, Draft, ToolContext } from './core/code.ts';
export { BudgetError, PolicyError, type Problem, StoreError, UsageError } from './core/errors.ts';
export type { RunEvent } from './core/events.ts';
export type { Json } from './core/json.ts';
export type {
  Citation,
  Claim,
  Decision,
  Exemption,
  Finding,
  Location,
  RunStatus,
  StepStatus,
  Verdict,
} from './core/run.ts';
export { Secret } from './core/secret.ts';
export { createGatework } from './library/create.ts';
export { type DefinedWorkflow, defineTool, defineWorkflow, type WorkflowDefinition } from './library/define.ts';
export type { EventOf, EventType } from './library/feed.ts';
export type { Gatework } from './library/gatework.ts';
export type { GateworkOptions, MemoryQuery, RunResult, StartOptions } from './library/options.ts';
export {
  anthropicKey,
  anthropicToken,
  approvalFor,
  builtInTools,
  type Capability,
  type Dollars,
  mcpTool,
  models,
  type PrincipalDefinition,
  secret,
} from './library/principal.ts';
export type { ProgramGrants } from './library/program-grants.ts';
export type { GateOptions, GateResult, McpTools, OpenRun } from './library/program-run.ts';
export type { SdkOptions } from './library/sdk-options.ts';
export type { SpawnOptions, SpawnResult } from './library/spawn.ts';
export type { Audit } from './operations/audit.ts';
export type { CheckSource } from './operations/check-cases.ts';
export type { CheckResult } from './operations/check-result.ts';
export type { Note } from './operations/memory.ts';
export type { Transcript } from './operations/read-transcript.ts';
export type { Spend, SpendQuery } from './operations/spend.ts';
export type { RunSummary, RunView } from './operations/view-run.ts';
export type { StepView } from './operations/view-step.ts';
