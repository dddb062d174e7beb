import { History } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { isNews } from '../../../src/core/describe-event.ts';
import type { RunGraph } from '../api/types.ts';
import { EventDialog } from '../run/event-dialog.tsx';
import { type Entry, useLog } from '../run/use-log.ts';
import { FewAtATime, Section } from '../ui/blocks.tsx';
import { formatClock } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';

/** Each start opens another. What came before the first, such as a message, goes with it. */
function splitIntoAttempts(entries: Entry[]): Entry[][] {
  const attempts: Entry[][] = [];
  let hasStarted = false;
  for (const entry of entries) {
    const isStart = entry.event.type === 'step.started';
    if (attempts.length === 0 || (isStart && hasStarted)) attempts.push([]);
    hasStarted ||= isStart;
    if (isNews(entry.event) || entry.event.type === 'command.exited') attempts.at(-1)?.push(entry);
  }
  return attempts;
}

export function Attempts({ run, step }: { run: RunGraph; step: string }): ReactNode {
  const { query, entries, readMore } = useLog(run, step);
  const [opened, setOpened] = useState<Entry>();
  useEffect(() => void readMore?.(), [readMore]);
  const attempts = splitIntoAttempts(entries);
  return (
    <Loaded query={query}>
      {() => (
        <>
          {attempts.length === 0 && <Empty icon={History} title="It has not started" />}
          {attempts.map((attempt, at) => (
            <Section key={attempt[0]?.event.seq} title={`Attempt ${at + 1}`}>
              <div className="history">
                <FewAtATime items={attempt} atOnce={200}>
                  {(entry) => (
                    <button key={entry.event.seq} type="button" onClick={() => setOpened(entry)}>
                      <span className="faint mono">{formatClock(entry.stored.at)}</span>
                      <i data-tone={entry.tone ?? 'plain'} />
                      <span>{entry.line}</span>
                    </button>
                  )}
                </FewAtATime>
              </div>
            </Section>
          ))}
          {opened && <EventDialog run={run.id} entry={opened} onClose={() => setOpened(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
