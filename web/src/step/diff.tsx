import { diffWordsWithSpace } from 'diff';
import type { ReactNode } from 'react';
import type { FileDiff } from '../../../src/operations/view-repairs.ts';
import { FewAtATime } from '../ui/blocks.tsx';

/** Two lines that differ by more words than this are simply different. */
const MOST_WORD_EDITS = 30;

interface Line {
  sign: string;
  number: number;
  text: string;
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string | undefined;
}

function numberLines({ oldStart, newStart, lines }: FileDiff['hunks'][number]): Line[] {
  let [before, after] = [oldStart, newStart];
  let removed: Line[] = [];
  return lines.map((whole) => {
    const sign = whole.charAt(0);
    const line: Line = { sign, number: sign === '-' ? before : after, text: whole.slice(1) };
    if (sign !== '+') before++;
    if (sign !== '-') after++;
    if (sign === ' ') removed = [];
    if (sign === '-') removed.push(line);
    const replaced = sign === '+' ? removed.shift() : undefined;
    if (replaced) [replaced.counterpart, line.counterpart] = [line.text, replaced.text];
    return line;
  });
}

function markWords({ sign, text, counterpart }: Line): ReactNode {
  const Changed = sign === '-' ? 'del' : 'ins';
  const parts = counterpart && diffWordsWithSpace(counterpart, text, { maxEditLength: MOST_WORD_EDITS });
  if (!parts) return text;
  return parts.map(({ value, added, removed }, at) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: the words never move.
    added ? <Changed key={at}>{value}</Changed> : !removed && value,
  );
}

export function Diff({ diff: { name, hunks } }: { diff: FileDiff }): ReactNode {
  const lines = hunks.flatMap((hunk, at) => [...(at > 0 ? [undefined] : []), ...numberLines(hunk)]);
  return (
    <figure className="diff mono">
      <figcaption>{name}</figcaption>
      {lines.length === 0 && <p className="muted">It was rewritten from end to end.</p>}
      <FewAtATime items={lines} atOnce={200}>
        {(line, at) =>
          line ? (
            <div key={at} data-sign={line.sign}>
              <span className="muted">{line.number}</span>
              <span>{line.sign}</span>
              <span>{markWords(line)}</span>
            </div>
          ) : (
            <hr key={at} />
          )
        }
      </FewAtATime>
    </figure>
  );
}
