import { expect, test } from 'vitest';
import { markClaims } from './mark-claims.ts';

test.each([
  ['Run `npm ci` in 5 s.', 'Run `npm ci` in 5 s.', 'Run npm ci in 5 s.'],
  ['`--json` calls `run()`.', '`--json` calls `run()`.', '--json calls run().'],
  ['Run `npm ci` in 5 s.', 'Run ‹code› in 5 s.', 'Run npm ci in 5 s.'],
  ['See [it](https://a.example/A_(b)_c) for $3.', 'See it (https://a.example/A_(b)_c) for $3.', 'See it for $3.'],
  [
    'Ask [Ada](mailto:a@b.example) (CFO) for $3.',
    'Ask Ada (mailto:a@b.example) (CFO) for $3.',
    'Ask Ada (CFO) for $3.',
  ],
  ['See [it](docs/a.md#b) for $3.', 'See it (docs/a.md#b) for $3.', 'See [it](docs/a.md#b) for $3.'],
  ['See [it](é.md) for $3.', 'See it (%C3%A9.md) for $3.', 'See [it](é.md) for $3.'],
  ['It lost $3 (net).', 'It lost $3 (net).', 'It lost $3 (net).'],
])('markClaims marks all of %j for the statement %j', (markdown, statement, expected) => {
  const { html } = markClaims({ format: 'markdown', text: `First. ${markdown} Last.` }, [
    { line: 1, text: statement, attributes: {} },
  ]);
  expect([...html.matchAll(/<mark>(.*?)<\/mark>/g)].map(([, text]) => text).join('')).toBe(expected);
});
