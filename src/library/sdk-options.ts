import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import type { Options, SessionKey, SessionStore } from '@anthropic-ai/claude-agent-sdk/core';
import { UsageError } from '../core/errors.ts';
import { mayUseTool, nameMcpTool } from '../core/principal.ts';
import { redact } from '../core/secret.ts';
import { answerHooks, routeHooks } from '../runtimes/claude-code-hooks.ts';
import { buildOptions, startClaudeCode } from '../runtimes/claude-code-options.ts';
import type { Started } from '../sandbox/start.ts';
import { buildEnvironment } from '../steps/environment.ts';
import { buildBounds, buildToolbox, decideLimits } from '../steps/premises.ts';
import { appendEntries, projectKeyOf } from '../store/sessions.ts';
import { decideIfConfined, type ProgramGrants, resolveMounts } from './program-grants.ts';
import type { Session } from './session.ts';

/** The guarantees rest on these, so the program cannot give them. */
const FIXED = [
  'cwd',
  'additionalDirectories',
  'permissionMode',
  'settingSources',
  'settings',
  'extraArgs',
  'sandbox',
  'sessionStore',
  'persistSession',
  'continue',
  'spawnClaudeCodeProcess',
] as const;
/** With any of these, Claude Code would call a model without the gateway, or run without its hooks. */
const WAYS_ROUND = /^(CLAUDE_CODE_(USE_\w+|OAUTH_TOKEN|SIMPLE)|ANTHROPIC_(AUTH_TOKEN|UNIX_SOCKET))$/;

export type SdkOptions = Omit<Options, (typeof FIXED)[number] | 'tools'> & { tools?: string[] };

export function buildSdkOptions(session: Session, given: SdkOptions, grants: ProgramGrants): Options {
  const { attempt, home, published, evidence } = session;
  const { run, journal } = attempt;
  const fixed = FIXED.find((key) => key in given);
  if (fixed === 'continue') throw new UsageError("Give resume the session's id, in place of continue.");
  if (given.tools && !Array.isArray(given.tools)) throw new UsageError('List the tools by name. There is no preset.');
  if (fixed)
    throw new UsageError(
      `Gatework sets ${fixed} itself. An agent works in run.workspace, and reads what mounts grants.`,
    );
  const builtIn = (given.tools ?? []).map((tool) => (tool === 'Task' ? 'Agent' : tool));
  const refused = builtIn.find((tool) => !mayUseTool(run.principal, tool));
  if (refused) throw session.refuse(refused, `${refused} was not granted.`);

  const plugins = resolveMounts(session, { mounts: given.plugins?.map(({ path }) => path) });
  const toolbox = buildToolbox(attempt, evidence, {
    tools: [
      ...builtIn,
      ...(given.outputFormat ? ['StructuredOutput'] : []),
      ...Object.keys(given.mcpServers ?? {}).map((name) => nameMcpTool(name, '*')),
    ],
    approve: [],
    skills: undefined,
    overflow: join(home, 'projects', 'gatework'),
    readable: [...resolveMounts(session, grants), ...plugins],
    published,
    network: grants.network,
  });
  session.atEnd(() => toolbox.abandon());
  const isConfined = decideIfConfined(session, grants, builtIn.includes('Bash'));
  session.hasShell ||= isConfined;
  const limits = decideLimits(attempt, toolbox.grants, isConfined, [home]);
  const bounds = buildBounds(attempt, toolbox, limits);
  const processes = new Set<Started>();
  // A shell may have left something writing in the background.
  session.writers.add(() => toolbox.isWriting || (builtIn.includes('Bash') && processes.size > 0));
  const stopWith = (error: unknown): void => {
    for (const { child, stop } of processes) {
      // The SDK's iterator throws what its process's output ends with.
      child.stdout.destroy(error as Error);
      void stop();
    }
  };
  const admission = session.admit({
    wantsWhole: true,
    onCompletion: (request, completion) => toolbox.web.observe(request, completion),
    onBudgetError: stopWith,
  });
  const inherited = buildEnvironment(attempt, { env: {} });
  const own = buildOptions(
    { grants: toolbox.grants, home, env: session.revealSecrets(grants.secrets), limits },
    admission,
  );
  session.noteGiven(typeof given.systemPrompt === 'string' ? given.systemPrompt : '');

  return {
    ...own,
    ...given,
    tools: builtIn,
    env: { ...inherited, ...given.env, ...own.env },
    sessionStore: buildRunSessionStore(session),
    sessionStoreFlush: 'eager',
    hooks: routeHooks(
      answerHooks({
        toolbox,
        onFailure: stopWith,
        async takeNews(prompt) {
          session.noteGiven(prompt ?? '');
          if (prompt) journal.note({ type: 'agent.prompted', agent: 'the agent', ...journal.excerpt(prompt) });
          return undefined;
        },
      }),
      mergeHooks(run.program.hooks, given.hooks),
    ),
    spawnClaudeCodeProcess(spawning) {
      attempt.signal.throwIfAborted();
      // Set again here, since the program may have replaced `env` with its own.
      const kept = Object.entries(spawning.env).filter(
        ([name, value = '']) => !WAYS_ROUND.test(name) && redact(value) === value,
      );
      const started = startClaudeCode(
        { ...spawning, env: { ...Object.fromEntries(kept), ...own.env } },
        bounds,
        admission,
      );
      processes.add(started);
      const withdraw = session.atEnd(() => {
        started.child.stdout.destroy(attempt.signal.reason);
        return started.stop();
      });
      started.child.stdout.on('error', () => {});
      started.child.stderr.setEncoding('utf8').on('data', (text: string) => given.stderr?.(text));
      started.child.on('exit', () => {
        processes.delete(started);
        // Its last output is read first.
        void finished(started.child.stdout)
          .catch(() => {})
          .then(started.stop)
          .then(withdraw);
      });
      return started.child;
    },
  };
}

function mergeHooks(...lists: Options['hooks'][]): Options['hooks'] {
  const merged: Record<string, unknown[]> = {};
  for (const [event, matchers] of lists.flatMap((hooks) => Object.entries(hooks ?? {})))
    merged[event] = [...(merged[event] ?? []), ...matchers];
  return merged;
}

/** Transcripts are kept under the run's step, so that they are fenced with it and pruned with it. */
function buildRunSessionStore({ attempt: { lease, journal } }: Session): SessionStore {
  const own = (key: SessionKey): SessionKey => ({ ...key, projectKey: projectKeyOf(lease) });
  return {
    // To resume, Claude Code finds its own copy in the run's home.
    load: async () => null,
    append(key, entries) {
      journal.write((tx) => appendEntries(tx, own(key), entries));
      return journal.flush();
    },
  };
}
