import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';

/** Globs as people write them in a workflow: `./out`, `out/` and `out` all take the folder, and `!` leaves out. */
export function matchGlobs(globs: string[]): (path: string) => boolean {
  return matchers.memo(JSON.stringify(globs));
}

const matchers = new LRUCache<string, (path: string) => boolean>({
  max: 64,
  memoMethod: (globs) => compileGlobs(JSON.parse(globs)),
});

function compileGlobs(globs: string[]): (path: string) => boolean {
  const match = (patterns: string[]): ((path: string) => boolean) =>
    picomatch(
      patterns.map((glob) => glob.replace(/^\.\//, '').replace(/\/$/, '')).flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true },
    );
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const isIncluded = match(included.length > 0 || globs.length === 0 ? included : ['**']);
  const isExcluded = match(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => isIncluded(path) && !isExcluded(path);
}
