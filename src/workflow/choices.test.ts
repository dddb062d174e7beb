import { Ajv2020 as Ajv } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject } from '../../test/project.ts';
import { startServer } from '../../test/server.ts';
import { validateWorkflow } from '../operations/validate.ts';
import { readInputsFile } from './inputs-file.ts';
import { buildJsonSchema } from './schema.ts';

const FLOW = `
inputs:
  depth: { enum: [quick, Thorough, café] }
  version: { enum: [3.9, 3.10, 007], default: 3.10 }
  years: { type: number, enum: [1, 3, 5], required: false }
steps:
  show: { run: 'printf %s "$V"', env: { V: "{{ inputs.depth }} {{ inputs.version }} {{ inputs.years }}" } }
`;
const MISSPELT = /depth must be one of "quick", "Thorough", "café", not "thorogh"\.\s+Did you mean Thorough\?/;

function load(inputs, text = FLOW, more = {}) {
  return validateWorkflow(createProject({ 'flow.yaml': text, ...more }).host, 'flow.yaml', inputs);
}

test.each([
  [{ depth: 'quick' }, { depth: 'quick', version: '3.10', years: null }],
  [
    { depth: ' THOROUGH ', version: '007', years: '3.0' },
    { depth: 'Thorough', version: '007', years: 3 },
  ],
  [
    { depth: 'cafe\u0301', version: 3.9, years: null },
    { depth: 'café', version: '3.9', years: null },
  ],
])('%j is taken as the workflow spells it', async (given, inputs) => {
  expect((await load(given)).inputs).toEqual(inputs);
});

test.each([
  [{ depth: 'thorogh' }, MISSPELT],
  [{ depth: ['quick'] }, /must be one of .*, not \["quick"\]/],
  [{ depth: '' }, /not ""\.\s+Give one of those/],
  [{}, /depth is required, and must be one of "quick"/],
  [{ depth: 'quick', years: 2 }, /years must be one of 1, 3, 5, not 2\.\s+Give one of those/],
  [{ depth: 'quick', version: 3.1 }, /version must be one of "3.9", "3.10", "007", not 3.1/],
])('%j is refused, with the choices', async (given, message) => {
  await expect(load(given)).rejects.toThrow(message);
});

test('choices that differ only in case must be given exactly', async () => {
  const text = 'inputs: { unit: { enum: [Mb, MB] } }\nsteps: { a: { run: "true" } }';
  expect((await load({ unit: 'MB' }, text)).inputs).toEqual({ unit: 'MB' });
  await expect(load({ unit: 'mb' }, text)).rejects.toThrow('must be one of');
});

test.each([
  ['{ enum: [low, high], default: hihg }', /default of x must be one of "low", "high".*Did you mean high/s],
  ['{ enum: [] }', /enum cannot be \[\]/],
  ['{ enum: "low, high" }', /enum must be a list/],
  ['{ enum: [low, low] }', /"low" is listed twice/],
  ['{ enum: [low, ""] }', /"" cannot be a choice/],
  ['{ type: number, enum: [1, many] }', /"many" is not a number/],
  ['{ type: path, enum: [a] }', /type path cannot have enum/],
  ['{ type: choice, options: [a] }', /"choice"\.\s+An input's choices are written as enum.*options\.\s+An input's/s],
  ['{ type: enum }', /written as enum: \[low, high\]/],
])('the declaration %s is refused', async (declared, message) => {
  await expect(load(undefined, `inputs: { x: ${declared} }\nsteps: { a: { run: "true" } }`)).rejects.toThrow(message);
});

test("the editor's schema takes a list of choices, and no empty one", () => {
  const fits = new Ajv({ strict: false, unicodeRegExp: true }).compile(buildJsonSchema());
  expect([fits(parse(FLOW)), fits({ ...parse(FLOW), inputs: { x: { enum: [] } } })]).toEqual([true, false]);
});

