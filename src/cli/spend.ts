import { UsageError } from '../core/errors.ts';
import { formatUsd } from '../core/money.ts';
import { DIMENSIONS, type Dimension, readSpend } from '../operations/spend.ts';
import { suggest } from '../workflow/suggest.ts';
import { withExistingBackend } from './backend.ts';
import { alignColumns } from './table.ts';
import { oneLine, paint, printJson, printLines } from './terminal.ts';

interface Options {
  json?: boolean;
}

export async function spend(
  options: Options & { by: string; since?: string; as?: string; scripted?: boolean },
): Promise<void> {
  const by = [...new Set(options.by.split(/[\s,]+/).filter(Boolean))] as Dimension[];
  const unknown = by.find((name) => !DIMENSIONS.includes(name));
  if (unknown) throw new UsageError(`Spend cannot be shown by ${unknown}. ${suggest(unknown, [...DIMENSIONS], '')}`);
  const since = options.since === undefined ? undefined : new Date(options.since);
  if (since && since.toJSON()?.slice(0, 10) !== options.since)
    throw new UsageError('Give --since as a UTC day, such as 2027-01-31.');
  const found = await withExistingBackend((backend) =>
    readSpend(backend, { by, since, principal: options.as, scripted: options.scripted }),
  );
  if (options.json) return printJson(found);

  const rows = found.rows.map((row) => [
    ...by.map((key) => oneLine(row[key] ?? (row.calls === null ? '(pruned)' : ''))),
    row.calls?.toLocaleString('en-US') ?? '',
    formatUsd(row.costUsd),
    row.estimatedUsd > 0 ? paint('dim', `${formatUsd(row.estimatedUsd)} estimated`) : '',
  ]);
  const header = [...by, 'calls', 'cost'].map((name) => paint('dim', name.toUpperCase()));
  printLines([
    ...(rows.length > 0 ? [...alignColumns([header, ...rows], [by.length, by.length + 1]), ''] : []),
    `${formatUsd(found.costUsd)} in all${options.scripted ? ', on scripted models' : ''}`,
    ...found.caps.map(
      ({ principal, period, capUsd, spentUsd }) =>
        `${principal} has used ${formatUsd(spentUsd)} of its ${formatUsd(capUsd)} ${period} cap`,
    ),
  ]);
}
