import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, LookupFunction, Socket } from 'node:net';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { canonicalizeHost, resolveParentProxy } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { isGrantedHost, isPublicName, OWN_PORTS } from '../core/network.ts';
import { GATEWAY_HOST, type Reach } from './enclosure.ts';
import type { Environment } from './process.ts';

const PRIVATE_RANGES = ['10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'];

/** A granted name may lead into a private network. No name may lead to this machine, or to a link-local address. */
const GUARDS = {
  granted: createResolvedAddressGuard(),
  public: createResolvedAddressGuard({ deniedResolvedAddresses: PRIVATE_RANGES }),
};

export interface Outlet {
  /** 0 when it listens on a socket. */
  port: number;
  token: string | undefined;
  close(): Promise<void>;
}

/** A process's only way out. It listens on `socket`, or else on loopback behind a token. `env` may name a proxy to go through in turn. */
export async function startProxy(reach: Reach, env: Environment, socket: string | undefined): Promise<Outlet> {
  const { domains, gatewayPort, isShut, isFetching, onRefusal } = reach;
  const token = socket ? undefined : randomBytes(18).toString('hex');
  const read = (name: string): string => env[name] ?? env[name.toLowerCase()] ?? '';
  const lookupFor =
    (port: number): LookupFunction =>
    (host, options, done) => {
      const guard = GUARDS[host === GATEWAY_HOST || isGrantedHost(domains, host, port) ? 'granted' : 'public'];
      if (host !== GATEWAY_HOST) guard.lookupFor(port)(host, options, done);
      else done(null, options.all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);
    };
  const server = createHttpProxyServer({
    filter(port, given) {
      const host = canonicalizeHost(given) ?? '';
      const isGranted =
        host === GATEWAY_HOST
          ? port === gatewayPort
          : isGrantedHost(domains, host, port) || (isPublicName(host) && Boolean(isFetching?.()));
      const isAllowed = isGranted && !isShut?.();
      if (!isAllowed) onRefusal(`${given}:${port}`);
      return isAllowed;
    },
    lookupFor,
    proxyAuthToken: token,
    parentProxy: resolveParentProxy({
      http: read('HTTP_PROXY'),
      https: read('HTTPS_PROXY'),
      noProxy: `${GATEWAY_HOST},${read('NO_PROXY')}`,
    }),
  });
  const connections = new Set<Socket>();
  server.on('connection', (connection) =>
    connections.add(connection.on('close', () => connections.delete(connection))),
  );
  await once(server.listen(socket ? { path: socket } : { port: 0, host: '127.0.0.1' }), 'listening');
  const port = socket ? 0 : (server.address() as AddressInfo).port;
  OWN_PORTS.add(port);
  return {
    port,
    token,
    async close() {
      OWN_PORTS.delete(port);
      for (const connection of connections) connection.destroy();
      await once(server.close(), 'close');
    },
  };
}
