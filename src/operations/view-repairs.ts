import { structuredPatch } from 'diff';
import type { Finding, GateName, StepKey } from '../core/run.ts';
import { toTime } from '../core/text.ts';
import { type Draft, readDrafts } from '../store/drafts.ts';
import type { Db } from '../store/tables.ts';
import { requireStep } from './lookup.ts';
import { readDocuments } from './view-claims.ts';

/** A diff of texts that differ by more lines than this takes too long, and shows nothing. */
const MOST_EDITS = 2000;

export interface FileDiff {
  name: string;
  /** As in a unified diff: each line starts with a space, `-` or `+`. None if the text was rewritten from end to end. */
  hunks: { oldStart: number; newStart: number; lines: string[] }[];
}

export interface RepairView {
  at: string;
  /** What was sent back. */
  findings: (Finding & { gate: GateName })[];
  diffs: FileDiff[];
  passed: boolean;
}

/** Oldest first. */
export async function viewRepairs(db: Db, step: StepKey): Promise<RepairView[]> {
  await requireStep(db, step.runId, step.stepId);
  const drafts = await readDrafts(db, step);
  const repairs: RepairView[] = [];
  for (const [at, after] of drafts.entries()) {
    const before = drafts[at - 1];
    // Otherwise the step started afresh in between.
    if (!before || before.exchange >= after.exchange) continue;
    repairs.push({
      at: toTime(after.at),
      findings: before.verdicts.flatMap(({ gate, findings }) => findings.map((finding) => ({ ...finding, gate }))),
      diffs: await compare(db, before, after),
      passed: after.verdicts.every(({ passed }) => passed),
    });
  }
  return repairs;
}

async function compare(db: Db, ...drafts: [Draft, Draft]): Promise<FileDiff[]> {
  const read = async (draft: Draft): Promise<Map<string, string>> =>
    new Map((await readDocuments(db, draft)).map(({ name, text }) => [name, text.replace(/(?<!\n)$/, '\n')]));
  const [before, after] = [await read(drafts[0]), await read(drafts[1])];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => {
      const options = { context: 3, maxEditLength: MOST_EDITS };
      const patch = structuredPatch(name, name, before.get(name) ?? '', after.get(name) ?? '', '', '', options);
      return {
        name,
        hunks: patch?.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines })) ?? [],
      };
    });
}
