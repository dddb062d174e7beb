import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { convertPathToPattern, globbyStream } from 'globby';
import { LIMITS } from '../core/limits.ts';
import { followLinks } from '../sandbox/paths.ts';
import { findObjection, type Grants } from './grants.ts';

/** This follows every command, so the search is kept small. */
const MOST = { files: 200, bytes: LIMITS.outputBytes * 4, printedLines: 200 };

/**
 * A command that searches a source for a figure has that figure in its own words, like one that makes it up.
 * The difference is that what it printed really is in a granted file. Returns those files' own lines.
 */
export async function findRealLines(command: string, output: string, grants: Grants): Promise<Map<string, string>> {
  const lines = output.split('\n', MOST.printedLines);
  const printed = new Set(
    lines.flatMap((line) =>
      [line, line.replace(/^\s*\d+[:\t-]/, ''), line.replace(/^[^:]+:(\d+:)?/, '')].map((text) => text.trim()),
    ),
  );
  printed.delete('');
  const found = new Map<string, string>();
  let bytes = 0;
  for (const file of printed.size > 0 ? await listNamedFiles(command, grants) : []) {
    const { size } = await stat(file);
    if (bytes + size > MOST.bytes) continue;
    bytes += size;
    const content = await readFile(file, 'utf8');
    const starts = [...printed]
      .map((text) => content.indexOf(text))
      .filter((at) => at >= 0)
      .map((at) => content.lastIndexOf('\n', at) + 1);
    const real = [...new Set(starts)]
      .sort((a, b) => a - b)
      .map((start) => content.slice(start, start + 10_000).split('\n', 1)[0]);
    if (real.length > 0) found.set(file, real.join('\n'));
  }
  return found;
}

/** The files that the command's words could name, from the workspace or from a folder that it changes to. */
async function listNamedFiles(command: string, grants: Grants): Promise<Set<string>> {
  const words = [...command.matchAll(/(?:"[^"]*"|'[^']*'|[^\s;|&<>()"'])+/g)].map(([word]) =>
    word.replace(/["']/g, ''),
  );
  const folders = [
    grants.workspace,
    ...words.filter((_, at) => words[at - 1] === 'cd').map((word) => resolve(grants.workspace, word)),
  ];
  const files = new Set<string>();
  for (const path of folders.flatMap((folder) =>
    words.filter((word) => /[./*]/.test(word)).map((word) => resolve(folder, word)),
  )) {
    const root = await followLinks(path.replace(/\/[^/]*\*.*/, '')).catch(() => undefined);
    if (!root || findObjection(grants, root, 'read')) continue;
    const pattern = path
      .split('*')
      .map((part) => part && convertPathToPattern(part))
      .join('*');
    for await (const match of globbyStream(pattern, {
      absolute: true,
      followSymbolicLinks: false,
      suppressErrors: true,
    })) {
      const file = await followLinks(String(match));
      if (!findObjection(grants, file, 'read') && files.add(file).size === MOST.files) return files;
    }
  }
  return files;
}
