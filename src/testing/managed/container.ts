import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import {
  betaEditTool,
  betaGlobTool,
  betaGrepTool,
  betaReadTool,
  betaWriteTool,
} from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { globby } from 'globby';
import { messageOf } from '../../core/errors.ts';
import { toText } from '../../core/json.ts';
import { OUTPUTS, UPLOADS } from '../../runtimes/managed/conventions.ts';
import { resolveRemote } from '../../runtimes/managed/mounts.ts';
import { findSandboxFault } from '../../sandbox/availability.ts';
import { runCommand } from '../../sandbox/command.ts';
import { isWithin } from '../../sandbox/paths.ts';
import { type Result, toFailure } from './state.ts';

const PATH = '/usr/local/bin:/usr/bin:/bin';
const READ_ONLY = [UPLOADS, '/mnt/memory'];
/** The client ships the service's own file tools, for those who host a container themselves. */
const FILE_TOOLS = [betaReadTool, betaWriteTool, betaEditTool, betaGlobTool, betaGrepTool];

/** A session's container, as a folder that stands for its root. */
export class Container {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
    for (const folder of [OUTPUTS, '/home', ...READ_ONLY]) mkdirSync(this.locate(folder), { recursive: true });
  }

  locate(path: string): string {
    return join(this.#root, resolveRemote(path));
  }

  has(path: string): boolean {
    return existsSync(this.locate(path));
  }

  put(path: string, content: string | Buffer): void {
    mkdirSync(dirname(this.locate(path)), { recursive: true });
    writeFileSync(this.locate(path), content);
  }

  listOutputs(): Promise<string[]> {
    return globby('**', { cwd: this.locate(OUTPUTS), dot: true, followSymbolicLinks: false });
  }

  async run(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Result> {
    try {
      if (name === 'bash') return await this.#runCommand(toText(input.command), signal);
      const field = 'file_path' in input ? 'file_path' : 'path';
      const path = resolveRemote(input[field]);
      if (['write', 'edit'].includes(name) && READ_ONLY.some((folder) => isWithin(folder, path)))
        return toFailure(`${path} is read-only.`);
      const tool = FILE_TOOLS.map((make) => make({ workdir: this.#root })).find((one) => one.name === name);
      const result = await tool?.run({ ...input, [field]: this.locate(path) });
      return { content: typeof result === 'string' ? this.#show(result) : (result as Result['content']) };
    } catch (error) {
      return { is_error: true, content: this.#show(messageOf(error)) };
    }
  }

  /** It starts among the outputs, as a script's commands expect, and has no network. */
  async #runCommand(command: string, signal: AbortSignal): Promise<Result> {
    const { fault } = findSandboxFault(PATH) ?? {};
    if (fault) return toFailure(`The stand-in runs commands only in a sandbox, and ${fault}.`);
    const [cwd, home] = [this.locate(OUTPUTS), this.locate('/home')];
    const readable = READ_ONLY.map((folder) => this.locate(folder));
    const { exitCode, stdout, stderr } = await runCommand(
      command.replace(/\/mnt\/(?=session|memory)/g, () => posix.join(this.#root, '/mnt/')),
      {
        cwd,
        env: { PATH },
        stdin: '',
        signal,
        bounds: {
          reach: { domains: [], onRefusal: () => {} },
          walls: { writable: [cwd, home], readable, hidden: [], home, hidesOwnEnvFiles: false },
        },
      },
    );
    return { is_error: exitCode !== 0, content: this.#show(stdout + stderr) };
  }

  #show(text: string): Result['content'] {
    return [{ type: 'text', text: text.replaceAll(this.#root, '') }];
  }
}
