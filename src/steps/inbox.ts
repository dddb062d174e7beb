import type { Evidence } from '../core/evidence.ts';
import type { StepKey } from '../core/run.ts';
import type { Inbox } from '../runtimes/runtime.ts';
import { readMessages } from '../store/checkpoint.ts';
import type { Db } from '../store/tables.ts';

/** What people have said to a step after the message `heard`. Their notes join `evidence` as they are taken. */
export function openInbox(db: Db, step: StepKey, heard: number, evidence: Evidence[]): Inbox {
  const inbox = {
    heard,
    async take(): Promise<string | undefined> {
      const messages = await readMessages(db, step, inbox.heard);
      const texts = messages.map(({ seq, kind, author, text }) => {
        inbox.heard = seq;
        if (kind === 'finding') return text;
        evidence.push({ kind: 'source', origin: { label: `a message from ${author}` }, text });
        return `A message from ${author}, who oversees this work:\n${text}`;
      });
      return texts.join('\n\n') || undefined;
    },
  };
  return inbox;
}
