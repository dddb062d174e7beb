import { execFile } from 'node:child_process';
import { request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { serveLoopback } from '../../test/loopback.ts';
import { COMMAND, createProject } from '../../test/project.ts';
import { ATTACK, BRIEF, startServer } from '../../test/server.ts';

const CONFORMANCE = fileURLToPath(new URL('../../node_modules/.bin/conformance', import.meta.url));
/** The others call fixtures that only a test server has, or need sessions or features that this one does not declare. */
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'];

async function connect(transport, clientOptions) {
  const client = new Client({ name: 'test', version: '1' }, clientOptions);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const use = async (name, input, options) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input }, options);
    return isError ? { error: content[0].text } : structuredContent;
  };
  return { client, use, listNames: async () => (await client.listTools()).tools.map(({ name }) => name) };
}

const overHttp = ({ url }, { headers }, clientOptions) =>
  connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }), clientOptions);

test('over stdio, the official client takes a run from start to result, and the run outlasts it', async () => {
  const project = createProject(BRIEF);
  const open = () =>
    connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [COMMAND, 'mcp', '--dir', project.dir, '--as', 'alice'],
        env: project.host.env,
      }),
    );
  const first = await open();
  expect((await first.use('list_workflows', {})).workflows).toMatchObject([
    { name: 'brief', inputs: [{ name: 'company', description: 'Whom it is about.' }, { name: 'docs' }] },
  ]);
  const { run } = await first.use('start_run', { workflow: 'brief', budget: 1 });
  await first.client.close();

  const { client, use, listNames } = await open();
  // Taken off the wire, since the client drops progress that it reads together with the result.
  const progress = [];
  const { onmessage } = client.transport;
  client.transport.onmessage = (message, ...rest) => {
    if (message.method === 'notifications/progress') progress.push(message.params);
    onmessage(message, ...rest);
  };
  const waited = await use('wait_for_run', { run: run.id }, { onprogress() {} });
  expect(waited).toMatchObject({
    status: 'waiting',
    principal: 'alice',
    budgetUsd: 1,
    attention: [{ step: 'ok', reason: 'Publish?' }],
  });
  expect(progress.map((one) => one.progress)).toEqual(progress.map((_, at) => at + 1));
  expect(progress.at(-1).message).toMatch(/2 passed/);
  const { results } = await use('read_results', { run: run.id });
  const { files } = await use('list_artifacts', { run: run.id });
  expect(results[0]).toMatchObject({ step: 'write', output: expect.stringContaining('$48.2 million') });
  expect(await use('read_artifact', { run: run.id, path: files[0].path })).toEqual({ text: ATTACK });

  expect((await listNames()).filter((name) => /approve|reject|tell|review/.test(name))).toEqual([]);
  await expect(use('approve_step', { run: run.id, step: 'ok' })).rejects.toThrow('Tool approve_step disabled');
  expect((await use('resume_run', { run: run.id, budget: 100 })).error).toMatch(/approve scope/);
  expect((await use('cancel_run', { run: run.id })).status).toBe('cancelled');
});

test('over HTTP a client has its token’s principal and scopes, and decides only if the operator lets it', async () => {
  const project = createProject({
    ...BRIEF,
    'gatework.yaml': { ...BRIEF['gatework.yaml'], server: { mcpApproval: true } },
  });
  const server = await startServer(project);
  const alice = await overHttp(server, await server.signIn('alice'));
  await alice.use('start_run', { workflow: 'brief', id: 'r' });
  await alice.use('wait_for_run', { run: 'r' });

  const bob = await overHttp(server, await server.signIn('bob'));
  const ofRuns = (await bob.client.listTools()).tools.filter(({ inputSchema }) => inputSchema.properties.run);
  expect(ofRuns).toHaveLength(12);
  for (const { name, inputSchema } of ofRuns) {
    const input = Object.fromEntries(inputSchema.required.map((field) => [field, field === 'run' ? 'r' : 'ok']));
    expect([name, await bob.use(name, input)]).toEqual([name, { error: 'There is no run named r.' }]);
  }
  const reader = await overHttp(server, await server.signIn('alice', ['read']));
  expect(await reader.listNames()).toEqual([
    'list_workflows',
    'list_runs',
    'get_run',
    'wait_for_run',
    'read_results',
    'list_artifacts',
    'read_artifact',
  ]);
  await expect(reader.use('cancel_run', { run: 'r' })).rejects.toThrow('Tool cancel_run disabled');

  const { subject } = await alice.use('review_step', { run: 'r', step: 'ok' });
  await alice.use('approve_step', { run: 'r', step: 'ok', subject });
  expect((await alice.use('wait_for_run', { run: 'r' })).status).toBe('passed');
  expect((await project.status()).steps.ok.decision.by).toBe("alice's token (by MCP)");
});

