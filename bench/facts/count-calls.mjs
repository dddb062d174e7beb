// Preloaded into the measured command with `--import`, because its output does not include the number of model calls.
import { subscribe } from 'node:diagnostics_channel';

let callCount = 0;
subscribe('http.client.response.finish', ({ request, response }) => {
  if (response.statusCode === 200 && request.path.split('?')[0].endsWith('/v1/messages')) callCount++;
});
process.on('exit', () => process.stderr.write(`Judge calls: ${callCount}\n`));
