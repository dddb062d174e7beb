import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { type ReportFormat, writeReport } from '../operations/report/report.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { saveFile } from './save-file.ts';
import { defuse, printJson, showPath } from './terminal.ts';

export function report(id: string, options: { format?: ReportFormat; out?: string; json?: boolean }): Promise<void> {
  const host = readHost();
  const format = options.format ?? (/\.(md|markdown)$/i.test(options.out ?? '') ? 'markdown' : 'html');
  const { out = `${id}.report.${format === 'html' ? 'html' : 'md'}`, json } = options;
  if (json && out === '-') throw new UsageError('With --json the report needs a file.');
  return withBackendOf(host, id, async (backend) => {
    const text = await writeReport(host, backend, id, format);
    if (out === '-') return void process.stdout.write(process.stdout.isTTY ? defuse(text) : text);
    await saveFile(out, text);
    if (json) printJson({ file: resolve(out), format });
    else process.stdout.write(`Wrote ${showPath(resolve(out))}\n`);
  });
}
