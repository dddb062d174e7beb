import type { Command } from 'commander';
import { AS_HELP, collect, JSON_HELP, parseBudget, parseCount, parseInput } from './options.ts';

const working = (): Promise<typeof import('../work.ts')> => import('../work.ts');

/** The commands that work on a run. */
export function addWorking(program: Command): void {
  const run = program
    .command('run <file>')
    .description("start a run of a workflow file or a skill's folder, and work on it")
    .option('-i, --input <name=value>', 'an input; repeat for each', parseInput)
    .option('--inputs <file>', 'inputs from JSON or YAML; a list or a CSV file starts a run for each row')
    .option('--concurrency <count>', 'for a list of runs: the most steps at once, over all (default: 8)', parseCount)
    .option('--dry-run', 'only show its steps, routing, grants and caps; needs no key')
    .option('--id <id>', 'name the run; the same id never starts a second one')
    .option('--budget <usd>', "the run's cap, in place of the file's", parseBudget)
    .option('--as <principal>', AS_HELP)
    .option('--prompt <text>', 'for a skill: what it is to do')
    .option('--tools <list>', 'for a skill: all the tools that it may use')
    .option('--mount <path>', 'for a skill: a file or folder that it may read; repeat for each', collect)
    .option('--model <name>', 'for a skill: its model')
    .option('--script <file>', 'answer from a scripted model, at no cost')
    .action(async (file, options) => (await working()).run(file, options));

  const resume = program
    .command('resume <run>')
    .description('carry on with a run that was paused, killed, over budget or failed')
    .option('--budget <usd>', "the new cap in all: the run's, or with --step that step's", parseBudget)
    .option('--step <step>', 'start this step from the top if it is waiting or has failed')
    .action(async (id, options) => (await working()).resume(id, options));

  const rerun = program
    .command('rerun <run>')
    .description('run some steps again, and keep the rest')
    .option('--from <step>', 'this step and all that follows it; repeat for each', collect)
    .option('--reload [file]', 'read the workflow again, and run what has changed')
    .option('-i, --input <name=value>', 'change an input; implies --reload', parseInput)
    .option('--budget <usd>', "the run's new cap in all", parseBudget)
    .option('--dry-run', 'only say which steps would run')
    .action(async (id, options) => (await working()).rerun(id, options));

  for (const command of [run, resume, rerun])
    command
      .option('-d, --detach', 'return at once, and leave the work to the background')
      .option('--no-ask', 'on a terminal too, exit with 4 when a step needs a person')
      .option('--json', JSON_HELP);

  program
    .command('work <run> [others...]', { hidden: true })
    .option('--concurrency <count>', 'for several', parseCount)
    .action(async (id, others, options) => (await working()).work(id, others, options));
}
