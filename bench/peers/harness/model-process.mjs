import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { startScriptedModel } from '../../../dist/testing.js';

const now = () => performance.timeOrigin + performance.now();

/** By the request's headers, which are the one object that a call and its request share. */
const times = new WeakMap();
subscribe('http.server.request.start', ({ request }) => times.set(request.headers, { beganAt: now() }));
subscribe('http.server.response.finish', ({ request }) => {
  times.get(request.headers).endedAt = now();
});

/** The scripted model writes a reply in one piece. A gateway's work is in a stream of small events, each sent alone. */
async function startStreamer(count) {
  const calls = [];
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { model, messages } = await json(incoming);
    const usage = { input_tokens: 20_000, output_tokens: 1 };
    calls.push({ headers: incoming.headers, request: { messages: messages.slice(-1) }, usage });
    const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage };
    const events = [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      ...Array(count - 5).fill({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'word ' } }),
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: count } },
      { type: 'message_stop' },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      await nextTurn();
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, calls };
}

const [{ script, events }] = await once(process, 'message');
const model = await (script ? startScriptedModel(script) : startStreamer(events));
const describe = ({ headers, request, usage }) => ({
  prompt: JSON.stringify(request.messages),
  usage,
  ...times.get(headers),
});
process.on('message', () => process.send(model.calls.map(describe)));
process.on('disconnect', () => process.exit());
process.send(model.url);
