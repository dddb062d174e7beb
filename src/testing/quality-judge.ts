import type { ScriptedReply } from './script.ts';

const DEFAULT_MARK = 9;

export function answerQuality(
  { criteria = [] }: { criteria?: { id: number }[] },
  { mark = DEFAULT_MARK, reason = 'Scripted.', marks = [] }: ScriptedReply,
): object {
  return { marks: criteria.map(({ id }, index) => ({ id, reason, mark, ...marks[index] })) };
}
