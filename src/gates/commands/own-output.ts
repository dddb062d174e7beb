import type { Trail } from '../../core/evidence.ts';
import { OwnFiles } from './own-files.ts';
import { Shell } from './shell.ts';

function readsOutside(command: string, files: OwnFiles): boolean {
  try {
    return new Shell(files).run(command).flow === 'outside';
  } catch (error) {
    // A command that is nested too deeply to follow proves nothing.
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/**
 * Takes out the output of each command that read nothing from outside, such as `echo $((275 + 1))`.
 * Trails must come ancestors first, since a step can read the files that models wrote before it.
 */
export function dropOwnOutput(trails: Trail[]): Trail[] {
  const files = new OwnFiles();
  return trails.map(({ step, evidence }) => {
    const isOwn = new Map<string | undefined, boolean>();
    return {
      step,
      evidence: evidence.filter(({ kind, origin: { label, file, path = file }, text, mayRepeat }) => {
        if (kind !== 'model') return !(kind === 'computed' && isOwn.get(mayRepeat));
        if (label === 'Bash') isOwn.set(text, !readsOutside(text, files));
        else if (path) files[label === 'Write' ? 'write' : 'append'](path, { flow: 'written', text });
        return true;
      }),
    };
  });
}
