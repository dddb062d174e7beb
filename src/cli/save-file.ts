import { writeFile } from 'node:fs/promises';
import { messageOf, UsageError } from '../core/errors.ts';

/** For what `--out` names. */
export async function saveFile(path: string, text: string): Promise<void> {
  await writeFile(path, text).catch((error) => {
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}`);
  });
}
