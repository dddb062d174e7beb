import { type Command, Option } from 'commander';
import { collect, JSON_HELP } from './options.ts';

const deciding = (): Promise<typeof import('../decide.ts')> => import('../decide.ts');

const SUBJECT_HELP = 'refuse unless the step is still what status showed under this hash';

/** The commands by which a person decides on a step, or stops a run. */
export function addSteering(program: Command): void {
  const approve = program
    .command('approve <run> <step>')
    .description('pass a step that is waiting for a person')
    .option('--output <text>', "in place of the step's own; JSON if it has a schema")
    .addOption(new Option('--output-file <path>', 'the same, from a file').conflicts('output'))
    .option(
      '--file <[name=]path>',
      'a file to publish in place of its own, or name= to leave one out; repeat for each',
      collect,
    )
    .option('--reason <text>', 'for the record')
    .option('--subject <hash>', SUBJECT_HELP)
    .action(async (id, step, options) => (await deciding()).approve(id, step, options));

  const reject = program
    .command('reject <run> <step>')
    .description('fail a step that is waiting for a person, or send work back')
    .option('--reason <text>', 'for the record, and for the agent')
    .option('--retry [step]', 'send back this step, or an earlier one that is named')
    .option('--subject <hash>', SUBJECT_HELP)
    .action(async (id, step, options) => (await deciding()).reject(id, step, options));

  const tell = program
    .command('tell <run> <step> <message>')
    .description("send a message to a step's agent")
    .action(async (id, step, message, options) => (await deciding()).tell(id, step, message, options));

  for (const command of [approve, reject, tell])
    command.option('--resume', 'then work on the run').option('--json', JSON_HELP);

  program
    .command('pause <run>')
    .description('stop a run once what is in flight has finished')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../stop.ts')).pause(id, options));

  program
    .command('cancel <run>')
    .description('stop a run now')
    .option('--json', JSON_HELP)
    .action(async (id, options) => (await import('../stop.ts')).cancel(id, options));
}
