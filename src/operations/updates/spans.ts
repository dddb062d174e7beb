import { type Attributes, SpanKind } from '@opentelemetry/api';
import { delegationIdOf, type RunEvent } from '../../core/events.ts';
import { toUsd } from '../../core/money.ts';

/** A span, named by the number of the event that opened it. */
export interface LogSpan {
  id: number;
  parent: number | undefined;
  name: string;
  kind: SpanKind;
  startedAt: number;
  endedAt?: number;
  attributes: Attributes;
  /** A short name for what went wrong. */
  error?: string | undefined;
  /** For a model call: where the ledger has its usage. */
  callId?: string;
}

/** Reads a run's log as spans. Each spell of work, from a start or a resume to the next stop, has a root of its own. */
export class SpanReader {
  readonly #runId: string;
  readonly #workflow: string;
  /** Under `run`, a step's id, or a step's id and what it is doing. */
  readonly #open = new Map<string, LogSpan>();
  /** The number of the last event read. */
  seq = 0;

  constructor(runId: string, workflow: string) {
    this.#runId = runId;
    this.#workflow = workflow;
  }

  /** Returns the spans that the event ends. */
  read(event: RunEvent): LogSpan[] {
    this.seq = event.seq;
    const { step = '' } = event;
    const delegation = (id: string | undefined): string => `${step} delegation ${id}`;
    const parents = [delegation(event.delegation), `${step} gate ${'role' in event && event.role}`, `${step} `, ''];
    const open = (key: string, name: string, attributes: Attributes, more: Partial<LogSpan> = {}): LogSpan[] => {
      const lost = this.#close(key, event, 'lost');
      const parent = parents.map((one) => this.#open.get(one)).find(Boolean)?.id;
      const own = { 'gatework.run.id': this.#runId, 'gatework.step.id': event.step, ...attributes };
      this.#open.set(key, {
        id: event.seq,
        parent,
        name,
        kind: SpanKind.INTERNAL,
        startedAt: event.at,
        attributes: own,
        ...more,
      });
      return lost;
    };
    const invoke = (key: string, agent: string): LogSpan[] =>
      open(key, `invoke_agent ${agent}`, {
        ...describe('invoke_agent'),
        'gen_ai.provider.name': 'anthropic',
        'gen_ai.agent.name': agent,
      });
    const close = (key: string, error: string | false | undefined, attributes?: Attributes): LogSpan[] =>
      this.#close(key, event, error || undefined, attributes);
    switch (event.type) {
      case 'run.started':
      case 'run.resumed':
        if (this.#open.has('')) return [];
        return open('', `invoke_workflow ${this.#workflow}`, {
          ...describe('invoke_workflow'),
          'gen_ai.workflow.name': this.#workflow,
        });
      case 'run.ended':
        return close('', ['failed', 'over_budget'].includes(event.status) && event.status, {
          'gatework.status': event.status,
          'gatework.cost_usd': toUsd(event.costNanos),
        });
      case 'step.started':
        return event.agent ? invoke(`${step} `, event.agent) : open(`${step} `, `step ${step}`, {});
      case 'step.ended':
        return close(`${step} `, event.status === 'failed' && 'failed', { 'gatework.status': event.status });
      case 'step.retrying':
      case 'step.rerouted':
        return close(`${step} `, 'failed');
      case 'step.stopped':
        return close(`${step} `, undefined, { 'gatework.status': 'stopped' });
      case 'delegation.started':
        return invoke(delegation(delegationIdOf(event)), event.agent);
      case 'delegation.ended':
        return close(delegation(delegationIdOf(event)), event.status !== 'passed' && event.status);
      case 'call.held': {
        const request = {
          'gen_ai.provider.name': 'anthropic',
          'gen_ai.request.model': event.model,
          'gen_ai.request.max_tokens': event.maxTokens,
        };
        const attributes = { ...describe('chat'), ...request, 'gatework.role': event.role };
        return open(`${step} call ${event.callId}`, `chat ${event.model}`, attributes, {
          kind: SpanKind.CLIENT,
          callId: event.callId,
        });
      }
      case 'call.settled':
        return close(`${step} call ${event.callId}`, event.charge !== 'exact' && event.charge, {
          'gatework.cost_usd': toUsd(event.costNanos),
        });
      case 'tool.call.pre': {
        const tool = { 'gen_ai.tool.name': event.tool, 'gen_ai.tool.call.id': event.toolUseId };
        return open(`${step} tool ${event.toolUseId}`, `execute_tool ${event.tool}`, {
          ...describe('execute_tool'),
          ...tool,
        });
      }
      case 'tool.call.post':
      case 'tool.call.error':
      case 'policy.violation':
        return close(`${step} tool ${event.toolUseId}`, event.type !== 'tool.call.post' && event.type);
      case 'gate.started':
        return open(`${step} gate ${event.gate}`, `gate ${event.gate}`, { 'gatework.gate': event.gate });
      case 'gate.ended':
        return close(`${step} gate ${event.gate}`, event.broken && 'broken', {
          'gatework.gate.passed': event.passed,
          'gatework.gate.findings': event.findings.length,
        });
      default:
        return [];
    }
  }

  /** What is still open within the run or the step ends with it. */
  #close(key: string, { at }: RunEvent, error: string | undefined, attributes: Attributes = {}): LogSpan[] {
    const span = this.#open.get(key);
    if (!span) return [];
    this.#open.delete(key);
    const inner = key === '' || key.endsWith(' ') ? [...this.#open].filter(([other]) => other.startsWith(key)) : [];
    for (const [other] of inner) this.#open.delete(other);
    return [
      ...inner.map(([, cut]) => ({ ...cut, endedAt: at, error: 'lost' })),
      { ...span, endedAt: at, error, attributes: { ...span.attributes, ...attributes } },
    ];
  }
}

function describe(operation: string): Attributes {
  return { 'gen_ai.operation.name': operation };
}
