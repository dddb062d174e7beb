import { dirname, extname, resolve } from 'node:path';
import { type Problem, UsageError } from '../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { Input } from '../core/workflow.ts';
import { readInput } from './inputs.ts';
import { type Path, readFileText, Source } from './source.ts';
import { suggest } from './suggest.ts';

const MOST_PROBLEMS = 50;

/** A file's rows, before their values are checked. */
export interface Draft {
  /** Whether it is a list, even of one. */
  isMany: boolean;
  /** With those that are too faulty to be in `rows`. */
  length: number;
  rows: { line: number; given: JsonObject }[];
  problems: Problem[];
  warnings: Problem[];
}

export interface InputsFile extends Pick<Draft, 'isMany' | 'warnings'> {
  /** `inputs` is for the run. `written` has the row's own values, with its paths as the user wrote them. */
  rows: { line: number; inputs: JsonObject; written: JsonObject }[];
}

/**
 * Reads what `--inputs` names: a map for one run, or a list or table for many. Its paths are relative to itself.
 * `preset` is what the command line gives. Throws one `UsageError` for the faults of all rows.
 */
export async function readInputsFile(
  file: string,
  cwd: string,
  declared: Input[],
  preset: JsonObject,
): Promise<InputsFile> {
  const refuse = (message: string, hint: string): never => {
    throw new UsageError([{ file, line: 1, column: 1, message, hint }]);
  };
  const kind = extname(file).toLowerCase();
  if (/^\.(xls[xmb]?|ods|numbers)$/.test(kind))
    refuse('A workbook cannot be read.', 'Save the sheet as CSV, in UTF-8.');
  const text = await readFileText(file, cwd);
  const { isMany, length, rows, problems, warnings } = ['.csv', '.tsv'].includes(kind)
    ? (await import('./inputs-table.ts')).readTable(file, text, declared, Object.keys(preset), LIMITS.inputRows + 1)
    : readData(new Source(file, text), declared);
  if (length > LIMITS.inputRows)
    refuse(`The file has more than ${LIMITS.inputRows.toLocaleString('en-US')} rows.`, 'Split it.');
  if (length === 0) refuse('The file has no rows.', 'Add one for each run.');
  const twice = Object.keys(preset).find((name) => isMany && rows.some(({ given }) => Object.hasOwn(given, name)));
  if (twice) refuse(`${twice} is given both here and with -i.`, 'Remove one of the two.');

  const folder = dirname(resolve(cwd, file));
  const read = rows.map(({ line, given }) => {
    const inputs = { ...preset };
    const written: JsonObject = {};
    for (const input of declared.filter(({ name }) => !Object.hasOwn(preset, name))) {
      const typed = Object.hasOwn(given, input.name) ? given[input.name] : undefined;
      const { value, fault, hint } = readInput(input, typed, folder);
      if (fault) problems.push({ file, line, column: 1, message: fault, hint });
      else if (typed !== undefined)
        [inputs[input.name], written[input.name]] = [value, input.type === 'path' ? typed : value];
    }
    return { line, inputs, written };
  });
  throwFirst(problems);
  return { isMany, rows: read, warnings };
}

/** A fault that every row shares would fill the screen. */
export function throwFirst(problems: Problem[]): void {
  const [first, rest] = [problems.toSorted((a, b) => a.line - b.line), problems.length - MOST_PROBLEMS];
  const more = first[MOST_PROBLEMS];
  if (more)
    first.splice(MOST_PROBLEMS, rest, {
      ...more,
      message: `And ${rest} more, from here on.`,
      hint: 'Put those above right first.',
    });
  if (first.length > 0) throw new UsageError(first);
}

function readData(source: Source, declared: Input[]): Draft {
  const data = source.readValue();
  const isMany = Array.isArray(data);
  const names = declared.map(({ name }) => name);
  const rows = (isMany ? data.slice(0, LIMITS.inputRows + 1) : [data]).flatMap((entry: unknown, at) => {
    const path: Path = isMany ? [at] : [];
    if (!isObject(entry)) {
      source.report(
        path,
        "This must be a map from the inputs' names to their values.",
        "A table's name must end in .csv or .tsv.",
      );
      return [];
    }
    const given: JsonObject = {};
    for (const [name, value] of Object.entries(entry)) {
      const type = declared.find((input) => input.name === name)?.type;
      if (!type) {
        const hint = suggest(name, names, 'This workflow declares no inputs.');
        source.report([...path, name], `There is no input named ${name}.`, hint, { key: true });
      } else if (value !== null) {
        // As it was typed, so that the code 02134 stays what it is.
        const isText = (type === 'string' || type === 'path') && typeof value !== 'string';
        given[name] = (isText ? source.textAt([...path, name]) : undefined) ?? (value as Json);
        if (typeof value === 'object') source.reportAlteredNumbers([...path, name]);
      }
    }
    return { line: source.lineAt(path), given };
  });
  return { isMany, length: isMany ? data.length : 1, rows, problems: source.problems, warnings: [] };
}
