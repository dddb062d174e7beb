import { appendFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVER, serveHttp } from '../../test/mcp-server.mjs';
import { isAlive } from '../../test/processes.ts';
import { createProject, NO_JUDGES, RUN, withAgent } from '../../test/project.ts';
import { listToolResults, listTurns } from '../../test/replies.ts';
import { approveStep } from '../operations/approve-step.ts';
import { rejectStep } from '../operations/reject-step.ts';

const TOKEN = 'crm-token-5f8a1c';
const STUBBORN = { env: { STUBBORN: '1' } };
const official = (name) => createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
const call = (tool, input = {}) => ({ tool: `mcp__${tool}`, input });
const listAudit = ({ events }) =>
  events
    .filter(({ type }) => /^tool.call.(pre|post|error)|^policy/.test(type))
    .map(({ type, tool }) => `${type} ${tool}`);

async function setUp(transport, replies, more = {}) {
  const project = createProject({ log: '' });
  project.host.env.CRM_TOKEN = TOKEN;
  const http = transport === 'http' && (await serveHttp((line) => appendFileSync(project.path('log'), `${line}\n`)));
  if (http) onTestFinished(http.close);
  const address = http
    ? { url: http.url, headers: { Authorization: `Bearer $\{CRM_TOKEN}` } }
    : { command: process.execPath, args: [SERVER, project.path('log')] };
  return {
    project,
    model: await project.serve({ steps: { a: replies } }),
    top: { mcp: { crm: { ...address, secrets: 'CRM_TOKEN', ...more } } },
  };
}

