import { Bell } from '../core/bell.ts';
import { messageOf } from '../core/errors.ts';
import { isLoopback } from '../core/network.ts';
import { count } from '../core/text.ts';
import type { HttpServer } from '../http/server.ts';
import { findUpstream } from '../operations/credentials.ts';
import { createBackend } from '../operations/host.ts';
import { DEFAULT_CONCURRENCY, serveRuns } from '../operations/serve.ts';
import { createFirstToken } from '../operations/tokens.ts';
import { summarizeRun } from '../operations/view-run.ts';
import { readSettings } from '../workflow/settings.ts';
import { readHost } from './read-host.ts';
import { catchSignals } from './signals.ts';
import { formatClock, oneLine, showPath } from './terminal.ts';
import { formatSignIn } from './tokens.ts';

interface Options {
  concurrency?: number;
  port?: number;
  host: string;
  /** False with `--no-http`. */
  http: boolean;
}

export async function serve({ concurrency = DEFAULT_CONCURRENCY, port, host: address, http }: Options): Promise<void> {
  const host = readHost();
  const say = (line: string): void => void process.stdout.write(`${formatClock(Date.now())} ${oneLine(line)}\n`);
  const { drain, halt } = catchSignals(() => say('Stopping once what is in flight has finished.'));
  const { retentionMs, server: settings, schedules } = await readSettings(host.cwd);
  const backend = await createBackend(host);
  const bell = new Bell();
  let server: HttpServer | undefined;
  try {
    await backend.queue.start();
    if (http) {
      const { listen } = await import('../http/server.ts');
      server = await listen({ host, backend, wake: () => bell.ring(), settings, address }, port);
      const first = await createFirstToken(backend, host.user);
      say(`The console, the API and MCP are at ${server.url}`);
      if ((!isLoopback(address) || ['0.0.0.0', '::'].includes(address)) && !settings.url?.startsWith('https:'))
        say(
          'Tokens cross the network in the clear. Put a proxy with TLS in front, and give its address as server.url.',
        );
      say(
        first
          ? `Sign in with this link, which is shown only once: ${formatSignIn(settings.url ?? server.url, first.token)}`
          : 'For a sign-in link: gatework token create',
      );
    }
    say(
      `Working on runs in ${host.databaseUrl ? 'Postgres' : showPath(host.home)}, up to ${count(concurrency, 'step')} at once.`,
    );
    if (!findUpstream(host)) say('No API key is set, so steps that call Claude are left to other workers.');
    const kept =
      schedules.length > 0 ? await (await import('../operations/schedules.ts')).listSchedules(host, undefined) : [];
    for (const { name, nextAt, problem } of kept)
      say(`Schedule ${name} ${problem ? `cannot start: ${problem}` : `is next due at ${nextAt}`}`);
    const joined = new Set<string>();
    await serveRuns(host, backend, {
      drain,
      halt,
      concurrency,
      retentionMs,
      bell,
      onTick: (name, { outcome, run, reason }) => say(`Schedule ${name} ${outcome}${run ? ` ${run}` : `: ${reason}`}`),
      onPrune: (id) => say(`${id} pruned`),
      async attend(id, work) {
        if (!joined.has(id)) say(`${id} taken up`);
        joined.add(id);
        if (await work()) return;
        joined.delete(id);
        say(`${id} ${drain.aborted ? 'left' : (await summarizeRun(backend, id)).status}`);
      },
      onError: (error, id) => say(`${id ? `${id} broken off: ` : ''}${messageOf(error)}`),
    });
  } finally {
    await server?.close();
    await backend.close();
  }
}
