import { once } from 'node:events';
import { createServer } from 'node:https';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, withAgent } from '../../test/project.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { startGatewayServer } from '../gateway/server.ts';
import { ruleOnToolCall } from './grants.ts';

const GATES = { gates: { quality: { waive: 'test' }, repairs: 0 } };
const facts = (run) => run.steps.a.gates.find((verdict) => verdict.gate === 'facts');

test("WebFetch's page is evidence, while its summary and what the page repeats of its address are not", async () => {
  const { cert, private: key } = await generate(undefined, {
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const site = createServer({ cert, key }, (request, response) => {
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<p>Revenue was $48.2 million.</p><p>No match for ${request.url.split('=')[1]} stores.</p>`);
  });
  onTestFinished(() => site.close());
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${site.address().port}/results?q=913`;
  const project = createProject({ 'ca.pem': cert });
  await project.serve({
    web: { summary: 'Profit was $7.7 million.' },
    steps: {
      a: [
        { tool: 'WebFetch', input: { url, prompt: 'Is churn 64%?' } },
        `Revenue was $48.2 million (${url}). Profit was $7.7 million. Churn is 64%. It has 913 stores.`,
      ],
    },
  });
  const run = await project.run(
    withAgent(
      { tools: 'WebFetch', network: '127.0.0.1', env: { NODE_EXTRA_CA_CERTS: project.path('ca.pem') } },
      {},
      GATES,
    ),
  );
  expect(facts(run).findings.map((finding) => finding.message.split(' is not')[0])).toEqual([
    '$7.7 million',
    '64%',
    '913',
  ]);
  expect(facts(run).claims).toMatchObject([
    { status: 'verified', evidence: expect.arrayContaining([expect.objectContaining({ tier: 'page' })]) },
  ]);
});

const SEARCH = {
  web: {
    summary: 'Profit was $7.7 million.',
    results: [{ url: 'https://news.example/acme', title: 'Acme grows', quote: 'Acme now has 412 employees.' }],
  },
  steps: {
    a: [{ tool: 'WebSearch', input: { query: 'acme' } }, 'Acme has 412 employees (https://news.example/acme).'],
  },
};

test("a search's snippets make a claim weak, and its summary supports nothing", async () => {
  const project = createProject();
  await project.serve({
    ...SEARCH,
    steps: { a: [SEARCH.steps.a[0], `${SEARCH.steps.a[1]} Profit was $7.7 million.`] },
  });
  const run = await project.run(withAgent({ tools: 'WebSearch' }, {}, GATES));
  expect(facts(run)).toMatchObject({
    coverage: { weak: 1, verified: 0 },
    findings: [{ message: '$7.7 million is not in the evidence.' }],
  });
});

test.each([
  [['supported', 'unsupported', 'supported'], 'passed'],
  [['contradicted', 'supported', 'unsupported'], 'waiting'],
])('with votes: 3, a weak claim that judges find %j leaves the step %s', async (votes, status) => {
  const project = createProject();
  const model = await project.serve({
    ...SEARCH,
    facts: { a: [{}, ...votes.map((verdict) => ({ rulings: [{ claim: '412', verdict }] }))] },
  });
  const run = await project.run(withAgent({ tools: 'WebSearch' }, { gates: { facts: { votes: 3 } } }, GATES));
  expect(run.steps.a.status).toBe(status);
  expect(model.calls.filter((call) => call.role === 'facts')).toHaveLength(4);
});

test.each([
  [undefined, 'https://news.example/a', true],
  [undefined, 'https://localhost/a', false],
  [undefined, 'https://2130706433/a', false],
  [undefined, 'https://[::1]/a', false],
  [undefined, 'https://wiki.internal./a', false],
  [['news.example'], 'https://www.news.example/a', true],
  [['news.example'], 'https://badnews.example/a', false],
  [['news.example'], 'https://news.example@other.example/a', false],
])('the ruling under network %j on %s is %s', async (network, url, isAllowed) => {
  expect(
    await ruleOnToolCall({ principal: DEFAULT_PRINCIPAL, tools: ['WebFetch'], network }, 'WebFetch', { url }),
  ).toMatchObject({ isAllowed });
});

test("WebFetch never reaches a port of Gatework's own, even on a host that was granted", async () => {
  const server = await startGatewayServer();
  onTestFinished(() => server.close());
  const grants = { principal: DEFAULT_PRINCIPAL, tools: ['WebFetch'], network: ['127.0.0.1', 'localhost'] };
  const { port } = new URL(server.admit().baseUrl);
  const urls = [`https://127.0.0.1:${port}`, `https://localhost:${port}`, 'https://localhost:1'];
  const rulings = await Promise.all(urls.map((url) => ruleOnToolCall(grants, 'WebFetch', { url })));
  expect(rulings.map(({ isAllowed }) => isAllowed)).toEqual([false, false, true]);
});
