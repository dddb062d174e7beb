import { z } from 'zod';
import { clip, clipMiddle } from '../core/text.ts';
import type { Decision, Judge, Work } from './gate.ts';
import { askJudge, getOnlyAnswer } from './judge.ts';

/** How much of the work and of the task a judge is shown, in characters. */
const WORK_LENGTH = 400_000;
const TASK_LENGTH = 100_000;

const DEFAULT_CRITERIA = [
  'Completeness: every part of the task is done, and nothing is left as a stub or a promise.',
  'Instructions: the form, scope and limits that the task set are kept.',
  'Sourcing: where the task calls for facts, a reader can tell where they came from, and gaps are admitted.',
  'Clarity: the intended reader can find and understand the result at first reading.',
  'Economy: there is no filler, repetition or empty praise.',
];

const INSTRUCTIONS = `You mark the work of another model, which ran unattended. You get its task, its output, the \
files that it wrote, and numbered criteria. For each criterion give its id, your reason, then a whole mark from 0 to 10: \
10 cannot be improved, 7 is fit to hand over as it is, 4 needs rework, 0 was not attempted. When you mark below 7, \
say what to change. Judge against what the task asked for: a short answer to a small task can earn 10, and a \
criterion that has no bearing on the task earns 10. Facts are checked elsewhere. A … line marks text left out for length.`;

/** One schema for any number of criteria, since the API compiles each new one and refuses a large one. */
const answerSchema = z.strictObject({
  marks: z.array(
    z.strictObject({ id: z.number(), reason: z.string(), mark: z.literal([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]) }),
  ),
});

/** A rubric's criteria are its `##` sections, or else its top-level list items, or else the whole of it. */
function listCriteria(rubric: string): string[] {
  for (const start of [/^(?=## )/m, /^(?=(?:[-*+]|\d+[.)]) )/m]) {
    const parts = rubric.split(start).filter((part) => part.search(start) === 0);
    if (parts.length > 1) return parts.map((part) => part.replace(/^\S+ /, '').trim());
  }
  return [rubric.trim()];
}

/** The `quality` gate. The judge only marks: the score, and whether it passes, are computed here. */
export async function judgeQuality(
  judge: Judge,
  work: Work,
  rubric: string | undefined,
  min: number,
): Promise<Decision> {
  const criteria = rubric === undefined ? DEFAULT_CRITERIA : listCriteria(rubric);
  const numbered = criteria.map((criterion, index) => ({ id: index + 1, criterion }));
  // What is the same for a step's siblings comes first, where it can be cached.
  const standard = { rubric, criteria: numbered };
  const material = {
    ...standard,
    task: clipMiddle(work.task, TASK_LENGTH),
    work: shareOut(work),
    files_not_shown: work.unreadable.slice(0, 100),
  };
  const sharedStarts = judge.alike ? [{ ...standard, task: judge.alike.task }] : [];
  const answer = await askJudge(judge, { instructions: INSTRUCTIONS, material, schema: answerSchema, sharedStarts });

  const marks = numbered.map(({ id, criterion }) => {
    const given = getOnlyAnswer(answer.marks, id, `The judge did not mark each of ${criteria.length} criteria once.`);
    return { criterion: nameOf(criterion), mark: given.mark, reason: given.reason };
  });
  const mean = marks.reduce((sum, { mark }) => sum + mark, 0) / marks.length;
  const weak = mean >= min ? [] : marks.filter(({ mark }) => mark < min);
  const findings = weak.map(({ criterion, mark, reason }) => ({
    message: `${criterion} was marked ${mark} of 10. ${reason}`,
  }));
  return { findings, score: Math.floor(mean * 100 + 1e-9) / 100, marks };
}

function nameOf(criterion: string): string {
  return clip(criterion.split(/[:\n]/)[0]?.replace(/[*#]/g, '').replace(/\.$/, '').trim() ?? '', 80);
}

/** Short documents are shown whole, and long ones share what room is left. */
function shareOut({ documents }: Work): Record<string, string> {
  let room = WORK_LENGTH;
  const shown = documents
    .toSorted((a, b) => a.text.length - b.text.length)
    .map(({ name, text }, at) => {
      const clipped = clipMiddle(text, Math.max(2, Math.floor(room / (documents.length - at))));
      room -= clipped.length;
      return [name, clipped];
    });
  return Object.fromEntries(shown);
}
