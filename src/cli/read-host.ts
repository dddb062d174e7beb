import { describeHost } from '../operations/describe-host.ts';
import type { Host } from '../operations/host.ts';
import { oneLine } from './terminal.ts';

/** The one place where the command reads its environment. */
export function readHost(): Host {
  return {
    ...describeHost(process.cwd(), process.env),
    warn: (message) => process.stderr.write(`${oneLine(message)}\n`),
  };
}
