import { focusManager } from '@tanstack/react-query';
import { createParser } from 'eventsource-parser';
import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import { request } from './client.ts';
import { refreshRun } from './queries.ts';
import type { RunGraph } from './types.ts';

/** A stream ends when its run stops, and someone else may then move the run on. */
const RECONNECT_MS = 1500;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls back whenever the log has grown past `after`, until the signal aborts. */
async function watchLog(run: string, after: number, signal: AbortSignal, onGrowth: () => void): Promise<void> {
  let seq = after;
  for (; !signal.aborted; await sleep(RECONNECT_MS)) {
    const parser = createParser({
      onEvent({ id }) {
        seq = Number(id);
        onGrowth();
      },
    });
    try {
      const { body } = await request('listEvents', { run, after: seq }, { signal, accept: 'text/event-stream' });
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let part = await reader?.read(); part?.value; part = await reader?.read()) parser.feed(part.value);
    } catch {
      // The page's own queries say what is wrong.
      if (!signal.aborted) onGrowth();
    }
  }
}

/** Keeps all that the page shows of the run up to date. */
export function useFollowRun({ id, lastEvent, nodes }: RunGraph): void {
  // A browser opens only six connections to a server, so a hidden tab gives its own up.
  const isVisible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const readLatest = useEffectEvent(() => ({ lastEvent, restMs: Math.min(2000, 200 + nodes.length / 2) }));
  useEffect(() => {
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    let [isStale, isRefreshing] = [false, false];
    void watchLog(id, readLatest().lastEvent, leaving.signal, async () => {
      isStale = true;
      if (isRefreshing) return;
      for (isRefreshing = true; isStale && !leaving.signal.aborted; await sleep(readLatest().restMs)) {
        isStale = false;
        await refreshRun(id);
      }
      isRefreshing = false;
    });
    return () => leaving.abort();
  }, [id, isVisible]);
}