test.each([
  ['a.csv', 'depth,version,years\nDEPTH,3.10,5'],
  ['a.yaml', 'depth: DEPTH\nversion: 3.10\nyears: 5'],
  ['a.json', '[{ "depth": "DEPTH", "version": 3.10, "years": 5 }]'],
])('%s is held to the choices', async (name, text) => {
  const { inputs } = (await load()).workflow;
  const read = (depth) => readInputsFile(name, createProject({ [name]: text.replace('DEPTH', depth) }).dir, inputs, {});
  expect((await read('Quick')).rows[0].inputs).toEqual({ depth: 'quick', version: '3.10', years: 5 });
  await expect(read('thorogh')).rejects.toThrow(MISSPELT);
});

test('a nested workflow is held to its choices: a plain value at once, and a template when its step starts', async () => {
  const outer = (depth, printed = '') => ({
    steps: {
      pick: { run: `printf ${printed}` },
      inner: { needs: 'pick', workflow: 'inner.yaml', with: { depth } },
    },
  });
  const project = createProject({ 'inner.yaml': FLOW });
  await expect(project.run(outer('thorogh'))).rejects.toThrow(MISSPELT);
  const good = await project.run(outer('{{ steps.pick.output }}', 'QUICK'), { id: 'good' });
  expect(good.steps.inner.output.show.trim()).toBe('quick 3.10');
  const bad = await project.run(outer('{{ steps.pick.output }}', 'thorogh'), { id: 'bad' });
  expect(Object.values(bad.steps)).toContainEqual(
    expect.objectContaining({ status: 'failed', reason: expect.stringMatching(MISSPELT) }),
  );
});

test('the command, a schedule and a caller over HTTP are held to the choices', async () => {
  const project = createProject({
    'flow.yaml': FLOW,
    'gatework.yaml': {
      workflows: { flow: { file: 'flow.yaml' } },
      schedules: { yearly: { cron: '0 0 1 1 *', workflow: 'flow', inputs: { depth: 'thorogh' } } },
    },
  });
  expect(await project.cli(['run', 'flow.yaml', '-i', 'depth=thorogh'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(MISSPELT),
  });
  const api = await (await startServer(project)).signIn();
  expect((await api.get('/schedules')).json.schedules[0].problem).toMatch(MISSPELT);
  expect((await api.get('/workflows')).json.workflows[0].inputs[2]).toMatchObject({ type: 'number', enum: [1, 3, 5] });
  const start = (depth) => api.post('/runs', { workflow: 'flow', id: 'r', inputs: { depth, years: '1' } });
  expect(await start('thorogh')).toMatchObject({ status: 400, json: { error: expect.stringMatching(MISSPELT) } });
  await start('thorough');
  await api.settle('r');
  expect((await project.status()).steps.show.output).toBe('Thorough 3.10 1');
});

test.each([
  ['inputs.depth == "quik"', ['inputs.depth is never "quik". Did you mean quick?']],
  ['"thorough" != inputs.depth and true', ['inputs.depth is never "thorough". Did you mean Thorough?']],
  ['inputs.years == "3"', ['inputs.years is never "3". Write a number without quotes.']],
  ['steps.first.output.risk == "hgih"', ['steps.first.output.risk is never "hgih". Did you mean high?']],
  ['inputs.depth == "quick" or inputs.depth != "" or inputs.years == 3', []],
])('the condition %s is held against the choices', async (condition, expected) => {
  const inputs = { depth: { enum: ['quick', 'Thorough'] }, years: { type: 'number', enum: [1, 3] } };
  const first = { run: 'true', output: { type: 'object', properties: { risk: { enum: ['low', 'high'] } } } };
  const { host } = createProject({
    'flow.yaml': { inputs, steps: { first, a: { needs: 'first', if: condition, run: 'true' } } },
  });
  const { warnings } = await validateWorkflow(host, 'flow.yaml');
  expect(warnings.map(({ message, hint }) => `${message} ${hint}`)).toEqual(expected);
});
