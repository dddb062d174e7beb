import { Command, CommanderError } from 'commander';
import { VERSION } from '../core/version.ts';
import { reportError } from './errors.ts';
import { addAuthoring } from './usage/authoring.ts';
import { addLooking } from './usage/looking.ts';
import { addOverseeing } from './usage/overseeing.ts';
import { addServing } from './usage/serving.ts';
import { addSteering } from './usage/steering.ts';
import { addWorking } from './usage/working.ts';

const program = new Command('gatework')
  .description('Run workflows of Claude agents unattended: gated, capped, and on the record.')
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride();

// These load a command's code only when it is used, so that help and status start quickly.
for (const addCommands of [addWorking, addSteering, addLooking, addServing, addOverseeing, addAuthoring])
  addCommands(program);

// A reader that leaves early, as `head` does, must not take the run down with it.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// Not awaited: in the bundle a command's code imports this file's, and would wait for it for ever.
program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = reportError(error, process.argv.includes('--json'));
});
