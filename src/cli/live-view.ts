import truncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import { type DelegationEnd, delegationIdOf, type RunEvent } from '../core/events.ts';
import { formatUsd, toUsd } from '../core/money.ts';
import { type GateName, instanceId, type StepStatus } from '../core/run.ts';
import { count, formatDuration } from '../core/text.ts';
import type { RunView } from '../operations/view-run.ts';
import { formatEvent } from './event-lines.ts';
import { alignColumns } from './table.ts';
import { formatClock, markOf, oneLine, paint, paintStatus } from './terminal.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const BAR_WIDTH = 20;
/** When the steps do not all fit, those earliest in this list are shown. */
const BY_INTEREST: StepStatus[] = ['running', 'waiting', 'failed', 'pending', 'passed', 'skipped', 'cancelled'];

const ENDS: Record<DelegationEnd, StepStatus> = {
  passed: 'passed',
  withheld: 'failed',
  stopped: 'cancelled',
  unchecked: 'passed',
};

interface Row {
  id: string;
  status: StepStatus;
  activity: string;
  wait: string;
  repair: string;
  gates: Set<GateName>;
  costUsd: number;
  startedAt: number | undefined;
  endedAt: number | undefined;
  instances: Row[];
  delegations: Row[];
  /** Only for a delegation. */
  tokens?: number;
}

/** A table of the run that redraws in place. It is kept up to date from the event log alone. */
export class LiveView {
  readonly #view: RunView;
  readonly #stream: NodeJS.WriteStream;
  readonly #draw: ReturnType<typeof createLogUpdate>;
  readonly #rows = new Map<string, Row>();
  readonly #heads: Row[] = [];
  readonly #holdsUsd = new Map<string, number>();
  /** The delegation that a subagent, or a call, is for. */
  readonly #spenders = new Map<string | undefined, Row>();
  #costUsd: number;
  #notice: string[] = [];

