import { existsSync } from 'node:fs';
import { UsageError } from '../core/errors.ts';
import { type Json, valueAt } from '../core/json.ts';
import { ENTRY_PART } from '../core/parts.ts';
import type { Argument, Input, JointStep, Step } from '../core/workflow.ts';
import { describeMisfit, fitInput } from './inputs.ts';
import { type Loading, PATH_HINT, readNamedFile, reserveNames } from './loading.ts';
import type { StepEntry } from './schema.ts';
import { objectShape, type Shape, shapeStep } from './shapes.ts';
import { suggest } from './suggest.ts';
import { isTemplate, unwrapExpression } from './templates.ts';

/** A `workflow` step as one step, for the checks of the file that it is in. `inlineNested` then opens it up. */
export async function loadNested(
  loading: Loading,
  name: string,
  entry: StepEntry,
): Promise<Pick<JointStep, 'kind' | 'joint' | 'output'>> {
  const { source } = loading;
  const path = ['steps', name];
  reserveNames(loading, name);
  const file = entry.workflow ?? '';
  const text = await readNamedFile(loading, file, [...path, 'workflow']);
  const loaded =
    text !== undefined &&
    (await loading.loadOther(file, text).catch((error) => {
      if (!(error instanceof UsageError)) throw error;
      if (error.problems.length === 0) source.report([...path, 'workflow'], error.message, 'Name another file.');
      source.problems.push(...error.problems);
    }));
  if (!loaded) return { kind: 'joint', joint: { type: 'enter', arguments: [], names: [] }, output: {} };
  const { inputs, steps, workspace } = loaded.workflow;
  source.warnings.push(...loaded.warnings);
  loading.nested.set(name, { ...loaded, rounds: entry.repeat?.max ?? 1 });
  if (workspace)
    source.report(
      [...path, 'workflow'],
      `${entry.workflow} has workspace, and a run has only one.`,
      'Move it to this file.',
    );
  if (steps.some((step) => step.name === ENTRY_PART))
    source.report(
      [...path, 'workflow'],
      `${entry.workflow} has a step named with, which a nested workflow cannot.`,
      'Rename it.',
    );
  const declared = inputs.map((input) => input.name);
  for (const key of Object.keys(entry.with ?? {}).filter((given) => !declared.includes(given)))
    source.report(
      [...path, 'with', key],
      `${entry.workflow} has no input named ${key}.`,
      suggest(key, declared, 'Remove it.'),
      { key: true },
    );

  const own = steps.filter(({ whole }) => !whole);
  const shapes = own.map((step) => [step.name, embedShape(step)]);
  return {
    kind: 'joint',
    output: objectShape(Object.fromEntries(shapes)),
    joint: {
      type: 'enter',
      arguments: inputs.map((input) =>
        readArgument(loading, name, input, valueAt(entry.with, [input.name]) as Json | undefined),
      ),
      names: own.map((step) => step.name),
      until: entry.repeat && unwrapExpression(entry.repeat.until),
    },
  };
}

/** The shape of the step's output, with its references as they are from the top of the workflow's. */
function embedShape(step: Step): Shape {
  const root = `#/properties/${encodeURIComponent(step.name)}${step.each === undefined ? '' : '/items'}`;
  const rebase = (key: string, value: unknown): unknown =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, root) : value;
  return JSON.parse(JSON.stringify(valueAt(shapeStep(step), ['properties', 'output']), rebase));
}

function readArgument({ source, raw, folder }: Loading, step: string, input: Input, given: Json | undefined): Argument {
  const { name, type } = input;
  const path = ['steps', step, 'with', name];
  if (given === undefined || given === null) {
    if (input.default === undefined)
      source.report(['steps', step, 'workflow'], `Its input ${name} is required.`, 'Give it under with.');
    return input;
  }
  if (typeof given === 'string' && isTemplate(given)) {
    // A path is a grant, so no step's output may choose one.
    const passedOn = /^inputs\.([^\s|.]+)$/.exec(unwrapExpression(given))?.[1] ?? '';
    if (type === 'path' && valueAt(raw, ['inputs', passedOn, 'type']) !== 'path')
      source.report(path, `${name} can be a path, or one path input.`, 'Write it as "{{ inputs.name }}".');
    return { ...input, template: given };
  }
  const value = fitInput(input, type === 'string' ? (source.textAt(path) ?? given) : given, folder);
  if (value === undefined) source.report(path, `${name} ${describeMisfit(input, given)}`, 'Change it to fit.');
  else if (type === 'path' && !existsSync(String(value))) source.report(path, `${value} does not exist.`, PATH_HINT);
  return { ...input, default: value ?? null };
}
