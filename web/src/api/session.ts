import { useSyncExternalStore } from 'react';

const KEY = 'gatework.token';

interface Session {
  token: string | null;
  /** Why the last one ended, if the person did not end it. */
  refusal?: string | undefined;
}

let session: Session = { token: localStorage.getItem(KEY) };
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const readToken = (): string | null => session.token;
export const useSession = (): Session => useSyncExternalStore(subscribe, () => session);

export function setToken(token: string | null, refusal?: string): void {
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  if (token === session.token) return;
  session = { token, refusal };
  for (const listener of listeners) listener();
}

/** The token in a sign-in link. */
export function findToken(link: string): string | undefined {
  return /#token=([\w.~-]+)/.exec(link)?.[1];
}

/** Takes a token from a sign-in link, now or later, and follows other tabs as they sign in and out. */
export function watchForTokens(onChange: () => void): void {
  const takeFromAddress = (): void => {
    const token = findToken(location.hash);
    if (!token) return;
    history.replaceState(null, '', '#/runs');
    setToken(token);
  };
  subscribe(onChange);
  takeFromAddress();
  addEventListener('popstate', takeFromAddress);
  addEventListener('storage', () => setToken(localStorage.getItem(KEY)));
}
