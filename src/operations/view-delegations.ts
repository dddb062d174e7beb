import { countAllTokens } from '../budget/cost.ts';
import { type DelegationEnd, delegationIdOf, type NewEvent } from '../core/events.ts';
import { toUsd } from '../core/money.ts';
import type { StepStatus } from '../core/run.ts';
import type { Db } from '../store/tables.ts';

export interface DelegationView {
  /** As `readTranscript` takes it. */
  id: string;
  agent: string;
  description: string;
  status: DelegationEnd | 'running';
  reason?: string | undefined;
  /** Of its own calls. Its judges' are the step's. */
  costUsd: number;
  /** Read and written by those calls. */
  tokens: number;
  /** The last tool that it called, and on what. */
  lastTool?: string | undefined;
}

type Body = Extract<NewEvent, { type: `delegation.${string}` | 'tool.call.pre' }>;

/** From the log. A delegation that a crash left with no end counts as stopped. */
export async function addDelegations(
  db: Db,
  runId: string,
  steps: Map<string, { status: StepStatus; delegations?: DelegationView[] | undefined }>,
): Promise<void> {
  const events = await db
    .selectFrom('events')
    .select(['step_id', 'type', 'body_json'])
    .where('run_id', '=', runId)
    .where('type', 'in', ['delegation.started', 'delegation.ended', 'step.started', 'tool.call.pre'])
    .orderBy('seq')
    .execute();
  const calls = db.selectFrom('calls').select(['subagent', 'cost_nanos', 'usage_json']).where('run_id', '=', runId);
  const spent = new Map<string | null, { nanos: number; tokens: number }>();
  for (const { subagent, cost_nanos, usage_json } of await calls.where('subagent', 'is not', null).execute()) {
    const { nanos = 0, tokens = 0 } = spent.get(subagent) ?? {};
    spent.set(subagent, { nanos: nanos + cost_nanos, tokens: tokens + countAllTokens(JSON.parse(usage_json ?? '{}')) });
  }

  const known = new Map<string, DelegationView>();
  const stopOpen = (views: DelegationView[] = []): void => {
    for (const view of views.filter(({ status }) => status === 'running')) view.status = 'stopped';
  };
  for (const { step_id, type, body_json } of events) {
    const step = steps.get(step_id ?? '');
    if (!step) continue;
    const body: Body = { ...JSON.parse(body_json), type };
    const key = `${step_id} ${delegationIdOf(body)}`;
    const view = known.get(key);
    if (type === 'step.started') stopOpen(step.delegations);
    else if (body.type === 'tool.call.pre') Object.assign(view ?? {}, { lastTool: `${body.tool} ${body.summary}` });
    else if (body.type === 'delegation.ended') {
      Object.assign(view ?? {}, { status: body.status, reason: body.reason });
      if (view && body.costNanos !== undefined)
        Object.assign(view, { costUsd: toUsd(body.costNanos), tokens: body.tokens ?? 0 });
    } else {
      const { nanos = 0, tokens = 0 } = spent.get(body.subagent) ?? {};
      const started = Object.assign(view ?? {}, {
        id: delegationIdOf(body),
        agent: body.agent,
        description: body.description,
        status: 'running' as const,
        reason: undefined,
        costUsd: (view?.costUsd ?? 0) + toUsd(nanos),
        tokens: (view?.tokens ?? 0) + tokens,
      });
      known.set(key, started);
      step.delegations ??= [];
      if (!view) step.delegations.push(started);
    }
  }
  for (const step of steps.values()) if (step.status !== 'running') stopOpen(step.delegations);
}
