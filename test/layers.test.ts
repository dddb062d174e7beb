import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SRC = fileURLToPath(new URL('../src', import.meta.url));
const LOWEST_FIRST =
  'core language documents workflow store queue budget gateway sandbox tools runtimes testing gates steps worker operations api mcp http library index.ts testing.ts cli'.split(
    ' ',
  );

const sources = readdirSync(SRC, { recursive: true })
  .filter((name) => name.endsWith('.ts') && !name.endsWith('.test.ts'))
  .map((name) => ({ name, text: readFileSync(join(SRC, name), 'utf8') }));
const layerOf = (name) => LOWEST_FIRST.indexOf(name.split('/')[0]);

test('imports point down', () => {
  const upward = sources.flatMap(({ name, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, path]) => relative(SRC, join(SRC, dirname(name), path)))
      .filter((target) => layerOf(target) < 0 || layerOf(target) > layerOf(name))
      .map((target) => `${name} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test('only the faces read the environment', () => {
  const readers = sources.filter(({ text }) => /process\.env|env\b.* = process;/.test(text));
  expect(readers.map(({ name }) => name).sort()).toEqual(['cli/read-host.ts', 'library/create.ts', 'testing.ts']);
});
