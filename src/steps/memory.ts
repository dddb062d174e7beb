import { partOf } from '../core/checkpoint.ts';
import { clip } from '../core/text.ts';
import { NOTE_FILE, type PromptStep } from '../core/workflow.ts';
import { readNotes } from '../store/memories.ts';
import type { Attempt } from './attempt.ts';

const LONGEST_RECALL = 20_000;
const HOW_TO_NOTE = `If you learn something that would help you in a later run, write it briefly to ${NOTE_FILE} in your workspace. Write only what is new. It is checked as the rest of your work is.`;
const INTRODUCTION =
  'Your notes from earlier work follow, newest first. They may be out of date, and are no source for a fact.';

/** What the step's agent is told of its memory, if it has one. It is kept under `key`, and so lasts as the conversation does. */
export async function recall(
  { run, step, checkpoint }: Attempt<PromptStep>,
  key: `recalled${string}` = 'recalled',
): Promise<string | undefined> {
  if (!step.remembering?.includes(step.agent)) return undefined;
  let recalled = checkpoint.get(key);
  if (recalled === undefined) {
    recalled = clip((await readNotes(run.store.db, run.id, step.agent)).join('\n\n'), LONGEST_RECALL);
    if (recalled) checkpoint.evidence.push({ kind: 'model', origin: { label: 'its memory' }, text: recalled });
    checkpoint.save(partOf(key, recalled));
  }
  // A note must not be able to pass for the author's prompt.
  const quoted = recalled.replace(/<(?=\s*\/?\s*notes)/gi, '&lt;');
  return recalled ? `${HOW_TO_NOTE}\n\n${INTRODUCTION}\n\n<notes>\n${quoted}\n</notes>` : HOW_TO_NOTE;
}
