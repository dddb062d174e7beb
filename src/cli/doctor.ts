import { readHost } from './read-host.ts';
import { alignColumns } from './table.ts';
import { defuse, indent, markOf, printJson, printLines } from './terminal.ts';

interface Options {
  json?: boolean;
}

export async function doctor({ json }: Options): Promise<void> {
  const diagnoses = await (await import('../operations/doctor.ts')).diagnose(readHost());
  process.exitCode = diagnoses.every(({ isSound }) => isSound) ? 0 : 1;
  if (json) return printJson(diagnoses.map(({ name, isSound, detail }) => ({ name, passed: isSound, detail })));
  const details = diagnoses.map(({ detail }) => defuse(detail).split('\n'));
  const table = alignColumns(
    diagnoses.map(({ name, isSound }, at) => [
      `${markOf(isSound ? 'passed' : 'failed')} ${name}`,
      details[at]?.[0] ?? '',
    ]),
    [],
  );
  printLines(
    table.flatMap((line, at) => [line, ...(details[at]?.slice(1) ?? []).map((more) => indent(more.trim(), 4))]),
  );
}
