import { z } from 'zod';
import type { Json, JsonObject } from '../core/json.ts';
import { duration, listOf, money, text, toolPattern, variableName } from './fields.ts';
import type { KeyHints } from './parse.ts';

const name = z
  .string()
  .regex(/^\p{L}[\p{L}\p{M}\p{N}_-]{0,63}$/u, 'Start with a letter, then use up to 63 letters, digits, - and _.');

const json = z.unknown() as z.ZodType<Json>;

const env = z
  .record(variableName, z.union([z.string(), z.number(), z.boolean()]))
  .describe('Environment variables, as NAME: value. Values may hold templates.');

const waive = text.describe('The reason why this is off. It is shown with the step.');

const sandbox = z
  .union([z.literal(true), z.strictObject({ waive })])
  .describe('true confines it even without Bash. To let it run unconfined, write sandbox: { waive: "the reason" }.');

const secrets = listOf(variableName).describe('Variables that it is given, and whose values are never stored.');
const mounts = listOf(text).describe('Files and folders that it may read in place.');
const network = listOf(
  z
    .string()
    .toLowerCase()
    .regex(/^[a-z\d_-]+(\.[a-z\d_-]+)*\.?(:\d{1,5})?$/i),
).describe('The only domains that it may reach, such as [sec.gov, "localhost:8080"]. Each takes in its subdomains.');

const mcpServer = z
  .strictObject({
    command: text.describe("The program that serves over stdio. It runs in the workflow's folder."),
    args: z
      .array(z.union([z.string(), z.number().transform(String)]))
      .describe('Its arguments. They may hold templates.'),
    env,
    url: text.describe('The address of a server that speaks streamable HTTP.'),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), z.string())
      .describe('Headers for it. A secret goes in as its name in braces, after a $.'),
    secrets,
    timeout: duration('How long a call may go without an answer or progress.', 1),
  })
  .partial()
  .describe('An MCP server is a map with command and args, or with url.');

const gates = z
  .strictObject({
    checks: listOf(
      z.union([
        text,
        z.strictObject({ agent: text }),
        z.strictObject({ file: text, schema: text }),
        z.strictObject({ function: text, source: text }),
      ]),
    ).describe(
      'Shell commands, in quotes, that get the output on stdin and must exit 0; { agent: name } for a reviewer; or { file, schema } for a JSON file and the path of its JSON Schema.',
    ),
    facts: z
      .strictObject({
        waive,
        files: listOf(text).describe('Globs for the written files whose claims are checked.'),
        votes: z
          .int()
          .min(1)
          .max(9)
          .describe('How many judges try to refute a claim that rests on search snippets alone.'),
      })
      .partial()
      .describe('The facts gate is on by default. The only way off is facts: { waive: "the reason" }.'),
    quality: z
      .strictObject({
        waive,
        rubric: text.describe('The path of a file that tells the judge what good work is.'),
        min: z.number().min(1).max(10).describe('The lowest mean mark that passes, from 1 to 10.'),
      })
      .partial()
      .describe('The quality gate is on by default. The only way off is quality: { waive: "the reason" }.'),
    delegates: z
      .strictObject({ waive })
      .describe(
        'A managed coordinator reads its delegates\' answers ungated, and so needs delegates: { waive: "the reason" }.',
      ),
    repairs: z.int().min(0).max(100).describe('How many times findings go back to the agent.'),
    timeout: duration('How long one check or one judge may take.', 1),
  })
  .partial()
  .describe('Settings for the gates: checks, facts, quality, delegates, repairs and timeout.');

