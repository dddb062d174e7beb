import { type Command, Option } from 'commander';
import { JSON_HELP, parseCount } from './options.ts';

const looking = (): Promise<typeof import('../look.ts')> => import('../look.ts');

/** The commands that show what runs did, and what they left. */
export function addLooking(program: Command): void {
  program
    .command('status')
    .description("show a run's steps, gates and spend")
    .argument('<run>')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await looking()).status(id, options));

  program
    .command('ls')
    .description('list runs, newest first')
    .option('-n, --limit <count>', 'how many', parseCount, 50)
    .option('--json', JSON_HELP)
    .action(async (options) => (await looking()).ls(options));

  program
    .command('logs')
    .description("print a run's event log")
    .argument('<run>')
    .option('-f, --follow', 'keep printing until the run stops')
    .option('--json', 'print one JSON object a line')
    .action(async (id, options) => (await looking()).logs(id, options));

  program
    .command('transcript <run> <step>')
    .description("print a step's conversations: its agent's, its delegates' and its reviewers'")
    .option('--delegation <id>', "only this delegation's, as status names it")
    .option('--json', JSON_HELP)
    .action(async (id, step, options) => (await import('../transcript.ts')).transcript(id, step, options));

  program
    .command('artifacts <run>')
    .description("copy a run's passed files from the store to this machine")
    .option('--to <folder>', 'where (default: artifacts/RUN)')
    .option('--step <step>', 'only what this step wrote, even if it has not passed')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../artifacts.ts')).artifacts(id, options));

  program
    .command('export <run> <step>')
    .description("print the run's workflow file, with that plan step's tasks as steps in its place")
    .action(async (id, step) => (await import('../export.ts')).exportPlan(id, step));

  program
    .command('record <run>')
    .description('print a script that replays the run at no cost')
    .option('-o, --out <file>', 'write it to this file')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../record.ts')).record(id, options));

  program
    .command('memory <workflow>')
    .description('show what the agents of the workflow with this name have noted for later runs')
    .option('--as <principal>', 'whose (default: default)')
    .option('--agent <name>', "only this agent's")
    .option('--run <run>', 'only what this run left')
    .option('--scripted', 'those of scripted runs')
    .option('--forget', 'delete them')
    .option('--json', JSON_HELP)
    .action(async (workflow, options) => (await import('../memory.ts')).memory(workflow, options));

  program
    .command('report <run>')
    .description('write one file to hand on: results, claims and sources, verdicts, decisions and cost')
    .addOption(
      new Option('--format <format>', "by default that of --out's name, or html").choices(['html', 'markdown']),
    )
    .option('-o, --out <file>', 'where, or - for stdout (default: RUN.report.html)')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../report.ts')).report(id, options));
}
