import { useMutation } from '@tanstack/react-query';
import { ArrowDownToLine, Link2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { isNews } from '../../../src/core/describe-event.ts';
import { call } from '../api/client.ts';
import type { RunGraph } from '../api/types.ts';
import { Choice } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { DownloadButton } from '../ui/download-button.tsx';
import { count, formatClock } from '../ui/format.ts';
import { useChoices } from '../ui/hooks.ts';
import { Loaded, Notice, Refusal } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { EventDialog } from './event-dialog.tsx';
import { type Entry, useLog } from './use-log.ts';

export function LogView({ run }: { run: RunGraph }): ReactNode {
  const [{ detail = '' }, choose] = useChoices();
  const [isFollowing, setIsFollowing] = useState(false);
  const [opened, setOpened] = useState<Entry>();
  const { query, entries, readMore } = useLog(run);
  const shown = useMemo(() => (detail ? entries : entries.filter(({ event }) => isNews(event))), [entries, detail]);
  return (
    <>
      <div className="toolbar">
        <Choice
          label="Events shown"
          value={detail}
          options={[
            ['', 'Main events'],
            ['all', 'Everything'],
          ]}
          onChange={(one) => choose({ detail: one })}
        />
        <button
          type="button"
          className="button"
          aria-pressed={isFollowing}
          onClick={() => setIsFollowing(!isFollowing)}
        >
          <ArrowDownToLine />
          Follow
        </button>
        <span className="grow" />
        <VerifyButton run={run.id} />
        <DownloadButton action="downloadLog" input={{ run: run.id }} label="Export" />
      </div>
      <Loaded query={query}>
        {() => (
          <VirtualList
            label="Events"
            items={shown}
            rowHeight={30}
            keyOf={({ event }) => event.seq}
            isFollowing={isFollowing}
            onNearEnd={readMore}
          >
            {(entry) => (
              <button type="button" className="log-row list-row mono" onClick={() => setOpened(entry)}>
                <span className="faint">{formatClock(entry.stored.at)}</span>
                <strong className="clipped">{entry.event.step ?? 'run'}</strong>
                <span className="clipped toned" data-tone={entry.tone}>
                  {entry.line}
                </span>
              </button>
            )}
          </VirtualList>
        )}
      </Loaded>
      {opened && <EventDialog run={run.id} entry={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function VerifyButton({ run }: { run: string }): ReactNode {
  const { mutate, reset, isPending, data, error } = useMutation({ mutationFn: () => call('verifyLog', { run }) });
  return (
    <>
      <button type="button" className="button" disabled={isPending} onClick={() => mutate()}>
        <Link2 />
        Verify
      </button>
      {(data || error) && (
        <Dialog title="The log’s hash chain" onClose={reset}>
          <Refusal error={error} />
          {data?.audits.map(({ id, events, head, fault }) => (
            <Notice key={id} tone={fault ? 'bad' : 'good'} icon={Link2}>
              {fault ?? `It is whole, through ${count(events, 'event')}.`}
              <p className="mono muted">{head}</p>
            </Notice>
          ))}
        </Dialog>
      )}
    </>
  );
}
