import { resolve } from 'node:path';
import type { HookCallback, HookInput, HookJSONOutput, Options } from '@anthropic-ai/claude-agent-sdk/core';
import { isObject, toText } from '../core/json.ts';
import { findObjection, type Grants, type ToolInput } from '../tools/grants.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import type { Checkpointer } from './checkpointer.ts';
import type { Delegations } from './delegations.ts';

/** The step's own timeout decides when to give up. */
const NEVER_SECONDS = 2 ** 21;
const EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'UserPromptSubmit',
  'SubagentStop',
] as const;

export interface HookContext {
  toolbox: Toolbox;
  /** Absent where the conversation is a program's own, and is not resumed. */
  checkpointer?: Checkpointer;
  delegations?: Delegations | undefined;
  /** What the agent has yet to be told, if anything. `prompt` is a message that it is about to get. */
  takeNews(prompt?: string): Promise<string | undefined>;
  /** Hears of a hook that threw, which the CLI would only log. */
  onFailure(error: unknown): void;
}

export function answerHooks(context: HookContext): HookCallback {
  return (hook) =>
    answerHook(context, hook).catch((error) => {
      context.onFailure(error);
      throw error;
    });
}

/** `others` are a program's own. Each may refuse a call that Gatework allows, and none can allow one that it refuses. */
export function routeHooks(onHook: HookCallback, others: Options['hooks']): NonNullable<Options['hooks']> {
  const hooks = { ...others };
  for (const event of EVENTS) {
    const own = {
      hooks: [onHook],
      timeout: NEVER_SECONDS,
      ...(event === 'PreToolUse' ? { onFailure: 'block' as const } : {}),
    };
    hooks[event] = [own, ...(hooks[event] ?? [])];
  }
  return hooks;
}

async function answerHook(context: HookContext, hook: HookInput): Promise<HookJSONOutput> {
  const { toolbox, delegations } = context;
  // A subagent's turns are not the thread's, and what people say is not for it.
  const checkpointer = hook.agent_id ? undefined : context.checkpointer;
  switch (hook.hook_event_name) {
    case 'PreToolUse': {
      const { tool_use_id: id, tool_name: tool } = hook;
      const moved = checkpointer?.relocate(tool, hook.tool_input as ToolInput) ?? (hook.tool_input as ToolInput);
      const { input, ...circumstances } = (await delegations?.rule(id, tool, moved, hook.agent_id)) ?? { input: moved };
      const ruling = await (checkpointer?.beginTool(id, tool, input, circumstances) ??
        toolbox.begin(id, tool, input, circumstances));
      if (!ruling.isAllowed) delegations?.forget(id);
      const decision = ruling.isAllowed
        ? { permissionDecision: 'allow' as const, updatedInput: ruling.input ?? input }
        : { permissionDecision: 'deny' as const, permissionDecisionReason: ruling.reason };
      return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
    }
    case 'PostToolUse': {
      if (delegations && hook.tool_name === 'Agent') {
        const text = delegations.finish(hook.tool_use_id);
        checkpointer?.endTool(hook.tool_use_id, hook.cwd);
        // The CLI takes a replacement only in this shape, and lets the original through if the hook throws.
        const updatedToolOutput = { ...(hook.tool_response as object), content: [{ type: 'text', text }] };
        await toolbox.finish(hook.tool_use_id, text).catch(context.onFailure);
        return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } };
      }
      checkpointer?.endTool(hook.tool_use_id, hook.cwd);
      const listing = hook.tool_name === 'Glob' ? hideUngranted(toolbox.grants, hook.tool_response) : undefined;
      await toolbox.finish(hook.tool_use_id, listing ?? hook.tool_response);
      return listing ? { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput: listing } } : {};
    }
    case 'SubagentStop': {
      const reason = await delegations?.review(hook.agent_id);
      return reason ? { decision: 'block', reason } : {};
    }
    case 'PostToolUseFailure':
      delegations?.fail(hook.tool_use_id, hook.error);
      await toolbox.fail(hook.tool_use_id, hook.tool_name, hook.tool_input as ToolInput, hook.error);
      checkpointer?.endTool(hook.tool_use_id, hook.cwd, hook.error);
      return {};
    case 'PostToolBatch':
    case 'UserPromptSubmit': {
      // A call that the CLI turns down by itself, or that another hook refuses, is heard of only here.
      const calls = 'tool_calls' in hook ? hook.tool_calls : [];
      for (const { tool_use_id: id, tool_name: tool, tool_input: input, tool_response: said } of calls)
        await toolbox.fail(id, tool, isObject(input) ? input : {}, toText(said));
      if (hook.agent_id) return {};
      const additionalContext = await context.takeNews('prompt' in hook ? hook.prompt : undefined);
      return additionalContext
        ? { hookSpecificOutput: { hookEventName: hook.hook_event_name, additionalContext } }
        : {};
    }
    default:
      return {};
  }
}

/** Glob takes no exclusions, so names from the store and `.env` files are dropped from its result. */
function hideUngranted(grants: Grants, response: unknown): object | undefined {
  if (!isObject(response) || !Array.isArray(response.filenames)) return undefined;
  const filenames = response.filenames.filter(
    (name) => !findObjection(grants, resolve(grants.workspace, name), 'read'),
  );
  if (filenames.length === response.filenames.length) return undefined;
  return { ...response, filenames, numFiles: filenames.length };
}