export const agentSchema = z
  .strictObject({
    file: text.describe('A Claude Code agent file to start from. Keys beside this one replace its own.'),
    capabilities: z
      .record(name, z.number().min(0).max(1))
      .describe('What it is good at, as name: a level from 0 to 1.'),
    description: z.string().describe('What a planner or a coordinator is told about it.'),
    prompt: z.string().describe('The system prompt. It may hold templates.'),
    model: text.describe(
      "An alias (haiku, sonnet, opus, fable), a full model id, or inherit for a delegate on its coordinator's.",
    ),
    effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).describe('How hard the model thinks.'),
    maxTurns: z.int().min(1).describe('The most turns of tool use for one message.'),
    maxTokens: z.int().min(1).describe('The most tokens in one reply.'),
    runtime: z
      .enum(['claude-code', 'direct', 'managed'])
      .describe("By default claude-code if there are built-in tools or skills. managed runs on Anthropic's machines."),
    tools: z
      .union([z.array(text), z.string()])
      .describe('All the tools that it may use, such as [Read, mcp__crm__lookup].'),
    skills: listOf(text).describe('Folders that each hold a SKILL.md.'),
    memory: z.boolean().describe('With true, it can keep notes for later runs of this workflow.'),
    approve: listOf(toolPattern).describe('Those of its tools whose every call a person must approve.'),
    mounts,
    network,
    secrets,
    env,
    sandbox,
  })
  .partial();

const need = z.union([text, z.strictObject({ step: text, allow: listOf(z.enum(['skipped', 'failed'])).optional() })]);

const step = z
  .strictObject({
    description: z.string().describe('A note for readers.'),
    prompt: text.describe('The task for the agent. It may hold templates.'),
    agent: text.describe('The name of an agent under agents.'),
    requires: z
      .record(name, z.number().gt(0).max(1))
      .describe('In place of agent: the capabilities that it calls for, as name: a level up to 1.'),
    minScore: z.number().min(0).max(1).describe('With requires: the lowest score that an agent may have.'),
    delegates: listOf(text).describe('The agents that its agent may hand work to, as it sees fit.'),
    maxDelegations: z.int().min(1).max(1000).describe('How many times it may do so. By default 20.'),
    fallback: listOf(text).describe('The agents that try next, in order.'),
    run: z.union([text, z.boolean()]).describe('A shell command. It takes values through env alone.'),
    approval: text.describe('A question that a person must approve before later steps start. It may hold templates.'),
    plan: z
      .strictObject({
        goal: text.describe('What the tasks are to achieve. It may hold templates.'),
        agent: text.describe('The agent that plans.').optional(),
        agents: listOf(text).describe('The agents that tasks may go to.'),
        maxTasks: z.int().min(1).max(1000).describe('The most tasks, over all of its plans.').optional(),
        replan: z
          .union([z.boolean(), z.int().min(0).max(100)])
          .describe('Whether results can add tasks: true, or how many times.')
          .optional(),
      })
      .describe('A model writes the tasks: { goal, agent, agents, maxTasks, replan }.'),
    workflow: text.describe('Another workflow file, whose steps join this run.'),
    with: z.record(name, json).describe("That workflow's inputs. Text may hold templates."),
    repeat: z
      .strictObject({
        until: text.describe("A condition on a round's output, such as output.review.isGood."),
        max: z.int().min(1).max(20).describe('The most rounds.'),
      })
      .describe('Runs a prompt, run or workflow step again and again: { until, max }.'),
    continue: text.describe('A step whose conversation this one takes further.'),
    fork: text.describe('A step whose conversation this one starts from a copy of. Any number of steps can fork one.'),
    once: z.boolean().describe('With true, a command whose outcome was lost waits for a person, and is not run again.'),
    needs: listOf(need).describe('Steps that must pass first: names, or { step: name, allow: [skipped, failed] }.'),
    if: z.union([text, z.boolean()]).describe('A condition, such as steps.scan.output.count > 0.'),
    each: z.union([text, z.array(json)]).describe('A list, or an expression that gives one, such as inputs.names.'),
    output: (z.record(z.string(), json) as z.ZodType<JsonObject>).describe('A JSON Schema, such as { type: object }.'),
    env,
    budget: money('The cap for this step, or for each instance of it.'),
    timeout: duration('How long one attempt may take.', 1),
    retry: z
      .strictObject({
        attempts: z.int().min(1).max(1000).describe('How many attempts in all, the first included.'),
        delay: duration('The wait before the second attempt. It doubles each time.'),
      })
      .partial()
      .describe('For example retry: { attempts: 4, delay: 5s }.'),
    artifacts: listOf(text).describe('Globs for the changed files that are kept. By default all are.'),
    gates,
    sandbox,
    secrets,
    mounts,
    network,
  })
  .partial()
  .describe('A step is a map with one of prompt, run, approval, plan and workflow.');

