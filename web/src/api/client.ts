import { readToken, setToken } from './session.ts';
import type { Action, Input, Output } from './types.ts';

/** The build takes these from the server's own actions. */
declare const API_ROUTES: Record<Action, { method: string; path: string }>;

export class ApiError extends Error {
  /** Absent when no answer came. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

interface Options {
  signal?: AbortSignal | undefined;
  accept?: string;
}

export async function request<Name extends Action>(
  name: Name,
  input: Input<Name>,
  { signal, accept = '*/*' }: Options = {},
): Promise<Response> {
  const { method, path } = API_ROUTES[name];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const address = path.replace(/\{(\w+)\}/g, (_, field: string) => {
    const value = String(fields.get(field));
    fields.delete(field);
    return encodeURIComponent(value);
  });
  const hasBody = method === 'post';
  const query = new URLSearchParams(hasBody ? [] : [...fields].map(([field, value]) => [field, String(value)]));
  const token = readToken();
  const response = await fetch(`api${address}${query.size > 0 ? `?${query}` : ''}`, {
    method,
    signal,
    headers: { accept, authorization: `Bearer ${token}`, ...(hasBody && { 'content-type': 'application/json' }) },
    body: hasBody ? JSON.stringify(Object.fromEntries(fields)) : undefined,
  }).catch((error) => {
    throw signal?.aborted ? error : new ApiError('The server cannot be reached. Is gatework serve still running?');
  });
  if (response.ok) return response;
  const { error = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  if (response.status === 401 && token === readToken()) setToken(null, error);
  throw new ApiError(error, response.status);
}

export async function call<Name extends Action>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  return (await request(name, input, { signal })).json();
}

export async function download<Name extends Action>(name: Name, input: Input<Name>): Promise<void> {
  const response = await request(name, input);
  const [, fileName = 'download'] = /UTF-8''(.+)/.exec(response.headers.get('content-disposition') ?? '') ?? [];
  // A blob has the console's origin, so it gets a type that no browser shows.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: decodeURIComponent(fileName) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
