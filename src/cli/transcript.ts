import { toText } from '../core/json.ts';
import { clip } from '../core/text.ts';
import type { Turn } from '../core/turns.ts';
import { type ConversationView, readTranscript } from '../operations/read-transcript.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { defuse, indent, oneLine, paint, printJson } from './terminal.ts';

/** Of a tool call's arguments and its result. `--json` has all of both. */
const TOOL_LENGTH = 1000;

export function transcript(id: string, step: string, options: { json?: boolean; delegation?: string }): Promise<void> {
  return withBackendOf(readHost(), id, async (backend) => {
    const found = await readTranscript(backend, id, { step, delegation: options.delegation });
    if (options.json) return printJson(found);
    process.stdout.write(
      `${found.conversations.map(formatConversation).join('\n\n') || `No agent has spoken in ${found.step}.`}\n`,
    );
  });
}

function formatConversation({ kind, agent, delegation, attempt, isFromLog, turns }: ConversationView): string {
  const notes = [kind, attempt > 1 && `attempt ${attempt}`, isFromLog && 'as the log has it'].filter(Boolean);
  const title = paint('bold', `== ${oneLine(delegation ?? agent)} (${notes.join(', ')})`);
  return [title, ...turns.map(formatTurn)].join('\n\n');
}

function formatTurn({ role, text, toolCalls }: Turn): string {
  const calls = toolCalls.flatMap(({ tool, arguments: input, result }) => [
    `  ${paint('cyan', `→ ${oneLine(tool)}`)} ${clip(oneLine(toText(input)), TOOL_LENGTH)}`,
    paint(result?.isError ? 'red' : 'dim', indent(defuse(clip(result?.text ?? '(no result)', TOOL_LENGTH)), 4)),
  ]);
  return [paint('dim', `${role}:`), indent(defuse(text), 2), ...calls].filter(Boolean).join('\n');
}
