import { type Attributes, ROOT_CONTEXT, SpanStatusCode, TraceFlags, type Tracer, trace } from '@opentelemetry/api';
import {
  defaultResource,
  detectResources,
  resourceAttributesEnvDetector,
  resourceFromAttributes,
  serviceNameEnvDetector,
} from '@opentelemetry/resources';
import { type ReadableSpan, type Sampler, type SpanExporter, TracerProvider } from '@opentelemetry/sdk-trace';
import { countPromptTokens } from '../../budget/cost.ts';
import { UsageError } from '../../core/errors.ts';
import { hashOf } from '../../store/blobs.ts';
import { readEvents } from '../../store/events.ts';
import { inBatches, type Store } from '../../store/store.ts';
import type { RunRow } from '../../store/tables.ts';
import type { Host } from '../host.ts';
import { EVENT_PAGE, enrol, listBehind, moveCursor } from './listeners.ts';
import { createSampler } from './sampler.ts';
import { type LogSpan, SpanReader } from './spans.ts';

const EXPORTERS: Record<string, () => Promise<{ OTLPTraceExporter: new () => SpanExporter }>> = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

/** Exports spans made from the log, so that a run is one trace whichever workers had a part in it. */
export class TraceSender {
  readonly #store: Store;
  readonly #exporter: SpanExporter;
  readonly #readers = new Map<string, SpanReader>();
  readonly #ids = { trace: '', span: '' };
  readonly #ended: ReadableSpan[] = [];
  readonly #tracer: Tracer;

  constructor(store: Store, exporter: SpanExporter, sampler: Sampler) {
    this.#store = store;
    this.#exporter = exporter;
    this.#tracer = new TracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'gatework' }))
        .merge(detectResources({ detectors: [resourceAttributesEnvDetector, serviceNameEnvDetector] })),
      sampler,
      idGenerator: { generateTraceId: () => this.#ids.trace, generateSpanId: () => this.#ids.span },
      spanProcessors: [
        { onStart() {}, onEnd: (span) => this.#ended.push(span), async forceFlush() {}, async shutdown() {} },
      ],
    }).getTracer('gatework');
  }

  static async open({ env }: Host, store: Store): Promise<TraceSender> {
    const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
    const load = (env.OTEL_TRACES_EXPORTER || 'otlp') === 'otlp' ? EXPORTERS[protocol] : undefined;
    if (!load)
      throw new UsageError(
        'Traces go by OTLP over http/protobuf or http/json, and the OTEL_ variables ask for something else.',
      );
    await enrol(store, 'traces');
    return new TraceSender(store, new (await load()).OTLPTraceExporter(), createSampler(env));
  }

  async send(): Promise<void> {
    const since = await enrol(this.#store, 'traces');
    for (const run of await listBehind(this.#store, 'traces', since)) {
      const key = `${run.id} ${run.started_at}`;
      const reader = this.#readers.get(key) ?? new SpanReader(run.id, run.workflow_name);
      this.#readers.delete(key);
      await this.#sendRun(run, reader, since);
      if (run.ended_at === null) this.#readers.set(key, reader);
    }
  }

  close(): Promise<void> {
    return this.#exporter.shutdown();
  }

  /** A page is claimed before it is sent, so that no two workers send it, and given back if the collector does not take it. */
  async #sendRun(run: RunRow & { cursor: number }, reader: SpanReader, since: number): Promise<void> {
    const move = (from: number, to: number): Promise<boolean> =>
      this.#store.forRun(run.id).write((tx) => moveCursor(tx, run.id, 'traces', from, to));
    for (let { cursor } = run; cursor < run.last_event;) {
      const events = await readEvents(this.#store.db, run.id, reader.seq, EVENT_PAGE);
      if (events.length === 0) return;
      const spans = events.flatMap((event) => reader.read(event).filter(() => event.seq > cursor && event.at >= since));
      if (reader.seq <= cursor) continue;
      if (!(await move(cursor, reader.seq))) return;
      await this.#export(run, spans).catch(async (error) => {
        // OTLP forbids sending again what a collector has called bad.
        if (error.code !== 400) await move(reader.seq, cursor);
        throw error;
      });
      cursor = reader.seq;
    }
  }

  async #export(run: RunRow, spans: LogSpan[]): Promise<void> {
    const traceId = hashOf(`${run.id} ${run.started_at}`).slice(0, 32);
    const idOf = (seq: number): string => hashOf(`${traceId} ${seq}`).slice(0, 16);
    for (const batch of inBatches(spans)) {
      const usage = await this.#readUsage(batch.flatMap(({ callId }) => callId ?? []));
      for (const { id, parent, name, kind, startedAt, endedAt, attributes, error, callId } of batch) {
        Object.assign(this.#ids, { trace: traceId, span: idOf(id) });
        const context = parent
          ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: idOf(parent), traceFlags: TraceFlags.SAMPLED })
          : ROOT_CONTEXT;
        const all = { ...attributes, ...usage.get(callId ?? ''), 'error.type': error };
        const span = this.#tracer.startSpan(name, { kind, startTime: new Date(startedAt), attributes: all }, context);
        if (error) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end(new Date(endedAt ?? startedAt));
      }
      await new Promise<void>((resolve, reject) =>
        this.#exporter.export(this.#ended.splice(0), ({ error }) => (error ? reject(error) : resolve())),
      );
    }
  }

  async #readUsage(callIds: string[]): Promise<Map<string, Attributes>> {
    const query = this.#store.db.selectFrom('calls').select(['id', 'usage_json']).where('id', 'in', callIds);
    const rows = callIds.length > 0 ? await query.where('usage_json', 'is not', null).execute() : [];
    return new Map(
      rows.map(({ id, usage_json }) => {
        const usage = JSON.parse(usage_json ?? '{}');
        const attributes = {
          // The conventions count cached tokens as input, and the API does not.
          'gen_ai.usage.input_tokens': countPromptTokens(usage),
          'gen_ai.usage.output_tokens': usage.output_tokens,
          'gen_ai.usage.cache_creation.input_tokens': usage.cache_creation_input_tokens ?? 0,
          'gen_ai.usage.cache_read.input_tokens': usage.cache_read_input_tokens ?? 0,
        };
        return [id, attributes];
      }),
    );
  }
}
