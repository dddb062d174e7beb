import { ConflictError, type Problem, UsageError } from '../core/errors.ts';
import { type JsonObject, toText } from '../core/json.ts';
import { hashOf } from '../store/blobs.ts';
import { readInput } from '../workflow/inputs.ts';
import { type InputsFile, throwFirst } from '../workflow/inputs-file.ts';
import type { Backend, Host } from './host.ts';
import { hasRun } from './lookup.ts';
import {
  chooseRunId,
  type PreparedRun,
  prepareLoaded,
  prepareRun,
  type RunRequest,
  requireSameWork,
  startRun,
  toSlug,
} from './start-run.ts';

/** Leaves room in a run's id for its row's part. */
const LONGEST_ID = 60;

/** One run for each row of a file. */
export interface Batch {
  id: string;
  file: string;
  rows: { line: number; run: PreparedRun }[];
}

/** A row's run is named by what the row holds, so sorting the file or adding to it starts nothing twice. */
function nameRow(batch: string, written: JsonObject): string {
  const entries = Object.entries(written).sort(([a], [b]) => (a < b ? -1 : 1));
  const label = entries.map(([, value]) => typeof value === 'string' && toSlug(value, 24)).find(Boolean);
  return [batch, label, hashOf(toText(entries)).slice(0, 10)].filter(Boolean).join('-');
}

/** The files are read once, for the `first` row, unless each row may have a workspace of its own. */
async function prepareRow(host: Host, request: RunRequest, first: PreparedRun | undefined): Promise<PreparedRun> {
  if (!first || first.workflow.workspace) return prepareRun(host, request);
  const given = new Map(Object.entries(request.inputs));
  const inputs = first.workflow.inputs.map((input) => [
    input.name,
    readInput(input, given.get(input.name), host.cwd).value,
  ]);
  return prepareLoaded(host, request, { ...first, inputs: Object.fromEntries(inputs) }, first.script);
}

/** Checks every row, and changes nothing. `name` is the workflow's. */
export async function prepareBatch(
  host: Host,
  request: RunRequest,
  name: string,
  file: string,
  { rows }: InputsFile,
): Promise<Batch> {
  const id = chooseRunId(name, request.id);
  if (id.length > LONGEST_ID) throw new UsageError(`For several runs, an id can have up to ${LONGEST_ID} characters.`);
  const batch: Batch = { id, file, rows: [] };
  const problems: Problem[] = [];
  const lines = new Map<string, number>();
  for (const { line, inputs, written } of rows) {
    const runId = nameRow(id, written);
    const twin = lines.get(runId);
    if (twin !== undefined)
      problems.push({
        file,
        line,
        column: 1,
        message: `It has the same inputs as line ${twin}.`,
        hint: 'Remove one of the two.',
      });
    lines.set(runId, twin ?? line);
    try {
      batch.rows.push({ line, run: await prepareRow(host, { ...request, id: runId, inputs }, batch.rows[0]?.run) });
    } catch (error) {
      // Until some row has got through, the fault may well be the workflow's or the machine's.
      if (!(error instanceof UsageError) || batch.rows.length === 0) throw error;
      const faults =
        error.problems.length > 0 ? error.problems : [{ message: error.message, hint: 'Change or remove the row.' }];
      problems.push(...faults.map((fault) => ({ ...fault, file, line, column: 1 })));
    }
  }
  throwFirst(problems);
  return batch;
}

/** The ids of its runs that exist already. Throws if one of those is other work. */
export async function findStarted({ store }: Backend, { file, rows }: Batch): Promise<Set<string>> {
  const started = new Set<string>();
  const problems: Problem[] = [];
  for (const { line, run } of rows) {
    if (!(await hasRun(store.db, run.id))) continue;
    started.add(run.id);
    await requireSameWork(store.db, run.id, run).catch((error) => {
      if (!(error instanceof ConflictError)) throw error;
      problems.push({
        file,
        line,
        column: 1,
        message: error.message,
        hint: 'The workflow or the command has changed since.',
      });
    });
  }
  throwFirst(problems);
  return started;
}

export async function startBatch(host: Host, backend: Backend, { rows }: Batch): Promise<void> {
  for (const { run } of rows) await startRun(host, backend, run);
}
