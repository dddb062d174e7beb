// The least that a gateway in Node can do.
import { createServer, request } from 'node:http';

const server = createServer((incoming, response) => {
  const { method, headers, url } = incoming;
  const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  incoming.pipe(request(process.env.ANTHROPIC_BASE_URL + url, { method, headers }, relay));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
