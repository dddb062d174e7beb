import { resolve } from 'node:path';
import { Document } from 'yaml';
import { UsageError } from '../core/errors.ts';
import { toText } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { type Recording, recordRun } from '../operations/record/record.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { saveFile } from './save-file.ts';
import { defuse, printJson, quoteForShell, showPath } from './terminal.ts';

export function record(id: string, { out, json }: { out?: string; json?: boolean }): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    const recording = await recordRun(host, backend, id);
    const { script, notes, origin } = recording;
    if (out !== undefined && origin?.file && resolve(out) === resolve(origin.cwd, origin.file))
      throw new UsageError(`${out} is the run's workflow. Give the script another name.`);
    const command = formatReplay(recording, out ?? 'THIS_FILE');
    const document = new Document(script, { aliasDuplicateObjects: false });
    const heading = [
      `What the models said in the run ${id}.`,
      ...(command ? [`To replay it: ${command}`] : []),
      ...notes,
    ];
    document.commentBefore = defuse(heading.join('\n')).replace(/^/gm, ' ');
    const text = document.toString({ lineWidth: 0 });
    if (Buffer.byteLength(text) > LIMITS.scriptBytes)
      notes.push(`The script is over ${formatBytes(LIMITS.scriptBytes)}, and must be shortened before it can be used.`);
    if (out !== undefined) await saveFile(out, text);
    if (json) return printJson({ ...(out === undefined ? { script } : { file: resolve(out) }), notes });
    for (const note of notes) process.stderr.write(`note: ${defuse(note)}\n`);
    if (out === undefined) process.stdout.write(process.stdout.isTTY ? defuse(text) : text);
    else
      process.stdout.write(`Wrote ${showPath(resolve(out))}\n${command ? `To replay it: ${defuse(command)}\n` : ''}`);
  });
}

/** `undefined` for a run that was started from no file. */
function formatReplay({ origin, principal }: Recording, script: string): string | undefined {
  if (!origin?.file) return undefined;
  const inputs = Object.entries(origin.inputs).flatMap(([name, value]) => ['-i', `${name}=${toText(value)}`]);
  const as = principal === DEFAULT_PRINCIPAL.id ? [] : ['--as', principal];
  return ['gatework', 'run', origin.file, '--script', script, ...as, ...inputs].map(quoteForShell).join(' ');
}
