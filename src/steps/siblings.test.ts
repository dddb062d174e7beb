import { expect, test } from 'vitest';
import { createProject, NO_JUDGES } from '../../test/project.ts';

const HANDBOOK = Array.from({ length: 400 }, (_, at) => `Rule ${at} says that parcels go by their labels.`).join('\n');
/** A little under the handbook's size. */
const TOKENS = 4500;
const ITEMS = ['north', 'south', 'east'];
const PROMPT = '{{ inputs.handbook }}\n\nSum it up for the {{ item }} depot.';

async function run(steps, more = {}, replies = ['Parcels go by their labels.']) {
  const project = createProject();
  const model = await project.serve({ defaults: { latency: '150ms' }, steps: { '*': replies } });
  const result = await project.run({ inputs: { handbook: { default: HANDBOOK } }, gates: NO_JUDGES, steps, ...more });
  expect(result.status).toBe('passed');
  for (const { hold_nanos, cost_nanos } of await project.select('calls'))
    expect(cost_nanos).toBeLessThanOrEqual(hold_nanos);
  const listUses = (role) => model.calls.filter((call) => call.role === role).map(({ usage }) => describeUse(usage));
  return { calls: model.calls, listUses };
}

/** What a call did with the handbook. */
function describeUse({ cache_read_input_tokens: read, cache_creation_input_tokens: written }) {
  if (read > TOKENS) return 'read';
  return written > TOKENS ? 'wrote' : 'sent';
}

const withAgent = (agent) => ({ agents: { default: agent } });
const ask = (depot) => ({ prompt: PROMPT.replace('{{ item }}', depot) });
const forEach = (prompt, each = ITEMS) => ({ a: { each, prompt } });

test.each([
  ['the start of a prompt', forEach(PROMPT)],
  ['a whole prompt', forEach('{{ inputs.handbook }}')],
  ['a prompt, over a list that is worked out', forEach(PROMPT, "'x,y,z' | split: ','")],
  ['a system prompt', forEach('{{ item }}: sum it up.'), withAgent({ prompt: HANDBOOK })],
  ['the start of a system prompt', forEach('Sum it up.'), withAgent({ prompt: PROMPT })],
  ['a prompt, as steps of their own', { a: ask('north'), b: ask('south'), c: ask('east') }],
  ['a prompt, on the Agent SDK', forEach(PROMPT), withAgent({ tools: ['Read'] })],
  [
    'a prompt, on the Agent SDK and an older model',
    forEach(PROMPT),
    withAgent({ tools: ['Read'], model: 'claude-sonnet-4-6' }),
  ],
  [
    'a system prompt, on the Agent SDK',
    forEach('{{ item }}: sum it up.'),
    withAgent({ prompt: PROMPT, tools: ['Read'] }),
  ],
])('one call caches what siblings share, and the rest read it: %s', async (_, steps, more) => {
  const { listUses } = await run(steps, more);
  expect(listUses('agent')).toEqual(['wrote', 'read', 'read']);
});

test.each([
  ['instances', forEach(PROMPT)],
  ['steps', { a: ask('north'), b: ask('south'), c: ask('east') }],
  ['instances and a step', { ...forEach(PROMPT, ['north', 'south']), b: ask('east') }],
])('%s share a prompt that another sibling does not', async (_, steps) => {
  const { listUses } = await run({ ...steps, other: { prompt: 'Say hello.' } });
  expect(listUses('agent').sort()).toEqual(['read', 'read', 'sent', 'wrote']);
});

test('forks read the conversation that they go on from', async () => {
  const { listUses } = await run({ study: ask('main'), a: { fork: 'study', each: ITEMS, prompt: '{{ item }}?' } });
  expect(listUses('agent')).toEqual(['sent', 'wrote', 'read', 'read']);
});

test('a step that continues a sibling reads its conversation', async () => {
  const steps = { a: ask('north'), b: ask('south'), c: { continue: 'a', prompt: 'Go on.' } };
  const { listUses } = await run(steps, withAgent({ tools: ['Read'] }));
  expect(listUses('agent').at(-1)).toBe('read');
});

test('a repair reads what the first call cached, and the model is given the same text', async () => {
  const steps = { a: { each: ['north', 'south'], prompt: PROMPT, output: { type: 'number' } } };
  const { listUses, calls } = await run(steps, {}, ['No.', '1']);
  expect(listUses('agent')).toEqual(['wrote', 'read', 'read', 'read']);
  const [shared, own] = calls.find(({ step }) => step === 'a[0]').request.messages[0].content;
  expect(shared.text + own.text).toContain(`${HANDBOOK}\n\nSum it up for the north depot.\n\nYour final message`);
});

test("siblings' judges share the task and the evidence", async () => {
  const { listUses } = await run(forEach(PROMPT), { gates: {} });
  expect(listUses('quality')).toEqual(['wrote', 'read', 'read']);
  expect(listUses('facts')).toEqual(['wrote', 'read', 'read']);
});

test('the batches of one long answer share the evidence', async () => {
  const { listUses } = await run({ a: ask('north') }, { gates: {} }, [HANDBOOK.split('\n', 90).join('\n\n')]);
  expect(listUses('facts')).toEqual(['wrote', 'read', 'read']);
});

test.each([
  ['a step is alone', { a: ask('north') }, { gates: {} }],
  ['there is one item', forEach(PROMPT, ['north'])],
  ['the item comes first', forEach('{{ item }}: {{ inputs.handbook }}')],
  ['a tag that names the item comes first', forEach('{% if index > 0 %}Too: {% endif %}{{ inputs.handbook }}')],
  ['the system prompts differ', forEach(PROMPT), withAgent({ prompt: 'You are in {{ workspace }}.' })],
  ['little is shared', forEach('Sum up the {{ item }} depot.')],
  ['the other step may not run', { a: ask('north'), b: { ...ask('south'), if: 'false' } }],
  ['one step follows the other', { a: ask('north'), b: { ...ask('south'), needs: 'a' } }],
])('nothing is cached when %s', async (_, steps, more) => {
  const { calls } = await run(steps, more);
  expect(JSON.stringify(calls.map(({ request }) => request))).not.toContain('cache_control');
});
