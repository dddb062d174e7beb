import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { codeOf } from '../core/errors.ts';

/** As many as Linux follows. */
const MOST_LINKS = 40;

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a path really leads, through every link, even if its last parts do not exist yet. */
export function followLinks(path: string): Promise<string> {
  let links = 0;
  const follow = (way: string): Promise<string> =>
    realpath(way).catch(async (error) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      const parent = await follow(dirname(way));
      const last = join(parent, basename(way));
      const target = await readlink(last).catch(() => undefined);
      if (!target) return last;
      // The system finds no loop that passes through a missing folder.
      if (++links > MOST_LINKS) throw new Error(`The links on the way to ${path} go round in a loop.`);
      // Not joined, since that would cancel a link against the `..` after it.
      return follow(isAbsolute(target) ? target : `${parent}/${target}`);
    });
  return follow(path);
}
