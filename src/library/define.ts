import { z } from 'zod';
import type { CheckFunction, CodeTool, ToolContext, WorkflowCode } from '../core/code.ts';
import { UsageError } from '../core/errors.ts';
import { isObject, type Json } from '../core/json.ts';
import { hashOf } from '../store/blobs.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import type { WrittenWorkflow } from '../workflow/schema.ts';

type EntryOf<Key extends keyof WrittenWorkflow> =
  NonNullable<WrittenWorkflow[Key]> extends Record<string, infer Entry> ? Entry : never;
type OneOrMore<T> = T | T[];

type Gates<Agent> = Omit<NonNullable<WrittenWorkflow['gates']>, 'checks'> & {
  checks?: OneOrMore<string | { agent: Agent } | CheckFunction>;
};

type StepDefinition<Step, Agent> = Omit<
  EntryOf<'steps'>,
  'needs' | 'agent' | 'delegates' | 'continue' | 'fork' | 'gates' | 'output'
> & {
  needs?: OneOrMore<Step | { step: Step; allow?: OneOrMore<'skipped' | 'failed'> }>;
  agent?: Agent | 'default';
  delegates?: OneOrMore<Agent>;
  continue?: Step;
  fork?: Step;
  gates?: Gates<Agent>;
  /** A JSON Schema, or a Zod schema that can be written as one. */
  output?: z.ZodType | Record<string, unknown>;
};

type Inputs = Record<string, EntryOf<'inputs'>>;

/** A workflow file's keys, with functions as checks and as tools, and with the names of steps and agents checked. */
export type WorkflowDefinition<Step extends string, Agent extends string, Declared extends Inputs> = Omit<
  WrittenWorkflow,
  'name' | 'inputs' | 'agents' | 'steps' | 'gates' | 'mcp'
> & {
  /** A process that takes a run up again knows the workflow's functions by this. */
  name: string;
  inputs?: Declared;
  mcp?: Record<string, EntryOf<'mcp'> | { tools: Record<string, CodeTool> }>;
  agents?: Record<Agent, EntryOf<'agents'>>;
  gates?: Gates<NoInfer<Agent>>;
  steps: { [Name in Step]: StepDefinition<NoInfer<Step>, NoInfer<Agent>> };
};

interface InputValues {
  string: string;
  path: string;
  number: number;
  boolean: boolean;
  list: Json[];
  object: Record<string, Json>;
}
type TypeOf<Input> = Input extends { type: infer Type extends keyof InputValues } ? InputValues[Type] : string;
type ValueOf<Input> = Input extends { enum: readonly (infer Choice extends string | number | boolean)[] }
  ? TypeOf<Input> extends string
    ? `${Choice}`
    : Choice
  : TypeOf<Input>;
type OptionalIn<Declared> = {
  [Name in keyof Declared]: Declared[Name] extends { default: unknown } | { required: false } ? Name : never;
}[keyof Declared];

export type InputsOf<Declared> = {
  [Name in Exclude<keyof Declared, OptionalIn<Declared>>]: ValueOf<Declared[Name]>;
} & {
  [Name in OptionalIn<Declared>]?: ValueOf<Declared[Name]>;
};

export interface DefinedWorkflow<Step extends string = string, Values = Record<string, Json>> extends InlineWorkflow {
  /** Only the type checker sees this. */
  readonly types?: { step: Step; inputs: Values };
}

/** It is checked, as a file is, when it is run or validated. */
export function defineWorkflow<
  Step extends string,
  Agent extends string = never,
  const Declared extends Inputs = Record<never, never>,
>(definition: WorkflowDefinition<Step, Agent, Declared>): DefinedWorkflow<Step, InputsOf<Declared>> {
  if (!definition.name) throw new UsageError('A workflow that is defined in code needs a name.');
  const code: WorkflowCode = { checks: new Map(), tools: new Map() };
  const toData = (value: unknown, path: string[]): unknown => {
    const [section, name = ''] = path;
    if (typeof value === 'function') {
      if (!path.slice(-2).includes('checks'))
        throw new UsageError(`${path.join('.')} cannot be a function. Only a check can, or the run of a tool.`);
      const id = path.join('.');
      code.checks.set(id, value as CheckFunction);
      // With this, a reload can tell that the function has changed.
      return { function: id, source: hashOf(String(value)).slice(0, 12) };
    }
    if (Array.isArray(value)) return value.map((item, at) => toData(item, [...path, String(at)]));
    if (!isObject(value)) return value;
    if ('_zod' in value) return z.toJSONSchema(value as unknown as z.ZodType, { io: 'input' });
    if (section === 'mcp' && path.length === 2 && 'tools' in value) {
      code.tools.set(name, value.tools as Record<string, CodeTool>);
      return {};
    }
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toData(inner, [...path, key])]));
  };
  return { data: toData(definition, []) as InlineWorkflow['data'], code };
}

/** A function as a tool. Input that does not fit its schema goes back to the agent as an error, and the function is not called. */
export function defineTool<Input extends z.ZodObject>(tool: {
  description: string;
  input: Input;
  run(input: z.output<Input>, context: ToolContext): unknown;
}): CodeTool {
  return {
    description: tool.description,
    inputSchema: { ...z.toJSONSchema(tool.input, { io: 'input' }), type: 'object' },
    async run(given, context) {
      const { data, error } = await tool.input.safeParseAsync(given);
      if (error) throw new Error(z.prettifyError(error));
      return tool.run(data, context);
    },
  };
}
