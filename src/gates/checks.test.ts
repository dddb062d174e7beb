import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { validateWorkflow } from '../operations/validate.ts';

const SCHEMA = { type: 'object', properties: { score: { type: 'number' } }, required: ['score'] };
const checking = (run, check = {}) => ({ run, gates: { checks: { file: './a.json', schema: 's.yaml', ...check } } });

test('a file is held to its schema as it would be published', async () => {
  const project = createProject({ 's.yaml': SCHEMA });
  const { steps } = await project.run({
    steps: {
      good: checking(`echo '{"score": 1}' > a.json`),
      inherited: { ...checking('true'), needs: 'good' },
      deleted: { ...checking('rm a.json'), needs: 'good' },
      unkept: { ...checking(`echo '{"score": 1}' > a.json`), artifacts: '*.md' },
      broken: checking(`echo '{"score":' > a.json`),
      empty: checking('echo {} > a.json'),
      wrong: checking(`echo '{"score": "high"}' > a.json`),
    },
  });
  const found = (text) => [{ where: 'a.json', message: expect.stringContaining(text) }];
  expect(Object.fromEntries(Object.entries(steps).map(([name, { gates }]) => [name, gates[1].findings]))).toEqual({
    good: [],
    inherited: [],
    deleted: found('missing'),
    unkept: found('missing'),
    broken: found('not JSON'),
    empty: found("It must have required property 'score'"),
    wrong: found('/score must be number'),
  });
});

test.each([
  [{ file: '../a.json' }, SCHEMA, 'not a file of the workspace'],
  [{ schema: 'none.yaml' }, SCHEMA, 'The file none.yaml'],
  [{}, { requierd: ['score'] }, 'unknown keyword: "requierd"'],
  [{}, '{"type": ', 's.yaml is not a valid JSON Schema'],
  [{}, '', 'it is not a map'],
])('validation refuses the check %j with the schema %j', async (check, schema, message) => {
  const project = createProject({ 's.yaml': schema, 'flow.yaml': { steps: { a: checking('true', check) } } });
  await expect(validateWorkflow(project.host, 'flow.yaml')).rejects.toThrow(message);
});
