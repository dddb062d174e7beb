import { principalOf } from '../../budget/payer.ts';
import type { RunEvent } from '../../core/events.ts';
import { formatUsd, toUsd } from '../../core/money.ts';
import { clip, toTime } from '../../core/text.ts';
import type { Db, RunRow } from '../../store/tables.ts';
import type { Webhook } from '../../workflow/serving.ts';

const MOST_STEPS = 10;

export type Ending = Extract<RunEvent, { type: 'run.ended' | 'step.ended' }>;

/** It says what happened and where to look. It holds no output. */
export interface Notice {
  type: string;
  timestamp: string;
  data: {
    /** A schedule that could not start one has its own name instead, and no cost. */
    run?: string;
    schedule?: string;
    workflow: string;
    principal: string;
    scripted?: boolean;
    status: string;
    step?: string | undefined;
    reason?: string | undefined;
    costUsd?: number;
    budgetUsd?: number;
    /** For a run: the first of the steps that wait or have failed. */
    steps?: { step: string; status: string; reason?: string | undefined }[];
    url?: string | undefined;
  };
}

/** `names` are those that the workflow goes by: its own, and any that it is registered under. */
export function isWanted({ principals, workflows }: Webhook, principal: string, names: string[]): boolean {
  return (principals?.includes(principal) ?? true) && (workflows?.some((name) => names.includes(name)) ?? true);
}

export async function composeNotice(
  db: Db,
  run: RunRow,
  event: Ending,
  consoleUrl: string | undefined,
): Promise<Notice> {
  const isRun = event.type === 'run.ended';
  const data: Notice['data'] = {
    run: run.id,
    workflow: run.workflow_name,
    principal: principalOf(run.payer),
    scripted: run.scripted === 1,
    status: event.status,
    step: event.step,
    reason: event.reason && clip(event.reason, 1000),
    costUsd: toUsd(isRun ? event.costNanos : run.spent_nanos),
    budgetUsd: toUsd(run.cap_nanos),
    url: consoleUrl && `${consoleUrl.replace(/\/$/, '')}/#/runs/${run.id}`,
  };
  if (isRun && event.status !== 'passed') {
    const rows = await db
      .selectFrom('steps')
      .select(['id', 'status', 'reason'])
      .where('run_id', '=', run.id)
      .where('status', 'in', ['waiting', 'failed'])
      .orderBy('status', 'desc')
      .orderBy('id')
      .limit(MOST_STEPS)
      .execute();
    data.steps = rows.map(({ id, status, reason }) => ({
      step: id,
      status,
      reason: reason ? clip(reason, 1000) : undefined,
    }));
  }
  return { type: `${isRun ? 'run' : 'step'}.${event.status}`, timestamp: toTime(event.at), data };
}

const PHRASES: Record<string, string> = {
  waiting: 'needs a person',
  over_budget: 'has reached its cap',
  cancelled: 'was cancelled',
  paused: 'is paused',
  skipped: 'was skipped',
};

/** For an incoming webhook. Plain-text blocks, so that no reason can mention a channel or hide a link. */
export function toSlack({ data }: Notice): object {
  const title = `${data.workflow}${data.step ? `: ${data.step}` : ''} ${PHRASES[data.status] ?? data.status}`;
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const plain = (text: string, most: number): object => ({ type: 'plain_text', text: clip(text, most), emoji: false });
  const lines = [data.reason, ...(data.steps ?? []).map(({ step, status, reason }) => `${step}: ${reason ?? status}`)];
  const { run, costUsd = 0, budgetUsd = 0, scripted } = data;
  const spend = run
    ? `${run} · ${formatUsd(costUsd)} of ${formatUsd(budgetUsd)}${scripted ? ' (scripted)' : ''}`
    : `The schedule ${data.schedule} started no run`;
  return {
    text: escaped(title),
    mrkdwn: false,
    blocks: [
      { type: 'header', text: plain(title, 150) },
      ...lines.flatMap((line) => (line ? { type: 'section', text: plain(line, 3000) } : [])),
      { type: 'context', elements: [plain(spend, 2000)] },
      ...(data.url
        ? [{ type: 'actions', elements: [{ type: 'button', text: plain('Open the run', 75), url: data.url }] }]
        : []),
    ],
  };
}
