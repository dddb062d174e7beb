import type { CallToolResult } from '@modelcontextprotocol/client';
import { LostOutcome } from '../core/errors.ts';
import type { Ruling } from '../tools/grants.ts';
import { CUT_SHORT_CALL, textOfResult, toFailure } from '../tools/mcp-result.ts';
import type { Premises } from './runtime.ts';
import type { Thread } from './thread.ts';

/** Makes a call to an MCP server, as it was ruled on. With `once`, the caller clears `begun` as it stores the result. */
export async function makeServedCall(
  { served, once }: Premises,
  thread: Thread,
  { id, name }: { id: string; name: string },
  ruling: Ruling,
  signal: AbortSignal,
): Promise<CallToolResult> {
  if (!ruling.isAllowed) return toFailure(ruling.reason);
  if (once) await thread.markBegun([name]);
  const result = await served.call(id, signal);
  if (once && result.isError && textOfResult(result).startsWith(CUT_SHORT_CALL))
    throw new LostOutcome(`The agent's call \`${name}\``);
  return result;
}
