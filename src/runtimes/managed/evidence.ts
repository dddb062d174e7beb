import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { posix } from 'node:path';
import type { BetaManagedAgentsAgentToolResultEvent } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { Evidence } from '../../core/evidence.ts';
import { toText } from '../../core/json.ts';
import { WRITING_TOOLS } from '../../core/principal.ts';
import type { ToolCall } from '../../tools/tool-evidence.ts';
import type { Toolbox } from '../../tools/toolbox.ts';
import { toPageEvidence, toSnippetEvidence } from '../../tools/web-evidence.ts';
import { MOUNTS } from './conventions.ts';
import { findOriginal, resolveRemote } from './mounts.ts';

type Blocks = NonNullable<BetaManagedAgentsAgentToolResultEvent['content']>;

export function textOfBlocks(blocks: readonly (Blocks[0] | { type: 'redacted' })[]): string {
  return blocks
    .flatMap((block) => {
      if (block.type === 'search_result') return [block.title, ...block.content.map(({ text }) => text)];
      if (block.type === 'document') return block.source.type === 'text' ? block.source.data : [];
      return block.type === 'text' ? block.text : [];
    })
    .join('\n');
}

/** What a built-in tool showed that no model wrote. Of the container's files, only the copies of ours count. */
export async function listRemoteEvidence(toolbox: Toolbox, call: ToolCall, blocks: Blocks): Promise<Evidence[]> {
  const { tool, input } = call;
  const text = textOfBlocks(blocks);
  if (tool === 'WebFetch') return [toPageEvidence(toText(input.url), text)];
  if (tool === 'WebSearch')
    return blocks.flatMap((block) =>
      block.type === 'search_result' ? toSnippetEvidence(block.source, textOfBlocks([block])) : [],
    );
  const computed: Evidence = { kind: 'computed', origin: { label: tool }, text };
  if (tool === 'Bash') {
    // With our own paths in it, the lines that it printed can be found in the originals.
    const command = toText(input.command).replaceAll(`${MOUNTS.granted}/`, '/').replaceAll(MOUNTS.workspace, '.');
    const found = await toolbox.findEvidence({ ...call, input: { command } }, { stdout: text });
    return [
      ...found.filter(({ mayRepeat }) => mayRepeat === undefined),
      { ...computed, mayRepeat: toText(input.command) },
    ];
  }
  if (WRITING_TOOLS.includes(tool)) return [];

  const { grants } = toolbox;
  const remote = resolveRemote(tool === 'Read' ? input.file_path : input.path);
  const path = findOriginal(grants, remote);
  if (!path || path !== (await realpath(path).catch(() => undefined))) return [];
  const local = { tool, path, input: { pattern: input.pattern } };
  if (tool === 'Read') return toolbox.findEvidence(local, await readOriginal(path, input.view_range));
  if (tool === 'Glob') {
    const found = text.split('\n').flatMap((line) => (line && findOriginal(grants, posix.resolve(remote, line))) || []);
    const filenames = found.filter((file) => existsSync(file));
    return filenames.length > 0 ? toolbox.findEvidence(local, { numFiles: filenames.length, filenames }) : [];
  }
  // A command could have put a file of its own among the copies.
  if (grants.tools.includes('Bash')) return [computed];
  const [from, to] = (await stat(path)).isFile() ? [`${remote}:`, ''] : [`${remote}/`, `${path}/`];
  const lines = text.split('\n').map((line) => (line.startsWith(from) ? to + line.slice(from.length) : line));
  return toolbox.findEvidence(local, { mode: 'content', content: lines.join('\n') });
}

/** From our own file, and not from the result, whose form the service does not promise. */
async function readOriginal(path: string, range: unknown): Promise<object> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || bytes.includes(0) || path.toLowerCase().endsWith('.pdf')) return {};
  const [first = 1, last = 0] = Array.isArray(range) ? range.map(Number) : [];
  const lines = String(bytes).split('\n');
  return {
    type: 'text',
    file: { content: lines.slice(Math.max(0, first - 1), last > 0 ? last : undefined).join('\n') },
  };
}
