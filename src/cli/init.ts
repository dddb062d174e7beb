import { resolve } from 'node:path';
import { IGNORED, initProject, STARTER } from '../operations/init.ts';
import { defuse, markOf, printJson, quoteForShell, showPath } from './terminal.ts';

export async function init(given = '.', { json }: { json?: boolean }): Promise<void> {
  const folder = resolve(given);
  const { written, kept } = await initProject(folder);
  if (json) return printJson({ folder, written, kept });
  const advice = (name: string): string => (name === '.gitignore' ? `. See that it has ${IGNORED.join(' ')}` : '');
  const lines = [
    ...written.map((name) => `${markOf('passed')} ${name}`),
    ...kept.map((name) => `${markOf('skipped')} ${name} was there, and is unchanged${advice(name)}`),
    '',
    'Try it on a scripted model, with no key and at no cost:',
    ...(showPath(folder) ? [`  cd ${defuse(quoteForShell(showPath(folder)))}`] : []),
    `  gatework run ${STARTER.file} --script ${STARTER.script}`,
    'With ANTHROPIC_API_KEY set, leave out --script to run it on Claude.',
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}