const input = z
  .strictObject({
    type: z.enum(['string', 'number', 'boolean', 'list', 'object', 'path']).describe('By default string.'),
    enum: z
      .array(z.union([z.string(), z.number(), z.boolean()]))
      .min(1)
      .readonly()
      .describe('The only values that a string or a number may have, such as [low, high].'),
    description: z.string().describe('A note for readers.'),
    default: json.describe('The value when none is given.'),
    required: z.boolean().describe('With false and no default, an input that is not given is nil.'),
  })
  .partial()
  .describe('An input is a map, such as { type: string }.');

export const workflowSchema = z
  .strictObject({
    $schema: z.string(),
    name: text.describe('By default the name of the file.'),
    description: z.string().describe('A note for readers.'),
    inputs: z.record(name, input).describe('A map of inputs by name, such as company: { type: string }.'),
    budget: money('The cap for the whole run.'),
    concurrency: z.int().min(1).max(1000).describe('The most steps that run at once.'),
    files: listOf(text).describe('Globs for the files that commands find in $GATEWORK_WORKFLOW_DIR.'),
    workspace: z
      .strictObject({
        from: text.describe(
          'A folder or git repository that every step starts from, or a path input as "{{ inputs.repo }}".',
        ),
        protect: listOf(text).describe('Globs for the files that no agent may change.'),
        append: listOf(text).describe('Globs for the files that steps add to side by side.'),
      })
      .partial()
      .describe('Settings for the workspaces: from, protect and append.'),
    gates,
    mcp: z
      .record(
        z.string().regex(/^[A-Za-z](?!.*__)([\w-]{0,30}[A-Za-z\d])?$/, 'Use up to 32 letters, digits, - and single _.'),
        mcpServer,
      )
      .describe('A map of MCP servers by name.'),
    agents: z
      .record(name, z.union([agentSchema, text]).describe('An agent is a map, or the path of an agent file.'))
      .describe('A map of agents by name.'),
    steps: z.record(name, step).describe('A map of steps by name, such as draft: { prompt: Write a note. }.'),
  })
  .partial()
  .describe('A workflow is a map with steps, and optionally name, inputs, budget and agents.');

export type WorkflowFile = z.infer<typeof workflowSchema>;
export type WrittenWorkflow = z.input<typeof workflowSchema>;
export type AgentEntry = z.infer<typeof agentSchema>;
export type StepEntry = z.infer<typeof step>;
export type GatesEntry = z.infer<typeof gates>;

export const KEY_HINTS: KeyHints = new Map([
  ['jobs', 'Did you mean steps?'],
  ['depends_on', 'Did you mean needs?'],
  ['command', 'Did you mean run?'],
  ['retries', 'Write retry: { attempts: 3 }.'],
  ...['choices', 'options', 'type: choice', 'type: enum'].map(
    (key) => [key, "An input's choices are written as enum: [low, high]."] as const,
  ),
  ['timeout-minutes', 'Write timeout: 10m.'],
]);

/** For editors, which complete and check a workflow file against it. */
export function buildJsonSchema(): object {
  return { title: 'Gatework workflow', ...z.toJSONSchema(workflowSchema, { io: 'input' }), required: ['steps'] };
}
