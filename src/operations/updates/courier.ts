import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { readSettings, type Settings } from '../../workflow/settings.ts';
import type { Backend, Host } from '../host.ts';
import { updateRoster } from '../roster.ts';
import { enrol } from './listeners.ts';
import type { TraceSender } from './traces.ts';

const POLL_MS = 1000;

const couriers = new WeakMap<Backend, Courier>();

/** Sends webhooks and traces while `work` goes on, and what is due when it ends. Their failures do not fail the work. */
export async function withUpdates<T>(host: Host, backend: Backend, work: () => Promise<T>): Promise<T> {
  const courier = couriers.get(backend) ?? new Courier(host, backend);
  couriers.set(backend, courier);
  courier.users++;
  try {
    await courier.started;
    return await work();
  } finally {
    if (--courier.users === 0) {
      couriers.delete(backend);
      await courier.stop();
    }
  }
}

function wantsTraces({ env }: Host): boolean {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none';
  return (
    !isOff &&
    Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_TRACES_EXPORTER)
  );
}

/** One for all that a process does with a store. It loads nothing for what is not configured. */
class Courier {
  users = 0;
  /** Resolves once every listener is enrolled, so that none misses what the work logs. */
  readonly started: Promise<unknown>;
  readonly #host: Host;
  readonly #backend: Backend;
  readonly #stopped = new AbortController();
  readonly #done: Promise<void>;
  /** What is under way, by name. A slow receiver holds up only itself. */
  readonly #errands = new Map<string, Promise<void>>();
  readonly #faults = new Map<string, string>();
  #settings: Settings | undefined;
  #traces: TraceSender | undefined;

  constructor(host: Host, backend: Backend) {
    this.#host = host;
    this.#backend = backend;
    this.started = this.#try('updates', () => this.#enrol());
    this.#done = this.started.then(async () => {
      const { signal } = this.#stopped;
      while (await sleep(POLL_MS, true, { signal }).catch(() => false)) {
        await this.#try('updates', () => this.#enrol());
        await this.#dispatch();
      }
    });
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#done;
    const awaited = [...this.#errands.keys()];
    await Promise.all(this.#errands.values());
    // A receiver that has just kept the process waiting, to no end, is not waited for again.
    for (const name of awaited.filter((one) => this.#faults.has(one))) this.#errands.set(name, Promise.resolve());
    await this.#dispatch();
    await Promise.all(this.#errands.values());
    await this.#traces?.close();
  }

  async #enrol(): Promise<void> {
    const { store } = this.#backend;
    if (wantsTraces(this.#host))
      this.#traces ??= await (await import('./traces.ts')).TraceSender.open(this.#host, store);
    const settings = await readSettings(this.#host.cwd);
    await updateRoster(store, this.#host.cwd, settings);
    this.#settings = settings;
    for (const { name } of settings.webhooks) await enrol(store, `webhook ${name}`);
  }

  async #dispatch(): Promise<void> {
    const { store } = this.#backend;
    const [settings, traces] = [this.#settings, this.#traces];
    if (traces) this.#send('traces', () => traces.send());
    if (!settings?.webhooks.length) return;
    const { findTarget, queueNotices, sendDue } = await import('./webhooks.ts');
    for (const webhook of settings.webhooks) {
      await this.#try(`news for ${webhook.name}`, () => queueNotices(store, settings, webhook));
      this.#send(`webhook ${webhook.name}`, async () => {
        const fault = await sendDue(store, webhook.name, findTarget(this.#host, webhook));
        if (fault) throw new Error(fault);
      });
    }
  }

  #send(name: string, errand: () => Promise<void>): void {
    if (!this.#errands.has(name))
      this.#errands.set(
        name,
        this.#try(name, errand).finally(() => this.#errands.delete(name)),
      );
  }

  /** A lasting fault is told once. */
  async #try(name: string, errand: () => Promise<void>): Promise<void> {
    try {
      await errand();
      this.#faults.delete(name);
    } catch (error) {
      if (this.#faults.get(name) !== messageOf(error)) this.#host.warn?.(`Cannot send ${name}: ${messageOf(error)}`);
      this.#faults.set(name, messageOf(error));
    }
  }
}
