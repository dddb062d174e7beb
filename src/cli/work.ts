import { UsageError } from '../core/errors.ts';
import type { Batch } from '../operations/batch.ts';
import { createBackend, type Host } from '../operations/host.ts';
import { resumeRun } from '../operations/resume-run.ts';
import { type PreparedRun, prepareRun, startRun } from '../operations/start-run.ts';
import { validateWorkflow } from '../operations/validate.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import { findSkill, wrapSkill } from '../workflow/skill-workflow.ts';
import { type AttendOptions, attend, isForOthers } from './attend.ts';
import { withBackendOf } from './backend.ts';
import type { BatchOptions } from './batch.ts';
import { printProblems } from './errors.ts';
import { readHost } from './read-host.ts';
import { paint, printJson, showPath } from './terminal.ts';

const RERUN_REASONS = {
  named: 'as asked',
  changed: 'it has changed',
  new: 'it is new',
  follows: 'it follows one of these',
};

interface Options extends AttendOptions {
  budget?: number;
  input?: Record<string, string>;
}

interface SkillOptions {
  prompt?: string;
  tools?: string;
  mount?: string[];
  model?: string;
}

async function chooseWorkflow(
  path: string,
  cwd: string,
  { prompt, tools, mount: mounts, model }: SkillOptions,
): Promise<string | InlineWorkflow> {
  const skill = findSkill(path, cwd);
  if (!skill && (prompt ?? tools ?? mounts ?? model) !== undefined)
    throw new UsageError(
      `--prompt, --tools, --mount and --model are for a skill, and ${path} is not a folder with a SKILL.md.`,
    );
  if (!skill) return path;
  if (prompt === undefined) throw new UsageError(`${path} is a skill. Say what it is to do, with --prompt.`);
  const workflow = await wrapSkill(skill, { prompt, tools, mounts, model });
  if (tools === undefined)
    process.stderr.write(`The skill gets ${workflow.tools.join(', ')}. To choose others: --tools\n`);
  return workflow;
}

interface RunOptions extends Options, SkillOptions, BatchOptions {
  id?: string;
  script?: string;
  as?: string;
  inputs?: string;
  dryRun?: boolean;
}

/** The run, or with a list of inputs the runs, that the command asks for. */
async function prepare(
  host: Host,
  path: string,
  options: RunOptions,
): Promise<{ prepared: PreparedRun; batch?: Batch }> {
  const { input: inputs = {}, id, budget: capNanos, script, as: principal, inputs: inputsFile } = options;
  const file = await chooseWorkflow(path, host.cwd, options);
  // A dry run says what this machine lacks, and does not stop at it.
  const request = {
    file,
    inputs,
    id,
    capNanos,
    script,
    principal,
    isForOthers: options.dryRun || isForOthers(host, options),
  };
  if (inputsFile === undefined) return { prepared: await prepareRun(host, request) };

  const { workflow } = await validateWorkflow(host, file, undefined, principal);
  const read = await (await import('../workflow/inputs-file.ts')).readInputsFile(
    inputsFile,
    host.cwd,
    workflow.inputs,
    inputs,
  );
  printProblems(read.warnings, 'warning: ');
  if (!read.isMany) return { prepared: await prepareRun(host, { ...request, inputs: read.rows[0]?.inputs ?? {} }) };
  const batch = await (await import('../operations/batch.ts')).prepareBatch(
    host,
    request,
    workflow.name,
    inputsFile,
    read,
  );
  return { prepared: batch.rows[0]?.run as PreparedRun, batch };
}

export async function run(path: string, options: RunOptions): Promise<void> {
  const host = readHost();
  const { prepared, batch } = await prepare(host, path, options);
  printProblems(prepared.warnings, 'warning: ');
  if (options.dryRun) return (await import('./preview.ts')).printPreview(host, prepared, batch, options);
  if (batch) return (await import('./batch.ts')).runBatch(host, batch, options);
  if (options.concurrency !== undefined)
    throw new UsageError("--concurrency is for a list of runs. For one, set concurrency in the workflow's file.");
  const backend = await createBackend(host);
  try {
    if (!(await startRun(host, backend, prepared)).isNew)
      process.stderr.write(`The run ${prepared.id} already exists. It keeps the workflow and the cap that it has.\n`);
    await attend(host, backend, prepared.id, options);
  } finally {
    await backend.close();
  }
}

export function resume(id: string, options: Options & { step?: string }): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    await resumeRun(host, backend, {
      id,
      capNanos: options.budget,
      step: options.step,
      isForOthers: isForOthers(host, options),
    });
    await attend(host, backend, id, options);
  });
}

export function rerun(
  id: string,
  options: Options & { from?: string[]; reload?: boolean | string; dryRun?: boolean },
): Promise<void> {
  const host = readHost();
  const { from, reload, input: inputs, budget: capNanos, dryRun: isDryRun, json } = options;
  return withBackendOf(host, id, async (backend) => {
    const request = { id, from, reload, inputs, capNanos, isDryRun, isForOthers: isForOthers(host, options) };
    const { steps, once, removed, warnings } = await (await import('../operations/rerun.ts')).rerun(
      host,
      backend,
      request,
    );
    printProblems(warnings, 'warning: ');
    if (isDryRun && json) return printJson({ steps, once, removed });
    const lines = [
      ...Object.entries(steps).map(
        ([step, reason]) => `  ${step}: ${RERUN_REASONS[reason]}${once.includes(step) ? ', although it has once' : ''}`,
      ),
      ...removed.map((step) => `  not ${step}, which is gone from the workflow`),
    ];
    const title = lines.length > 0 ? `${isDryRun ? 'These would' : 'These'} run again:` : 'No step has changed.';
    (json ? process.stderr : process.stdout).write(`${[title, ...lines].join('\n')}\n${isDryRun ? '' : '\n'}`);
    if (!isDryRun) await attend(host, backend, id, options);
  });
}

/** What `--detach` starts. It reopens nothing. */
export function work(id: string, others: string[], options: BatchOptions): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    if (options.concurrency === undefined) return attend(host, backend, id, {});
    const say = (line: string): boolean => process.stdout.write(`${line}\n`);
    await (await import('./batch.ts')).attendMany(host, backend, [id, ...others], options, say);
  });
}

export async function demo(options: Options): Promise<void> {
  const say = (text: string): boolean => (options.json ? process.stderr : process.stdout).write(text);
  const { file, script } = (await import('../operations/registry.ts')).DEMO;
  say(`${paint('bold', 'An audit of Brindlewick Cold Chain, a fictional company.')}
${paint('yellow', 'The model is scripted: nothing is sent to Claude, and nothing is spent.')}
The agents, tools, ledger and gates are real. The script plants one wrong figure.

`);
  await run(file, { ...options, script });
  say(`\nWith ANTHROPIC_API_KEY set, the same file runs on Claude:\n  gatework run ${showPath(file)}\n`);
}
