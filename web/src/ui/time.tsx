import type { ReactNode } from 'react';
import { formatAge, formatMoment, formatSpan } from './format.ts';
import { useNow } from './hooks.ts';

export function Age({ time }: { time: string }): ReactNode {
  const now = useNow(15_000);
  return (
    <time dateTime={time} title={formatMoment(time)}>
      {formatAge(time, Math.max(now, Date.now()))}
    </time>
  );
}

interface Timed {
  status: string;
  startedAt?: string | undefined;
  endedAt?: string | undefined;
}

/** How long a run or a step took, or has taken so far. */
export function Elapsed({ of: { status, startedAt, endedAt } }: { of: Timed }): ReactNode {
  const isGoing = endedAt === undefined && ['running', 'queued', 'paused'].includes(status);
  const now = useNow(isGoing ? 500 : undefined);
  if (!startedAt || !(endedAt || isGoing)) return undefined;
  return <span className="figures">{formatSpan((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt))}</span>;
}
