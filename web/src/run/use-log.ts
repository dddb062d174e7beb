import { type UseInfiniteQueryResult, useInfiniteQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { describeEvent } from '../../../src/core/describe-event.ts';
import type { RunEvent } from '../../../src/core/events.ts';
import { call } from '../api/client.ts';
import type { PublicEvent, RunGraph } from '../api/types.ts';
import { useIsRested } from '../ui/hooks.ts';
import { type Tone, toneOf } from '../ui/status.tsx';

const LINE_LENGTH = 400;

export interface Entry {
  stored: PublicEvent;
  event: RunEvent;
  line: string;
  tone: Tone | undefined;
}

/** Undoes the API's dollars and ISO times, so that the command line's wording can be used. */
function toRunEvent(stored: PublicEvent): RunEvent {
  const fields = Object.entries(stored).map(([key, value]) => {
    if (key.endsWith('Usd')) return [key.replace(/Usd$/, 'Nanos'), Math.round(Number(value) * 1e9)];
    return [key, key === 'at' || key.endsWith('At') ? Date.parse(String(value)) : value];
  });
  return Object.fromEntries(fields);
}

function findTone(event: RunEvent): Tone | undefined {
  if (event.type === 'step.ended' || event.type === 'run.ended') return toneOf(event.status);
  if (event.type === 'gate.ended') return event.passed ? undefined : 'bad';
  if (event.type === 'policy.violation' || event.type === 'tool.call.error') return 'bad';
  return ['step.repairing', 'step.retrying', 'step.rerouted', 'step.stopped'].includes(event.type) ? 'warn' : undefined;
}

function toEntry(stored: PublicEvent): Entry {
  const event = toRunEvent(stored);
  const line = [describeEvent(event) ?? event.type].flat().join('\n').slice(0, LINE_LENGTH);
  return { stored, event, line, tone: findTone(event) };
}

interface Log {
  query: UseInfiniteQueryResult;
  entries: Entry[];
  /** Present while there is more to read, and nothing is being read. */
  readMore: (() => void) | undefined;
}

/** A log only grows, so each page is read once. */
export function useLog({ id: run, lastEvent }: RunGraph, step?: string): Log {
  const query = useInfiniteQuery({
    queryKey: ['log', run, step],
    async queryFn({ pageParam: after, signal }) {
      const { events, next } = await call('listEvents', { run, step, after, limit: 1000 }, signal);
      return { entries: events.map(toEntry), through: next ?? Math.max(lastEvent, events.at(-1)?.seq ?? after) };
    },
    initialPageParam: 0,
    getNextPageParam: (page) => page.through,
    staleTime: 'static',
    structuralSharing: false,
    gcTime: 0,
  });
  const pages = query.data?.pages;
  const entries = useMemo(() => pages?.flatMap((page) => page.entries) ?? [], [pages]);
  const hasMore = (pages?.at(-1)?.through ?? lastEvent) < lastEvent;
  const canRead = useIsRested(query) && hasMore;
  return { query, entries, readMore: canRead ? () => query.fetchNextPage({ cancelRefetch: false }) : undefined };
}
