import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { formatProblem, UsageError } from '../core/errors.ts';
import { checkOutput } from '../gates/output.ts';
import { validateWorkflow } from '../operations/validate.ts';
import { quoteTemplate, render } from './templates.ts';

function load(text, { inputs, files } = {}) {
  const project = createProject({ 'w.yaml': text, ...files });
  return validateWorkflow(project.host, 'w.yaml', inputs);
}
const problemsOf = (...args) =>
  load(...args).then(
    () => [],
    (error) => error.problems.map(formatProblem),
  );
const step = (lines) =>
  `inputs: { who: {} }\nsteps:\n  a: { run: x, output: { properties: { names: { type: array, items: { type: string } } } } }\n  t: { run: x }\n  b:\n    needs: [a, t]\n${lines.replace(/^/gm, '    ')}`;

test('every problem of a file and its inputs is reported at once, in order, each at its place with a hint', async () => {
  const text = `inputs:
  count: { type: number }
  city: { type: strng }
budgt: 5
agents:
  reader: { model: sonet, tools: [Read, Grepp] }
steps:
  one:
    agent: raeder
    prompt: |
      Hello.
      About {{ inputs.citty }}.
    timeout: 10
  two:
    needs: [one, tree]
    run: echo {{ steps.one.output }}
  three: { needs: four, run: x }
  four: { needs: three, run: x }
`;
  expect(await problemsOf(text, { inputs: { count: '1,000', cty: 'Oslo' } })).toEqual([
    'w.yaml:1:1: There is no input named cty.\n  Did you mean city?',
    'w.yaml:2:3: The input count must be of type number, not "1,000".\n  Give a value such as 1500.5',
    'w.yaml:3:3: The input city is required.\n  Give a value such as "some text"',
    'w.yaml:3:17: type cannot be "strng".\n  Did you mean string?',
    'w.yaml:4:1: Unknown key budgt.\n  Did you mean budget?',
    'w.yaml:6:20: The model sonet has no price.\n  Did you mean sonnet? A new model goes under prices in gatework.yaml.',
    'w.yaml:6:41: Grepp is not a tool that Gatework can grant.\n  Did you mean Grep?',
    'w.yaml:9:12: There is no agent named raeder.\n  Did you mean reader?',
    'w.yaml:12:16: Unknown name inputs.citty.\n  Did you mean city?',
    'w.yaml:13:14: timeout cannot be 10.\n  How long one attempt may take. Give a unit, such as 30s, 10m or 1h30m, up to 20 days.',
    'w.yaml:15:18: There is no step named tree.\n  Did you mean three?',
    'w.yaml:16:15: A command cannot hold a template.\n  Write env: { VALUE: "{{ steps.one.output }}" } and use "$VALUE", so that it is never read as shell.',
    'w.yaml:17:19: These steps wait for each other: three needs four needs three.\n  Remove one of these needs.',
  ]);
});

