import { UsageError } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import { writtenPaths } from '../../core/files.ts';
import type { JsonObject } from '../../core/json.ts';
import { toTime } from '../../core/text.ts';
import { readDefinition } from '../../store/definitions.ts';
import { readEventRows } from '../../store/events.ts';
import { listArtifacts } from '../copy-artifacts.ts';
import type { Backend, Host } from '../host.ts';
import { type MarkedDocument, viewClaims } from '../view-claims.ts';
import { viewGraph } from '../view-graph.ts';
import { type RunView, viewRun } from '../view-run.ts';
import type { StepView } from '../view-step.ts';
import { listWaivers, type WaiverView } from '../waivers.ts';

export const REPORT_FORMATS = ['html', 'markdown'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface ReportedStep extends StepView {
  id: string;
  /** What its place in the report is called. */
  anchor: string;
  isCritical: boolean;
  /** None unless it passed. */
  documents: MarkedDocument[];
}

/** All that a report says, in no format. */
export interface Report {
  run: RunView;
  description: string | undefined;
  inputs: JsonObject;
  steps: ReportedStep[];
  /** Later steps first, since they hold the conclusions. */
  results: ReportedStep[];
  waivers: WaiverView[];
  decisions: { at: string; step: string; by: string; what: string; reason: string | undefined }[];
  artifacts: string[];
  /** Why there is no list of them. */
  clash?: string;
  /** The hash of the log's last event. */
  head: string;
}

export async function writeReport(host: Host, backend: Backend, id: string, format: ReportFormat): Promise<string> {
  const report = await gatherReport(host, backend, id);
  return format === 'html'
    ? (await import('./html.ts')).formatHtml(report)
    : (await import('./markdown.ts')).formatMarkdown(report);
}

async function gatherReport(host: Host, backend: Backend, id: string): Promise<Report> {
  const { db } = backend.store;
  const run = await viewRun(backend, id);
  const { workflow, inputs } = await readDefinition(db, id);
  const { criticalPath, nodes } = await viewGraph(backend, id);
  const critical = new Set(criticalPath);
  const silent = new Set(
    nodes.filter(({ kind }) => ['approval', 'joint', 'plan'].includes(kind)).map((node) => node.id),
  );
  const steps: ReportedStep[] = [];
  for (const [stepId, view] of Object.entries(run.steps)) {
    const anchor = `s${steps.length + 1}`;
    const cite = (number: number): string => `<sup><a href="#${anchor}-${number}">${number}</a></sup>`;
    const hasWork =
      view.status === 'passed' && view.instances === undefined && (!silent.has(stepId) || view.files.length > 0);
    const documents = hasWork ? await viewClaims(db, { runId: id, stepId }, cite) : [];
    steps.push({ ...view, id: stepId, anchor, isCritical: critical.has(stepId), documents });
  }
  const [last] = await readEventRows(db, id, run.lastEvent - 1, 1);
  return {
    run,
    description: workflow.description,
    inputs,
    steps,
    results: steps.filter(({ documents }) => documents.length > 0).reverse(),
    waivers: listWaivers(run.steps),
    decisions: await listDecisions(backend, id),
    ...(await listFiles(host, backend, id)),
    head: last?.hash ?? '',
  };
}

function listFiles(host: Host, { store }: Backend, id: string): Promise<Pick<Report, 'artifacts' | 'clash'>> {
  return listArtifacts(host, store.forRun(id), undefined).then(
    (files) => ({ artifacts: writtenPaths(files) }),
    (error) => (error instanceof UsageError ? { artifacts: [], clash: error.message } : Promise.reject(error)),
  );
}

/** From the log, which also has the decisions that later ones replaced. */
async function listDecisions({ store: { db } }: Backend, id: string): Promise<Report['decisions']> {
  const rows = await db
    .selectFrom('events')
    .select(['at', 'step_id', 'body_json'])
    .where('run_id', '=', id)
    .where('type', '=', 'step.decided')
    .orderBy('seq')
    .execute();
  return rows.map(({ at, step_id, body_json }) => {
    const { action, by, reason, replaced, retry }: Extract<RunEvent, { type: 'step.decided' }> = JSON.parse(body_json);
    const more = replaced ? `, and replaced ${replaced.join(', ')}` : retry ? `, and sent ${retry} back` : '';
    return { at: toTime(at), step: step_id ?? '', by, what: `${action}${more}`, reason };
  });
}
