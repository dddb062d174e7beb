/** Rejects with the signal's reason as soon as it aborts, whether or not the work heeds it. */
export function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const settled = new AbortController();
  return new Promise<T>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { signal: settled.signal });
    work().then(resolve, reject);
  }).finally(() => settled.abort());
}
