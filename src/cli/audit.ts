import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import { type Audit, exportLog, verifyExport, verifyStore } from '../operations/audit.ts';
import { withExistingBackend } from './backend.ts';
import { alignColumns } from './table.ts';
import { markOf, oneLine, printJson, printLines } from './terminal.ts';

interface Options {
  json?: boolean;
}

export async function verify(
  ids: string[],
  { json, file, head = [] }: Options & { file?: string; head?: string[] },
): Promise<void> {
  if (file !== undefined && ids.length > 0) throw new UsageError('Name runs or give --file, not both.');
  const anchors = new Set(head);
  const audits: Audit[] =
    file === undefined
      ? await withExistingBackend((backend) => verifyStore(backend, ids, anchors))
      : await verifyExport(
          createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY }),
          anchors,
        ).catch((error) => {
          throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
        });
  if (audits.length === 0 && anchors.size === 0) throw new UsageError('There are no events to check.');
  const passed = anchors.size === 0 && audits.every(({ fault }) => !fault);
  process.exitCode = passed ? 0 : 1;
  if (json) return printJson({ passed, runs: audits, missingHeads: [...anchors] });
  printLines([
    ...alignColumns(
      audits.map(({ id, events, head: hash, fault }) => [
        `${markOf(fault ? 'failed' : 'passed')} ${oneLine(id)}`,
        fault ?? `${count(events, 'event')}, head ${hash}`,
      ]),
      [],
    ),
    ...[...anchors].map((hash) => `${markOf('failed')} No sound chain has the head ${oneLine(hash)}.`),
  ]);
}

export function exportEvents(ids: string[]): Promise<void> {
  return withExistingBackend((backend) =>
    pipeline(Readable.from(exportLog(backend, ids)), process.stdout, { end: false }).catch((error) => {
      if (codeOf(error) !== 'EPIPE') throw error;
    }),
  );
}
