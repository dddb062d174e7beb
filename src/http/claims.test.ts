import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { PRICE_CITATION, storeLocatedClaims } from '../../test/located-claims.ts';
import { createProject } from '../../test/project.ts';
import { startServer } from '../../test/server.ts';

test('located claims, exemptions and an older coverage match the OpenAPI document', async () => {
  const project = createProject();
  await storeLocatedClaims(project);
  const api = await (await startServer(project)).signIn();
  const { components } = (await api.get('/openapi.json')).json;
  const { gates } = (await api.get('/runs/r/steps/write')).json;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  expect(gates[0].exemptions).toHaveLength(1);
  expect(ajv.validate({ $ref: '#/components/schemas/Verdict', components }, gates[0]) || ajv.errors).toBe(true);
});

test('the passage endpoint returns a stored range, and rejects one outside the text', async () => {
  const project = createProject();
  await storeLocatedClaims(project);
  const api = await (await startServer(project)).signIn();
  const { hash, location } = PRICE_CITATION;
  const path = `/runs/r/texts/${hash}/passage?start=${location?.start}`;
  expect((await api.get(`${path}&end=${location?.end}`)).json).toMatchObject({
    quote: '9%',
    after: ' since 2025.\n\f',
  });
  expect(await api.get(`${path}&end=99999`)).toMatchObject({
    status: 400,
    text: expect.stringContaining('Invalid range'),
  });
});

test('POST /check accepts named sources, returns a status, and rejects an invalid source', async () => {
  const api = await (await startServer(createProject())).signIn();
  const text = 'Revenue was $48.2 million.';
  expect((await api.post('/check', { text, sources: ['Acme.', { name: 'notes.md', text }] })).json).toMatchObject({
    status: 'passed',
    passed: true,
    unconfirmed: [],
    claims: [{ evidence: [{ origin: { label: 'notes.md' } }] }],
  });
  expect(await api.post('/check', { text, sources: [{ text }] })).toMatchObject({
    status: 400,
    json: { error: 'sources.0: Expected a string, or an object with a non-empty name and a text.' },
  });
});
