import { distance } from 'fastest-levenshtein';
import { toText } from '../core/json.ts';
import type { Claim, Finding, StepKey, Verdict } from '../core/run.ts';
import { readWork } from '../gates/documents.ts';
import type { Document } from '../gates/gate.ts';
import { type Draft, readDrafts } from '../store/drafts.ts';
import { readResult } from '../store/results.ts';
import type { Db } from '../store/tables.ts';
import { requireStep } from './lookup.ts';
import { type Mark, markClaims } from './mark-claims.ts';

/** Beyond this a document is offered as a file. */
const LONGEST_SHOWN = 1_000_000;

export interface ClaimView extends Omit<Claim, 'status'> {
  /** Counts the step's claims from 1. */
  number: number;
  status: Claim['status'] | 'failed';
  /** For a failed claim, what is wrong. For a repaired one, what was. */
  finding?: Finding | undefined;
  repaired?: true | undefined;
  /** It has a mark in the document's HTML. */
  marked: boolean;
}

export interface MarkedDocument {
  name: string;
  format: Document['format'];
  text: string;
  /** Safe to show: all of the text is escaped, and each claim is within `<mark data-claim="NUMBER" data-status>`. */
  html: string;
  /** The text and the HTML have only its start. */
  clipped?: true | undefined;
  claims: ClaimView[];
}

const listFactFindings = (verdicts: Verdict[]): Finding[] =>
  verdicts.flatMap(({ gate, findings }) => (gate === 'facts' ? findings.filter(({ claim }) => claim) : []));
const lineOf = ({ where }: Pick<Claim, 'where'>): number => Number(/:(\d+)$/.exec(where)?.[1] ?? 0);
const isIn = (name: string, where = ''): boolean =>
  where.startsWith(name) && /^(:\d+|$| \/)/.test(where.slice(name.length));

/** The output, then each file that is text. */
export async function readDocuments(db: Db, { output, changes }: Omit<Draft, 'verdicts'>): Promise<Document[]> {
  const shown =
    output === undefined || typeof output === 'string' ? toText(output) : JSON.stringify(output, undefined, 2);
  const { documents } = await readWork(db, '', output ?? '', changes, new Map());
  return documents.map((document, at) => (at === 0 ? { ...document, text: shown } : document));
}

/** What the step wrote, with each claim marked. `cite` gives the HTML that follows a claim. */
export async function viewClaims(db: Db, step: StepKey, cite?: (number: number) => string): Promise<MarkedDocument[]> {
  await requireStep(db, step.runId, step.stepId);
  const result = await readResult(db, step);
  if (!result) return [];
  // Finding a step's drafts means going through the run's log.
  const drafts = result.repairs > 0 ? await readDrafts(db, step) : [];
  const mended = drafts.flatMap(({ verdicts }) => listFactFindings(verdicts));
  const all = [
    ...result.verdicts.flatMap(({ claims = [] }) => claims),
    ...listFactFindings(result.verdicts).map((finding) => ({
      where: finding.where ?? '',
      text: finding.claim ?? '',
      status: 'failed' as const,
      evidence: [],
      finding,
    })),
  ];
  let count = 0;
  return (await readDocuments(db, result))
    .filter(({ text }) => text.trim())
    .map(({ name, format, text }) => {
      const claims = all
        .filter(({ where }) => isIn(name, where))
        .sort((a, b) => lineOf(a) - lineOf(b))
        .map((claim): ClaimView => ({ ...claim, number: ++count, marked: false }));
      for (const finding of mended.filter(({ where }) => isIn(name, where))) noteRepair(claims, finding);
      const marks = claims.map(toMark);
      const after = (mark: Mark): string => cite?.(Number(mark.attributes['data-claim'])) ?? '';
      const shown = { format, text: text.slice(0, LONGEST_SHOWN) };
      const { html, placed } = markClaims(shown, marks, after);
      for (const [at, claim] of claims.entries()) claim.marked = placed.has(marks[at] as Mark);
      return { name, ...shown, html, clipped: text.length > LONGEST_SHOWN || undefined, claims };
    });
}

function toMark(claim: ClaimView): Mark {
  const attributes = { 'data-claim': String(claim.number), 'data-status': claim.status };
  return {
    line: lineOf(claim),
    text: claim.text,
    attributes: claim.repaired ? { ...attributes, 'data-repaired': '' } : attributes,
  };
}

/** A repair rewrites a statement, so the claim that it became is the one most like it. */
function noteRepair(claims: ClaimView[], finding: Finding): void {
  const was = finding.claim ?? '';
  const gaps = claims.map(({ text }) => distance(text, was) / Math.max(text.length, was.length));
  const least = gaps.reduce((a, b) => Math.min(a, b), 0.4);
  const claim = claims[gaps.indexOf(least)];
  if (claim && claim.status !== 'failed') Object.assign(claim, { repaired: true, finding });
}