test('work that has not passed is in no answer, and a long file comes in whole characters', async () => {
  const steps = {
    long: { run: `node -e "fs.writeFileSync('long.txt', 'é€'.repeat(25001).slice(1))"` },
    write: { prompt: 'Go.', gates: { repairs: 0 } },
  };
  const project = createProject({ ...BRIEF, 'brief.yaml': { steps } });
  const server = await startServer(project);
  const { use } = await overHttp(server, await server.signIn('alice'));
  await use('start_run', { workflow: 'brief', id: 'r' });
  const answers = [
    await use('wait_for_run', { run: 'r' }),
    await use('read_results', { run: 'r' }),
    await use('read_results', { run: 'r', step: 'write' }),
  ];
  expect([answers[0].status, JSON.stringify(answers).includes('84.2')]).toEqual(['waiting', false]);
  let [whole, offset] = ['', 0];
  while (offset !== undefined) {
    const { text, nextOffset } = await use('read_artifact', { run: 'r', path: 'long.txt', offset });
    [whole, offset] = [whole + text, nextOffset];
  }
  expect(whole === 'é€'.repeat(25_001).slice(1)).toBe(true);
});

test('results come in pages, and work that a person accepted says so however it is asked for', async () => {
  const steps = {
    many: { each: [...Array(32).keys()], run: 'true' },
    write: { each: [1], prompt: 'Go.', gates: { repairs: 0 } },
  };
  const server = await startServer(createProject({ ...BRIEF, 'brief.yaml': { steps } }));
  const alice = await server.signIn('alice');
  const { use } = await overHttp(server, alice);
  await use('start_run', { workflow: 'brief', id: 'r' });
  await use('wait_for_run', { run: 'r' });
  expect(await use('read_results', { run: 'r', step: 'write' })).toMatchObject({ results: [], notPassed: 1 });
  await alice.post('/runs/r/steps/write[0]/approve').then(() => alice.settle('r'));
  expect((await use('read_results', { run: 'r', step: 'write' })).results).toMatchObject([
    { step: 'write[0]', caveats: [expect.stringContaining('did not pass the facts gate')] },
  ]);
  const first = await use('read_results', { run: 'r' });
  const second = await use('read_results', { run: 'r', cursor: first.next });
  expect([first.passed, first.results.length + second.results.length, second.next]).toEqual([33, 33, undefined]);
});

test.for(['stdio', 'http'])('over %s it serves a client that requires revision 2026-07-28', async (transport) => {
  const project = createProject(BRIEF);
  const clientOptions = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
  const server = transport === 'http' && (await startServer(project));
  const args = [COMMAND, 'mcp', '--dir', project.dir, '--as', 'alice'];
  const { client, use } = server
    ? await overHttp(server, await server.signIn('alice'), clientOptions)
    : await connect(
        new StdioClientTransport({ command: process.execPath, args, env: project.host.env }),
        clientOptions,
      );
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  await use('start_run', { workflow: 'brief', id: 'r' });
  expect(await use('wait_for_run', { run: 'r' })).toMatchObject({ status: 'waiting', principal: 'alice' });
  expect((await use('resume_run', { run: 'r', budget: 100 })).error).toMatch(/approve scope/);
});

test('it passes the conformance scenarios that apply to it', async () => {
  const project = createProject();
  const server = await startServer(project);
  const { headers } = await server.signIn();
  // The suite sends no token, so a proxy adds one and changes nothing else.
  const proxy = await serveLoopback((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...headers } };
    incoming.pipe(
      request(`${server.url}/mcp`, options, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  });
  const url = `${proxy}/mcp`;
  const outputs = await Promise.all(
    SCENARIOS.map((scenario) =>
      promisify(execFile)(CONFORMANCE, ['server', '--url', url, '--scenario', scenario], { cwd: project.dir }),
    ),
  );
  for (const { stdout } of outputs) expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
});
