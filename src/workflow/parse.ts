import { z } from 'zod';
import { isObject, valueAt } from '../core/json.ts';
import { clip } from '../core/text.ts';
import type { Path, Source } from './source.ts';
import { suggest } from './suggest.ts';

type Issue = z.core.$ZodIssue;
type Spec = z.core.JSONSchema.JSONSchema;

/** Hints for keys that people reach for and that are not there, by key, and for such values, by `key: value`. */
export type KeyHints = Map<string, string>;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

/**
 * Reports everything that does not fit the schema, then parses what is left once that is taken out,
 * so that later checks can add their own findings to the same report. Each field's description is its hint.
 */
export function parseLeniently<T>(
  source: Source,
  schema: z.ZodType<T>,
  data: unknown,
  keyHints: KeyHints = new Map(),
): T | undefined {
  let result = schema.safeParse(data);
  if (result.success) return result.data;
  const spec = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  for (const issue of flatten(result.error.issues, [])) reportIssue(source, issue, data, spec, keyHints);

  const rest = structuredClone(data);
  while (!result.success) {
    const paths = flatten(result.error.issues, []).flatMap((issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path],
    );
    // Last first, so that taking an item out of a list does not move the others that must go.
    if (
      !paths
        .reverse()
        .map((path) => removeAt(rest, path))
        .includes(true)
    )
      return undefined;
    result = schema.safeParse(rest);
  }
  return result.data;
}

/** Of a union's branches, only the one whose kind of value was given has anything useful to say. */
function flatten(issues: Issue[], prefix: Path): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...prefix, ...issue.path];
    const isOtherKind = (inner: Issue): boolean => inner.path.length === 0 && inner.code === 'invalid_type';
    const branch =
      issue.code === 'invalid_union' ? issue.errors.find((errors) => !errors.some(isOtherKind)) : undefined;
    return branch ? flatten(branch, path) : [{ ...issue, path }];
  });
}

function reportIssue(source: Source, issue: Issue, data: unknown, root: Spec, keyHints: KeyHints): void {
  const { path } = issue;
  const { specs, description } = describe(root, path);
  const name = path.filter((part) => typeof part === 'string').at(-1) ?? 'The file';
  const value = valueAt(data, path);
  // What is pasted where the name of a variable belongs may be its value.
  const mayBeSecret =
    (path[0] === 'webhooks' && path[2] === 'url') ||
    path.some((part) => ['apiKey', 'authToken', 'secrets', 'secret'].includes(String(part)));
  const given = value === null ? 'empty' : mayBeSecret ? 'that' : clip(JSON.stringify(value) ?? '', 60);
  const report = (message: string, hint = description): void => source.report(path, message, hint);

  if (issue.code === 'unrecognized_keys') {
    const known = specs.flatMap((spec) => Object.keys(spec.properties ?? {}));
    for (const key of issue.keys) {
      const hint = keyHints.get(key) ?? suggest(key, known, 'Remove it.');
      source.report([...path, key], `Unknown key ${key}.`, hint, { key: true });
    }
  } else if (issue.code === 'invalid_key') {
    source.report(path, `${JSON.stringify(name)} cannot be a name.`, issue.issues[0]?.message ?? '', { key: true });
  } else if (value === undefined) report(`${name} is missing.`);
  else if (issue.code === 'invalid_value')
    report(
      `${name} cannot be ${given}.`,
      keyHints.get(`${name}: ${value}`) ?? suggest(String(value), issue.values.map(String), ''),
    );
  else if (issue.code === 'invalid_type' && value !== null) {
    report(`${name} must be ${TYPE_NAMES[issue.expected] ?? issue.expected}, not ${given}.`);
  } else if (issue.code === 'too_small' && issue.origin === 'number')
    report(`${name} must be at least ${issue.minimum}.`);
  else if (issue.code === 'too_big' && issue.origin === 'number') report(`${name} must be at most ${issue.maximum}.`);
  else report(`${name} cannot be ${given}.`);
}

/** What the schema allows at the path, and the nearest description at or above it. */
function describe(root: Spec, path: Path): { specs: Spec[]; description: string } {
  const withBranches = (spec: unknown): Spec[] =>
    isObject(spec) ? [spec, ...((spec as Spec).anyOf ?? []).flatMap(withBranches)] : [];
  let specs = withBranches(root);
  let description = root.description ?? '';
  for (const part of path) {
    specs = specs.flatMap((spec) =>
      withBranches(
        typeof part === 'number' ? spec.items : (spec.properties?.[String(part)] ?? spec.additionalProperties),
      ),
    );
    description = specs.find((spec) => spec.description)?.description ?? description;
  }
  return { specs, description };
}

/** Removes the value, or its parent when the fault is that it is missing. False if there is nothing to remove. */
function removeAt(data: unknown, path: Path): boolean {
  const last = path.at(-1);
  if (last === undefined) return false;
  if (valueAt(data, path) === undefined) return removeAt(data, path.slice(0, -1));
  const parent = valueAt(data, path.slice(0, -1));
  if (Array.isArray(parent)) parent.splice(Number(last), 1);
  else Reflect.deleteProperty(parent as object, last);
  return true;
}
