import { Bell } from '../core/bell.ts';
import type { PriceList } from '../core/models.ts';
import type { RunStore } from '../store/store.ts';
import { Pass } from './pass.ts';
import type { GatewayServer } from './server.ts';
import type { PassHolder, Services } from './services.ts';
import type { SessionPass } from './session-pass.ts';
import type { Upstream } from './upstream.ts';
import { Warmer } from './warmer.ts';

/** The only way to a model. It lives in the worker and dies with it, so an orphaned process cannot spend. */
export class Gateway {
  readonly #services: Services;
  #server: Promise<GatewayServer> | undefined;

  constructor(store: RunStore, upstream: Upstream, prices: PriceList, limitKey = upstream.fingerprint) {
    this.#services = { store, upstream, prices, limitKey, settlements: new Bell(), warmer: new Warmer() };
  }

  openPass(holder: PassHolder): Pass {
    return new Pass(this.#services, holder);
  }

  /** The way to the Managed Agents service. Its client takes a while to load. */
  async openSessionPass(holder: PassHolder): Promise<SessionPass> {
    return new (await import('./session-pass.ts')).SessionPass(this.#services, holder);
  }

  /** The loopback server through which other processes can be let use a pass. */
  listen(): Promise<GatewayServer> {
    this.#server ??= import('./server.ts').then(({ startGatewayServer }) => startGatewayServer());
    return this.#server;
  }

  async close(): Promise<void> {
    await (await this.#server)?.close();
  }
}
