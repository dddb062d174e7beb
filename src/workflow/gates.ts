import type { Gates } from '../core/workflow.ts';
import { loadChecks } from './checks.ts';
import { type Loading, readNamedFile } from './loading.ts';
import type { GatesEntry } from './schema.ts';
import type { Settings } from './settings.ts';
import type { Path } from './source.ts';

/** Prose and data, less the files of those kinds that are really a program's settings. */
const DEFAULT_FACTS = {
  files: [
    '**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}',
    '!**/{node_modules,.git,.venv}',
    '!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json',
    '!**/{requirements*,CMakeLists}.txt',
  ],
  votes: 1,
};
export const DEFAULT_QUALITY = { min: 7, rubric: undefined };

export const DEFAULT_GATES: Gates = {
  checks: [],
  facts: DEFAULT_FACTS,
  quality: DEFAULT_QUALITY,
  repairs: 3,
  timeoutMs: 10 * 60_000,
};

export function refuseIfForbidden(
  { source, settings }: Loading,
  what: Settings['forbidWaivers'][number],
  path: Path,
): void {
  if (!settings.forbidWaivers.includes(what)) return;
  source.report(
    path,
    `${what} may not be waived or narrowed here.`,
    'forbidWaivers in gatework.yaml says so. Remove this setting.',
  );
}

/** Each setting that the entry gives replaces that of `defaults`. */
export async function loadGates(
  loading: Loading,
  entry: GatesEntry | undefined,
  defaults: Gates,
  path: Path,
): Promise<Gates> {
  const { repairs = defaults.repairs, timeout = defaults.timeoutMs, facts, quality } = entry ?? {};
  const checks = entry?.checks ? await loadChecks(loading, entry.checks, [...path, 'checks']) : defaults.checks;
  const gates = { ...defaults, checks, repairs, timeoutMs: timeout };
  for (const [gate, settings] of Object.entries({ facts, quality })) {
    if (settings?.waive && Object.keys(settings).length > 1) {
      loading.source.report(
        [...path, gate],
        `${gate} is both waived and set up.`,
        'Keep either waive or the other settings.',
      );
    }
  }
  if (entry?.delegates) {
    refuseIfForbidden(loading, 'delegates', [...path, 'delegates']);
    gates.delegates = entry.delegates;
  }
  if (facts) {
    if (facts.waive || facts.files) refuseIfForbidden(loading, 'facts', [...path, 'facts']);
    const inherited = 'waive' in defaults.facts ? DEFAULT_FACTS : defaults.facts;
    gates.facts = facts.waive
      ? { waive: facts.waive }
      : { files: facts.files ?? inherited.files, votes: facts.votes ?? inherited.votes };
  }
  if (quality) {
    if (quality.waive || (quality.min ?? 10) < DEFAULT_QUALITY.min)
      refuseIfForbidden(loading, 'quality', [...path, 'quality']);
    const inherited = 'waive' in defaults.quality ? DEFAULT_QUALITY : defaults.quality;
    const rubric = quality.rubric
      ? await readNamedFile(loading, quality.rubric, [...path, 'quality', 'rubric'])
      : inherited.rubric;
    if (rubric?.trim() === '')
      loading.source.report(
        [...path, 'quality', 'rubric'],
        'The rubric is empty.',
        'List its criteria, one to a line, each after a dash.',
      );
    gates.quality = quality.waive ? { waive: quality.waive } : { min: quality.min ?? inherited.min, rubric };
  }
  return gates;
}