  constructor(view: RunView, stream: NodeJS.WriteStream) {
    this.#view = view;
    this.#stream = stream;
    this.#draw = createLogUpdate(stream);
    this.#costUsd = view.costUsd;
    const toMs = (time: string | undefined): number | undefined => (time ? Date.parse(time) : undefined);
    for (const [id, { status, costUsd, startedAt, endedAt }] of Object.entries(view.steps)) {
      Object.assign(this.#add(id), { status, costUsd, startedAt: toMs(startedAt), endedAt: toMs(endedAt) });
    }
  }

  update(events: RunEvent[]): void {
    for (const event of events) this.#apply(event);
    // What went wrong on the way stays on the screen, above the table.
    const lasting = events.filter(
      (event) =>
        (event.type === 'gate.ended' && !event.passed) ||
        event.type === 'policy.violation' ||
        ['step.retrying', 'step.rerouted', 'step.told', 'step.decided', 'run.cancelled'].includes(event.type),
    );
    if (lasting.length > 0) {
      this.#draw.clear();
      this.#stream.write(`${lasting.map(formatEvent).join('')}\n`);
    }
    this.#draw(this.render(this.#stream.columns || 80, this.#stream.rows || 24, Date.now()));
  }

  /** Shown under the table from now on. */
  announce(notice: string): void {
    this.#notice = [paint('yellow', notice)];
  }

  close(): void {
    this.#draw.clear();
    this.#draw.done();
  }

  render(columns: number, height: number, now: number): string {
    const all = this.#heads.flatMap((head) => [head, ...head.instances]).flatMap((row) => [row, ...row.delegations]);
    const room = Math.max(1, height - 6);
    const shown = new Set(BY_INTEREST.flatMap((status) => all.filter((row) => row.status === status)).slice(0, room));
    const spinner = paintStatus('running', SPINNER[Math.floor(now / 80) % SPINNER.length]);
    const cells = all
      .filter((row) => shown.has(row))
      .map((row) => [
        `${row.tokens === undefined ? '' : '  '}${row.status === 'running' ? spinner : markOf(row.status)} ${row.id}`,
        paintStatus(row.status),
        row.startedAt ? formatDuration(Math.max(0, (row.endedAt ?? now) - row.startedAt)) : '',
        row.costUsd > 0 ? formatUsd(row.costUsd) : '',
        paint('dim', describeActivity(row)),
      ]);
    const hidden =
      all.length > shown.size ? [paint('dim', `  and ${count(all.length - shown.size, 'more step')}`)] : [];
    const title = paint('bold', this.#view.id) + (this.#view.scripted ? paint('yellow', '  scripted model') : '');
    const lines = [title, ...alignColumns(cells, [2, 3]), ...hidden, '', this.#renderSpend(), ...this.#notice];
    return lines.map((line) => truncate(line, columns - 1)).join('\n');
  }

  #renderSpend(): string {
    const { budgetUsd } = this.#view;
    const heldUsd = [...this.#holdsUsd.values()].reduce((total, usd) => total + usd, 0);
    const cellsFor = (usd: number): number => Math.min(BAR_WIDTH, Math.ceil((BAR_WIDTH * usd) / (budgetUsd || 1)));
    const spent = cellsFor(this.#costUsd);
    const taken = cellsFor(this.#costUsd + heldUsd);
    const bar = '█'.repeat(spent) + '▒'.repeat(taken - spent) + paint('dim', '░'.repeat(BAR_WIDTH - taken));
    return `${bar} ${formatUsd(this.#costUsd)} of ${formatUsd(budgetUsd)}${heldUsd > 0 ? paint('dim', `, ${formatUsd(heldUsd)} held`) : ''}`;
  }

  #add(id: string, at = Number.POSITIVE_INFINITY): Row {
    const row = createRow(id);
    (this.#parentOf(id)?.instances ?? this.#heads).splice(at, 0, row);
    this.#rows.set(id, row);
    return row;
  }

  #parentOf(id: string): Row | undefined {
    return id.includes('[') ? this.#rows.get(id.slice(0, id.indexOf('['))) : undefined;
  }

  #apply(event: RunEvent): void {
    const step = this.#rows.get(event.step ?? '');
    if (!step) return;
    const isDelegation = event.type === 'delegation.started' || event.type === 'delegation.ended';
    const delegation = isDelegation ? delegationIdOf(event) : event.delegation;
    const row = delegation ? delegationOf(step, delegation) : step;
    row.activity = activityAfter(event) ?? row.activity;
    switch (event.type) {
      case 'step.started':
        Object.assign(row, {
          status: 'running',
          startedAt: event.at,
          endedAt: undefined,
          repair: '',
          gates: new Set(),
        });
        break;
      case 'delegation.started':
        Object.assign(row, { status: 'running', startedAt: event.at, endedAt: undefined });
        this.#spenders.set(event.subagent, row);
        break;
      case 'delegation.ended':
        Object.assign(row, { status: ENDS[event.status], endedAt: event.at, gates: new Set() });
        break;
      case 'step.expanded':
        row.instances = [];
        for (let index = 0; index < event.instances; index++) this.#add(instanceId(row.id, index));
        break;
      case 'step.planned':
        row.status = 'pending';
        for (const id of event.steps.filter((one) => !this.#rows.has(one))) this.#add(id, this.#heads.indexOf(row));
        break;
      case 'step.repairing':
        row.repair = `repair ${event.repair}/${event.of}`;
        break;
      case 'step.reopened':
      case 'step.retrying':
      case 'step.stopped':
      case 'step.ended':
        Object.assign(row, {
          status: event.type === 'step.ended' ? event.status : 'pending',
          endedAt: event.at,
          wait: '',
          gates: new Set(),
        });
        break;
      case 'gate.started':
        row.gates.add(event.gate);
        break;
      case 'gate.ended':
        row.gates.delete(event.gate);
        break;
      case 'call.waiting':
        row.wait = event.retryAt
          ? `rate limited until ${formatClock(event.retryAt)}`
          : 'waiting for room under the cap';
        break;
      case 'call.held': {
        row.wait = '';
        this.#holdsUsd.set(event.callId, toUsd(event.holdNanos));
        const spender = this.#spenders.get(event.subagent);
        if (spender) this.#spenders.set(event.callId, spender);
        break;
      }
      case 'call.settled': {
        const addedUsd = toUsd(event.costNanos - (event.replacesNanos ?? 0));
        this.#holdsUsd.delete(event.callId);
        this.#costUsd += addedUsd;
        const spender = this.#spenders.get(event.callId);
        if (spender) spender.tokens = (spender.tokens ?? 0) + (event.tokens ?? 0);
        for (const payer of [spender, row, this.#parentOf(row.id)]) if (payer) payer.costUsd += addedUsd;
        break;
      }
    }
  }
}

function createRow(id: string): Row {
  return {
    id,
    status: 'pending',
    activity: '',
    wait: '',
    repair: '',
    gates: new Set(),
    costUsd: 0,
    startedAt: undefined,
    endedAt: undefined,
    instances: [],
    delegations: [],
  };
}

function delegationOf(step: Row, id: string): Row {
  const known = step.delegations.find((row) => row.id === id);
  if (known) return known;
  const row = { ...createRow(id), tokens: 0 };
  step.delegations.push(row);
  return row;
}

function activityAfter(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'step.started':
    case 'step.reopened':
    case 'agent.replied':
      return '';
    case 'agent.prompted':
      return 'thinking';
    case 'tool.call.pre':
      return oneLine(`${event.tool} ${event.summary}`);
    case 'tool.call.progress':
      return oneLine(`${event.tool}: ${event.message}`);
    case 'step.retrying':
      return `retries at ${formatClock(event.retryAt)}`;
    case 'delegation.started':
      return oneLine(event.description);
    case 'delegation.ended':
    case 'step.stopped':
    case 'step.ended':
      return oneLine(event.reason ?? '');
    default:
      return undefined;
  }
}

function describeActivity({ instances, gates, repair, activity, wait, tokens }: Row): string {
  if (wait) return wait;
  if (instances.length > 0)
    return `${instances.filter(({ status }) => status === 'passed').length} of ${instances.length} passed`;
  return [tokens && count(tokens, 'token'), repair, gates.size > 0 ? `gate: ${[...gates].join(', ')}` : activity]
    .filter(Boolean)
    .join(' · ');
}
