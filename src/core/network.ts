/** Of `gatework serve`. */
export const DEFAULT_PORT = 4477;

/** The ports that this process serves on, and its database's. No grant reaches them on this machine. */
export const OWN_PORTS = new Set<number>();

export function isLoopback(host: string): boolean {
  return /^(127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[?::1?\]?|(.+\.)?localhost)$/.test(host);
}

/** Each of `domains` takes in its subdomains, on any port unless it names one. */
export function isGrantedHost(domains: string[], host: string, port: number): boolean {
  if (isLoopback(host) && OWN_PORTS.has(port)) return false;
  return domains.some((entry) => {
    const [domain, only = port] = entry.replace(/\.(?=:|$)/, '').split(':');
    return Number(only) === port && (host === domain || host.endsWith(`.${domain}`));
  });
}

/** By its name alone. What the name resolves to is checked when it is connected to. */
export function isPublicName(host: string): boolean {
  return (
    /\.[a-z][a-z\d-]*$/.test(host) && !/\.(localhost|local|localdomain|internal|invalid|lan|home|corp|arpa)$/.test(host)
  );
}
