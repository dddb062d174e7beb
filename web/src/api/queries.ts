import {
  QueryClient,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import type { Scope } from '../../../src/core/scopes.ts';
import { ApiError, call, request } from './client.ts';
import type { Action, Input, Output } from './types.ts';

/** How often a page that has no event stream asks again. */
export const POLL_MS = 3000;

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so being offline says nothing.
    mutations: { networkMode: 'always' },
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && error instanceof ApiError && (error.status ?? 500) >= 500,
    },
  },
});

/** All that is known of a run is under one key, so that one call refreshes it. */
function keyOf(name: Action, input: object): unknown[] {
  return 'run' in input ? ['run', input.run, name, input] : [name, input];
}

export function refreshRun(run: string): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['run', run] });
}

export function useApi<Name extends Action>(
  name: Name,
  input: Input<Name>,
  options: Omit<UseQueryOptions<Output<Name>>, 'queryKey'> = {},
): UseQueryResult<Output<Name>> {
  return useQuery({ queryKey: keyOf(name, input), queryFn: ({ signal }) => call(name, input, signal), ...options });
}

/** Every item of a list that comes in pages. */
export function useWholeList<Name extends 'listArtifacts' | 'listInbox', Item>(
  name: Name,
  input: Input<Name>,
  pick: (page: Output<Name>) => Item[],
  refetchInterval?: number,
): UseQueryResult<Item[]> {
  return useQuery({
    queryKey: [...keyOf(name, input), 'whole'],
    refetchInterval,
    async queryFn({ signal }) {
      const items: Item[] = [];
      let cursor: string | undefined;
      do {
        const page = await call(name, { ...input, cursor }, signal);
        items.push(...pick(page));
        cursor = page.next;
      } while (cursor);
      return items;
    },
  });
}

/** Stays pending until the page shows what it changed. */
export function useAction<Name extends Action>(
  name: Name,
  onDone?: (output: Output<Name>) => void,
): UseMutationResult<Output<Name>, Error, Input<Name>> {
  return useMutation({
    mutationFn: (input) => call(name, input),
    async onSuccess(output) {
      await queryClient.invalidateQueries();
      onDone?.(output);
    },
  });
}

export function useCan(scope: Scope): boolean {
  return useApi('getCaller', {}, { staleTime: Number.POSITIVE_INFINITY }).data?.scopes.includes(scope) ?? false;
}

/** Exactly as it is stored, so that it can be edited. */
export async function readFileText(file: Input<'downloadArtifact'>): Promise<string> {
  const bytes = await (await request('downloadArtifact', file)).arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${file.path} is not text. Download it to see it.`);
  }
}
