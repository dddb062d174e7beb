import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { approveStep } from '../operations/approve-step.ts';
import type { Backend, Host } from '../operations/host.ts';
import { requireMeans } from '../operations/lacks.ts';
import { rejectStep } from '../operations/reject-step.ts';
import { tellStep } from '../operations/tell-step.ts';
import { viewRun } from '../operations/view-run.ts';
import { tidyUp } from '../operations/work-on-run.ts';
import { readDefinition } from '../store/definitions.ts';
import { readTextFile } from '../workflow/text-file.ts';
import { attend } from './attend.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';
import { printJson } from './terminal.ts';

interface Options {
  json?: boolean;
  resume?: boolean;
  reason?: string;
  subject?: string;
}

export function approve(
  id: string,
  step: string,
  options: Options & { output?: string; outputFile?: string; file?: string[] },
): Promise<void> {
  const host = readHost();
  const { reason, subject, file: files, outputFile } = options;
  return withBackendOf(host, id, async (backend) => {
    const content = outputFile === undefined ? { text: options.output } : await readTextFile(resolve(outputFile));
    if ('fault' in content) throw new UsageError(`The file ${outputFile} ${content.fault}.`);
    await approveStep(host, backend, { id, step, output: content.text, files, reason, subject });
    await followUp(host, backend, id, `${step} is approved.`, options);
  });
}

export function reject(id: string, step: string, options: Options & { retry?: string | true }): Promise<void> {
  const host = readHost();
  const { reason, subject, retry } = options;
  return withBackendOf(host, id, async (backend) => {
    await rejectStep(host, backend, { id, step, reason, subject, retry: retry === true ? step : retry });
    await followUp(
      host,
      backend,
      id,
      retry ? `${retry === true ? step : retry} is sent back.` : `${step} is rejected.`,
      options,
    );
  });
}

export function tell(id: string, step: string, text: string, options: Options): Promise<void> {
  const host = readHost();
  return withBackendOf(host, id, async (backend) => {
    await tellStep(host, backend, id, step, text);
    await followUp(host, backend, id, `${step} gets that at its next turn, and cannot pass before.`, options);
  });
}

/** A decision starts no work unless asked. If it leaves none to do, the run is brought to its end. */
async function followUp(host: Host, backend: Backend, id: string, done: string, options: Options): Promise<void> {
  const { db } = backend.store;
  if (options.resume) {
    (options.json ? process.stderr : process.stdout).write(`${done}\n`);
    await requireMeans(host, db, id, await readDefinition(db, id));
    return attend(host, backend, id, options);
  }
  await tidyUp(host, backend, id);
  const view = await viewRun(backend, id);
  if (options.json) return printJson(view);
  const next = view.endedAt
    ? `The run's status is ${view.status}.${view.status === 'passed' ? '' : ` For what to do next: gatework status ${id}`}`
    : `Unless a worker serves this store: gatework resume ${id}`;
  process.stdout.write(`${[done, ...(view.endedAt || view.unattended || view.resumeAt ? [next] : [])].join('\n')}\n`);
}
