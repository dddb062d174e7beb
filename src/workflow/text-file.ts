import { readFile, stat } from 'node:fs/promises';
import { codeOf, messageOf } from '../core/errors.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read by this user',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text, so save it as UTF-8',
};

/** A file that a person wrote, or the rest of a sentence about why it cannot be had. */
export async function readTextFile(
  path: string,
  maxBytes = LIMITS.fileBytes,
): Promise<{ text: string } | { fault: string }> {
  try {
    if ((await stat(path)).size > maxBytes) return { fault: `is larger than ${formatBytes(maxBytes)}` };
    return {
      text: new TextDecoder('utf-8', { fatal: true })
        .decode(await readFile(path))
        .replaceAll('\r\n', '\n')
        .replaceAll('\r', '\n'),
    };
  } catch (error) {
    return { fault: REASONS[codeOf(error) ?? ''] ?? `cannot be read: ${messageOf(error)}` };
  }
}
