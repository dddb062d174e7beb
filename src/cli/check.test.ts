import { expect, test } from 'vitest';
import { makePdf } from '../../test/pdf.ts';
import { createProject } from '../../test/project.ts';

const FILES = {
  'good.md': 'Revenue was $48.2M. It has 412 staff.',
  'bad.md': 'Revenue was $84.2M.',
  'src/a b.pdf': makePdf('Revenue was $48.2 million.'),
  'src/s.csv': 'staff\n412',
};

test('with no key, checks a document against a folder with a PDF in it', async () => {
  const project = createProject(FILES);
  expect(await project.cli(['check', 'good.md', '--source', 'src'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 verified'),
    stderr: expect.stringContaining('No API key'),
  });
  const { code, stdout } = await project.cli(['check', 'bad.md', '--offline', '--source', '.']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('bad.md:1: $84.2M is not in the evidence.')]);
});

test('with a key asks the judge, under a cap, unless it is --offline', async () => {
  const project = createProject(FILES);
  const model = await project.serve({ facts: { '*': { rulings: [{ claim: 'staff', verdict: 'unsupported' }] } } });
  const check = (...flags) => project.cli(['check', 'good.md', '-s', 'src', ...flags]);
  expect([(await check('--offline')).code, (await check('--budget', '0')).code, model.calls.length]).toEqual([0, 3, 0]);
  expect((await check('--json')).json()).toMatchObject({
    passed: false,
    judged: true,
    findings: [{ claim: 'It has 412 staff.' }],
  });
});

test('--batch prints a line for each line, and refuses a faulty one by its number', async () => {
  const lines = ['5 cats', '6 cats'].map((text, id) => JSON.stringify({ id, text, sources: ['five cats'] }));
  const project = createProject({
    'b.jsonl': `\ufeff${lines.join('\r\n\r\n')}`,
    'bad.jsonl': `${lines[0]}\n{"text": 1}`,
  });
  const { stdout } = await project.cli(['check', '--batch', 'b.jsonl', '--offline']);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 0, status: 'passed', passed: true, findings: [], unconfirmed: [] },
    { id: 1, status: 'failed', passed: false, findings: [{}] },
  ]);
  expect(await project.cli(['check', '--batch', 'bad.jsonl'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('bad.jsonl:2:1'),
  });
});

test('--batch labels a source with its name', async () => {
  const sources = ['Acme sells anvils.', { name: 'notes.md', text: 'Revenue was $48.2 million.' }];
  const project = createProject({ 'b.jsonl': JSON.stringify({ text: 'Revenue was $84.2 million.', sources }) });
  const { code, json } = await project.cli(['check', '--batch', 'b.jsonl', '--offline']);
  expect([code, json().findings[0].nearest]).toEqual([1, expect.stringContaining('notes.md')]);
});

test('--batch names the invalid field of each line', async () => {
  const lines = [
    [],
    { text: 'a' },
    { text: 'a', sources: ['b', 7] },
    { text: 'a', sources: [{ name: '', text: 'b' }] },
    { text: 'a', sources: [{ name: 'b.csv' }] },
  ];
  const project = createProject({ 'b.jsonl': lines.map((line) => JSON.stringify(line)).join('\n') });
  const { code, stderr } = await project.cli(['check', '--batch', 'b.jsonl', '--offline']);
  expect([code, ...stderr.match(/b\.jsonl:.*/g)]).toEqual([
    2,
    expect.stringMatching(/:1:1.* The line must be a JSON object/),
    expect.stringMatching(/:2:1.* sources must be an array/),
    expect.stringMatching(/:3:1.* sources\[1\] must be a string or a \{name, text\} object/),
    expect.stringMatching(/:4:1.* sources\[0\]\.name must be a non-empty string/),
    expect.stringMatching(/:5:1.* sources\[0\]\.text must be a string/),
  ]);
});

test('an empty source or document is named, and gets no verdict', async () => {
  const project = createProject({ 'a.md': 'Sales were 48.', 'b.csv': '\n' });
  expect(await project.cli(['check', 'a.md', '--source', 'b.csv'])).toMatchObject({
    code: 2,
    stderr: 'b.csv is empty.\n',
  });
  expect(await project.cli(['check', 'b.csv', '--source', 'a.md'])).toMatchObject({
    code: 2,
    stderr: 'b.csv is empty.\n',
  });
});

test('a figure that code cannot tie to its subject exits 4, alone and in a batch', async () => {
  const source = 'In 2024, 40% of our sales came from public contracts.';
  const text = 'Warranty claims in Brazil rose 40%.';
  const project = createProject({
    'a.md': text,
    's.txt': source,
    'b.jsonl': JSON.stringify({ text, sources: [source] }),
  });
  const alone = await project.cli(['check', 'a.md', '-s', 's.txt', '--offline']);
  expect([alone.code, alone.stdout]).toEqual([4, expect.stringContaining(source)]);
  const batch = await project.cli(['check', '--batch', 'b.jsonl', '--offline']);
  expect([batch.code, batch.json()]).toMatchObject([
    4,
    { status: 'unconfirmed', passed: false, coverage: { unconfirmed: 1 } },
  ]);
});
