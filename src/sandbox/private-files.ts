import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** What only its owner may read, which a worker that runs as root could. */
export function listPrivate(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (!stats || stats.isSymbolicLink()) return [];
    // Others must be able to enter a folder, as well as list it.
    const open = stats.isDirectory() ? 0o005 : 0o004;
    if ((stats.mode & open) !== open || name.endsWith('.env')) return join(folder, name);
    return stats.isDirectory() ? listPrivate(join(folder, name)) : [];
  });
}
