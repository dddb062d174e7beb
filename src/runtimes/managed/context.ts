import type { RemoteState } from '../../core/checkpoint.ts';
import type { ManagedApi } from '../../gateway/managed-client.ts';
import type { SessionPass } from '../../gateway/session-pass.ts';
import type { ConversationOptions, Premises } from '../runtime.ts';
import type { History } from './history.ts';

/** What the parts of one managed conversation share. */
export interface Context extends ConversationOptions, Premises {
  pass: SessionPass;
  api: ManagedApi;
  history: History;
  signal: AbortSignal;
}

export function remoteOf({ thread }: Context): RemoteState {
  return thread.state.remote ?? { messages: 0, holds: [], outputs: [] };
}

/** Resolves when the change is on disk. */
export function saveRemote(context: Context, change: Partial<RemoteState>): Promise<void> {
  context.thread.save({ remote: { ...remoteOf(context), ...change } });
  return context.journal.clear();
}

export async function findListed<T>(items: AsyncIterable<T>, isWanted: (item: T) => boolean): Promise<T | undefined> {
  for await (const item of items) if (isWanted(item)) return item;
  return undefined;
}
