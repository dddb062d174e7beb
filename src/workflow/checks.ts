import { posix } from 'node:path';
import { parse } from 'yaml';
import { messageOf } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import type { Check, FileCheck } from '../core/workflow.ts';
import { type Loading, readNamedFile } from './loading.ts';
import { compileOutputSchema, describeSchemaFault } from './output-schema.ts';
import type { GatesEntry } from './schema.ts';
import type { Path } from './source.ts';

export async function loadChecks(
  loading: Loading,
  entries: NonNullable<GatesEntry['checks']>,
  path: Path,
): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [at, check] of entries.entries()) {
    if (typeof check !== 'string' && 'function' in check && !loading.code?.checks.has(check.function))
      loading.source.report(
        path,
        'Only a workflow that a program defines can have a function as a check.',
        'Use a command.',
      );
    checks.push(
      typeof check !== 'string' && 'file' in check ? await loadFileCheck(loading, check, [...path, at]) : check,
    );
  }
  return checks;
}

async function loadFileCheck(
  loading: Loading,
  given: { file: string; schema: string },
  path: Path,
): Promise<FileCheck> {
  const { source } = loading;
  const file = posix.normalize(given.file);
  if (/^(\/|\.\.?(\/|$))/.test(file))
    source.report([...path, 'file'], `${given.file} is not a file of the workspace.`, 'Give its path from there.');
  const text = await readNamedFile(loading, given.schema, [...path, 'schema']);
  try {
    const schema: unknown = text === undefined ? {} : parse(text);
    if (!isObject(schema)) throw new Error('it is not a map');
    await compileOutputSchema(schema as JsonObject);
    return { file, schema: schema as JsonObject };
  } catch (error) {
    const reason = describeSchemaFault(messageOf(error), 'schema');
    source.report([...path, 'schema'], `${given.schema} is not a valid JSON Schema: ${reason}.`, 'Correct that file.');
    return { file, schema: {} };
  }
}
