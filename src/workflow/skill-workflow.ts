import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { TOOLS } from '../core/principal.ts';
import { readFrontMatter, splitTools } from './agent-file.ts';
import { resolvePath } from './inputs.ts';
import type { InlineWorkflow } from './load.ts';
import { quoteTemplate } from './templates.ts';
import { readTextFile } from './text-file.ts';

const FILE_TOOLS = ['Read', 'Grep', 'Glob', 'Write', 'Edit'];
const SCRIPTS = '**/*.{py,sh,js,mjs,cjs,ts,rb,pl}';

export interface SkillTask {
  prompt: string;
  tools?: string | undefined;
  mounts?: string[] | undefined;
  model?: string | undefined;
}

/** The skill's folder, if the path is that or its SKILL.md. */
export function findSkill(path: string, cwd: string): string | undefined {
  const absolute = resolvePath(path, cwd);
  const folder = basename(absolute) === 'SKILL.md' ? dirname(absolute) : absolute;
  return existsSync(join(folder, 'SKILL.md')) ? folder : undefined;
}

/** One step that does the task with the skill. By default it has the file tools, what the skill allows, and Bash if it has scripts. */
export async function wrapSkill(
  folder: string,
  { prompt, tools: given, mounts, model }: SkillTask,
): Promise<InlineWorkflow & { tools: string[] }> {
  if (!prompt.trim()) throw new UsageError('The prompt is empty.');
  const content = await readTextFile(join(folder, 'SKILL.md'));
  if ('fault' in content) throw new UsageError(`${join(folder, 'SKILL.md')} ${content.fault}.`);
  const allowed = splitTools(readFrontMatter(content.text).fields['allowed-tools']).map((tool) =>
    tool.replace(/\(.*/, ''),
  );
  const scripts = await (await import('globby')).globby(SCRIPTS, {
    cwd: folder,
    ignore: ['**/node_modules'],
    followSymbolicLinks: false,
  });
  const usual = [
    ...FILE_TOOLS,
    ...allowed.filter((tool) => TOOLS.includes(tool)),
    ...(scripts.length > 0 ? ['Bash'] : []),
  ];
  const tools = [...new Set(given === undefined ? usual : splitTools(given))];
  const name = basename(folder);
  const task = quoteTemplate(`Use the skill agent:${name} for this task.\n\n${prompt}`);
  const data = {
    name,
    agents: { agent: { skills: [folder], tools, mounts, model } },
    steps: { skill: { agent: 'agent', prompt: task } },
  };
  return { data, code: { checks: new Map(), tools: new Map() }, tools };
}
