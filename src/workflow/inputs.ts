import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  findInexactInteger,
  isDeeperThan,
  isObject,
  type Json,
  type JsonObject,
  toText,
  tryParseJson,
} from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import type { Choice, Input, InputType } from '../core/workflow.ts';
import { describeChoices, findChoice, findNearestChoice } from './choices.ts';
import type { WorkflowFile } from './schema.ts';
import { listAlteredNumbers, type Source } from './source.ts';
import { suggest } from './suggest.ts';
import { parseYaml, tryToData } from './yaml.ts';

const EXAMPLES: Record<InputType, string> = {
  string: '"some text"',
  number: '1500.5',
  boolean: 'true',
  list: `'["a", "b"]'`,
  object: `'{"key": "value"}'`,
  path: './documents',
};

const BOOLEANS = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

export function resolvePath(path: string, from: string): string {
  return resolve(from, path.replace(/^~(?=\/|$)/, homedir()));
}

/** The value as its type, reading text as the command line gives it. `undefined` if it is not one. */
function convert(value: Json, type: InputType, folder: string): Json | undefined {
  const typed = typeof value === 'string' ? value.trim() : undefined;
  switch (type) {
    case 'string':
      return typeof value === 'string' ? value : undefined;
    case 'path':
      return typed ? resolvePath(String(value), folder) : undefined;
    case 'boolean':
      return typeof value === 'boolean' ? value : BOOLEANS.get(typed?.toLowerCase() ?? '');
    case 'number': {
      const number = typed !== undefined && /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(typed) ? Number(typed) : value;
      // Beyond the safe range, digits would silently change.
      return typeof number === 'number' && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
    }
    case 'list':
    case 'object': {
      const data = typed !== undefined && /^[[{]/.test(typed) ? readBrackets(typed) : value;
      return (type === 'list' ? Array.isArray(data) : isObject(data)) ? data : undefined;
    }
  }
}

/** JSON, or YAML in brackets. `undefined` if it is neither, or if a number in it would change. */
function readBrackets(typed: string): Json | undefined {
  const json = tryParseJson(typed);
  if (json !== undefined) return findInexactInteger(typed) || isDeeperThan(json, LIMITS.nesting) ? undefined : json;
  const document = parseYaml(typed);
  const data = tryToData(document);
  return data === undefined || listAlteredNumbers(document).length > 0 ? undefined : data;
}

/** The value as the input takes it: of its type, and among its choices. `undefined` if it is not. */
export function fitInput(input: Input, given: Json, folder: string): Json | undefined {
  const value = convert(
    input.enum && input.type === 'string' && typeof given !== 'object' ? toText(given) : given,
    input.type,
    folder,
  );
  return input.enum && value !== undefined ? findChoice(value, input.enum) : value;
}

/** Why `fitInput` refused the value, to follow the input's name. The nearest choice is no hint, since callers get none. */
export function describeMisfit(input: Input, given: Json): string {
  const wanted = input.enum ? describeChoices(input.enum) : `of type ${input.type}`;
  const fault = `must be ${wanted}, not ${given === null ? 'nil' : clip(JSON.stringify(given), 60)}.`;
  const nearest = findNearestChoice(given, input.enum ?? []);
  return nearest ? `${fault} Did you mean ${nearest}?` : fault;
}

export function declareInputs(source: Source, entries: WorkflowFile['inputs'], folder: string): Input[] {
  return Object.entries(entries ?? {}).map(([name, entry]) => {
    const { type = 'string', description, default: given, required } = entry;
    const choices = entry.enum && declareChoices(source, name, type, entry.enum);
    const input: Input = { name, type, ...(choices && { enum: choices }), description };
    if (given === undefined || given === null) return { ...input, default: required === false ? null : given };
    const path = ['inputs', name, 'default'];
    const isText = type === 'string' || type === 'path';
    const value = fitInput(input, isText ? (source.textAt(path) ?? given) : given, folder);
    if (value === undefined && choices) {
      source.report(
        path,
        `The default of ${name} ${describeMisfit(input, given)}`,
        'Change the default, or add it to enum.',
      );
    } else if (value === undefined) {
      source.report(
        path,
        `The default of ${name} is not of type ${type}.`,
        'Change the default, or set type to match it.',
      );
    }
    return { ...input, default: value ?? null };
  });
}

function declareChoices(source: Source, name: string, type: InputType, listed: readonly Json[]): Choice[] | undefined {
  const path = ['inputs', name, 'enum'];
  if (type !== 'string' && type !== 'number') {
    source.report(path, `An input of type ${type} cannot have enum.`, 'Only a string or a number can.', { key: true });
    return undefined;
  }
  const choices = new Set<Choice>();
  for (const [at, given] of listed.entries()) {
    const report = (fault: string, hint: string): void =>
      source.report([...path, at], `${clip(JSON.stringify(given), 60)} ${fault}`, hint);
    // As it was typed, so that the version 3.10 stays what it is.
    const written = typeof given === 'string' ? given : (source.textAt([...path, at]) ?? toText(given));
    const choice = type === 'string' ? written : convert(given, type, '/');
    if (typeof choice !== 'string' && typeof choice !== 'number') report('is not a number.', 'Change it, or the type.');
    else if (String(choice).trim() === '') report('cannot be a choice.', 'To allow none, write required: false.');
    else if (choices.has(choice)) report('is listed twice.', 'Remove one.');
    else choices.add(choice);
  }
  return choices.size > 0 ? [...choices] : undefined;
}

/** The run's inputs. Each fault is reported at the input's declaration. */
export function resolveInputs(source: Source, inputs: Input[], given: JsonObject, cwd: string): JsonObject {
  const names = inputs.map((input) => input.name);
  for (const name of Object.keys(given).filter((key) => !names.includes(key))) {
    const hint = suggest(name, names, 'This workflow declares no inputs.');
    source.report(['inputs'], `There is no input named ${name}.`, hint, { key: true });
  }
  const values: JsonObject = {};
  for (const input of inputs) {
    const { name } = input;
    // A form sends null for what was left empty.
    const typed =
      Object.hasOwn(given, name) && (given[name] !== null || input.default !== null) ? given[name] : undefined;
    const { value, fault, hint } = readInput(input, typed, cwd);
    const commandHint = `Pass it as -i ${name}=${input.enum ? '…' : EXAMPLES[input.type]}`;
    if (fault) source.report(['inputs', name], fault, hint, { key: true, commandHint });
    values[name] = value;
  }
  return values;
}

/** What was given for the input as its type, or else its default. `hint` goes with a `fault`. */
export function readInput(
  input: Input,
  typed: Json | undefined,
  folder: string,
): { value: Json; fault: string | undefined; hint: string } {
  const { name, type, enum: choices } = input;
  const value = typed === undefined ? input.default : fitInput(input, typed, folder);
  let fault: string | undefined;
  if (value === undefined && typed !== undefined) fault = `The input ${name} ${describeMisfit(input, typed)}`;
  else if (value === undefined)
    fault = `The input ${name} is required${choices ? `, and must be ${describeChoices(choices)}` : ''}.`;
  else if (type === 'path' && typeof value === 'string' && !existsSync(value))
    fault = `The input ${name} names ${value}, which does not exist.`;
  const hint = choices ? 'Give one of those.' : `Give a value such as ${EXAMPLES[type].replaceAll("'", '')}`;
  return { value: value ?? null, fault, hint };
}
