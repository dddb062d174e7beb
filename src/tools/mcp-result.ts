import type { CallToolResult } from '@modelcontextprotocol/client';
import { isObject, toText } from '../core/json.ts';
import { clipMiddle } from '../core/text.ts';

/** About 25,000 tokens. All of a result is evidence all the same. */
const LONGEST_SHOWN = 100_000;
/** Claude Code puts a longer result in a file. */
export const LONGEST_INLINE = 45_000;
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Starts the error of a call that may or may not have taken effect. */
export const CUT_SHORT_CALL = 'The call was cut short';

export function toFailure(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] };
}

/** The text in an MCP result, or in its list of content alone. */
export function textOfResult(result: unknown): string {
  if (typeof result === 'string') return result;
  const blocks = [isObject(result) ? result.content : result].flat().filter(isObject);
  const texts = blocks.flatMap((block) => {
    const text = block.text ?? (isObject(block.resource) ? block.resource.text : undefined);
    return text === undefined ? (block.type === 'resource_link' ? JSON.stringify(block) : []) : toText(text);
  });
  return texts.join('\n') || toText(isObject(result) ? result.structuredContent : undefined);
}

/** For an agent that could not read the file in which Claude Code puts a long result. */
export function clipResult(result: CallToolResult): CallToolResult {
  const text = textOfResult(result);
  if (text.length <= LONGEST_INLINE) return result;
  const images = result.content.filter(({ type }) => type === 'image');
  return { isError: result.isError, content: [{ type: 'text', text: clipMiddle(text, LONGEST_INLINE) }, ...images] };
}

/** As the content of a `tool_result` for the Messages API. */
export function toResultBlocks(result: CallToolResult): object[] {
  const images = result.content.flatMap((block) =>
    block.type === 'image' && IMAGE_TYPES.includes(block.mimeType) && !result.isError
      ? { type: 'image', source: { type: 'base64', media_type: block.mimeType, data: block.data } }
      : [],
  );
  const unshown = result.content.flatMap((block) =>
    block.type === 'resource' && 'blob' in block.resource
      ? `(${block.resource.uri}, ${block.resource.mimeType ?? 'binary'}, which cannot be shown)`
      : [],
  );
  const text = [clipMiddle(textOfResult(result), LONGEST_SHOWN), ...unshown].join('\n').trim();
  return [{ type: 'text', text: text || '(no text)' }, ...images];
}
