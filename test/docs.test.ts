import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { validateWorkflow } from '../src/operations/validate.ts';
import { loadScript } from '../src/testing/script.ts';
import { readSettings } from '../src/workflow/settings.ts';
import { createProject } from './project.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  'examples/company-audit/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const listExamples = (language) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => [page, text]),
  );
const examples = listExamples('yaml');

const named = Object.fromEntries(
  examples.flatMap(
    ([, text]) =>
      /^# (\w+\.yaml)\n/
        .exec(text)
        ?.slice(1)
        .map((name) => [name, text]) ?? [],
  ),
);

test.each(examples)('an example in %s is valid', async (page, text) => {
  const isSettings = /^(principals|judge|workflows|schedules|webhooks):/m.test(text);
  const project = createProject({ ...named, [isSettings ? 'gatework.yaml' : 'example.yaml']: text });
  const load = () => {
    if (isSettings) return readSettings(project.dir);
    return page === 'docs/testing.md'
      ? loadScript('example.yaml', project.dir)
      : validateWorkflow(project.host, 'example.yaml');
  };
  await expect(load()).resolves.toBeDefined();
});

test.each(PAGES)('the files that %s points to exist', (page) => {
  const links = [...read(page).matchAll(/\]\((?!http|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link));
  const sources = [...read(page).matchAll(/`([\w-]+\/[\w/-]+\.ts)`/g)].map(([, path]) => `src/${path}`);
  expect([...links, ...sources].filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

/** As GitHub makes them from the headings. */
const listAnchors = (page) =>
  [
    ...read(page)
      .replace(/```.*?```/gs, '')
      .matchAll(/^#+ (.+)/gm),
  ].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the headings that %s points to exist', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!http)([^)#]*)#([^)]+)\)/g)].filter(
    ([, file, anchor]) => !listAnchors(file ? join(dirname(page), file) : page).includes(anchor),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the commands and options in the shell examples exist', () => {
  const usage = readdirSync(join(ROOT, 'src/cli/usage'))
    .map((name) => read(`src/cli/usage/${name}`))
    .join('');
  const words = listExamples('sh').flatMap(([, text]) =>
    [...text.matchAll(/(?<![\w/-])gatework ([a-z]+)(?= |$)(.*?)(?: -- | #|$)/gm)].flatMap(([, command, rest]) => [
      `.command('${command}`,
      ...(rest.match(/(?<=[ [])--[a-z-]+/g) ?? []),
    ]),
  );
  expect(words).toContain('--script');
  expect(words.filter((word) => ![' ', "'"].some((end) => usage.includes(word + end)))).toEqual([]);
});

test('the TypeScript examples compile against the built package', () => {
  const programs = listExamples('ts').map(([page, text], at) => [`${page.replace(/\W/g, '-')}-${at}.mts`, text]);
  const project = createProject({
    ...Object.fromEntries(programs),
    // What the examples take the reader to have.
    'given.d.ts': `
      declare const gatework: import('gatework').Gatework, mcpClient: import('gatework').McpTools;
      declare const crm: { countStaff(company: string): number }, key: string, prompt: string, text: string;`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        strict: true,
        noUncheckedIndexedAccess: true,
        skipLibCheck: true,
        noEmit: true,
        module: 'nodenext',
        lib: ['esnext'],
        types: ['node'],
        paths: { gatework: [join(ROOT, 'dist/index.d.ts')], 'gatework/*': [join(ROOT, 'dist/*.d.ts')] },
      },
    }),
  });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));
  expect(programs).not.toEqual([]);
  expect(spawnSync(join(ROOT, 'node_modules/.bin/tsc'), ['-p', project.dir], { encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});