test.each([
  ['', 'has no steps'],
  ['- a', 'must be a map'],
  ['steps:\n\ta: {}', /:2:1: .*\n.*spaces/],
  ['steps:\n  a: { run: x }\n  a: { run: y }', /:3:3: a is given twice/],
  ['steps:\n  a:\n    prompt: Note: this', /:3:13: .*\n.*in quotes/],
  ['steps:\n  a b: { run: x }', 'cannot be a name'],
  ['steps:\n  a:', 'a cannot be empty'],
  ['budget: "1,500"\nsteps: { a: { run: x } }', 'no commas'],
  ['budget: -1\nsteps: { a: { run: x } }', 'budget cannot be -1'],
  ['steps: { a: { run: x, needs: a } }', 'a needs a'],
  [
    'agents: { x: { tools: Bash, network: a.example, sandbox: { waive: y } } }\nsteps: { a: { agent: x, prompt: x } }',
    'network cannot hold',
  ],
  ['agents: { x: { tools: mcp__crm__a } }\nsteps: { a: { run: x } }', 'define that server under mcp'],
  ['agents: { x: { tools: Read, approve: Raed } }\nsteps: { a: { run: x } }', 'Did you mean Read'],
  ['mcp: { s: { args: [x] } }\nsteps: { a: { run: x } }', 'neither command nor url'],
  [
    'mcp: { s: { url: "https://{{ inputs.host }}", secrets: T } }\nsteps: { a: { run: x } }',
    'host cannot be a template',
  ],
  [
    `mcp: { s: { url: "https://a.example", headers: { A: "$\{T}" } } }\nsteps: { a: { run: x } }`,
    "not one of the server's secrets",
  ],
  [step('prompt: x\nnetwork: a.example'), 'Give it to the agent'],
  ['agents: { x: { tools: Read, runtime: direct } }\nsteps: { a: { run: x } }', 'direct runtime has no built-in tools'],
  ['agents: { x: { skills: ./nope } }\nsteps: { a: { run: x } }', 'SKILL.md'],
  ['agents: { x: ./nope.md }\nsteps: { a: { agent: x, prompt: x } }', 'nope.md does not exist'],
  ['files: [nope/*]\nsteps: { a: { run: x } }', 'matches no file'],
  [step('run: x\nprompt: y'), 'both prompt and run'],
  [step('run: x\neach: [3.9, 3.10]'), 'YAML reads 3.10 as the number 3.1'],
  [step('run: x\nwith: {}'), 'A run step has no with'],
  [step('approval: Fine?\nretry: { attempts: 2 }'), 'An approval step has no retry'],
  [step('prompt: x\nfork: t'), 't has no one conversation to fork'],
  [step('prompt: {{ inputs.who }}'), 'Put the template in quotes'],
  [step('prompt: Fix issue #12 first'), '"#12 first" as a comment'],
  [step(`prompt: Hi $${'{{ inputs.who }}'}`), 'no $ before'],
  [step('prompt: "{% include \'x\' %}"'), 'cannot read files'],
  [step('prompt: "{{ who }}"'), 'Did you mean inputs.who?'],
  [step('prompt: "{{ item }}"'), 'Only a step with each'],
  [step('prompt: "{{ inputs.who | upcse }}"'), 'Did you mean upcase?'],
  [step('prompt: "{{ steps.a.output.name }}"'), 'Did you mean names?'],
  [step('prompt: "{{ steps.t.output.name }}"'), 'output schema'],
  [step('prompt: "{{ item.name }}"\neach: steps.a.output.names'), 'item is text'],
  [step('prompt: "{% for n in inputs.who %}{% if n and n or n %}{% endif %}{% endfor %}"'), 'cannot mix and with or'],
  [`${step('run: x')}\n  c: { prompt: "{{ steps.b.output }}" }`, 'Add b to the needs of c'],
  [step('run: x\nif: steps.a.output.names'), 'steps.a.output.names.size > 0'],
  [step('run: x\nif: inputs.who && true'), 'Write and, or, not'],
  [step('run: x\nif: inputs.who =='), 'missing from this expression'],
  [step('run: x\nif: \'"yes"\''), 'must give true or false'],
  [step('run: x\neach: steps.t.output'), 'must give a list'],
  [step('run: x\noutput: { type: object, requird: [a] }'), 'unknown keyword: "requird"'],
  [step('run: x\ngates: { quality: { min: 9 } }'), 'no quality gate'],
  [step('prompt: x\ngates: { facts: false }'), 'only way off'],
  [step('prompt: x\ngates: { facts: { waive: " " } }'), 'waive cannot be'],
  [step('prompt: x\nenv: { ANTHROPIC_BASE_URL: x }'), 'cannot be set here'],
])('%j has one problem: %s', async (text, expected) => {
  expect(await problemsOf(text)).toEqual([
    typeof expected === 'string' ? expect.stringContaining(expected) : expect.stringMatching(expected),
  ]);
});

