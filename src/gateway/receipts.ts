import { partOf } from '../core/checkpoint.ts';
import { hashOf } from '../store/blobs.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { MessagesRequest } from './request.ts';
import type { Receipts } from './services.ts';

/**
 * For calls that stand alone, such as a judge's, which a later attempt will ask in the same words.
 * Asking twice in one attempt is deliberate, as with votes, so each asking has its own receipt.
 */
export function keepByRequest(checkpoint: Checkpoint, scope: string): Receipts {
  const answered = new Map<string, number>();
  const next = ({ model, system, messages }: MessagesRequest): { key: `paid ${string}`; use(): void } => {
    const hash = hashOf(JSON.stringify([scope, model, system, messages]));
    const times = answered.get(hash) ?? 0;
    return { key: `paid ${hash} ${times}`, use: () => answered.set(hash, times + 1) };
  };
  return {
    async find(request) {
      if (checkpoint.isEmpty) return undefined;
      const { key, use } = next(request);
      const paid = checkpoint.get(key);
      if (paid) use();
      return paid;
    },
    keep(request, completion) {
      const { key, use } = next(request);
      use();
      return checkpoint.prepare(partOf(key, completion));
    },
  };
}
