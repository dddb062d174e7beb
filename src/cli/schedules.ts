import { findBackend } from '../operations/host.ts';
import { listSchedules } from '../operations/schedules.ts';
import { readHost } from './read-host.ts';
import { alignColumns } from './table.ts';
import { defuse, formatTime, indent, oneLine, paint, printJson } from './terminal.ts';

export async function schedules({ json }: { json?: boolean }): Promise<void> {
  const host = readHost();
  const backend = await findBackend(host);
  const views = await listSchedules(host, backend).finally(() => backend?.close());
  if (json) return printJson(views);
  const blocks = views.map(({ name, workflow, cron, timezone, nextAt, problem, ticks }) =>
    [
      `${paint('bold', name)} runs ${workflow} at "${cron}" in ${timezone}${nextAt ? `, next at ${formatTime(nextAt)}` : ''}`,
      ...(problem ? [paint('red', indent(`It could not start here now:\n${defuse(problem)}`, 2))] : []),
      ...alignColumns(
        ticks.map(({ dueAt, outcome, run, status, reason }) => [
          `  ${formatTime(dueAt)}`,
          status ?? outcome,
          oneLine(run ?? reason ?? ''),
        ]),
      ),
    ].join('\n'),
  );
  process.stdout.write(`${blocks.join('\n\n') || 'gatework.yaml has no schedules.'}\n`);
}