test.each([
  step('run: docker ps --format "{{.ID}}"'),
  step('run: x\nif: "{{ steps.a.output.names contains inputs.who and not false }}"'),
  step(
    'prompt: "{% for n in steps.a.output.names %}{{ forloop.index }} {{ n }}{% endfor %}{% raw %}{{ x }}{% endraw %}"',
  ),
  'steps: { constructor: { run: x }, résumé: { needs: constructor, prompt: "{{ steps.constructor.output }}" } }',
  '{"steps": {\n\t"a": {"run": "x"}}}',
  'steps:\n  a: &base { run: x, timeout: 5 min }\n  b: { <<: *base, needs: a }',
])('%j is valid', async (text) => {
  expect(await problemsOf(text)).toEqual([]);
});

test('a file as Windows saves it, with values as people type them, gives the same workflow', async () => {
  const text = (budget, timeout) =>
    `budget: ${budget}\nsteps:\n  a:\n    timeout: ${timeout}\n    run: |\n      echo é\n      ls\n`;
  const saved = await load(`\ufeff${text('$5.00', '5 Minutes').replaceAll('\n', '\r\n')}`);
  expect(saved.workflow).toEqual((await load(text('5', '300s'))).workflow);
  expect(saved.workflow).toMatchObject({ capNanos: 5e9, steps: [{ timeoutMs: 300_000, command: 'echo é\nls\n' }] });
  expect(await problemsOf(Buffer.from(text('5', '5m'), 'latin1'))).toEqual([
    expect.stringContaining('save it as UTF-8'),
  ]);
});

test('files past the limits are refused', async () => {
  const bomb = Array.from({ length: 9 }, (_, at) => `l${at + 1}: &l${at + 1} [${Array(9).fill(`*l${at}`)}]`).join('\n');
  expect(await problemsOf(`l0: &l0 [x]\n${bomb}`)).toEqual([
    expect.stringContaining('aliases repeat their anchors more than 10,000 times'),
  ]);
  expect(await problemsOf('#'.repeat(5 * 2 ** 20))).toEqual([expect.stringContaining('larger than 4 MiB')]);
});

test('so is nesting past its limits, in data, in an output and of workflows', async () => {
  const deep = [expect.stringContaining('nested more than 500 deep')];
  for (const each of ['['.repeat(2_000_000), `\n      ${'- '.repeat(600)}`, '&a [*a, *a]'])
    expect(await problemsOf(`steps:\n  a:\n    run: x\n    each: ${each}`)).toEqual(deep);
  const reply = { text: `${'['.repeat(20_000)}${']'.repeat(20_000)}`, ending: 'complete' };
  expect((await checkOutput(reply, {}, JSON.parse)).findings.map(({ message }) => message)).toEqual(deep);

  const twice = (at) => ({ steps: { a: { workflow: `${at + 1}.yaml` }, b: { workflow: `${at + 1}.yaml` } } });
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`${at}.yaml`, twice(at)]));
  const { host } = createProject({ ...files, '30.yaml': { steps: { a: { run: 'x' } } } });
  await expect(validateWorkflow(host, '0.yaml')).rejects.toThrow('nested at most 20 deep');
  await expect(validateWorkflow(host, '12.yaml')).rejects.toThrow('over 5,000 steps');
});

test.each([
  ['```yaml\nsteps:\n  a: { run: x }\n```\n', 'Markdown fence'],
  ['name:\u00a0audit\nsteps:\n  a: { run: x }\n', 'no-break space'],
  ['// Mine\n{\n  "steps": { "a": { "run": "x" } }\n}', 'no comments of this kind'],
  ['steps:\n  a:\n    prompt: |\n      // Mine\n  b: c: d', 'Nested mappings'],
])('what was copied in with the text is named: %j', async (text, cause) => {
  expect(await problemsOf(text)).toEqual([expect.stringContaining(cause)]);
});

