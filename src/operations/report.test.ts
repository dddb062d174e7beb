import * as fc from 'fast-check';
import { Parser } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { ATTACK, BRIEF } from '../../test/server.ts';
import { listStatements } from '../gates/facts/statements.ts';
import { markClaims } from './mark-claims.ts';

/** Whatever in the page could run or be fetched. */
function listLiveParts(html) {
  const parts = [];
  const onopentag = (name, attributes) => {
    const isLive = ([key, value]) =>
      /^(on|src)/.test(key) || (key === 'href' && !/^($|#|https?:|mailto:)/i.test(value));
    if (/^(script|img|link|iframe|object|embed|form|svg|base)$/.test(name) || Object.entries(attributes).some(isLive))
      parts.push(name);
  };
  new Parser({ onopentag }).end(html);
  return parts;
}

test('a report has the claims, sources, waivers, decisions and cost, and nothing in it runs or loads', async () => {
  const flow = BRIEF['brief.yaml'];
  const story = { needs: 'fetch', prompt: 'Tell a story.', gates: { facts: { waive: `fiction ${ATTACK}` } } };
  const project = createProject({ 'flow.yaml': { ...flow, description: ATTACK, steps: { ...flow.steps, story } } });
  const script = { steps: { ...BRIEF['script.yaml'].steps, story: `\`\`\`\`\n${ATTACK}\n\`\`\`\n${ATTACK}` } };
  await project.run(undefined, { script, inputs: { company: `Acme | ${ATTACK}` } });
  const { costUsd } = (await project.cli(['approve', 'r', 'ok', '--reason', `Fine.\n${ATTACK}`, '--json'])).json();
  expect((await project.cli(['report', 'r'])).stdout).toBe('Wrote r.report.html\n');
  await project.cli(['report', 'r', '-o', 'r.md']);

  for (const page of [project.read('r.report.html'), new MarkdownIt({ html: true }).render(project.read('r.md'))]) {
    expect(listLiveParts(page)).toEqual([]);
    const wanted = [
      'Revenue was $48.2 million in 2026.',
      'step fetch',
      'The gate had found: $84.2 million',
      'fiction &lt;script&gt;',
      '<td>ada</td>',
      `$${costUsd.toFixed(4)} of $2.00`,
    ];
    expect(wanted.filter((text) => !page.includes(text))).toEqual([]);
  }
});

test('a report leaves out the work of a step that has not passed', async () => {
  const project = createProject();
  await project.run(
    { steps: { a: { prompt: 'Go.', gates: { repairs: 0 } } } },
    { script: { steps: { a: 'An opening line.\n\nSales were $9.9 million.' } } },
  );
  const { stdout } = await project.cli(['report', 'r', '-o', '-']);
  expect([stdout.includes('$9.9 million is not in the evidence'), stdout.includes('An opening line')]).toEqual([
    true,
    false,
  ]);
});

const mark = (document) => {
  const marks = listStatements({ name: 'd', ...document }).map(({ where, text }, at) => ({
    line: Number(where.slice(2)),
    text,
    attributes: { id: `${at}` },
  }));
  return { marks, ...markClaims(document, marks) };
};

test('each statement of a document is marked where it stands', () => {
  const text =
    '# Q1\r\n\r\nIt *grew* 5%. See `x.ts` and [the filing](https://a.example/f) for $3.\r\nIt grew 5%.\r\n\r\n| A | B |\r\n|--|--:|\r\n| x | 7 |\r\n';
  const { html } = mark({ format: 'markdown', text });
  const textOf = (id) =>
    [...html.matchAll(new RegExp(`<mark id="${id}">(.*?)</mark>`, 'g'))].map(([, part]) => part).join('');
  expect([0, 1, 2, 3, 5].map(textOf)).toEqual([
    'Q1',
    'It grew 5%.',
    'See x.ts and the filing for $3.',
    'It grew 5%.',
    'x7',
  ]);
});

test('no document, in any format, gives HTML that runs or loads anything', () => {
  const pieces = fc.constantFrom(
    ATTACK,
    '<',
    '>',
    '"',
    '`',
    '```',
    '\n',
    '\n\n',
    '| a ',
    '|-|',
    '- ',
    '**',
    ' 12% ',
    '[a](',
    'JaVaScRiPt:x',
    'data:text/html,x',
    'https://a.example/" onclick="x',
    ')',
    '![',
    ']',
    '&lt;',
    '<a href="x">',
    '[a]: ',
  );
  const formats = fc.constantFrom('markdown', 'html', 'text', 'csv');
  const property = fc.property(formats, fc.array(pieces, { maxLength: 25 }), (format, parts) => {
    expect(listLiveParts(mark({ format, text: parts.join('') }).html)).toEqual([]);
  });
  fc.assert(property, { numRuns: 500 });
});
