import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toMermaid } from '../src/operations/mermaid.ts';
import { validateWorkflow } from '../src/operations/validate.ts';
import { COMMAND, createProject } from './project.ts';

const schemaOf = (project, file) => join(dirname(file), /\$schema=(.*)/.exec(project.read(file))[1]);

describe('init', () => {
  test('writes a project that passes with no key, after one repair', async () => {
    const project = createProject();
    const { stdout } = await project.cli(['init']);
    const run = await project.cli([.../^ {2}gatework (.*)/m.exec(stdout)[1].split(' '), '--json']);
    expect(run.json()).toMatchObject({ status: 'passed', steps: { brief: { repairs: 1, files: ['brief.md'] } } });
    expect(JSON.parse(project.read(schemaOf(project, 'brief.yaml'))).properties).toHaveProperty('steps');
    expect(project.read('.gitignore')).toContain('.gatework/\n');
  });

  test('points at an installed schema, and overwrites nothing', async () => {
    const project = createProject({
      'my app/.gitignore': 'mine',
      'other/brief.yaml': 'mine',
      'node_modules/.keep': '',
    });
    symlinkSync(join(COMMAND, '../../..'), project.path('node_modules/gatework'));
    expect((await project.cli(['init', 'my app', '--json'])).json().kept).toEqual(['.gitignore']);
    expect(schemaOf(project, 'my app/brief.yaml')).toBe('node_modules/gatework/dist/workflow.schema.json');
    expect(project.read('my app/.gitignore')).toBe('mine');
    expect(await project.cli(['init', 'other'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('brief.yaml exists'),
    });
    expect(readdirSync(project.path('other'))).toEqual(['brief.yaml']);
  });
});

const ROUTED = {
  budget: 4,
  agents: {
    analyst: {
      capabilities: { finance: 0.9 },
      tools: ['Read', 'WebFetch'],
      network: ['sec.example'],
      secrets: ['CRM_TOKEN'],
    },
    junior: { model: 'haiku', capabilities: { finance: 0.4 } },
    unused: { tools: ['Write'] },
  },
  steps: {
    end: { needs: [{ step: 'value', allow: ['failed'] }], run: 'touch ran' },
    value: { prompt: 'Go.', requires: { finance: 0.8 }, each: ['a', 'b'], budget: '$1.50' },
  },
};

test('a dry run shows the order, routing, grants and caps, needs no key, and stores nothing', async () => {
  const project = createProject({
    'flow.yaml': ROUTED,
    'gatework.yaml': { principals: { default: { budget: { daily: 20 } } } },
  });
  const [text, json] = await Promise.all(
    [[], ['--json']].map((more) => project.cli(['run', 'flow.yaml', '--dry-run', '--budget', '3', ...more])),
  );
  expect(json.json()).toMatchObject({
    budgetUsd: 3,
    principalBudgetUsd: { daily: 20 },
    steps: [{ name: 'value', agents: ['analyst', 'junior'], budgetUsd: 1.5 }, { name: 'end' }],
    agents: [
      { name: 'analyst', tools: ['Read', 'WebFetch'], network: ['sec.example'] },
      { name: 'junior', tools: [] },
    ],
  });
  expect(text.code).toBe(0);
  for (const fact of [
    'analyst (scores 1.00), then junior (scores 0.50)',
    '$1.50 for each item',
    'value (even if failed)',
    'its commands can do all that you can',
    'needs an API key, the secret CRM_TOKEN',
  ])
    expect(text.stdout).toContain(fact);
  expect(readdirSync(project.dir).sort()).toEqual(['flow.yaml', 'gatework.yaml']);
});

describe('graph', () => {
  test('prints each step and need, under ids that are no keywords', async () => {
    expect((await createProject({ 'flow.yaml': ROUTED }).cli(['graph', 'flow.yaml'])).stdout).toBe(
      'flowchart TD\n  s1["end"]\n  s2("value<br>analyst, then junior<br>each of 2 items")\n  s2 -.->|"even if failed"| s1\n',
    );
  });

  test("boxes a step's rounds together, and keeps a condition as text", async () => {
    const condition = `inputs.a == '"]; click s1 <img> \`x\` %% direction TB'`;
    const project = createProject({
      'flow.yaml': {
        inputs: { a: {} },
        steps: { a: { run: 'true', if: condition }, b: { run: 'true', repeat: { until: 'true', max: 2 } } },
      },
    });
    const lines = toMermaid((await validateWorkflow(project.host, 'flow.yaml')).workflow.steps).split('\n');
    const label = /^ {2}s1\["a<br>((?:[a-zA-Z\d ]|#\d+;)+)"\]$/.exec(lines[1])[1];
    expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code))).toBe(`if ${condition}`);
    expect(label).not.toContain('direction TB');
    expect(lines.slice(2, 7).map((line) => /\w+/.exec(line)[0])).toEqual(['subgraph', 's2', 's3', 's4', 'end']);
  });
});