test('inputs are read by their types', async () => {
  const text = `inputs:
  s: {}
  version: { default: 1.10 }
  n: { type: number }
  b: { type: boolean }
  l: { type: list }
  o: { type: object }
  p: { type: path }
  maybe: { required: false }
steps: { a: { run: x } }`;
  const { inputs } = await load(text, {
    inputs: { s: '007', n: '-1.5', b: 'No', l: '[a, "b, c"]', o: '{"k":1}', p: 'w.yaml' },
  });
  expect(inputs).toEqual({
    s: '007',
    version: '1.10',
    n: -1.5,
    b: false,
    l: ['a', 'b, c'],
    o: { k: 1 },
    p: expect.stringMatching(/^\/.*w\.yaml$/),
    maybe: null,
  });
  expect(await problemsOf(text, { inputs: { s: '', n: '', b: '2', l: 'a,b', o: '[]', p: 'nope' } })).toHaveLength(5);
  for (const l of ['[*.md, *.txt]', '[02134]', '[12345678901234567890]']) {
    expect(await problemsOf('inputs: { l: { type: list } }\nsteps: { a: { run: x } }', { inputs: { l } })).toHaveLength(
      1,
    );
  }
});

describe('gatework.yaml', () => {
  test('adds aliases and prices', async () => {
    const files = {
      'gatework.yaml': {
        models: { mine: 'local-1' },
        prices: { 'local-1': { input: 1, output: 2, cacheWrite: 1, cacheRead: 1 } },
      },
    };
    const { workflow } = await load('agents: { default: { model: mine } }\nsteps: { a: { prompt: x } }', { files });
    expect(workflow).toMatchObject({ agents: [{ model: 'local-1' }], prices: { 'local-1': { output: 2 } } });
  });

  test.each([
    ['facts: { waive: x }', 1],
    ['facts: { files: none }', 1],
    ['quality: { waive: x }', 1],
    ['quality: { min: 1 }', 1],
    ['quality: { min: 9 }', 0],
  ])('can forbid waivers: %s has %i problems', async (gates, count) => {
    const files = { 'gatework.yaml': 'forbidWaivers: [facts, quality]' };
    expect(await problemsOf(`gates: { ${gates} }\nsteps: { a: { prompt: x } }`, { files })).toHaveLength(count);
  });
});

test('whatever a file holds, it is either loaded or answered with problems that have a place and a hint', async () => {
  const project = createProject();
  const keys =
    'steps a b run prompt needs if each output gates facts checks agents agent inputs type default env retry tools'.split(
      ' ',
    );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, true, 1, '', 'a', 'b', '{{ a', '{{ steps.a.output[0].x }}'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 4 }),
    ),
  }));
  const step = fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 5 });
  await fc.assert(
    fc.asyncProperty(
      fc.record(
        { steps: fc.oneof(value, fc.record({ a: step, b: step })), agents: value, inputs: value },
        { requiredKeys: [] },
      ),
      async (data) => {
        project.write({ 'w.yaml': JSON.stringify(data) });
        const error = await validateWorkflow(project.host, 'w.yaml', {}).then(
          () => new UsageError([]),
          (thrown) => thrown,
        );
        expect(error).toBeInstanceOf(UsageError);
        expect(error.problems.filter(({ line, column, hint }) => !(line > 0 && column > 0 && hint))).toEqual([]);
      },
    ),
  );
});

describe('templates', () => {
  test('lists and objects come out as JSON, also through filters', () => {
    const inputs = { l: [{ a: 1 }, 'x'], none: null };
    expect(
      render('{{ inputs.l }} {{ inputs.l | join: "+" }} {{ "v=" | append: inputs.l }} [{{ inputs.none }}]', { inputs }),
    ).toBe('[{"a":1},"x"] {"a":1}+x v=[{"a":1},"x"] []');
  });

  test('quoted text renders as itself', () => {
    const text = fc
      .array(fc.constantFrom('{', '}', '%', '$', '"', ' ', 'raw', 'endraw', '-'))
      .map((parts) => parts.join(''));
    fc.assert(fc.property(text, (original) => void expect(render(quoteTemplate(original), {})).toBe(original)));
  });
});
