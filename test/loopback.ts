import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves on loopback until the test ends. Resolves to its address. */
export async function serveLoopback(answer) {
  const server = createServer(answer);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Sends the request on to the model, and has `answer` deal with the reply. */
function relay(model, request, response, answer) {
  const onward = forward(model.url + request.url, { method: request.method, headers: request.headers }, (reply) =>
    answer(() => reply.pipe(response.writeHead(reply.statusCode, reply.headers))),
  );
  onward.on('error', () => response.destroy());
  response.on('close', () => onward.destroy());
  request.pipe(onward);
}

/** Keeps calls in flight until the function that it resolves to is called. `isHeld` is given each one's number, from 1. */
export async function holdReplies(project, model, isHeld = () => true) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  let calls = 0;
  const url = await serveLoopback((request, response) => {
    const ready = request.url.startsWith('/v1/messages') && isHeld(++calls) ? released : Promise.resolve();
    relay(model, request, response, (send) => ready.then(send));
  });
  project.useUpstream(url);
  return release;
}

/**
 * Puts a bad connection before the stand-in. For each request, `decide` may give a status to answer with, `refuse` to hang
 * up before passing it on, `lose` to hang up after, or a number of milliseconds in `{ cutAfterMs }`.
 */
export async function interpose(project, model, decide) {
  const url = await serveLoopback((request, response) => {
    const fault = decide(`${request.method} ${request.url.split('?')[0].replace(/[a-z]+_[\da-f]{32}/g, 'ID')}`);
    if (fault === 'refuse') return response.destroy();
    if (typeof fault === 'number') return response.writeHead(fault, { 'retry-after': '0' }).end('{}');
    relay(model, request, response, (send) => {
      if (fault === 'lose') return response.destroy();
      send();
      if (fault) setTimeout(() => response.destroy(), fault.cutAfterMs);
    });
  });
  project.useUpstream(url);
}
