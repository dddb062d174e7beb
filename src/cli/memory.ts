import { count } from '../core/text.ts';
import { forgetMemory, type NoteFilter, readMemory } from '../operations/memory.ts';
import { withExistingBackend } from './backend.ts';
import { defuse, formatTime, paint, printJson } from './terminal.ts';

interface Options extends NoteFilter {
  as?: string;
  forget?: boolean;
  json?: boolean;
}

export async function memory(workflow: string, options: Options): Promise<void> {
  const notes = await withExistingBackend((backend) =>
    (options.forget ? forgetMemory : readMemory)(backend, workflow, { ...options, principal: options.as }),
  );
  if (options.json) return printJson(notes);
  const shown = notes.map(
    ({ agent, run, at, text }) => `${paint('bold', `${agent}, in ${run} at ${formatTime(at)}`)}\n${defuse(text)}\n\n`,
  );
  process.stdout.write(`${shown.join('')}${options.forget ? 'Forgot' : 'Found'} ${count(notes.length, 'note')}.\n`);
}
