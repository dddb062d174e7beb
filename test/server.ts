import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { Bell } from '../src/core/bell.ts';
import { SCOPES } from '../src/core/scopes.ts';
import { listen } from '../src/http/server.ts';
import { createBackend } from '../src/operations/host.ts';
import { serveRuns } from '../src/operations/serve.ts';
import { createToken } from '../src/operations/tokens.ts';
import { readSettings } from '../src/workflow/settings.ts';
import { serveLoopback } from './loopback.ts';

/** What `gatework serve` does, in this process. */
export async function startServer({ host }) {
  const backend = await createBackend(host);
  const [bell, stop] = [new Bell(), new AbortController()];
  const { server: settings } = await readSettings(host.cwd);
  const { url, close } = await listen({ host, backend, wake: () => bell.ring(), settings, address: '127.0.0.1' }, 0);
  const errors = [];
  const shift = { drain: stop.signal, halt: stop.signal, concurrency: 8, bell };
  const serving = serveRuns(host, backend, {
    ...shift,
    attend: (_, work) => work(),
    onError: (error) => errors.push(error),
  });
  onTestFinished(async () => {
    stop.abort();
    await Promise.all([serving, close()]);
    await backend.close();
    if (errors.length > 0) throw errors[0];
  });

  function connect(token) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const call = async (method, path, body, more = {}) => {
      const sent = typeof body === 'object' ? JSON.stringify(body) : body;
      const response = await fetch(`${url}/api${path}`, { method, body: sent, headers: { ...headers, ...more } });
      const answer = await response.text();
      const json = response.headers.get('content-type') === 'application/json' ? JSON.parse(answer) : undefined;
      return { status: response.status, headers: response.headers, text: answer, json };
    };
    const follow = (id, more) => call('GET', `/runs/${id}/events`, undefined, { accept: 'text/event-stream', ...more });
    return {
      headers,
      call,
      follow,
      get: (path) => call('GET', path),
      post: (path, body, more) => call('POST', path, body, more),
      /** Resolves to the run once it has stopped. */
      settle: (id) => follow(id).then(async () => (await call('GET', `/runs/${id}`)).json),
    };
  }

  async function signIn(principal = 'default', scopes = SCOPES, more = {}) {
    const made = await createToken(backend, {
      name: `${principal}'s token`,
      principal,
      scopes,
      everyPrincipal: false,
      ...more,
    });
    return { ...connect(made.token), made };
  }
  return { url, backend, connect, signIn };
}

/** A server on loopback that keeps what it is sent. `answer` gives each status. */
export async function startReceiver(answer = () => 200) {
  const requests = [];
  const url = await serveLoopback(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(answer(requests.length), { location: '/elsewhere' }).end('{}');
  });
  return { url, requests };
}

const FILING = 'Acme sells anvils.\n\nRevenue was $48.2 million in 2026.\n\nIt has no debt.';
export const ATTACK = '<script>alert(1)</script><img src=x onerror=alert(1)>';

/** A registered workflow whose agent gets a figure wrong and repairs it, and which then asks a person. */
export const BRIEF = {
  'gatework.yaml': {
    principals: { alice: { budget: { daily: 5 } }, bob: {} },
    workflows: { brief: { file: 'brief.yaml', script: 'script.yaml', paths: ['docs'] } },
  },
  'brief.yaml': {
    budget: 2,
    inputs: { company: { description: 'Whom it is about.', default: 'Acme' }, docs: { type: 'path', required: false } },
    steps: {
      fetch: { run: `printf '%s' "$FILING"; printf '%s' "$ATTACK" > 'é x.html'`, env: { FILING, ATTACK } },
      write: { needs: 'fetch', prompt: 'Sum up {{ inputs.company }}.' },
      ok: { needs: 'write', approval: 'Publish?' },
    },
  },
  'script.yaml': {
    steps: {
      write: ['84.2', '48.2'].map(
        (figure) =>
          `# Brief\n\nRevenue was **$${figure} million** in 2026.\n\n${ATTACK} [a](javascript:alert) ![b](x.png)`,
      ),
    },
  },
};
