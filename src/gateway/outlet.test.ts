import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Outlet } from './outlet.ts';

async function connect(keepsWhole) {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const got = { text: '', ending: undefined };
  get({ host: '127.0.0.1', port: server.address().port }, (reply) => {
    reply.on('data', (chunk) => (got.text += chunk));
    reply.on('end', () => (got.ending = 'whole')).on('error', () => (got.ending = 'cut'));
  });
  const [, response] = await once(server, 'request');
  const outlet = new Outlet(response, keepsWhole);
  return { outlet, response, got, write: (text, isLast = false) => outlet.write(Buffer.from(text), isLast) };
}

test('all of a burst arrives while the stream is quiet, and the last chunk only at the end', async () => {
  const { outlet, got, write } = await connect(false);
  for (const text of 'abc') write(text);
  await expect.poll(() => got.text).toBe('abc');
  write('d', true);
  expect(outlet.isEmpty).toBe(false);
  outlet.end();
  await expect.poll(() => got).toEqual({ text: 'abcd', ending: 'whole' });
});

test('a stream that breaks off still brings its last words, and does not look whole', async () => {
  const { outlet, got, write } = await connect(false);
  for (const text of ['a', 'overloaded']) write(text);
  outlet.breakOff();
  await expect.poll(() => got).toEqual({ text: 'aoverloaded', ending: 'cut' });
});

test('a reply that is kept whole sends nothing before its end', async () => {
  const { outlet, response, got, write } = await connect(true);
  for (const text of 'ab') write(text);
  expect(response.headersSent).toBe(false);
  outlet.end();
  await expect.poll(() => got).toEqual({ text: 'ab', ending: 'whole' });
});
