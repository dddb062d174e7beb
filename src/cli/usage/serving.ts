import type { Command } from 'commander';
import { AS_HELP, JSON_HELP, parseCount, parsePort } from './options.ts';

/** The commands for callers from elsewhere, and for what a server does by itself. */
export function addServing(program: Command): void {
  program
    .command('serve')
    .description('work on every run, keep the schedules, and serve the console, the HTTP API and MCP')
    .option('--port <number>', 'or 0 for any (default: 4477, or any if that is taken)', parsePort)
    .option('--host <address>', 'where to listen', '127.0.0.1')
    .option('--no-http', 'be a worker only')
    .option('--concurrency <count>', 'the most steps at once, over all runs (default: 16)', parseCount)
    .action(async (options) => (await import('../serve.ts')).serve(options));

  program
    .command('mcp')
    .description('serve MCP on stdio, so that a chat agent can start and follow runs')
    .option('--as <principal>', AS_HELP)
    .option('--dir <folder>', 'the folder with gatework.yaml (default: the current one)')
    .action(async (options) => (await import('../mcp.ts')).mcp(options));

  const token = program.command('token').description('make, list or revoke the tokens that serve asks for');

  token
    .command('create [name]')
    .description('make a token, and print it once; the log names its holder')
    .option('--as <principal>', AS_HELP)
    .option('--scopes <list>', 'any of read, run, approve and admin', 'read,run,approve')
    .option('--expires <duration>', 'how long it lasts, such as 90d')
    .option('--every-principal', "it also sees and steers other principals' runs")
    .option('--json', JSON_HELP)
    .action(async (name, options) => (await import('../tokens.ts')).create(name, options));

  token
    .command('ls')
    .description('list the tokens')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../tokens.ts')).ls(options));

  token
    .command('revoke <id>')
    .description('end a token, and the streams that it has open')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../tokens.ts')).revoke(id, options));

  program
    .command('schedules')
    .description('show each schedule, when it is next due, and its latest ticks')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../schedules.ts')).schedules(options));

  program
    .command('webhooks')
    .description('show the latest webhook messages, and what became of them')
    .option('-n, --limit <count>', 'how many', parseCount, 50)
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../webhooks.ts')).webhooks(options));
}
