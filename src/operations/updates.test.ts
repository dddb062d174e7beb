import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { createProject, RUN, withAgent } from '../../test/project.ts';
import { startReceiver, startServer } from '../../test/server.ts';

const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const ASKING = { steps: { a: { run: 'true' }, ok: { needs: 'a', approval: 'Go on, <!channel>?' } } };

function setUp(webhooks, more = {}) {
  const project = createProject({ 'gatework.yaml': { webhooks, ...more } });
  const warnings = [];
  Object.assign(project.host, { warn: (message) => warnings.push(message) }).env.HOOK_KEY = SECRET;
  const makeDue = () =>
    project.withBackend(({ store }) =>
      store.writeAlone((tx) =>
        tx.updateTable('deliveries').set({ due_at: 0 }).where('due_at', 'is not', null).execute(),
      ),
    );
  return { project, warnings, makeDue };
}

const verify = ({ body, headers }) => new Webhook(SECRET).verify(body, headers);

test('a run with no server tells of each end that was asked for, signed, and of no earlier run', async () => {
  const { url, requests } = await startReceiver();
  const { project } = setUp({});
  await project.run({ steps: { a: { run: 'true' } } }, { id: 'earlier' });
  const webhooks = {
    ops: { url, secret: 'HOOK_KEY', steps: 'failed' },
    other: { url, secret: 'HOOK_KEY', workflows: 'other' },
  };
  project.write({ 'gatework.yaml': { webhooks, server: { url: 'https://runs.example/' } } });
  await project.run(ASKING);
  await project.cli(['reject', 'r', 'ok']);
  await project.run({ steps: { a: { run: 'true' } } }, { id: 'good' });
  await project.run(
    { steps: { a: { prompt: 'Go.' } } },
    { id: 'poor', capNanos: 0, script: { steps: { a: 'Done.' } } },
  );

  const notices = requests.map(verify);
  expect(notices.map(({ type, data }) => `${data.run} ${type}`).sort()).toEqual([
    'good run.passed',
    'poor run.over_budget',
    'r run.failed',
    'r run.waiting',
    'r step.failed',
  ]);
  expect(notices[0].data).toMatchObject({
    url: 'https://runs.example/#/runs/r',
    steps: [{ step: 'ok', reason: 'Go on, <!channel>?' }],
  });
  expect(() => verify({ ...requests[0], body: requests[1].body })).toThrow(/signature/);
});

test('a message that is refused outlasts its process, keeps its id, and is sent once more by two workers', async () => {
  const { url, requests } = await startReceiver((count) => [0, 500, 307][count] ?? 204);
  const { project, warnings, makeDue } = setUp({ ops: { url, secret: 'HOOK_KEY' } });
  expect((await project.run(ASKING)).status).toBe('waiting');
  expect(warnings).toEqual(['Cannot send webhook ops: It answered 500.']);
  const list = async () => (await project.cli(['webhooks', '--json'])).json();
  const [{ at, retryAt }] = await list();
  expect(Date.parse(retryAt) - Date.parse(at)).toBeGreaterThanOrEqual(5000);

  await Promise.all([startServer(project), startServer(project)]);
  await makeDue();
  await expect.poll(() => project.select('deliveries')).toMatchObject([{ error: 'It answered 307.' }]);
  await makeDue();
  await expect.poll(list).toMatchObject([{ status: 'delivered', attempts: 3 }]);
  expect(requests.map(({ url, headers }) => [url, headers['webhook-id']])).toEqual(
    Array(3).fill(['/', requests[0].headers['webhook-id']]),
  );
  expect(verify(requests[2]).type).toBe('run.waiting');
});

