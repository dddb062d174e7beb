import type { McpServer } from '../core/workflow.ts';
import { type Loading, readEnv } from './loading.ts';
import type { WorkflowFile } from './schema.ts';
import { isTemplate } from './templates.ts';

const DEFAULT_TIMEOUT_MS = 10 * 60_000;

export const SECRET_IN_HEADER = /\$\{(\w+)\}/g;

export function loadServers(loading: Loading, entries: WorkflowFile['mcp'] = {}): McpServer[] {
  const { source, folder, code } = loading;
  return Object.entries(entries).map(([name, entry]): McpServer => {
    const { command, args = [], url, headers = {}, secrets = [], timeout: timeoutMs = DEFAULT_TIMEOUT_MS } = entry;
    const path = ['mcp', name];
    const common = { name, secrets, timeoutMs };
    if (code?.tools.has(name)) return { ...common, kind: 'code' };
    const foreign = (url === undefined ? ['headers'] : ['command', 'args', 'env']).find((key) => key in entry);
    if (foreign)
      source.report([...path, foreign], `A server ${url ? 'with' : 'without'} url has no ${foreign}.`, 'Remove it.', {
        key: true,
      });
    if (url === undefined) {
      if (!command)
        source.report(path, `The server ${name} has neither command nor url.`, 'Give it one.', { key: true });
      return {
        ...common,
        kind: 'stdio',
        command: command ?? '',
        args,
        env: readEnv(loading, entry.env, [...path, 'env'], false),
        folder,
      };
    }
    // What a template fills in could otherwise choose who is sent the secrets.
    const [, origin = ''] = /^(https?:\/\/[^/?#]+)/i.exec(url) ?? [];
    if (!origin || (isTemplate(origin) ? secrets.length > 0 : !URL.canParse(origin)))
      source.report(
        [...path, 'url'],
        `${url} cannot be the server's address.`,
        'Start with https:// or http://. With secrets, the host cannot be a template.',
      );
    for (const [header, value] of Object.entries(headers)) {
      for (const [, secret = ''] of value.matchAll(SECRET_IN_HEADER))
        if (!secrets.includes(secret))
          source.report(
            [...path, 'headers', header],
            `${secret} is not one of the server's secrets.`,
            `Add secrets: [${secret}].`,
          );
    }
    return { ...common, kind: 'http', url, headers };
  });
}
