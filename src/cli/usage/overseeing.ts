import type { Command } from 'commander';
import { AS_HELP, collect, JSON_HELP, parseBudget } from './options.ts';

/** The commands that look after the store, the spend and the machine. */
export function addOverseeing(program: Command): void {
  program
    .command('prune [run...]')
    .description('remove the named runs from the store, or all old finished ones')
    .option('--older-than <duration>', "how long ago they finished (default: gatework.yaml's retention, or 30d)")
    .option('--dry-run', 'only say what would be removed')
    .option('--json', JSON_HELP)
    .action(async (ids, options) => (await import('../prune.ts')).prune(ids, options));

  program
    .command('exec <command...>')
    .description('run any program that honours ANTHROPIC_BASE_URL under a cap, with a stand-in key')
    .option('--budget <usd>', 'the cap (default: 10)', parseBudget)
    .option('--as <principal>', AS_HELP)
    .option('--id <id>', 'name the run')
    .passThroughOptions()
    .action(async (argv, options) => (await import('../exec.ts')).exec(argv, options));

  program
    .command('spend')
    .description('show the ledger, and how much of each cap is used')
    .option('--by <list>', 'any of principal, workflow, run, step, role, subagent, model and day', 'principal,workflow')
    .option('--since <day>', 'from this UTC day, such as 2027-01-31')
    .option('--as <principal>', "only this principal's")
    .option('--scripted', 'what scripted runs would have cost')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../spend.ts')).spend(options));

  const audit = program.command('audit').description('check or export the hash-chained log');

  audit
    .command('verify [run...]')
    .description('find an event that was edited or removed')
    .option('--file <path>', 'check an export in place of the store')
    .option('--head <hash>', 'a head that was noted earlier, and must still be there; repeat for each', collect)
    .option('--json', JSON_HELP)
    .action(async (ids, options) => (await import('../audit.ts')).verify(ids, options));

  audit
    .command('export [run...]')
    .description('print the log as JSON Lines, with its hashes')
    .action(async (ids) => (await import('../audit.ts')).exportEvents(ids));

  program
    .command('doctor')
    .description('say what this machine lacks, and how to get it')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../doctor.ts')).doctor(options));

  program
    .command('smoke')
    .description('check the live API against what Gatework assumes of it, for at most $0.50')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../smoke.ts')).smoke(options));
}
