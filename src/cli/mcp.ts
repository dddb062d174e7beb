import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { codeOf, UsageError } from '../core/errors.ts';
import type { Caller } from '../core/scopes.ts';
import { createMcpServer } from '../mcp/server.ts';
import { createBackend } from '../operations/host.ts';
import { summarizeRun } from '../operations/view-run.ts';
import { findPrincipal, readSettings } from '../workflow/settings.ts';
import { startWorker } from './attend.ts';
import { readHost } from './read-host.ts';

/** Runs are worked on in the background, so they outlast the chat that started them. */
export async function mcp(options: { as?: string; dir?: string }): Promise<void> {
  if (options.dir !== undefined) enter(options.dir);
  const host = readHost();
  const settings = await readSettings(host.cwd);
  const principal = findPrincipal(settings, options.as).id;
  const caller: Caller = { name: host.user, principal, scopes: ['read', 'run', 'approve'], everyPrincipal: false };
  const backend = await createBackend(host);
  const wake = async (id: string): Promise<void> => {
    const summary = await summarizeRun(backend, id);
    if (summary.unattended || summary.resumeAt) await startWorker(host, summary);
  };
  const server = serveStdio(() => createMcpServer({ host, backend, caller, wake }, settings.server.mcpApproval));
  await once(process.stdin, 'end');
  await server.close();
  await backend.close();
}

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch (error) {
    throw new UsageError(`Cannot work in ${folder}: ${codeOf(error)}.`);
  }
}
