import { createProject } from './project.ts';
import { BRIEF, startServer } from './server.ts';

export async function serveBrief(files = {}) {
  const project = createProject({ ...BRIEF, ...files });
  const server = await startServer(project);
  return { project, server, alice: await server.signIn('alice') };
}

/** With a run of Alice's that waits for her, and each operation of the OpenAPI document aimed at it. */
export async function serveWaiting() {
  const scene = await serveBrief();
  const { alice } = scene;
  await alice.post('/runs', { workflow: 'brief', id: 'secret-run' });
  const run = await alice.settle('secret-run');
  const [{ hash, quote }] = run.steps.write.gates
    .flatMap(({ claims = [] }) => claims)
    .find(({ text }) => text.includes('48.2')).evidence;
  const document = (await alice.get('/openapi.json')).json;
  const values = { run: run.id, step: 'write', hash, quote, path: 'é x.html', workflow: 'brief', id: alice.made.id };
  const operations = Object.entries(document.paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, operation]) => {
      const query = (operation.parameters ?? []).filter(
        (one) => one.in === 'query' && (one.required || one.name === 'quote'),
      );
      const search = new URLSearchParams(query.map(({ name }) => [name, values[name]]));
      const path = `${template.slice('/api'.length).replace(/\{(\w+)\}/g, (_, name) => values[name])}?${search}`;
      return { ...operation, template, method: method.toUpperCase(), path, scope: operation.security[0]?.token[0] };
    }),
  );
  return {
    ...scene,
    run,
    hash,
    quote,
    document,
    operations: operations.filter(({ template }) => template !== '/api/health'),
  };
}