describe.each(['direct', 'claude-code', 'managed'])('in the %s runtime', (runtime) => {
  test('the official servers work, and a call that was not granted never reaches its server', async () => {
    const project = createProject({ 'docs/facts.txt': 'Revenue was $48.2 million.' });
    const overheard = (name, ...args) => ({
      command: 'sh',
      args: ['-c', `tee ${name}.log | "$@"`, 'sh', process.execPath, official(name), ...args],
    });
    const mcp = { fs: overheard('filesystem', 'docs', '{{ workspace }}'), all: overheard('everything') };
    const tools = [
      call('fs__read_text_file', { path: project.path('docs/facts.txt') }),
      call('all__get-sum', { a: 2, b: 3 }),
      call('all__get-tiny-image'),
    ];
    const denied = [call('fs__write_file', { path: project.path('docs/new.txt'), content: 'x' }), call('all__get-env')];
    const model = await project.serve({ steps: { a: [{ tools }, { tools: denied }, 'Revenue was $48.2 million.'] } });
    const agent = { runtime, tools: ['mcp__fs__read_*', 'mcp__all__get-sum', 'mcp__all__get-tiny-image'] };
    const run = await project.run(withAgent(agent, {}, { mcp, gates: {} }));

    expect(run.steps.a).toMatchObject({ status: 'passed', repairs: 0 });
    expect(listToolResults(model)).toMatchObject([
      { isError: false, text: expect.stringContaining('48.2') },
      { isError: false, text: expect.stringContaining('is 5') },
      { isError: false, text: expect.stringContaining('image/png') },
      { isError: true },
      { isError: true },
    ]);
    expect(
      model.calls[0].request.tools.map(({ name }) => name).filter((name) => !/fs__read_|get-sum|tiny/.test(name)),
    ).toEqual([]);
    expect(listAudit(run)).toEqual([
      ...tools.flatMap(({ tool }) => [`tool.call.pre ${tool}`, `tool.call.post ${tool}`]),
      ...denied.map(({ tool }) => `policy.violation ${tool}`),
    ]);
    const heard = project.read('filesystem.log') + project.read('everything.log');
    expect(['read_text_file', 'get-sum', 'write_file', 'get-env'].map((name) => heard.includes(name))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test('a server holds its secret, which neither the model nor the store gets, and a server that dies is started again', async () => {
    const replies = [call('crm__whoami'), call('crm__die'), call('crm__delete_all'), 'Done.'];
    const { project, model, top } = await setUp(runtime === 'direct' ? 'http' : 'stdio', replies);
    const run = await project.run(withAgent({ runtime, tools: 'mcp__crm__*' }, {}, top));
    expect(listToolResults(model)).toMatchObject([
      { isError: false, text: expect.stringContaining('[redacted CRM_TOKEN]') },
      { isError: true, text: expect.stringContaining('cut short') },
      { isError: false, text: expect.stringContaining('Deleted.') },
    ]);
    expect(run.eventsOf('tool.call.error')).toHaveLength(1);
    expect(JSON.stringify(model.calls) + (await project.dump())).not.toContain(TOKEN);
  });

  test('a call that needs approval waits with no process, and is made only if a person allows that very call', async () => {
    const replies = [
      { tools: [call('crm__lookup'), call('crm__delete_all', { n: 1 })] },
      call('crm__delete_all', { n: 2 }),
      'Done.',
    ];
    const { project, model, top } = await setUp('stdio', replies, STUBBORN);
    const run = await project.run(
      withAgent({ runtime, tools: 'mcp__crm__*', approve: 'mcp__crm__delete_*' }, { once: true }, top),
    );
    expect(run.steps.a).toMatchObject({ status: 'waiting', isCall: true, question: expect.stringContaining('"n": 1') });
    expect([project.read('log'), project.read('log.pids').trim().split('\n').map(Number).filter(isAlive)]).toEqual([
      'lookup\n',
      [],
    ]);

    expect((await project.act(approveStep, { step: 'a' })).steps.a.question).toContain('"n": 2');
    expect((await project.act(rejectStep, { step: 'a', reason: 'Once is enough.' })).status).toBe('passed');
    expect([project.read('log'), model.calls.length]).toEqual(['lookup\ndelete.all\n', 3]);
    expect(listToolResults(model)[2]).toEqual({ isError: true, text: expect.stringContaining('Once is enough.') });
  });

  test('with once, a call whose server died under it is not made again', async () => {
    const { project, top } = await setUp('stdio', [call('crm__die')]);
    expect(
      (await project.run(withAgent({ runtime, tools: 'mcp__crm__die' }, { once: true }, top))).steps.a.reason,
    ).toContain('may or may not');
    expect(project.read('log')).toBe('die\n');
  });

  test('a long result is shown in part to an agent that reads no files, and one past the limit says so', async () => {
    const sizes = [44_000, 320_000, 11_000_000];
    const calls = sizes.map((size) => call('crm__big', { size }));
    const { project, model, top } = await setUp('stdio', [...calls, 'Done.'], { env: { ODD: '1' } });
    await project.run(withAgent({ runtime, tools: 'mcp__crm__big' }, {}, top));
    expect(listToolResults(model).map(({ text }) => [text.length > 40_000, text.includes('10 MiB')])).toEqual([
      [true, false],
      [true, false],
      [false, true],
    ]);
  });

  test('a call in the last turn is served and audited', async () => {
    const { project, top } = await setUp('http', [call('crm__lookup')]);
    const run = await project.run(withAgent({ runtime, tools: 'mcp__crm__lookup', maxTurns: 2 }, {}, top));
    expect([run.status, project.read('log'), run.eventsOf('tool.call.post').length]).toEqual([
      'waiting',
      'lookup\nlookup\n',
      2,
    ]);
  });
});

test.each(['stdio', 'http'])(
  'over %s, progress keeps a call alive, and one that is silent too long is cancelled',
  async (transport) => {
    const { project, model, top } = await setUp(
      transport,
      [call('crm__slow'), call('crm__hang'), call('crm__lookup'), 'Done.'],
      { timeout: '1200ms' },
    );
    const run = await project.run(withAgent({ tools: 'mcp__crm__*' }, {}, top));
    expect(listToolResults(model).map(({ isError }) => isError)).toEqual([false, true, false]);
    expect(run.eventsOf('tool.call.progress')[0].message).toBe('1 of 6');
    expect(project.read('log').split('\n').sort()).toEqual(['', 'cancelled', 'hang', 'lookup', 'slow']);
  },
);

test('cancelling the run cancels the call at its server', async () => {
  const { project, top } = await setUp('stdio', [call('crm__hang')]);
  const running = project.run(withAgent({ tools: 'mcp__crm__*' }, {}, top));
  await expect.poll(() => project.read('log')).toBe('hang\n');
  await project.cli(['cancel', 'r']);
  expect(listAudit(await running)).toEqual(['tool.call.pre mcp__crm__hang', 'tool.call.error mcp__crm__hang']);
  expect(project.read('log')).toBe('hang\ncancelled\n');
});

test('after kill -9 no server is left, and the direct runtime repeats no call or tool', async () => {
  const { project, model, top } = await setUp(
    'stdio',
    [call('crm__lookup'), { ...call('crm__echo'), faultsFirst: 'stall' }, 'Done.'],
    STUBBORN,
  );
  project.write({ 'flow.yaml': withAgent({ tools: 'mcp__crm__*' }, {}, top) });
  const { child } = project.start(RUN);
  await expect.poll(() => model.calls.length).toBe(2);
  child.kill('SIGKILL');
  await expect.poll(() => isAlive(Number(project.read('log.pids')))).toBe(false);
  expect((await project.resume()).status).toBe('passed');
  expect([listTurns(model), project.read('log')]).toEqual([[0, 1, 1, 2], 'lookup\necho\n']);
});

test("a server's data is evidence, and what it only repeats of its arguments is not", async () => {
  const { project, top } = await setUp('http', [
    call('crm__lookup'),
    call('crm__echo', { text: '913 stores' }),
    'Acme has 412 staff. It has 913 stores.',
  ]);
  const run = await project.run(
    withAgent({ tools: 'mcp__crm__*' }, {}, { ...top, gates: { repairs: 0, quality: NO_JUDGES.quality } }),
  );
  expect(run.steps.a.gates[1].findings).toMatchObject([{ message: expect.stringContaining('913') }]);
});

test.each([
  ['a tool that its server lacks', { tools: 'mcp__crm__lokup' }, {}, 'Did you mean mcp__crm__lookup'],
  [
    'an approval that fits no tool',
    { tools: 'mcp__crm__*', approve: 'mcp__crm__remove' },
    {},
    'has no tool mcp__crm__remove',
  ],
  [
    'a name that two tools share',
    { tools: 'mcp__crm__delete_all' },
    { env: { ODD: '1' } },
    'either delete.all or delete_all',
  ],
  ['a server that does not start', { tools: 'mcp__crm__*' }, { args: ['nope.mjs'] }, /did not start.*nope.mjs/s],
])('%s fails the step before any call is paid for', async (_, agent, more, reason) => {
  const { project, model, top } = await setUp('stdio', ['Done.'], more);
  const run = await project.run(withAgent(agent, { retry: { attempts: 1 } }, top));
  expect([run.steps.a.reason, model.calls]).toEqual([expect.stringMatching(reason), []]);
});

test("a server's own error with the code -32000 is an answer: the call is not lost, and the server is not started again", async () => {
  const { project, model, top } = await setUp('stdio', [call('crm__refuse'), call('crm__lookup'), 'Done.']);
  const run = await project.run(withAgent({ tools: 'mcp__crm__*' }, { once: true }, top));
  expect([run.status, project.read('log.pids').trim().split('\n').length]).toEqual(['passed', 1]);
  expect(listToolResults(model)[0]).toEqual({ isError: true, text: expect.stringContaining('No such account') });
});
