import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { serveBrief, serveWaiting } from '../../test/api.ts';
import { createProject, NO_JUDGES } from '../../test/project.ts';
import { ATTACK, startServer } from '../../test/server.ts';

const listIds = (stream) => [...stream.text.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));

test('the OpenAPI document is valid, and every answer fits it', async () => {
  const { alice, document, operations } = await serveWaiting();
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const refused = [];
  for (const { operationId, path, responses } of operations.filter(({ method }) => method === 'GET')) {
    const { status, json, headers } = await alice.get(path);
    const { schema } = responses[status].content[headers.get('content-type').split(';')[0]];
    if (schema)
      expect([operationId, ajv.validate({ ...schema, components: document.components }, json) || ajv.errors]).toEqual([
        operationId,
        true,
      ]);
    if (status !== 200) refused.push(operationId);
  }
  expect(refused.sort()).toEqual(['diagnose', 'downloadPlan']);
});

test('a claim leads to its passage and its repair, and what a model wrote stays text', async () => {
  const { alice, hash, quote } = await serveWaiting();
  const [{ html, claims }] = (await alice.get('/runs/secret-run/steps/write/claims')).json.documents;
  const repaired = claims.filter((claim) => claim.repaired);
  expect(repaired).toMatchObject([
    {
      text: 'Revenue was $48.2 million in 2026.',
      marked: true,
      finding: { message: '$84.2 million is not in the evidence.' },
    },
  ]);
  expect(html).toContain(
    `<strong><mark data-claim="${repaired[0].number}" data-status="verified" data-repaired="">$48.2 million</mark></strong>`,
  );
  expect((await alice.get(`/runs/secret-run/texts/${hash}/passage?${new URLSearchParams({ quote })}`)).json).toEqual({
    before: 'Acme sells anvils.\n\n',
    quote: 'Revenue was $48.2 million in 2026.',
    after: '\n\nIt has no debt.',
  });
  const [{ diffs, passed }] = (await alice.get('/runs/secret-run/steps/write/repairs')).json.repairs;
  expect([passed, diffs[0].hunks[0].lines.filter((line) => /^[+-]/.test(line))]).toEqual([
    true,
    ['-Revenue was **$84.2 million** in 2026.', '+Revenue was **$48.2 million** in 2026.'],
  ]);

  const report = await alice.get('/runs/secret-run/report');
  for (const page of [html, report.text]) {
    expect(page).toContain('&lt;script&gt;');
    expect(page).not.toMatch(/<script|<img|href="javascript/);
  }
  const file = await alice.get(`/runs/secret-run/artifacts/content?path=${encodeURIComponent('é x.html')}`);
  expect(file.text).toBe(ATTACK);
  expect(Object.fromEntries(file.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': "attachment; filename*=UTF-8''%C3%A9%20x.html",
    'content-security-policy': expect.stringContaining('sandbox'),
    'x-content-type-options': 'nosniff',
  });
});

test('a person decides on what they saw, may replace a file, and is named in the record', async () => {
  const { project, alice, run } = await serveWaiting();
  expect((await alice.get('/inbox')).json).toMatchObject({
    total: 1,
    items: [{ run: run.id, step: 'ok', kind: 'question', reason: 'Publish?' }],
  });
  const approve = (body) => alice.post('/runs/secret-run/steps/ok/approve', body);
  expect((await approve({ subject: 'ffff' })).status).toBe(409);
  for (const name of ['../out', '/tmp/out', '']) expect((await approve({ files: { [name]: 'x' } })).status).toBe(400);
  await approve({
    subject: run.steps.ok.subject,
    reason: 'Read it.',
    files: { 'a=brief.yaml': 'mine', 'b.bin': { base64: 'aGk=' } },
  });
  expect(await alice.settle(run.id)).toMatchObject({
    status: 'passed',
    steps: { ok: { decision: { by: "alice's token" } } },
  });
  expect(['a=brief.yaml', 'b.bin'].map((name) => project.read(`artifacts/secret-run/${name}`))).toEqual(['mine', 'hi']);
  expect((await alice.get('/runs/secret-run/report?format=markdown')).text).toMatch(
    /\| alice's token \| ok \| approved, and replaced .* \| Read it\. \|/,
  );
  expect((await approve({})).status).toBe(409);
});

test('a start that is sent again, or many times at once, makes one run', async () => {
  const { server, alice } = await serveBrief({
    'brief.yaml': { inputs: { n: { default: 'a' } }, steps: { write: { run: 'sleep 60' } } },
  });
  const start = (client, inputs) => client.post('/runs', { workflow: 'brief', inputs }, { 'idempotency-key': 'k' });
  const answers = await Promise.all([1, 2, 3, 4].map(() => start(alice)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 201]);
  const { id } = answers[0].json.run;
  await alice.post(`/runs/${id}/pause`);
  expect((await start(alice)).json).toMatchObject({ isNew: false, run: { id, status: 'paused' } });
  expect((await start(alice, { n: 'b' })).status).toBe(409);
  expect((await start(await server.signIn('bob'))).status).toBe(201);
  expect((await alice.post(`/runs/${id}/resume`)).json.status).toBe('running');
  expect((await alice.post(`/runs/${id}/cancel`)).json.status).toBe('cancelled');
});

test('a run that meets its cap goes on under a higher one', async () => {
  const { alice } = await serveBrief();
  await alice.post('/runs', { workflow: 'brief', id: 'r', budget: 0 });
  expect((await alice.settle('r')).status).toBe('over_budget');
  await alice.post('/runs/r/resume', { budget: 4 });
  const { status, budgetUsd, costUsd } = await alice.settle('r');
  expect([status, budgetUsd]).toEqual(['waiting', 4]);
  const { rows, caps } = (await alice.get('/spend?scripted=true&by=day')).json;
  expect([rows, caps]).toMatchObject([
    [{ day: expect.stringMatching(/^\d{4}-\d\d-\d\d$/), costUsd }],
    [{ capUsd: 5, spentUsd: costUsd }],
  ]);
  const metrics = (await alice.get('/metrics')).text;
  expect(metrics).toContain('gatework_runs{principal="alice",scripted="true",workflow="brief",status="waiting"} 1\n');
  expect(metrics).toContain(`gatework_spend_usd_total{principal="alice",scripted="true"} ${costUsd}\n`);
});

test('a stream has every event once, and resumes from Last-Event-ID', async () => {
  const { alice } = await serveBrief();
  await alice.post('/runs', { workflow: 'brief', id: 'r' });
  const ids = listIds(await alice.follow('r'));
  const { lastEvent } = (await alice.get('/runs/r')).json;
  expect(ids).toEqual(Array.from({ length: lastEvent }, (_, at) => at + 1));
  expect(listIds(await alice.follow('r', { 'last-event-id': '7' }))).toEqual(ids.slice(7));
  expect((await alice.follow('r', { 'last-event-id': String(lastEvent) })).status).toBe(204);
  expect((await alice.follow('r', { 'last-event-id': 'x' })).status).toBe(400);
});

test('lists come in pages that miss nothing', async () => {
  const steps = {
    write: { each: [1, 2, 3], run: 'echo $I', env: { I: '{{ item }}' } },
    late: { needs: 'write', run: 'true' },
    idle: { if: 'false', run: 'true' },
  };
  const { alice } = await serveBrief({ 'brief.yaml': { gates: NO_JUDGES, steps } });
  const ids = ['a_1', 'a-2', 'b-3'];
  for (const id of ids) await alice.post('/runs', { workflow: 'brief', id }).then(() => alice.settle(id));
  const gather = async (path, pick, cursor = '') => {
    const { json } = await alice.get(`${path}${cursor && `&cursor=${cursor}`}`);
    return [...pick(json), ...(json.next ? await gather(path, pick, json.next) : [])];
  };
  const listRuns = (query) => gather(`/runs?limit=2&${query}`, ({ runs }) => runs.map(({ id }) => id));
  expect(await Promise.all(['status=passed,failed', 'search=A_', 'status=failed'].map(listRuns))).toEqual([
    ids.toReversed(),
    ['a_1'],
    [],
  ]);
  expect(await gather('/runs/a_1?limit=4', (run) => Object.keys(run.steps))).toEqual([
    'write',
    'write[0]',
    'write[1]',
    'write[2]',
    'late',
    'idle',
  ]);
  expect((await alice.get('/runs/a_1/steps/write')).json.output).toEqual(['1', '2', '3']);
  expect((await alice.get('/runs/a_1/graph')).json.criticalPath).toEqual([
    expect.stringMatching(/^write\[/),
    'write',
    'late',
  ]);
});

test('a bad request is told its fault', async () => {
  const { alice } = await serveBrief();
  const cases = [
    [alice.post('/runs', '{'), 400, /not JSON/],
    [alice.post('/runs', `${'['.repeat(20_000)}${']'.repeat(20_000)}`), 400, /nested/],
    [alice.post('/runs', []), 400, /not a JSON object/],
    [alice.post('/runs', { workflow: 'brief', inputs: { compnay: 'x' } }), 400, /no input named compnay/],
    [alice.post('/runs', { workflow: 'brief', inputs: { company: 'a\0' } }), 400, /NUL/],
    [alice.post('/runs', { workflow: 'brief', id: '../x' }), 400, /cannot be a run id/],
    [alice.post('/runs', { workflow: 'brief', budget: '1,5' }), 400, /budget: .*dollars/],
    [alice.get('/runs?limit=0'), 400, /limit/],
    [alice.get('/runs?cursor=x'), 400, /cursor/],
    [alice.get('/runs?statsu=failed'), 400, /statsu/],
    [alice.get('/nothing'), 404, /no such route/],
  ];
  for (const [answer, status, error] of cases)
    expect(await answer).toMatchObject({ status, json: { error: expect.stringMatching(error) } });
});

test("a path's default is listed with nothing of the server's folders, and can be sent back", async () => {
  const outside = createProject();
  const inputs = { near: { type: 'path', default: 'docs' }, far: { type: 'path', default: outside.dir } };
  const project = createProject({
    'gatework.yaml': { workflows: { flow: { file: 'flows/a.yaml' } } },
    'flows/a.yaml': { inputs, steps: { a: { run: 'true' } } },
    'flows/docs/a.md': '',
  });
  const api = await (await startServer(project)).signIn();
  expect((await api.get('/workflows')).json.workflows[0].inputs).toEqual([
    { name: 'near', type: 'path', required: false, default: './flows/docs' },
    { name: 'far', type: 'path', required: false },
  ]);
  const start = async (near) => (await api.post('/runs', { workflow: 'flow', inputs: { near } })).status;
  expect([await start('./flows/docs'), await start('./flows')]).toEqual([201, 403]);
});
