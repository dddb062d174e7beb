import { basename, dirname } from 'node:path';
import type { Options, SpawnOptions } from '@anthropic-ai/claude-agent-sdk/core';
import { DEFAULT_MAX_TOKENS, MODEL_ALIASES } from '../core/models.ts';
import { mayUseModel, mayUseTool, serverOf } from '../core/principal.ts';
import { type Admission, STAND_IN_KEY } from '../gateway/server.ts';
import { type Bounds, GATEWAY_HOST } from '../sandbox/enclosure.ts';
import { type Started, startProcess } from '../sandbox/start.ts';
import type { Quarters } from './runtime.ts';

/** The gateway and the step's timeout decide when to give up, so the CLI's own clocks are set out of the way. */
const NEVER_MS = String(2 ** 31 - 1);

type Address = Pick<Admission, 'baseUrl'>;

/** The SDK's options for an agent that has nothing of the user's own Claude set-up, and only what it was granted. */
export function buildOptions({ grants, home, env, limits }: Quarters, { baseUrl }: Address): Options {
  const { skills: skillsDir, principal, tools } = grants;
  // Its web tools summarise with Haiku unless they are given another model.
  const smallModel = mayUseModel(principal, MODEL_ALIASES.haiku ?? '') ? undefined : principal.models?.[0];
  return {
    cwd: grants.workspace,
    tools: tools.filter((tool) => !serverOf(tool) && mayUseTool(principal, tool)),
    plugins: skillsDir ? [{ type: 'local', path: skillsDir }] : [],
    // Nothing is pre-approved, so a tool runs only when the hook has allowed that very call.
    permissionMode: 'dontAsk',
    settingSources: [],
    // The network grant decides what may be fetched, and no address is sent past the gateway to be vetted.
    settings: { skipWebFetchPreflight: true },
    settingsDelivery: 'initialize',
    strictMcpConfig: true,
    verbatimPrompts: true,
    env: {
      ...env,
      HOME: home,
      CLAUDE_CONFIG_DIR: home,
      CLAUDE_CODE_PROJECT_DIR_NAME: basename(dirname(grants.overflow)),
      CLAUDE_CODE_TMPDIR: home,
      ANTHROPIC_BASE_URL: limits ? baseUrl.replace('127.0.0.1', GATEWAY_HOST) : baseUrl,
      ANTHROPIC_API_KEY: STAND_IN_KEY,
      ...(smallModel ? { ANTHROPIC_DEFAULT_HAIKU_MODEL: smallModel } : {}),
      NO_PROXY: [env.NO_PROXY ?? [], limits ? [] : '127.0.0.1'].flat().join(','),
      ENABLE_TOOL_SEARCH: 'false',
      MCP_TOOL_TIMEOUT: NEVER_MS,
      API_TIMEOUT_MS: NEVER_MS,
      API_FORCE_IDLE_TIMEOUT: '0',
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(DEFAULT_MAX_TOKENS),
      CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '0',
      CLAUDE_CODE_MAX_RETRIES: '2',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
      CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
      CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: '1',
    },
  };
}

/** For the SDK's `spawnClaudeCodeProcess`. */
export function startClaudeCode(
  { command, args, cwd = '.', env }: SpawnOptions,
  bounds: Bounds | undefined,
  { baseUrl }: Address,
): Started {
  const defined = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  const withGateway = bounds && { ...bounds, reach: { ...bounds.reach, gatewayPort: Number(new URL(baseUrl).port) } };
  return startProcess([command, ...args], cwd, Object.fromEntries(defined), withGateway);
}
