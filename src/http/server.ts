import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { DEFAULT_PORT, OWN_PORTS } from '../core/network.ts';
import { type AppOptions, createApp } from './app.ts';

/** How long requests that are under way get when the server stops. */
const GRACE_MS = 2000;

export interface HttpServer {
  url: string;
  close(): Promise<void>;
}

/** With no `port`, the usual one, or any if that is taken: several workers may share a machine. */
export async function listen(options: Omit<AppOptions, 'stopping'>, port: number | undefined): Promise<HttpServer> {
  const { address } = options;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const app = createApp({ ...options, stopping: stopping.signal });
  // The gateway and the SDKs in this process count on Node's own Request and Response.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const bind = (to: number): Promise<unknown> => once(server.listen(to, address), 'listening');
  await bind(port ?? DEFAULT_PORT)
    .catch((error) => (port === undefined && codeOf(error) === 'EADDRINUSE' ? bind(0) : Promise.reject(error)))
    .catch((error) => {
      throw new UsageError(`Cannot serve HTTP: ${messageOf(error)}. Choose another --port or --host.`);
    });
  const bound = (server.address() as AddressInfo).port;
  OWN_PORTS.add(bound);
  const name = ['0.0.0.0', '::'].includes(address) ? 'localhost' : isIPv6(address) ? `[${address}]` : address;
  return {
    url: `http://${name}:${bound}`,
    async close() {
      stopping.abort();
      const cutting = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(cutting);
      OWN_PORTS.delete(bound);
    },
  };
}
