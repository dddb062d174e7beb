import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { startScriptedModel } from '../../dist/testing.js';
import { priceOf } from '../bill.mjs';
import { SCRIPT } from './workflow.mjs';

/**
 * The scripted model behind a proxy that makes the faults which `pickFault` names, and keeps the tally.
 * A call that is not turned away is billed whole, whether or not its reply arrives.
 */
export async function startUpstream(pickFault) {
  const model = await startScriptedModel(SCRIPT);
  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));

  async function answer(request, response) {
    const body = await text(request);
    const fault = pickFault();
    if (fault?.status) {
      response.writeHead(fault.status, fault.headers).end('{"type":"error","error":{"message":"Chaos"}}');
      return;
    }
    const step = decodeURI(request.headers['x-gatework-step']);
    const headers = {
      'x-gatework-step': step.replace(/-\d+/, ''),
      'x-gatework-role': request.headers['x-gatework-role'],
      'x-payer': step,
    };
    const reply = await fetch(model.url + request.url, { method: 'POST', headers, body });
    const stream = await reply.text();
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') });
    if (fault) response.write(stream.slice(0, Math.floor(stream.length * fault.share)), () => response.destroy());
    else response.end(stream);
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    listBills: () => model.calls.map(({ headers, usage }) => ({ step: headers['x-payer'], usd: priceOf(usage) })),
    async close() {
      server.closeAllConnections();
      server.close();
      await model.close();
    },
  };
}
