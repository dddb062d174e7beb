import type { Command } from 'commander';
import { JSON_HELP, parseBudget } from './options.ts';

/** The commands for writing a workflow, and for trying Gatework out. */
export function addAuthoring(program: Command): void {
  program
    .command('validate')
    .description('check workflow files, and start nothing')
    .argument('<file...>')
    .option('--as <principal>', 'check it against this principal of gatework.yaml')
    .option('--json', JSON_HELP)
    .action(async (files, options) => (await import('../validate.ts')).validate(files, options));

  program
    .command('graph <file>')
    .description("print a workflow's steps as a Mermaid flowchart")
    .option('--as <principal>', 'check it against this principal of gatework.yaml')
    .option('--json', JSON_HELP)
    .action(async (file, options) => (await import('../graph.ts')).graph(file, options));

  program
    .command('check')
    .description("check a document's claims against sources: the facts gate alone")
    .argument('[file]')
    .option('-s, --source <path...>', 'files or folders: text, Markdown, HTML, JSON, CSV or PDF')
    .option('--batch <file>', 'check each JSON line of {id, text, sources}; a source is a text or {name, text}')
    .option('--offline', 'only the model-free stage: figures, dates, quotations and URLs')
    .option('--budget <usd>', 'the cap on judges (default: 10)', parseBudget)
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      '\nExit codes: 0 passed, 1 failed, 2 bad input, 3 over budget, 4 no finding but a figure is unconfirmed.',
    )
    .action(async (file, options) => (await import('../check.ts')).check(file, options));

  program
    .command('init [folder]')
    .description('write a small project that works with no key; it overwrites nothing')
    .option('--json', JSON_HELP)
    .action(async (folder, options) => (await import('../init.ts')).init(folder, options));

  program
    .command('demo')
    .description('run a small company audit on a scripted model; needs no key')
    .option('--json', JSON_HELP)
    .action(async (options) => (await import('../work.ts')).demo(options));
}