test('a webhook goes by the registered name, logs in as its address says, and loses nothing to another folder’s', async () => {
  const { url, requests } = await startReceiver();
  const ours = { url: url.replace('//', '//ops:p%40ss@'), secret: 'HOOK_KEY', workflows: 'asking' };
  const { project } = setUp({ ours }, { workflows: { asking: 'flow.yaml' } });
  await project.run(ASKING);
  const settings = project.read('gatework.yaml');
  project.write({ 'gatework.yaml': { webhooks: { theirs: { url, secret: 'HOOK_KEY', runs: 'paused' } } } });
  await project.run(ASKING, { id: 'meanwhile' });
  project.write({ 'gatework.yaml': settings });
  await project.resume();
  expect(requests.map(verify).map(({ data }) => data.run)).toContain('meanwhile');
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('ops:p@ss')}`);
});

test('a schedule that cannot start says so', async () => {
  const { url, requests } = await startReceiver();
  const { project } = setUp(
    { ops: { url, secret: 'HOOK_KEY' } },
    { schedules: { s: { cron: '* * * * * *', workflow: 'typo' } } },
  );
  expect((await project.cli(['schedules'])).stdout).toMatch(
    /could not start here now:\s+typo:1:1: The file does not exist/,
  );
  await startServer(project);
  await expect.poll(() => requests.map(verify)[0]).toMatchObject({ type: 'schedule.failed', data: { schedule: 's' } });
});

test('410 ends a message, and one whose key is missing waits for a worker that has it', async () => {
  const { url } = await startReceiver(() => 410);
  const { project, warnings } = setUp({ gone: { url, secret: 'HOOK_KEY' }, unset: { url, secret: 'NO_KEY' } });
  await project.run(ASKING);
  const rows = (await project.select('deliveries')).map(({ webhook, attempts, due_at }) => [
    webhook,
    attempts,
    due_at !== null,
  ]);
  expect(rows.sort()).toEqual([
    ['gone', 1, false],
    ['unset', 0, true],
  ]);
  expect(warnings.join()).toContain('needs NO_KEY, which is not set');
});

test('a Slack message keeps a reason as plain text, and its address is never stored', async () => {
  const { url, requests } = await startReceiver();
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the settings' own notation.
  const { project } = setUp({ chat: { url: '${SLACK_URL}', format: 'slack' } });
  project.host.env.SLACK_URL = `${url}/services/hidden-path`;
  await project.run(ASKING);
  const { text, blocks } = JSON.parse(requests[0].body);
  expect([requests[0].url, text, blocks[1].text]).toMatchObject([
    '/services/hidden-path',
    'flow needs a person',
    { type: 'plain_text', text: 'ok: Go on, <!channel>?' },
  ]);
  expect(JSON.stringify(await project.select('deliveries'))).not.toContain('hidden-path');
});

test('with the OTEL variables a run is one trace in the GenAI conventions, over two processes, with no content', async () => {
  const { url, requests } = await startReceiver();
  const flow = withAgent({ tools: ['Write'] }, { prompt: 'A private prompt.' });
  const project = createProject({
    'flow.yaml': {
      ...flow,
      steps: {
        ...flow.steps,
        ok: { needs: 'a', approval: 'Go on?' },
        last: { needs: 'ok', run: 'exit 1', retry: { attempts: 1 } },
      },
    },
    'script.yaml': { steps: { a: [{ tool: 'Write', input: { file_path: 'x', content: 'private' } }, 'Done.'] } },
  });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_SERVICE_NAME: 'audits',
  };
  await project.cli([...RUN, '--script', 'script.yaml'], env);
  await project.cli(['approve', 'r', 'ok', '--resume'], env);

  const batches = requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
  const spans = batches.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
  const toMap = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const nameOf = (id) => spans.find(({ spanId }) => spanId === id)?.name;
  expect(spans.map(({ name, parentSpanId }) => `${nameOf(parentSpanId) ?? ''} > ${name}`).sort()).toEqual([
    ' > invoke_workflow flow',
    ' > invoke_workflow flow',
    'invoke_agent worker > chat claude-sonnet-5-6',
    'invoke_agent worker > chat claude-sonnet-5-6',
    'invoke_agent worker > execute_tool Write',
    'invoke_workflow flow > invoke_agent worker',
    'invoke_workflow flow > step last',
    'invoke_workflow flow > step ok',
  ]);
  expect([
    new Set(spans.map(({ traceId }) => traceId)).size,
    requests[0].url,
    toMap(batches[0].resource)['service.name'],
  ]).toEqual([1, '/v1/traces', 'audits']);
  const chats = spans.map(toMap).filter((span) => span['gen_ai.operation.name'] === 'chat');
  const usages = (await project.select('calls')).map(({ usage_json }) => JSON.parse(usage_json));
  expect(chats.map((chat) => Number(chat['gen_ai.usage.output_tokens'])).sort()).toEqual(
    usages.map((usage) => usage.output_tokens).sort(),
  );
  expect(spans.find(({ name }) => name === 'step last').status.code).toBe(2);
  expect(JSON.stringify(spans)).not.toContain('private');

  const jsonRequestCount = requests.length;
  await project.cli(['rerun', 'r', '--from', 'last'], { OTEL_EXPORTER_OTLP_ENDPOINT: url });
  // Spans are exported once a second, so one command's spans can arrive in several requests.
  const rerunRequests = requests.slice(jsonRequestCount);
  for (const { headers } of rerunRequests) expect(headers['content-type']).toBe('application/x-protobuf');
  expect(rerunRequests.map(({ body }) => body).join('')).toContain('step last');
});

test.for([
  ['always_off', '', false],
  ['parentbased_traceidratio', '0', false],
  ['traceidratio', '1', true],
  ['traceidratio', 'invalid', true],
  ['unknown', '0', true],
])(
  'with OTEL_TRACES_SAMPLER=%s and the argument "%s", spans are exported: %s',
  async ([sampler, argument, expected]) => {
    const { url, requests } = await startReceiver();
    const project = createProject({ 'flow.yaml': { steps: { a: { run: 'true' } } } });
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_TRACES_SAMPLER: sampler, OTEL_TRACES_SAMPLER_ARG: argument };
    expect(await project.cli(RUN, env)).toMatchObject({ code: 0 });
    expect(requests.some(({ body }) => body.includes('invoke_workflow flow'))).toBe(expected);
  },
);
