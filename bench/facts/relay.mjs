// A Messages API on loopback that writes each request to a file and answers with the contents of a reply file.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { parseRequest } from '../../dist/gateway/request.js';
import { toEvent, toStream } from '../../dist/gateway/stream.js';
import { RelayDirectory } from './relay/directory.mjs';
import { ExchangeLog } from './relay/exchange.mjs';
import { COST_NOTICE, estimateInputTokens, estimateOutputTokens, UsageEstimator } from './relay/usage.mjs';

const POLL_INTERVAL_MS = 200;
const PING_INTERVAL_MS = 15_000;

/**
 * Starts the relay on 127.0.0.1, with an empty prompt cache.
 *
 * @param {RelayDirectory} directory Holds the request and reply files.
 * @param {object} [options]
 * @param {number} [options.port] Defaults to a free port.
 * @param {number} [options.pingIntervalMs] Interval between keep-alive writes while a reply is awaited.
 * @param {(exchange: object) => void} [options.onMissingReply] If set, a request with no valid reply is passed to this
 *   callback and rejected with status 400. Otherwise the response stays open until there is a reply.
 * @param {boolean} [options.separateRepeats] If true, each repeat of an identical request needs its own reply.
 */
export async function startRelay(directory, options = {}) {
  const { port = 0, pingIntervalMs = PING_INTERVAL_MS, onMissingReply, separateRepeats = false } = options;
  const exchanges = new ExchangeLog({ separateRepeats });
  const usageEstimator = new UsageEstimator();

  async function handleRequest(incoming, response) {
    const path = incoming.url.split('?')[0];
    if (incoming.method !== 'POST' || !['/v1/messages', '/v1/messages/count_tokens'].includes(path))
      return sendError(response, 404, `The relay serves only the Messages API, not ${incoming.method} ${path}.`);
    const body = await json(incoming);
    if (path.endsWith('/count_tokens')) return sendJson(response, 200, { input_tokens: estimateInputTokens(body) });

    const request = parseRequest(body);
    const { usage, commit } = usageEstimator.estimateInput(request);
    const exchange = exchanges.createExchange(request, incoming.headers['x-gatework-role']);
    directory.writeRequest(exchange);
    let content = directory.readReply(exchange);
    if (!content && onMissingReply) {
      onMissingReply(exchange);
      return sendError(response, 400, `Request ${exchange.name} has no valid reply file yet.`);
    }

    commit();
    const head = { id: `msg_${exchange.name}`, type: 'message', role: 'assistant', model: request.model };
    response.writeHead(200, { 'content-type': request.stream ? 'text/event-stream' : 'application/json' });
    if (request.stream) response.write(toStream({ ...head, content: [], usage }).start);
    // Leading whitespace is valid JSON, so it keeps a non-streaming response alive.
    content ??= await waitForReply(exchange, response, request.stream ? toEvent('ping') : '\n');
    if (!content) return;

    exchanges.recordReply(exchange, content);
    const message = {
      ...head,
      content,
      stop_reason: content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: { ...usage, output_tokens: estimateOutputTokens(content) },
    };
    const stream = request.stream && toStream(message);
    response.end(stream ? stream.body + stream.end : JSON.stringify(message));
  }

  /** Resolves to the reply's content blocks, or to `undefined` if the client disconnects first. */
  async function waitForReply(exchange, response, ping) {
    using _pingTimer = setInterval(() => response.write(ping), pingIntervalMs);
    while (!response.destroyed) {
      const content = directory.readReply(exchange);
      if (content) return content;
      await sleep(POLL_INTERVAL_MS);
    }
  }

  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    handleRequest(incoming, response).catch((error) => {
      if (response.headersSent)
        response.end(toEvent('error', { error: { type: 'api_error', message: error.message } }));
      else sendError(response, 400, error.message);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

function sendError(response, status, message) {
  const type = status === 404 ? 'not_found_error' : 'invalid_request_error';
  sendJson(response, status, { type: 'error', error: { type, message } });
}

function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

if (import.meta.main) {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { port: { type: 'string' } } });
  const port = Number(values.port ?? 0);
  if (positionals.length !== 1 || !Number.isInteger(port) || port < 0 || port > 65_535) {
    console.error('Usage: npm run relay -- RELAY_DIRECTORY [--port N], with N from 0 to 65535');
    process.exit(2);
  }
  const { url } = await startRelay(new RelayDirectory(positionals[0]), { port });
  console.log(`ANTHROPIC_BASE_URL=${url}`);
  console.error(`Any ANTHROPIC_API_KEY is accepted. README.md in ${positionals[0]} has the file protocol.`);
  console.error(COST_NOTICE);
}
