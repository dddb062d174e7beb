import { useCallback, useEffect, useState, useSyncExternalStore } from 'react';
import { useSearchParams } from 'react-router';

const phone = matchMedia('(width < 760px)');

function watchWidth(listener: () => void): () => void {
  phone.addEventListener('change', listener);
  return () => phone.removeEventListener('change', listener);
}

export const useIsPhone = (): boolean => useSyncExternalStore(watchWidth, () => phone.matches);

/** The time, read again at this interval. Without one it stands still. */
export function useNow(everyMs: number | undefined): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (everyMs === undefined) return undefined;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** The value, once it has stayed the same for this long. */
export function useSettled<Value>(value: Value, ms: number, first: Value = value): Value {
  const [settled, setSettled] = useState(first);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** Whether a list may ask for its next page: it is reading none, and has not just failed to. */
export function useIsRested({ isFetching, errorUpdatedAt }: { isFetching: boolean; errorUpdatedAt: number }): boolean {
  return useSettled(errorUpdatedAt, 3000) === errorUpdatedAt && !isFetching;
}

type Choices = Record<string, string | undefined>;

/** What a page has chosen is kept in its address, so that it can be linked to. An empty value removes a choice. */
export function useChoices(): [Choices, (changes: Choices) => void] {
  const [params, setParams] = useSearchParams();
  const choose = useCallback(
    (changes: Choices) => {
      // From the address itself, which is ahead of the last render when two changes come quickly.
      const current = Object.fromEntries(new URLSearchParams(location.hash.split('?')[1]));
      const kept = Object.entries({ ...current, ...changes }).filter((entry): entry is [string, string] => !!entry[1]);
      // Back closes a step's panel, which on a phone looks like a page.
      setParams(kept, { replace: !changes.step || !!current.step });
    },
    [setParams],
  );
  return [Object.fromEntries(params), choose];
}
