import { realpathSync } from 'node:fs';
import { ConflictError } from '../../core/errors.ts';
import { mapTexts } from '../../core/json.ts';
import { nameOf } from '../../core/run.ts';
import { formatDay } from '../../core/text.ts';
import { type Definition, type Origin, readDefinition } from '../../store/definitions.ts';
import { hollowOut, listValues } from '../../testing/placeholders.ts';
import type { Script, ScriptFile } from '../../testing/script.ts';
import type { Backend, Host } from '../host.ts';
import { requireRun } from '../lookup.ts';
import { readOutline } from '../outline.ts';
import { recordStep, type StepRecord } from './record-step.ts';

export interface Recording {
  script: ScriptFile;
  /** What a replay will do differently, or do for real. */
  notes: string[];
  origin: Origin | undefined;
  principal: string;
}

const PARTS = ['steps', 'checks', 'facts', 'quality'] as const;
const MOST_NAMED = 5;

/** The scripted model counts tokens in its own way, by which a replay could meet a cap that the run never did. */
const NEXT_TO_NOTHING = { usage: { input_tokens: 1, output_tokens: 1 } };

/** A script in which every model says what it said in this run. */
export function recordRun(host: Host, { store }: Backend, id: string): Promise<Recording> {
  return store.read(async (db) => {
    const run = await requireRun(db, id);
    if (run.status === 'running') throw new ConflictError(`The run ${id} has not stopped yet.`);
    const definition = await readDefinition(db, id);
    if (definition.workflow.steps[0]?.kind === 'program')
      throw new ConflictError(`A program did the work of ${id}, so there is no workflow to replay.`);
    const paths = listPaths(definition);
    const home = toRealPath(host.home);
    const records = new Map<string, StepRecord>();
    for (const { id: stepId, step, startedAt, instances } of (await readOutline(db, run)).entries) {
      if (startedAt === null || instances) continue;
      const hollow: Hollow = (value, folders) => mapTexts(value, (text) => hollowOut(text, [...folders, ...paths]));
      records.set(stepId, await recordStep(db, { runId: id, stepId }, { step, home, hollow }));
    }

    const days = [run.started_at, run.ended_at ?? run.started_at].map(formatDay);
    const script: ScriptFile = {
      defaults: NEXT_TO_NOTHING,
      today: (definition.script as Script | undefined)?.today ?? [...new Set(days)],
    };
    for (const part of PARTS) {
      const lists = [...records.values()].flatMap((record) => Object.entries(record[part]));
      if (lists.length > 0) script[part] = Object.fromEntries(lists);
    }
    const searches = [...records.values()].flatMap((record) => [...record.searches]);
    if (searches.length > 0) script.web = { searches: Object.fromEntries(searches) };
    return { script, notes: listNotes(records), origin: definition.origin, principal: definition.principal.id };
  });
}

/** Puts placeholders for these folders, and for the run's other paths, into the value's texts. */
export type Hollow = <T>(value: T, folders: [path: string, name: string][]) => T;

function toRealPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** Path inputs and mounts, which are elsewhere in another checkout. */
function listPaths({ workflow, inputs }: Definition): [path: string, name: string][] {
  const given = workflow.inputs.flatMap(({ name, type }) => (type === 'path' ? [[name, inputs[name] ?? null]] : []));
  return [...listValues(Object.fromEntries(given), { workflow })]
    .filter(([, path]) => path.length > 1)
    .reverse()
    .flatMap(([name, path]): [string, string][] => [
      [path, name],
      [toRealPath(path), name],
    ]);
}

/** Each note once, with the steps that it is about. */
function listNotes(records: Map<string, StepRecord>): string[] {
  const steps = new Map<string, Set<string>>();
  for (const [id, { notes }] of records)
    for (const note of notes) steps.set(note, (steps.get(note) ?? new Set()).add(nameOf(id)));
  return [...steps].map(([note, names]) => {
    const more = names.size > MOST_NAMED ? ` and ${names.size - MOST_NAMED} more` : '';
    return `${[...names].slice(0, MOST_NAMED).join(', ')}${more}: ${note}`;
  });
}
