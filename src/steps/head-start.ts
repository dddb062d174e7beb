import { randomBytes, randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Manifest } from '../core/files.ts';
import { folderStemOf } from '../core/run.ts';
import type { PromptStep } from '../core/workflow.ts';
import { ClaudeCodeProcess } from '../runtimes/claude-code-process.ts';
import { MAIN_THREAD } from '../runtimes/thread.ts';
import { Workspace } from '../sandbox/workspace.ts';
import type { RunContext } from './attempt.ts';
import { findAgent, instruct } from './converse.ts';
import { describeQuarters, type OwnFolders, openOwnFolders } from './premises.ts';
import { WAY_TO_ASK } from './prompt-step.ts';
import { readScope } from './scope.ts';

/** What Claude Code looks for in its folder as it starts, which a head start's is too early to have. */
const READ_AT_START = /^(?:\.git|\.claude|HEAD)(?:\/|$)/i;

/** The Claude Code process of a step's first attempt, started before the step is claimed, in a workspace that is still empty. */
export class HeadStart {
  readonly sessionId: string;
  readonly #workspace: Workspace;
  readonly #folders: OwnFolders;
  #process: ClaudeCodeProcess | undefined;

  private constructor(sessionId: string, workspace: Workspace, process: ClaudeCodeProcess, folders: OwnFolders) {
    this.sessionId = sessionId;
    this.#workspace = workspace;
    this.#process = process;
    this.#folders = folders;
  }

  /** Gives `undefined` if the process would depend on a step that has not ended. `revision` is that of the step's row. */
  static async make(run: RunContext, step: PromptStep, revision: number): Promise<HeadStart | undefined> {
    const declared = findAgent({ run }, step.agent);
    const scope = await readScope(run, step, [declared.prompt, ...Object.values({ ...declared.env, ...step.env })]);
    if (Object.values(scope.steps).some(({ status }) => status === 'pending' || status === 'running')) return undefined;
    // It is likely to get the files that the step before it got.
    for (const need of step.needs) if (!isPlain((await run.lineage.readFiles(need.step)).files)) return undefined;

    // Its name is its own, since another worker on this machine may be the one to claim the step.
    const folder = join(run.home, 'runs', run.id, `${folderStemOf(step.name)}1-${randomBytes(3).toString('hex')}`);
    const workspace = new Workspace(run.store, folder, new Map(), undefined, () => false);
    scope.workspace = workspace.path;
    const site = { run, step, lease: { runId: run.id, stepId: step.name }, scope, workspace, revision };
    try {
      const agent = instruct(declared, scope, WAY_TO_ASK);
      const sessionId = randomUUID();
      const folders = await openOwnFolders(site, agent, MAIN_THREAD);
      const quarters = await describeQuarters(site, agent, { role: 'agent' }, sessionId, folders);
      const extras = { agents: undefined, mcpServers: {}, hooks: undefined };
      const launch = { agent, quarters, sessionId, resume: undefined, maxTurns: agent.maxTurns, extras };
      return new HeadStart(sessionId, workspace, new ClaudeCodeProcess(launch, await run.gateway.listen()), folders);
    } catch (error) {
      await workspace.remove();
      throw error;
    }
  }

  /** For the attempt to use as its own. */
  get folder(): string {
    return dirname(this.#workspace.path);
  }

  /** Whether these files can be put under a process that is running already. */
  suits(files: Manifest): boolean {
    return isPlain(files);
  }

  /** Only the conversation that gets the process has these. */
  get unusedFolders(): OwnFolders | undefined {
    return this.#process && this.#folders;
  }

  /** Only the first caller gets it, and must close it. */
  takeProcess(): ClaudeCodeProcess | undefined {
    const process = this.#process;
    this.#process = undefined;
    return process;
  }

  /** Ends the process, unless it has been taken. */
  async stop(): Promise<void> {
    await this.takeProcess()?.close();
  }

  async discard(): Promise<void> {
    await this.stop();
    await this.#workspace.remove();
  }
}

function isPlain(files: Manifest): boolean {
  for (const path of files.keys()) if (READ_AT_START.test(path)) return false;
  return true;
}
