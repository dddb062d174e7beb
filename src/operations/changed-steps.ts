import { readFile, stat } from 'node:fs/promises';
import { parse } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { diffManifests, type Manifest } from '../core/files.ts';
import { toText } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { describeWork, findAgentsOf, findServersOf, listTemplates, type Step, taskOf } from '../core/workflow.ts';
import type { Definition } from '../store/definitions.ts';
import type { LoadedWorkflow } from '../workflow/load.ts';
import { ORIGINAL_PART } from '../workflow/original.ts';
import { SETTINGS_FILE } from '../workflow/settings.ts';
import { skillsPartOf, WORKFLOW_PART } from '../workflow/snapshot.ts';
import { listNamed } from '../workflow/templates.ts';

const FOLDER = 'GATEWORK_WORKFLOW_DIR';
/** The folder followed by one plain file name, as opposed to the folder itself or a glob. */
const ONE_FILE = /GATEWORK_WORKFLOW_DIR\}?"?\/[\w./-]+\.\w+(?![\w./*?[{$-])/g;

/** The steps of `after` that could come out differently than they did under `before`. New steps are among them. */
export async function listChangedSteps(
  before: Definition,
  after: Definition,
  loaded: LoadedWorkflow,
): Promise<string[]> {
  const manifestOf = ({ snapshot }: Definition): Manifest =>
    new Map(snapshot.flatMap(([path, entry]) => (entry ? [[path, entry]] : [])));
  const changedFiles = diffManifests(manifestOf(before), manifestOf(after)).map(([path]) => path);
  const { workspace: was } = before.workflow;
  const { workspace: is } = after.workflow;
  const hasNewOriginal = changedFiles.some((path) => path.startsWith(`${ORIGINAL_PART}/`));
  if (hasNewOriginal || !isDeepStrictEqual([was?.protect, was?.append], [is?.protect, is?.append]))
    return after.workflow.steps.map(({ name }) => name);
  const readers = await findReaders(
    after,
    loaded,
    changedFiles.filter((path) => path.startsWith(`${WORKFLOW_PART}/`)),
  );
  const known = new Map(before.workflow.steps.map((step) => [step.name, describeInFull(before, step)]));
  const hasNewSkills = (step: Step): boolean =>
    findAgentsOf(after.workflow, step).some(({ name }) =>
      changedFiles.some((path) => path.startsWith(`${skillsPartOf(name)}/`)),
    );
  const hasNewFiles = (step: Step): boolean =>
    changedFiles.some((path) => step.within && path.startsWith(`${step.within.part}/`)) &&
    JSON.stringify([step, findAgentsOf(after.workflow, step)]).includes(FOLDER);
  // A plan step does no work itself. Its parts are compared one by one.
  return after.workflow.steps
    .filter(({ kind }) => kind !== 'plan')
    .filter(
      (step) =>
        !isDeepStrictEqual(known.get(step.name), describeInFull(after, step)) ||
        readers.has(step) ||
        hasNewSkills(step) ||
        hasNewFiles(step),
    )
    .map(({ name }) => name);
}

/** Its work, and all else in the definition that bears on it. */
function describeInFull({ workflow, inputs }: Definition, step: Step): unknown {
  const named = listNamed('inputs', listTemplates(workflow, step));
  const used = Object.entries(inputs).filter(([name]) => named?.includes(name) ?? true);
  return describeWork(step, [findAgentsOf(workflow, step), findServersOf(workflow, step), Object.fromEntries(used)]);
}

/**
 * The steps that may read any of these files from beside the workflow. A step reaches a file if it names it, or names
 * a file that mentions it, its folder or its kind. A file that none is seen to reach could be read by any.
 */
async function findReaders(
  { workflow }: Definition,
  { snapshot, named }: LoadedWorkflow,
  changed: string[],
): Promise<Set<Step>> {
  const readers = new Set<Step>();
  if (changed.length === 0) return readers;
  const users = workflow.steps
    .filter(({ within }) => !within)
    .map((step) => ({
      step,
      text: [taskOf(step), ...step.gates.checks.map(toText), ...listTemplates(workflow, step)].join('\n'),
    }))
    .filter(({ text }) => text.includes(FOLDER));
  const contents = new Map<string, string>();
  for (const [place, path] of snapshot) {
    if (place.startsWith(`${WORKFLOW_PART}/`) && !named.has(path) && (await stat(path)).size <= LIMITS.smallFileBytes)
      contents.set(place, await readFile(path, 'utf8'));
  }
  for (const file of changed) {
    // What is part of the workflow's own text has been compared as that.
    const isOwnText = named.has(snapshot.get(file) ?? '') || file === `${WORKFLOW_PART}/${SETTINGS_FILE}`;
    const { base, name, ext, dir } = parse(file);
    const stems = new Set(isOwnText ? [base] : [name, `*${ext}`, ...dir.split('/').slice(1)]);
    for (const stem of stems)
      for (const [place, text] of contents) if (text.includes(stem)) stems.add(parse(place).name);
    const reaching = users.filter(({ text }) => [...stems].some((stem) => text.includes(stem)));
    const browsing = users.filter(({ text }) => reaching.length === 0 || text.replace(ONE_FILE, '').includes(FOLDER));
    for (const { step } of isOwnText ? reaching : [...reaching, ...browsing]) readers.add(step);
  }
  return readers;
}
