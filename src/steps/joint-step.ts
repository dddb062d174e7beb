import { isDeepStrictEqual } from 'node:util';
import { AttemptError } from '../core/errors.ts';
import { type Json, toText, valueAt } from '../core/json.ts';
import type { Argument, JointStep } from '../core/workflow.ts';
import { describeMisfit, fitInput } from '../workflow/inputs.ts';
import { evaluateCondition, renderValue, type Scope } from '../workflow/templates.ts';
import { type Attempt, handOn, type Outcome } from './attempt.ts';
import type { Lineage } from './lineage.ts';

export const NO_MORE_ROUNDS: Outcome = { kind: 'skipped', reason: 'No more rounds are needed.' };

/** `output` is that of a round. */
export function isDone(until: string, scope: Scope, output: Json): boolean {
  return evaluateCondition(until, { ...scope, output }, 'until');
}

export async function performJointStep({ run, step, scope }: Attempt<JointStep>): Promise<Outcome> {
  const { joint } = step;
  const read = (names: string[]): Promise<Scope['steps']> => run.lineage.readSteps(step.name, names);

  if (joint.type === 'leave') {
    const steps = await read(joint.names.map((name) => joint.prefix + name));
    return handOn(Object.fromEntries(joint.names.map((name) => [name, steps[joint.prefix + name]?.output ?? null])));
  }
  if (joint.type === 'conclude') {
    const output =
      Object.values(await read(joint.rounds)).findLast(({ status }) => status === 'passed')?.output ?? null;
    if (isDone(joint.until, scope, output)) return handOn(output);
    throw new AttemptError(
      'permanent',
      `Its until was still false after round ${joint.rounds.length}, the last: ${joint.until}\nTo go on, raise its max and rerun with a reload.`,
    );
  }
  const last = joint.previous && (await read([joint.previous]))[joint.previous]?.output;
  if (last && joint.until && isDone(joint.until, scope, last)) return NO_MORE_ROUNDS;
  const previous = last || Object.fromEntries(joint.names.map((name) => [name, null]));
  return handOn(
    Object.fromEntries(joint.arguments.map((one) => [one.name, readArgument(one, { ...scope, previous })])),
  );
}

/** What authors wrote of the inputs of the nested workflows before this step. A template may bring in a model's words. */
export async function listWrittenArguments(lineage: Lineage, step: string): Promise<[name: string, text: string][]> {
  const written: [string, string][] = [];
  for (const entry of lineage.graph.ancestorsOf(step)) {
    if (entry.kind !== 'joint' || entry.joint.type !== 'enter') continue;
    const values = (await lineage.readSteps(step, [entry.name]))[entry.name]?.output;
    for (const { name, template = '', default: fallback } of values ? entry.joint.arguments : [])
      written.push([
        name,
        fallback !== null && isDeepStrictEqual(valueAt(values, [name]), fallback) ? toText(fallback) : template,
      ]);
  }
  return written;
}

function readArgument(argument: Argument, scope: Scope): Json {
  const { name, type, template, default: fallback } = argument;
  const given = template === undefined ? null : renderValue(template, scope);
  const value = given === null ? fallback : fitInput(argument, type === 'string' ? toText(given) : given, '/');
  if (value !== undefined) return value;
  throw new AttemptError('permanent', `The input ${name} ${describeMisfit(argument, given)}`);
}
